// Writes the runtime again as CommonJS, for Jest and for a Node that cannot require an ES module.
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { transform } from 'esbuild';

/** File by file, so that the entries still share one runtime, and the back ends still load late. */
export async function buildCommonJs(dist, files) {
  const folder = join(dist, 'cjs');
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'package.json'), '{ "type": "commonjs" }\n');
  for (const path of files) {
    // Dawn is an ES module, so the `import()` that names it stays.
    const text = readFileSync(path, 'utf8').replace(
      /\bimport(\("\.\/[^"]*"\))/g,
      'Promise.resolve().then(() => require$1)',
    );
    const { code } = await transform(text, { format: 'cjs', target: 'es2022', platform: 'node' });
    writeFileSync(join(folder, basename(path)), `'use strict';\n${code}`);
  }
}

/** TypeScript takes a declaration's format from the nearest package.json. */
export function copyDeclarations(dist) {
  for (const name of ['format', 'compiler', 'runtime']) {
    const from = join(dist, 'types', name);
    if (existsSync(from)) cpSync(from, join(dist, 'cjs/types', name), { recursive: true });
  }
}
