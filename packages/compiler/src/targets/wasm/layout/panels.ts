/**
 * Copies the vectors that loops load into a private array, where those loops run many times over the same
 * ones: for each gang of a column, or for each round of an outer loop. However the source is laid out, the
 * loops then read one dense stream.
 */
import { ItemAnalysis, withSafeLoads } from '../../../loops/item-analysis.js';
import { countUp, int, isRead, load, named, op, plus, read, store, times } from '../../../ir/build.js';
import type { Block, Expr, IrArray, Stmt } from '../../../ir/nodes.js';
import { ELEMENT_BYTES } from '../../../ir/types.js';
import { hasLoads, mapBlocks, mapExprs, mapOperands, rewriteExpr, usesVariable } from '../../../ir/walk.js';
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
function placeIn(nest: readonly Counted[], done: (loop: Counted) => Expr): Expr {
  return nest.reduce((place, loop) => plus(times(place, tripsOf(loop)), done(loop)), int(0));
}

/** The longest loop goes innermost, and each computes only what its counter changes: in a convolution, that leaves no guard. */
function fill(panel: IrArray, value: Expr, nest: readonly Counted[], done = new Map<Counted, Expr>()): Block {
  const open = nest.filter((loop) => !done.has(loop)).sort((a, b) => tripsOf(a) - tripsOf(b));
  if (open.length === 0)
    return [
      store(
        panel,
        placeIn(nest, (loop) => done.get(loop)!),
        value,
        true,
      ),
    ];
  const [loop] = open;
  const head: Stmt[] = [];
  const changes = (expr: Expr): boolean => usesVariable(expr, (used) => open.some(({ counter }) => counter === used));
  const hoisted = (expr: Expr): Expr => (changes(expr) ? mapOperands(expr, hoisted) : named('', expr, head));
  const rest = hoisted(value);
  const each = (trip: Expr): Block => {
    const own = rewriteExpr(rest, (part) => (isRead(part, loop.counter) ? counterAt(loop, trip) : part));
    return fill(panel, own, nest, done.set(loop, trip));
  };
  return [...head, ...countUp('trip', int(0), int(tripsOf(loop)), each)];
}

/** `staged` is the most words that the panels may hold for each lane. */
export function withPanels(source: Block, gangShape: GangShape, context: Context, staged: number): Panelled {
  const analysis = new ItemAnalysis(source, context);
  const divergence = new Divergence(source, gangShape);
  const known = new Map<string, IrArray>();
  const panels: Stmt[] = [];
  let words = 0;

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
      panels.push({ kind: 'allocate', array: panel }, ...fill(panel, withSafeLoads(closed), nest));
      known.set(key, panel);
    }
    const done = ({ counter, from, step }: Counted): Expr =>
      step > 0 ? op('sub', read(counter), from) : op('sub', from, read(counter));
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
