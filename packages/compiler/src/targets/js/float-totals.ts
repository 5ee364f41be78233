/** Compensated summation for float32 totals: one thread adds every term, so the error would grow with their number. */
import { Code } from '../../analysis/sharing/code.js';
import { asAtomics, findTotals, replaceStatements } from '../../analysis/sharing/totals.js';
import { withDistinctNodes } from '../../ir/clone.js';
import type { Block, IrArray, IrKernel } from '../../ir/nodes.js';
import { visitAccesses, writes } from '../../ir/walk.js';

/** Makes atomics of the general body's float32 sums into these inputs, as the likely body has them. */
export function withFloatTotals(kernel: IrKernel, inputs: readonly number[]): IrKernel {
  if (inputs.length === 0) return kernel;
  const copy = withDistinctNodes(kernel.body);
  const sums = findTotals(new Code(copy, () => false), false).filter(
    ({ op, write: { array } }) => op === 'add' && array.element === 'f32' && inputs.includes(array.input!),
  );
  if (sums.length === 0) return kernel;
  // The old value may stay for a debugger to show.
  return { ...kernel, body: replaceStatements(copy, asAtomics(sums)) };
}

/** The global float32 arrays that a body changes only by atomic additions. */
export function floatSumsIn(body: Block): Set<IrArray> {
  const [sums, others] = [new Set<IrArray>(), new Set<IrArray>()];
  visitAccesses(body, (access) => {
    const { element, space } = access.array;
    const isSum = access.kind === 'atomic' && access.op === 'add' && element === 'f32' && space === 'global';
    if (writes(access)) (isSum ? sums : others).add(access.array);
  });
  return new Set([...sums].filter((array) => !others.has(array)));
}
