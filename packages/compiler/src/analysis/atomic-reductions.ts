/** Finds the arrays that a kernel only combines values into, so that the order of its updates cannot matter. */
import type { Merge } from '../../../format/src/contracts/wasm.js';
import { isCombining, type Combining } from '../ir/atomics.js';
import type { Atomic, Block, IrArray } from '../ir/nodes.js';
import { arraysOf, visitAccesses } from '../ir/walk.js';

export interface AtomicReduction {
  readonly merge: Merge;
  readonly updates: readonly Atomic[];
}

/** How partial results combine. Subtractions count as additions. */
export function mergeOf(op: Combining): Merge {
  return op === 'sub' ? 'add' : op;
}

/** The global arrays that one kind of atomic updates, and that nothing else touches under any name. */
export function atomicReductionsOf(
  block: Block,
  mayOverlap: (a: IrArray, b: IrArray) => boolean = () => false,
): Map<IrArray, AtomicReduction> {
  const found = new Map<IrArray, AtomicReduction>();
  const refused = new Set<IrArray>();
  visitAccesses(block, (access) => {
    const { array } = access;
    if (array.space !== 'global' || access.kind !== 'atomic' || access.result || !isCombining(access.op)) {
      return void refused.add(array);
    }
    const merge = mergeOf(access.op);
    const known = found.get(array) ?? { merge, updates: [] };
    if (known.merge !== merge) refused.add(array);
    found.set(array, { merge, updates: [...known.updates, access] });
  });
  const isAliased = (array: IrArray): boolean =>
    arraysOf(block).some((other) => other !== array && mayOverlap(array, other));
  return new Map([...found].filter(([array]) => !refused.has(array) && !isAliased(array)));
}
