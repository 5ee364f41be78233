import type { IrFunction, Type } from '../ir/nodes.js';
import bundle from './generated/random.js';

/** The `random` operation, for the `js` back end, which links nothing else. */
export function randomFunction(type: Type): IrFunction {
  return bundle.function(`random${type.toUpperCase()}`);
}
