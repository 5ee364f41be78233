/**
 * Copies the vectors that loops load into a private array, where those loops run many times over the same
 * ones: for each gang of a column, or for each round of an outer loop. However the source is laid out, the
 * loops then read one dense stream.
 */
import { hasLoads, ItemAnalysis, usesVariable, withSafeLoads } from '../../../loops/item-analysis.js';
import { countUp, int, load, named, op, plus, read, store, times } from '../../../ir/build.js';
import type { Block, Expr, IrArray, Stmt, Variable } from '../../../ir/nodes.js';
import { ELEMENT_BYTES } from '../../../ir/types.js';
import { mapBlocks, mapExprs, mapOperands, rewriteExpr } from '../../../ir/walk.js';
import type { Context } from '../../../loops/context.js';
import { constantTrips, counterAt } from '../../../ir/loops.js';
import type { Counted } from '../../../loops/iterations.js';
import { Divergence } from './divergence.js';
import type { GangShape } from './gang-shape.js';

const FEWEST_TRIPS = 8;
const WORD_BYTES = 4;

export interface Panelled {
  /** Allocates and fills the panels. It is empty if there are none. */
  readonly panels: Block;
  readonly body: Block;
}

const tripsOf = (loop: Counted): number => (Math.abs(loop.step) === 1 && constantTrips(loop)) || 0;

export const isPaddedLoad = (expr: Expr): boolean =>
  expr.kind === 'op' && expr.op === 'select' && expr.args.slice(1).some(hasLoads);

function isWorthKeeping(expr: Expr): boolean {
  if (expr.kind === 'load') return expr.array.space === 'global';
  return isPaddedLoad(expr) && expr.type !== 'bool' && expr.type !== 'i64';
}

/** The place in a panel, given how many trips each loop of its nest has done. */
function placeIn(nest: readonly Counted[], done: readonly Expr[]): Expr {
  return nest.reduce((place, loop, i) => plus(times(place, tripsOf(loop)), done[i]), int(0));
}

/** `staged` is the most words that the panels may hold for each lane. */
export function withPanels(source: Block, gangShape: GangShape, context: Context, staged: number): Panelled {
  const analysis = new ItemAnalysis(source, context);
  const divergence = new Divergence(source, gangShape);
  const known = new Map<string, IrArray>();
  const fixedParts = new Map<string, Expr>();
  const panels: Stmt[] = [];
  let words = 0;

  /** Computes what no counter changes once, before the panel is filled. */
  function withFixedPartsNamed(expr: Expr): Expr {
    if (usesVariable(expr, Boolean)) return mapOperands(expr, withFixedPartsNamed);
    const key = analysis.affine.keyOf(expr);
    if (!fixedParts.has(key)) fixedParts.set(key, named('', expr, panels));
    return fixedParts.get(key)!;
  }

  function fill(panel: IrArray, value: Expr, nest: readonly Counted[], done: readonly Expr[] = []): Block {
    const loop = nest.at(done.length);
    if (loop) return countUp('trip', int(0), int(tripsOf(loop)), (trip) => fill(panel, value, nest, [...done, trip]));
    const counters = new Map<Variable, Expr>(nest.map((each, i) => [each.counter, counterAt(each, done[i])]));
    const own = rewriteExpr(value, (part) => (part.kind === 'variable' && counters.get(part.variable)) || part);
    return [store(panel, placeIn(nest, done), own, true)];
  }

  /** `around` has the loops round the load, the innermost last. */
  function fromPanel(expr: Expr, around: readonly (Counted | undefined)[]): Expr | undefined {
    const { stride, byRow } = divergence.ofExpr(expr.kind === 'load' ? expr.index : expr);
    if (stride === 0 || (gangShape.rows > 1 ? byRow : stride === 1)) return undefined;
    const fixed = around.filter((loop): loop is Counted => loop !== undefined && tripsOf(loop) > 0);
    const closed = analysis.closed(
      expr,
      fixed.map(({ counter }) => counter),
    );
    const nest = fixed.filter(({ counter }) => closed && usesVariable(closed, (used) => used === counter));
    const trips = nest.reduce((product, loop) => product * tripsOf(loop), 1);
    const isRepeated = gangShape.rows > 1 || nest.length < around.length;
    if (!closed || !isRepeated || trips < FEWEST_TRIPS || nest.at(-1) !== around.at(-1)) return undefined;

    const key = analysis.affine.keyOf(closed);
    if (!known.has(key)) {
      const element = expr.type as IrArray['element'];
      words += (trips * ELEMENT_BYTES[element]) / WORD_BYTES;
      if (words > staged) return undefined;
      const panel: IrArray = { name: 'panel', element, space: 'private', length: int(trips), scratch: true };
      const value = withFixedPartsNamed(withSafeLoads(closed));
      panels.push({ kind: 'allocate', array: panel }, ...fill(panel, value, nest));
      known.set(key, panel);
    }
    const done = nest.map(({ counter, from, step }) =>
      step > 0 ? op('sub', read(counter), from) : op('sub', from, read(counter)),
    );
    return load(known.get(key)!, placeIn(nest, done), true);
  }

  function rewrite(block: Block, around: readonly (Counted | undefined)[]): Block {
    const replace = (expr: Expr): Expr =>
      (isWorthKeeping(expr) && around.length > 0 && fromPanel(expr, around)) || mapOperands(expr, replace);
    return block.map((stmt) =>
      stmt.kind === 'loop'
        ? {
            ...stmt,
            body: stmt.label.isRare ? stmt.body : rewrite(stmt.body, [...around, analysis.loops.get(stmt.label)]),
          }
        : mapBlocks(mapExprs(stmt, replace), (inner) => rewrite(inner, around)),
    );
  }

  const body = rewrite(source, []);
  return { panels, body: panels.length > 0 ? body : source };
}
