// Measures the errors that docs/math.md publishes. It needs a built package.
//   node scripts/measure-math.mjs accuracy [--operands N] [--precisions f32,f64] [--backends gpu,wasm] [--only PATTERN]
//   node scripts/measure-math.mjs every-float [--stride N] [--only PATTERN]
import { join } from 'node:path';
import { buildPrograms } from './examples.mjs';
import { root, runNode } from './project.mjs';

const [name, ...args] = process.argv.slice(2);
if (name !== 'accuracy' && name !== 'every-float') {
  console.error('Usage: node scripts/measure-math.mjs accuracy|every-float [options]');
  process.exit(2);
}
const [program] = await buildPrograms([join(root, `test/math/${name}.ts`)], join(root, '.cache/math'));
process.exitCode = runNode([program, ...args]);
