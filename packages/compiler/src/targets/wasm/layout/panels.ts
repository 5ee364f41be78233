/**
 * Copies the vectors that a loop loads into a private array, where that loop runs many times over the same
 * ones: for each gang of a column, or for each round of an outer loop. However the source is laid out, the
 * loop then reads one dense stream.
 */
import { ItemAnalysis, usesVariable, withSafeLoads } from '../../../loops/item-analysis.js';
import { countUp, int, load, op, store } from '../../../ir/build.js';
import type { Block, Expr, IrArray, Stmt } from '../../../ir/nodes.js';
import { ELEMENT_BYTES, valueType } from '../../../ir/types.js';
import { mapBlocks, mapExprs, mapOperands, rewriteExpr } from '../../../ir/walk.js';
import type { Context } from '../../../loops/context.js';
import { constantTrips, counterAt } from '../../../ir/loops.js';
import type { Counted } from '../../../loops/iterations.js';
import { Divergence } from './divergence.js';
import { lanesOf, type GangShape } from './gang-shape.js';

const FEWEST_TRIPS = 8;
/** The panels must stay in the second-level cache. */
const MOST_BYTES = 2 ** 18;

export interface Panelled {
  /** Allocates and fills the panels. It is empty if there are none. */
  readonly panels: Block;
  readonly body: Block;
}

export function withPanels(source: Block, gangShape: GangShape, context: Context): Panelled {
  const analysis = new ItemAnalysis(source, context);
  const divergence = new Divergence(source, gangShape);
  const known = new Map<string, IrArray>();
  const panels: Stmt[] = [];
  let bytes = 0;

  function panelFor(expr: Extract<Expr, { kind: 'load' }>, loop: Counted, isRepeated: boolean): IrArray | undefined {
    const { stride, byRow } = divergence.ofExpr(expr.index);
    const pays = gangShape.rows > 1 ? stride !== 0 && !byRow : isRepeated && stride !== 0 && stride !== 1;
    const trips = constantTrips(loop) ?? 0;
    const closed = pays && trips >= FEWEST_TRIPS && Math.abs(loop.step) === 1 && analysis.closed(expr, [loop.counter]);
    if (!closed || !usesVariable(closed, (used) => used === loop.counter)) return undefined;

    const key = analysis.affine.keyOf(closed);
    if (known.has(key)) return known.get(key);
    const element = valueType(expr.array.element) as IrArray['element'];
    bytes += trips * lanesOf(gangShape) * ELEMENT_BYTES[element];
    if (bytes > MOST_BYTES) return undefined;
    const panel: IrArray = {
      name: `${expr.array.name}Panel`,
      element,
      space: 'private',
      length: int(trips),
      scratch: true,
    };
    const valueAt = (trip: Expr): Expr =>
      rewriteExpr(withSafeLoads(closed), (part) => (part.kind === 'variable' ? counterAt(loop, trip) : part));
    panels.push({ kind: 'allocate', array: panel });
    panels.push(...countUp('trip', int(0), int(trips), (trip) => [store(panel, trip, valueAt(trip), true)]));
    known.set(key, panel);
    return panel;
  }

  function rewrite(block: Block, loop: Counted | undefined, depth: number): Block {
    function replace(expr: Expr): Expr {
      const panel = loop && expr.kind === 'load' && expr.array.space === 'global' && panelFor(expr, loop, depth > 1);
      if (!panel) return mapOperands(expr, replace);
      const counter: Expr = { kind: 'variable', type: 'i32', variable: loop.counter };
      return load(panel, loop.step > 0 ? op('sub', counter, loop.from) : op('sub', loop.from, counter), true);
    }
    return block.map((stmt) =>
      stmt.kind === 'loop'
        ? { ...stmt, body: rewrite(stmt.body, analysis.loops.get(stmt.label), depth + 1) }
        : mapBlocks(mapExprs(stmt, replace), (inner) => rewrite(inner, loop, depth)),
    );
  }

  const body = rewrite(source, undefined, 0);
  return { panels, body: panels.length > 0 ? body : source };
}
