/** The kernel that a build works with: for the likeliest kinds of input, with its usual totals as atomics. */
import type { InputKind } from '../../../format/src/descriptor.js';
import type { KernelTree } from '../../../format/src/tree/nodes.js';
import { sharingOf, type Sharing } from '../analysis/sharing/index.js';
import type { IrKernel } from '../ir/nodes.js';
import { likelyKinds } from './index.js';
import { lower } from './known-kinds.js';

export function likelySharing(tree: KernelTree, kinds: readonly InputKind[] = likelyKinds(tree).kinds): Sharing {
  return sharingOf(lower(tree, kinds), tree.inputs);
}

export function likelyKernel(tree: KernelTree, kinds?: readonly InputKind[]): IrKernel {
  return likelySharing(tree, kinds).kernel();
}
