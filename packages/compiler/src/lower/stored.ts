/** Lowers the tree that a descriptor stores, for callers that cannot wait for a feature to load. */
import type { ConvertedDescriptor, InputKind } from '../../../format/src/descriptor.js';
import type { IrKernel } from '../ir/nodes.js';
import { lower } from './known-kinds.js';
import { storedTree } from './on-demand.js';

/** The same object for all calls of one kernel with the same kinds. */
export function lowerStored(descriptor: ConvertedDescriptor, kinds: readonly InputKind[]): IrKernel {
  return lower(storedTree(descriptor), kinds);
}
