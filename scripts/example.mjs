// `npm run example -- NAME [arguments]`: builds and runs examples/NAME.ts.
import { tmpdir } from 'node:os';
import { buildExamples, exampleNames } from './examples.mjs';
import { runNode } from './project.mjs';

const [name, ...args] = process.argv.slice(2);
if (!exampleNames.includes(name)) {
  const problem = name ? `There is no example "${name}".` : 'Usage: npm run example -- NAME [--small]';
  console.error(`${problem}\nThe examples are: ${exampleNames.join(', ')}.`);
  process.exit(2);
}
const [program] = await buildExamples([name]);
// Without this variable, as in a container, Vulkan drivers print errors that mean nothing.
process.env.XDG_RUNTIME_DIR ??= tmpdir();
// npm runs scripts in the root, but paths in the arguments start where the user stands.
process.exitCode = runNode(['--enable-source-maps', program, ...args], { cwd: process.env.INIT_CWD ?? process.cwd() });
