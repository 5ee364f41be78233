// Converts the built-in library, which is written in the kernel language, to the IR that the back ends link.
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { root } from '../project.mjs';
import { unlessCurrent } from './stamp.mjs';

const compiler = join(root, 'packages/compiler/src');
const sources = join(compiler, 'library/source');
const generated = join(compiler, 'library/generated');
const converter = join(root, '.cache/library-converter.mjs');

const CONVERTER_SOURCE = `
  export { convertLibrary } from './front/library.js';
  export { Programs } from './front/source/programs.js';
  export { packBundle } from './library/pack.js';
  export { quote } from '../../tools/src/embed/literals.js';
  export { disk } from '../../tools/src/project/disk.js';`;

async function convert() {
  const { convertLibrary, disk, packBundle, Programs, quote } = await import(pathToFileURL(converter));
  const programs = new Programs(disk, disk.realpath(sources));
  mkdirSync(generated, { recursive: true });
  for (const name of readdirSync(sources).filter((each) => each.endsWith('.ts'))) {
    const path = `${programs.root}/${name}`;
    const tree = convertLibrary(programs.check(path, disk.readFile(path), 'project'));
    const lines = [
      `// Generated from source/${name} by the build.`,
      "import { Bundle } from '../packed.js';",
      `export default /* @__PURE__ */ new Bundle(JSON.parse(${quote(JSON.stringify(packBundle(tree)))}));`,
    ];
    writeFileSync(join(generated, name), `${lines.join('\n')}\n`);
  }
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
  await unlessCurrent({ output: generated, inputs: [converter, sources] }, convert);
}
