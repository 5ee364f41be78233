/** Finds the arrays that a kernel only combines values into, so that the order of its updates cannot matter. */
import { isCombining, type Combining } from '../../../ir/atomics.js';
import type { Block, Expr, IrArray, Stmt } from '../../../ir/nodes.js';
import { someExpr, visitAccesses } from '../../../ir/walk.js';

export type AtomicStmt = Extract<Stmt, { kind: 'atomic' }>;

export interface Reduction {
  /** How partial results merge. Subtractions count as additions. */
  readonly merge: Exclude<Combining, 'sub'>;
  readonly updates: readonly AtomicStmt[];
}

export function mergeOf(op: Combining): Reduction['merge'] {
  return op === 'sub' ? 'add' : op;
}

/** The global arrays that one kind of atomic updates, and that nothing reads. */
export function reductionsOf(block: Block): Map<IrArray, Reduction> {
  const found = new Map<IrArray, Reduction>();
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
  for (const array of refused) found.delete(array);
  return found;
}

/** Whether every item of every pass updates the same element, so that a register can stand in for it. */
export function hasFixedCell({ index }: AtomicStmt): boolean {
  const varies = (expr: Expr): boolean => !['const', 'param', 'length', 'op'].includes(expr.kind);
  return !someExpr(index, varies);
}
