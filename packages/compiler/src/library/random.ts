import type { IrFunction } from '../ir/nodes.js';
import bundle from './generated/random.js';

/** The `random` operation, for the `js` back end, which links nothing else. It uses only 32-bit operations. */
export function randomFunction(): IrFunction {
  return bundle.function('randomU32');
}
