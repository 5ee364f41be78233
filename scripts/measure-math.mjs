// `node scripts/measure-math.mjs [--operands N] [--precisions f32,f64] [--backends gpu,wasm] [--only PATTERN]`:
// measures the errors that docs/math.md publishes. It needs a built package.
import { join } from 'node:path';
import { buildPrograms } from './examples.mjs';
import { root, runNode } from './project.mjs';

const [program] = await buildPrograms([join(root, 'test/math/accuracy.ts')], join(root, '.cache/math'));
process.exitCode = runNode([program, ...process.argv.slice(2)]);
