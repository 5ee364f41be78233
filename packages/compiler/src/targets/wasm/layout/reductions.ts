/** Finds the arrays that a kernel only combines values into, so that the order of its updates cannot matter. */
import type { AtomicOperation, Block, Expr, IrArray, Stmt, Type } from '../../../ir/nodes.js';
import { rangeOf } from '../../../ir/types.js';
import { someExpr, visitAccesses } from '../../../ir/walk.js';

const COMBINING = ['add', 'sub', 'and', 'or', 'xor', 'min', 'max'] as const;

export type CombiningOperation = (typeof COMBINING)[number];
export type AtomicStmt = Extract<Stmt, { kind: 'atomic' }>;

export interface Reduction {
  /** How partial results merge. Subtractions count as additions. */
  readonly merge: Exclude<CombiningOperation, 'sub'>;
  readonly updates: readonly AtomicStmt[];
}

export function isCombining(op: AtomicOperation): op is CombiningOperation {
  return (COMBINING as readonly AtomicOperation[]).includes(op);
}

export function mergeOf(op: CombiningOperation): Reduction['merge'] {
  return op === 'sub' ? 'add' : op;
}

/** The operand that changes nothing. */
export function identityOf(op: CombiningOperation, type: Type): number {
  const [lowest, highest] = rangeOf(type);
  if (op === 'min') return highest;
  if (op === 'max') return lowest;
  if (op === 'and') return type === 'u32' ? highest : -1;
  return type === 'f32' ? -0 : 0;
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
