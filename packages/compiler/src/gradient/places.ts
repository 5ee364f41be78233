/** Small questions and rewrites that the whole transformation shares. A place is a variable or an array. */
import { constant, load, op, store } from '../ir/build.js';
import { carriedBy } from '../ir/loops.js';
import type { Access, Atomic, Block, Expr, IrArray, Stmt, Type, Variable } from '../ir/nodes.js';
import { isFloat } from '../ir/types.js';
import {
  exprsOf,
  rewriteAccesses,
  rewriteExpr,
  rewriteExprs,
  rewriteStmts,
  visitAccesses,
  visitExpr,
  visitStmts,
  writes,
} from '../ir/walk.js';

export type Place = Variable | IrArray;

export const isArray = (place: Place): place is IrArray => 'space' in place;

/** For floats it is −0, which a sum can drop. */
export const zero = (type: Type): Expr => constant(type, isFloat(type) ? -0 : 0);

export function addReads(root: Expr, into: Set<Place>): void {
  visitExpr(root, (expr) => {
    if (expr.kind === 'variable') into.add(expr.variable);
    else if (expr.kind === 'load') into.add(expr.array);
  });
}

/** Of a statement's own expressions. */
export function addReadsOf(stmt: Stmt, into: Set<Place>): void {
  for (const root of exprsOf(stmt)) addReads(root, into);
}

/** The arrays from outside a block that it writes. */
export function writtenBy(block: Block): Set<IrArray> {
  const written = new Set<IrArray>();
  visitAccesses(block, (access) => writes(access) && written.add(access.array));
  visitStmts(block, (stmt) => stmt.kind === 'allocate' && written.delete(stmt.array));
  return written;
}

export function loadedBy(block: Block): Set<IrArray> {
  const loaded = new Set<IrArray>();
  visitAccesses(block, ({ kind, array }) => kind === 'load' && loaded.add(array));
  return loaded;
}

/** The places from outside a block that it changes. */
export function changedBy(block: Block): Place[] {
  return [...carriedBy(block), ...writtenBy(block)];
}

/** Rewrites every expression, those of the arrays' lengths included. */
export function rewriteWithLengths(body: Block, map: (expr: Expr) => Expr): Block {
  const copies = new Map<IrArray, IrArray>();
  function copyOf(array: IrArray): IrArray {
    if (array.length && !copies.has(array)) copies.set(array, { ...array, length: rewriteExpr(array.length, map) });
    return copies.get(array) ?? array;
  }
  const accesses = rewriteAccesses(rewriteExprs(body, map), ({ array }) => ({ array: copyOf(array) }));
  return rewriteStmts(accesses, (stmt) => (stmt.kind === 'allocate' ? { ...stmt, array: copyOf(stmt.array) } : stmt));
}

/** Every sum into an adjoint's element starts as an atomic, until it is known that no other item reaches it. */
export function accumulate({ array, index, inBounds }: Access, value: Expr): Atomic {
  return { kind: 'atomic', op: 'add', array, index, inBounds, operands: [value] };
}

export function plainSum({ array, index, inBounds, operands }: Atomic): Stmt {
  return store(array, index, op('add', load(array, index, inBounds), operands[0]), inBounds);
}
