/**
 * Interleaves the items of one thread, statement by statement: unroll-and-jam over the range.
 *
 * A value is computed once for each id that it depends on, so in a tile of 8 x 8 a load that depends on
 * the row alone is made 8 times and used 64. Control flow on which the items agree is shared; a statement
 * on which they may not is repeated whole. Items may run at the same time, so no order is lost.
 */
import type { Axes } from '../analysis/axes.js';
import { Dependence, type Mask } from '../analysis/dependence.js';
import { declare, read, variable } from '../ir/build.js';
import { cloneBlock } from '../ir/clone.js';
import { DIMENSIONS } from '../ir/ids.js';
import type { Block, Expr, IrArray, Stmt, Variable } from '../ir/nodes.js';
import { declaredBy, mapBlocks, mapExprs, mapOperands, rewriteExpr, rewriteStmts } from '../ir/walk.js';
import type { Memory } from './context.js';

/** A thread's items along one dimension: their global ids, and their places in the tile, which replace `localId`. */
export type Lanes = readonly { readonly globalId: Expr; readonly localId: Expr }[];

interface Item {
  /** Its lane in each dimension. */
  readonly lanes: readonly number[];
  readonly variables: Map<Variable, Variable>;
  readonly arrays: Map<IrArray, IrArray>;
}

/** Gives a variable of its own to each expression that fewer items need than the statement around it. */
function nameSharedParts(stmt: Stmt, dependence: Dependence): Block {
  const mask = dependence.ofStmt(stmt);
  const before: Stmt[] = [];
  function visit(expr: Expr): Expr {
    const isLeaf = expr.kind !== 'load' && expr.kind !== 'op' && expr.kind !== 'call';
    if (isLeaf || dependence.ofExpr(expr) === mask) return mapOperands(expr, visit);
    const shared = variable(expr.kind === 'load' ? expr.array.name : '', expr.type);
    before.push(declare(shared, expr));
    return read(shared);
  }
  if (stmt.kind === 'loop' || stmt.kind === 'check') return [stmt];
  const rewritten = mapExprs(stmt, visit);
  if (rewritten.kind !== 'store' && rewritten.kind !== 'atomic') return [...before, rewritten];

  // All the items' loads then come before any of their stores, and can be in flight together.
  const last = mapExprs(rewritten, (expr) => {
    if (expr.kind === 'const' || expr.kind === 'variable') return expr;
    const operand = variable('', expr.type);
    before.push(declare(operand, expr));
    return read(operand);
  });
  return [...before, last];
}

/**
 * The lanes of each item, winding to and fro through columns that are four wide. Each item then has an
 * operand in common with the one before it, which a GPU need not read from its registers again.
 */
function windingOrder(lanes: readonly Lanes[], axes: Axes): number[][] {
  const [along, across, deep] = axes.map((d) => [...lanes[d].keys()]);
  const wound = <T>(list: readonly T[], turn: number): readonly T[] => (turn % 2 === 0 ? list : [...list].reverse());
  const columns = along.filter((x) => x % 4 === 0).map((x) => along.slice(x, x + 4));
  const places = deep.flatMap((z) =>
    columns.flatMap((column, i) => wound(across, i).flatMap((y, j) => wound(column, j).map((x) => [x, y, z]))),
  );
  return places.map((place) => DIMENSIONS.map((d) => place[axes.indexOf(d)]));
}

export function jam(
  body: Block,
  lanes: readonly Lanes[],
  { isFixed }: Pick<Memory, 'isFixed'>,
  axes: Axes = DIMENSIONS,
): Block {
  const all = DIMENSIONS.reduce<Mask>((mask, d) => (lanes[d].length > 1 ? mask | (1 << d) : mask), 0);
  const items = windingOrder(lanes, axes).map((own): Item => ({ lanes: own, variables: new Map(), arrays: new Map() }));
  const agree = (a: Item, b: Item, mask: Mask): boolean =>
    DIMENSIONS.every((d) => (mask & (1 << d)) === 0 || a.lanes[d] === b.lanes[d]);

  function inItem(expr: Expr, item: Item): Expr {
    if (expr.kind === 'load') return { ...expr, array: item.arrays.get(expr.array) ?? expr.array };
    if (expr.kind !== 'builtin' || (expr.name !== 'globalId' && expr.name !== 'localId')) return expr;
    return lanes[expr.dimension][item.lanes[expr.dimension]][expr.name];
  }

  function copyFor(stmt: Stmt, item: Item, mask: Mask): Block {
    const copy = cloneBlock([stmt], (expr) => inItem(expr, item), item.variables);
    const peers = mask === all ? [] : items.filter((other) => agree(item, other, mask));
    if (stmt.kind === 'allocate' && copy[0].kind === 'allocate') {
      for (const owner of [item, ...peers]) owner.arrays.set(stmt.array, copy[0].array);
    }
    declaredBy(stmt).forEach((declared, i) => {
      for (const peer of peers) peer.variables.set(declared, declaredBy(copy[0])[i]);
    });
    return rewriteStmts(copy, (inner) =>
      inner.kind === 'store' ? { ...inner, array: item.arrays.get(inner.array) ?? inner.array } : inner,
    );
  }

  const before = new Dependence(body, all, isFixed);
  const prepare = (block: Block): Block =>
    block.flatMap((stmt) => (before.isShared(stmt) ? mapBlocks(stmt, prepare) : nameSharedParts(stmt, before)));
  const prepared = prepare(body);
  const dependence = new Dependence(prepared, all, isFixed);

  // A thread keeps its first fault, which should be that of its lowest item.
  const byIds = [...items].sort(({ lanes: a }, { lanes: b }) => a[2] - b[2] || a[1] - b[1] || a[0] - b[0]);
  const [first] = items;
  const inFirst = (root: Expr): Expr =>
    rewriteExpr(root, (expr) =>
      expr.kind === 'variable' ? read(first.variables.get(expr.variable) ?? expr.variable) : inItem(expr, first),
    );
  const interleave = (block: Block): Block =>
    block.flatMap((stmt) => {
      if (dependence.isShared(stmt)) return mapBlocks(mapExprs(stmt, inFirst), interleave);
      const mask = dependence.ofStmt(stmt);
      const order = stmt.kind === 'check' ? byIds : items;
      return order.filter((item) => agree(item, first, ~mask)).flatMap((item) => copyFor(stmt, item, mask));
    });
  return interleave(prepared);
}
