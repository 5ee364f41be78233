/**
 * Keeps a row that a loop updates again and again, as in `out[i * n + k] += x`, in a private array, and stores it once after
 * the loop. A gang would reach the items' rows lane by lane, and has their private elements side by side.
 */
import { constantOf, linearIn } from '../../../analysis/affine.js';
import { countUp, int, isRead, load, op, read, store } from '../../../ir/build.js';
import { constantTrips, definedIn, hasChecks, jumpsOut } from '../../../ir/loops.js';
import type { Block, Expr, IrArray, Loop, Store } from '../../../ir/nodes.js';
import { accessesIn, rewriteAccesses, rewriteExpr, rewriteStmts } from '../../../ir/walk.js';
import type { Context } from '../../../loops/context.js';
import { ItemAnalysis, withSafeLoads } from '../../../loops/item-analysis.js';
import { Divergence } from './divergence.js';
import type { Spread } from './gang-shape.js';

const FEWEST_UPDATES = 4;
const LONGEST_ROW = 1024;

/** It is 0 unless each statement at the top of the body runs that many times. */
const certainTrips = ({ count, body }: Loop): number => (count && !jumpsOut(body) && constantTrips(count)) || 0;

export function withOwnRows(body: Block, spread: Spread, context: Context): Block {
  const { memory } = context;
  const analysis = new ItemAnalysis(body, context);
  const divergence = new Divergence(body, spread);

  /** The store's index in terms of the inner counter, if the outer loop touches the array there alone. */
  function indexOf(stmt: Store, outer: Loop, inner: Loop): Expr | undefined {
    const { array } = stmt;
    const { stride } = divergence.ofExpr(stmt.index);
    if (array.space !== 'global' || array.element !== stmt.value.type || stride === 0 || stride === 1) return undefined;
    const [index, defined] = [analysis.expand(stmt.index), definedIn([outer])];
    const isCounter = (expr: Expr): boolean => isRead(expr, inner.count!.counter);
    const line = linearIn(analysis.affine.formOf(index), isCounter, (expr) => !memory.isInvariant(expr, defined));
    const [all, own] = [outer, inner].map((loop) =>
      accessesIn([loop]).filter((each) => memory.mayOverlap(each.array, array)),
    );
    const isAlone =
      all.length === own.length &&
      own.every(
        (each) =>
          each.kind !== 'atomic' &&
          each.array === array &&
          analysis.affine.keyOf(each.index) === analysis.affine.keyOf(index),
      );
    defined.delete(inner.count!.counter);
    return isAlone && line && constantOf(line.coefficient) === 1 && memory.isInvariant(index, defined)
      ? withSafeLoads(index)
      : undefined;
  }

  function promoted(outer: Loop): Block {
    let block: Block = [outer];
    const done = new Set<IrArray>();
    for (const inner of outer.body.filter((stmt) => stmt.kind === 'loop')) {
      const length = inner.count?.step === 1 ? certainTrips(inner) : 0;
      for (const stmt of length > 0 && length <= LONGEST_ROW ? inner.body : []) {
        const index = stmt.kind === 'store' && !done.has(stmt.array) && indexOf(stmt, outer, inner);
        if (!index) continue;
        const [{ array, inBounds }, { counter, from }] = [stmt, inner.count!];
        const row: IrArray = { name: array.name, element: array.element, space: 'private', length: int(length) };
        const at = (place: Expr): Expr =>
          rewriteExpr(index, (expr) => (isRead(expr, counter) ? op('add', from, place) : expr));
        const each = (write: (place: Expr) => Block): Block => countUp('element', int(0), int(length), write);
        const inRow = { array: row, index: op('sub', read(counter), from), inBounds: true };
        done.add(array);
        block = [
          { kind: 'allocate', array: row },
          ...each((place) => [store(row, place, load(array, at(place), inBounds), true)]),
          ...rewriteAccesses(block, (access) => (access.array === array ? inRow : {})),
          ...each((place) => [store(array, at(place), load(row, place, true), inBounds)]),
        ];
      }
    }
    return block;
  }

  return rewriteStmts(body, (stmt) =>
    stmt.kind === 'loop' && certainTrips(stmt) >= FEWEST_UPDATES && !hasChecks([stmt]) ? promoted(stmt) : stmt,
  );
}
