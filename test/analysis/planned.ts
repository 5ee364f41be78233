import type { Kernel } from 'runwide';
import { Plan } from '../../packages/compiler/src/analysis/plan.js';
import { likelyKinds } from '../../packages/compiler/src/lower/index.js';
import { lower } from '../../packages/compiler/src/lower/known-kinds.js';
import { DESCRIPTOR_KEY, type ConvertedDescriptor } from '../../packages/format/src/descriptor.js';
import type { InputValue, Launch, Triple } from '../../packages/format/src/formula.js';
import type { KernelTree } from '../../packages/format/src/tree/nodes.js';

export interface Shape {
  readonly size: readonly number[];
  readonly localSize?: readonly number[];
  readonly start?: readonly number[];
  readonly end?: readonly number[];
  readonly passes?: number;
}

const triple = ([x, y, z]: readonly number[], rest: number): Triple => [x ?? rest, y ?? rest, z ?? rest];

/** A kernel's plan, with what a dispatch would give it. Its inputs must be plain fields of the likeliest kinds. */
export function planned(kernel: Kernel, { size, localSize = [], start = [], end = size, passes = 1 }: Shape) {
  const describe = kernel.constructor as unknown as Record<string, () => ConvertedDescriptor>;
  const descriptor = describe[DESCRIPTOR_KEY]();
  const tree: KernelTree = { ...JSON.parse(descriptor.tree), inputs: descriptor.inputs };
  const roots = descriptor.read(kernel) as (InputValue | boolean)[];
  const values = tree.inputs.map(({ root }) => (typeof roots[root] === 'boolean' ? Number(roots[root]) : roots[root]));
  const launch: Launch = {
    size: triple(size, 1),
    localSize: triple(localSize, 1),
    start: triple(start, 0),
    end: triple(end, 1),
    passes,
  };
  const lowered = lower(tree, likelyKinds(tree).kinds);
  return { descriptor, lowered, plan: new Plan(lowered), values, launch };
}
