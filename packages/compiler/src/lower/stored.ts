/** Lowers the tree that a descriptor stores. */
import type { ConvertedDescriptor, InputKind } from '../../../format/src/descriptor.js';
import type { KernelTree } from '../../../format/src/tree/nodes.js';
import type { IrKernel } from '../ir/nodes.js';
import { lower } from './known-kinds.js';

const trees = new WeakMap<ConvertedDescriptor, KernelTree>();

/** The same object for all calls of one kernel with the same kinds. */
export function lowerStored(descriptor: ConvertedDescriptor, kinds: readonly InputKind[]): IrKernel {
  const { tree, inputs, options } = descriptor;
  if (!trees.has(descriptor)) trees.set(descriptor, { ...(JSON.parse(tree) as KernelTree), inputs, options });
  return lower(trees.get(descriptor)!, kinds);
}
