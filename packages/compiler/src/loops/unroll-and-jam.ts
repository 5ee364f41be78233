/**
 * Unroll-and-jam, the pass `fuse`. Takes several iterations of an outer loop through its inner loop together. A search that measures a long
 * row against many others then loads its own row once for all of them, and a filter loads a pixel once for
 * all its channels.
 *
 * The inner loop and the code before it must only compute, from nothing that an earlier iteration changes.
 * The code after it runs for each iteration in turn, as before.
 */
import { ItemAnalysis, usesId } from './item-analysis.js';
import { likelyTrips, weightOf } from '../analysis/weight.js';
import { assign, countUp, guarded, int, isRead, named, op, plus, read, times } from '../ir/build.js';
import { changedIn } from '../ir/effects.js';
import { DIMENSIONS } from '../ir/ids.js';
import type { Block, Expr, IrArray, Stmt } from '../ir/nodes.js';
import { rewriteExprs, rewriteStmts, usesVariable, visitExprs } from '../ir/walk.js';
import { carriedBy, onlyComputes, bodyWithoutContinue, constantTrips, counterAt, jumpsOut } from '../ir/loops.js';
import { isOverChannels } from './channels.js';
import type { Context, Outcome } from './context.js';
import { type Counted, countedLoops, iteration } from './iterations.js';
import { type UniformLoop, uniformLoops } from './uniform-loops.js';

/** The most values that the jammed loop may carry. */
const MAX_CARRIED = 16;
/** The most that one of its iterations may weigh. */
const MAX_WEIGHT = 1200;
/** A shorter row stays in the cache. */
const MIN_ROW = 32;

function exprsIn(block: Block): Expr[] {
  const found: Expr[] = [];
  visitExprs(block, (expr) => found.push(expr));
  return found;
}

function mayJam(outer: UniformLoop, inner: UniformLoop, analysis: ItemAnalysis, { memory }: Context): boolean {
  const { body } = outer.loop;
  const before = body.slice(0, body.indexOf(inner.loop));
  const early = [...before, inner.loop];
  const work = [...before, ...inner.loop.body];
  if (!onlyComputes(work) || jumpsOut(body) || carriedBy(early).length > 0) return false;
  const changed = new Set(carriedBy(body));
  const written = changedIn(body);
  const isUnchanged = (array: IrArray): boolean =>
    memory.isFixed(array) || (array.space === 'private' && !written.has(array));
  const isFree = (expr: Expr): boolean =>
    expr.kind === 'load' ? isUnchanged(expr.array) : expr.kind !== 'variable' || !changed.has(expr.variable);
  return (
    exprsIn(early).every(isFree) && [inner.from, inner.to].every((bound) => analysis.isUniform(bound, outer.outer))
  );
}

/** Whether the inner loop walks through a long row of the item's own, the same in every outer iteration. */
function repeatsOwnRow(outer: UniformLoop, inner: UniformLoop, analysis: ItemAnalysis): boolean {
  if (likelyTrips(inner.loop) < MIN_ROW) return false;
  return exprsIn(inner.loop.body).some((expr) => {
    if (expr.kind === 'load' && expr.array.space === 'private')
      return !usesVariable(analysis.expand(expr.index), (used) => used === outer.counter);
    const closed = expr.kind === 'load' && analysis.closed(expr, [...outer.outer, inner.counter]);
    return (
      closed && usesVariable(closed, (used) => used === inner.counter) && DIMENSIONS.some((d) => usesId(closed, d))
    );
  });
}

/** As few rounds as can be, with a multiple of 4 iterations in each unless one round takes all. */
function widthFor(trips: number, most: number): number {
  return trips <= most ? trips : 4 * Math.ceil(trips / Math.ceil(trips / most) / 4);
}

function jammed(outer: Counted, inner: Counted, trips: number, width: number): Block {
  const { loop, counter } = outer;
  const fromEnd = loop.body.indexOf(inner.loop) - loop.body.length;

  const round = (number: Expr): Block => {
    // The last round overlaps the one before, so that it is whole, and drops the repeated results.
    const head: Stmt[] = [];
    const done = times(number, width);
    const first = trips % width === 0 ? done : named('first', op('min', done, int(trips - width)), head);
    const repeats = width - (trips % width || width);
    const copies = Array.from({ length: width }, (_, i) => {
      const copy = iteration(loop.body, counter, counterAt(outer, plus(first, int(i))));
      const position = copy.length + fromEnd;
      const own = [...countedLoops(copy).values()].find((each) => each.loop === copy[position])!;
      const after = copy.slice(position + 1);
      const isNew = op('ge', plus(first, int(i)), done);
      return { before: copy.slice(0, position), own, after: i < repeats ? guarded(isNew, after) : after };
    });
    const lead = copies[0].own;
    const body = copies.flatMap(({ own }) =>
      rewriteExprs(bodyWithoutContinue(own.loop), (expr) => (isRead(expr, own.counter) ? read(lead.counter) : expr)),
    );
    return [
      ...head,
      ...copies.flatMap(({ before }) => before),
      { ...lead.loop, body },
      ...copies.slice(1).map(({ own }) => assign(own.counter, read(lead.counter))),
      ...copies.flatMap(({ after }) => after),
    ];
  };
  const rounds = trips === width ? round(int(0)) : countUp('round', int(0), int(Math.ceil(trips / width)), round);
  return [...rounds, assign(counter, counterAt(outer, int(trips)))];
}

export function unrollAndJam(
  body: Block,
  context: Context,
  takes: (outer: Counted, inner: Counted) => boolean = () => true,
): Outcome {
  const analysis = new ItemAnalysis(body, context);
  const uniform = uniformLoops(analysis);
  const replacements = new Map<Stmt, Block>();
  const widths: number[] = [];
  for (const outer of uniform) {
    const inner = uniform.find(({ loop }) => outer.loop.body.includes(loop));
    const trips = constantTrips(outer) ?? 0;
    if (!inner || trips < 2 || !takes(outer, inner)) continue;
    const { body: work } = inner.loop;
    const affordable = Math.min(MAX_CARRIED / Math.max(1, carriedBy(work).length), MAX_WEIGHT / weightOf(work));
    const most = 4 * Math.floor(affordable / 4);
    const gains = isOverChannels(outer, analysis) || (trips >= 4 && repeatsOwnRow(outer, inner, analysis));
    if (most === 0 || !gains || !mayJam(outer, inner, analysis, context)) continue;
    widths.push(widthFor(trips, most));
    replacements.set(outer.loop, jammed(outer, inner, trips, widths.at(-1)!));
  }
  if (widths.length === 0)
    return 'no loop of constant length has an inner one that only reads the same row or pixels again';
  const text = `${widths.join(' and ')} iterations of an outer loop share one run of its inner loop`;
  return { body: rewriteStmts(body, (stmt) => replacements.get(stmt) ?? stmt), text };
}
