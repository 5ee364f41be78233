// Builds dist/, unless it is current. `--no-types` and `--no-ops` skip the two slow parts: the declarations,
// and `runwide/ops` with `runwide/standalone`, which holds it.
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { buildBundles } from './build/bundles.mjs';
import { copyDeclarations } from './build/commonjs.mjs';
import { generateLibrary } from './build/library.mjs';
import { unlessCurrent } from './build/stamp.mjs';
import { root } from './project.mjs';

const { values } = parseArgs({ options: { 'no-types': { type: 'boolean' }, 'no-ops': { type: 'boolean' } } });
const dist = join(root, 'dist');

await generateLibrary();
const inputs = [
  ...['format', 'compiler', 'runtime', 'tools'].map((name) => `packages/${name}/src`),
  'scripts/build',
  'package.json',
  'pnpm-lock.yaml',
  'tsconfig.base.json',
];
await unlessCurrent(
  { output: dist, inputs: inputs.map((path) => join(root, path)), settings: JSON.stringify(values) },
  async () => {
    console.error('Building runwide …');
    await rm(dist, { recursive: true, force: true });
    await buildBundles(dist, { withOps: !values['no-ops'] });
    if (values['no-types']) return;
    (await import('./build/declarations.mjs')).buildDeclarations();
    copyDeclarations(dist);
  },
);
