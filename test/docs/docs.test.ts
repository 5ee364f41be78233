import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { build, type Message } from 'esbuild';
import { beforeAll, expect, test } from 'vitest';
import { CATALOGUE } from '../../packages/compiler/src/diagnostics/catalogue.js';
import { checkout, pluginFor, Project } from '../builds/project.js';
import { hasGpu } from '../support/backends.js';
import { PAGES, snippetsOf } from './snippets.js';

const snippets = PAGES.flatMap(snippetsOf).map((snippet) => ({ ...snippet, name: snippet.place.replace(/\W/g, '-') }));
const compilerOptions = {
  strict: true,
  noEmit: true,
  skipLibCheck: true,
  jsx: 'react-jsx',
  target: 'esnext',
  module: 'nodenext',
  types: ['node', '@webgpu/types'],
};
const project = new Project({
  ...Object.fromEntries(snippets.map(({ name, extension, code }) => [`${name}.${extension}`, code])),
  'tsconfig.json': JSON.stringify({ compilerOptions }),
});
for (const name of [
  '@types',
  '@webgpu',
  'esbuild',
  'rollup',
  '@rollup',
  'react',
  'three',
  'vite',
  'vitest',
  'webgpu',
  'webpack',
])
  project.link(name);

let warnings: Message[];
beforeAll(async () => {
  ({ warnings } = await build({
    absWorkingDir: project.root,
    entryPoints: snippets.map(({ name, extension }) => `${name}.${extension}`),
    outdir: 'out',
    format: 'esm',
    target: 'node20',
    logLevel: 'silent',
    plugins: [await pluginFor('esbuild')],
  }));
}, 300_000);

test('every snippet type-checks', { timeout: 300_000 }, async () => {
  expect((await project.node(join(checkout, 'node_modules/typescript/bin/tsc'))).stdout).toBe('');
});

test.concurrent.for(snippets)('$place', async ({ name, extension, code, prints, diagnostics, runs }, { skip }) => {
  const own = warnings.filter(({ location }) => location?.file === `${name}.${extension}`);
  expect([...new Set(own.map(({ text }) => text.replace(/^(RW\d+): .*/, '$1')))]).toEqual(diagnostics);
  if (!runs) return;
  if (!hasGpu && /'gpu'|gpuBufferOf|useDevice/.test(code)) skip();
  const { status, stdout, stderr } = await project.node(`out/${name}.js`);
  expect(status, stderr).toBe(0);
  expect((stdout + stderr).split('\n')).toEqual(expect.arrayContaining(prints));
});

test('every diagnostic is documented', () => {
  const page = readFileSync(join(checkout, 'docs/diagnostics.md'), 'utf8');
  expect(page.match(/(?<=^### )RW\d+/gm)).toEqual(
    Object.values(CATALOGUE)
      .map(({ code }) => code)
      .sort(),
  );
});

function anchorsOf(path: string) {
  const headings = readFileSync(path, 'utf8').match(/(?<=^#+ ).*/gm) ?? [];
  return headings.map((text) =>
    text
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

test.each(PAGES)('the links in %s lead to files and headings', (page) => {
  const text = readFileSync(join(checkout, page), 'utf8').replace(/```[^]*?```|`.*?`/g, '');
  const broken = [...text.matchAll(/\]\((?!\w+:)([^)#]*)#?([^)]*)\)/g)].filter(([, file, anchor]) => {
    const path = file ? join(checkout, dirname(page), file) : join(checkout, page);
    return !existsSync(path) || (anchor && !anchorsOf(path).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});
