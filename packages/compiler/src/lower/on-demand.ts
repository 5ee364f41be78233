/** Lowers the tree that a descriptor stores, and loads only the features that it uses. */
import type { ConvertedDescriptor, InputKind } from '../../../format/src/descriptor.js';
import { getOrAdd } from '../../../format/src/maps.js';
import type { KernelTree } from '../../../format/src/tree/nodes.js';
import type { IrKernel } from '../ir/nodes.js';
import { expandProgram } from './expand/program.js';
import { loadingFeatures } from './features.js';
import { lowerProgram } from './program.js';

const trees = new WeakMap<ConvertedDescriptor, KernelTree>();

export function storedTree(descriptor: ConvertedDescriptor): KernelTree {
  const { tree, inputs, options } = descriptor;
  return getOrAdd(trees, descriptor, () => ({ ...(JSON.parse(tree) as KernelTree), inputs, options }));
}

/** The same object for all calls of one kernel with the same kinds. */
export async function lowerOnDemand(descriptor: ConvertedDescriptor, kinds: readonly InputKind[]): Promise<IrKernel> {
  const tree = storedTree(descriptor);
  return loadingFeatures(() => lowerProgram(tree, expandProgram({ ...tree, tree }), kinds));
}
