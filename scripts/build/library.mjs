// Converts the built-in library, which is written in the kernel language, to the IR that the back ends link.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { root } from '../project.mjs';

const compiler = join(root, 'packages/compiler/src');
const sources = join(compiler, 'library/source');
const generated = join(compiler, 'library/generated');
const converter = join(root, '.cache/library-converter.mjs');

const CONVERTER_SOURCE = `
  export { convertLibrary } from './front/library.js';
  export { Programs } from './front/programs.js';
  export { packBundle } from './library/pack.js';
  export { quote } from './embed/literals.js';
  export { disk } from './plugins/disk.js';`;

function filesIn(folder, options) {
  return readdirSync(folder, options).filter((name) => name.endsWith('.ts'));
}

/** Does nothing if neither the library nor the compiler has changed. */
export async function generateLibrary() {
  await build({
    stdin: { contents: CONVERTER_SOURCE, resolveDir: compiler },
    outfile: converter,
    bundle: true,
    format: 'esm',
    platform: 'node',
    packages: 'external',
  });
  const inputs = [converter, ...filesIn(sources, { recursive: true }).map((name) => join(sources, name))];
  const hash = inputs.reduce((sum, path) => sum.update(readFileSync(path)), createHash('sha256')).digest('hex');
  const stamp = join(generated, 'stamp');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === hash) return;

  const { convertLibrary, disk, packBundle, Programs, quote } = await import(pathToFileURL(converter));
  const programs = new Programs(disk, disk.realpath(sources));
  mkdirSync(generated, { recursive: true });
  for (const name of filesIn(sources)) {
    const path = `${programs.root}/${name}`;
    const tree = convertLibrary(programs.check(path, disk.readFile(path), 'project'));
    const lines = [
      `// Generated from source/${name} by the build.`,
      "import { Bundle } from '../packed.js';",
      `export default /* @__PURE__ */ new Bundle(JSON.parse(${quote(JSON.stringify(packBundle(tree)))}));`,
    ];
    writeFileSync(join(generated, name), `${lines.join('\n')}\n`);
  }
  writeFileSync(stamp, hash);
}
