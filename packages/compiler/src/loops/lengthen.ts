/** Runs several iterations of a long loop between its tests, so that their loads can overlap, join and be shared. */
import { ItemAnalysis } from './item-analysis.js';
import { weightOf } from '../analysis/weight.js';
import { assign, countUp, int, named, plus, times, unsigned } from '../ir/build.js';
import type { Block, Expr, Stmt } from '../ir/nodes.js';
import { arraysOf, someStmt } from '../ir/walk.js';
import { type Context, type Outcome, plural } from './context.js';
import { bodyWithoutContinue, constantTrips, counterAt, hasLoops, runsToEnd, tripCount } from '../ir/loops.js';
import { type Counted, iteration, rewriteCounted } from './iterations.js';

/** The most that one round of a loop may weigh, for all of a thread's items. */
const MAX_ROUND_WEIGHT = 6500;

/** The largest power of two, up to `wanted`, by which code of this weight can be repeated. */
export function affordableFactor(weight: number, wanted: number, most: number): number {
  let factor = wanted;
  while (factor > 1 && weight * factor > most) factor /= 2;
  return factor;
}

/** Runs `each` for the iterations from 0 up to `count`, which is not negative, `factor` at a time. */
export function inRounds(count: Expr, factor: number, each: (iteration: Expr) => Block): Block {
  const copies = (first: Expr): Block => Array.from({ length: factor }, (_, i) => each(plus(first, int(i)))).flat();
  const head: Stmt[] = [];
  const known = count.kind === 'const' ? count.value : undefined;
  if (known === factor) return copies(int(0));
  const rounds = known === undefined ? named('rounds', unsigned('div', count, int(factor)), head) : int(known / factor);
  const main = countUp('round', int(0), rounds, (round) => copies(times(round, factor)));
  const leavesRest = factor > 1 && (known === undefined || known % factor !== 0);
  return [...head, ...main, ...(leavesRest ? countUp('rest', times(rounds, factor), count, each) : [])];
}

/** An innermost loop that reads memory, and whose length is the same for neighbouring items. */
export function canLengthen(counted: Counted, analysis: ItemAnalysis): boolean {
  const { loop, from, to } = counted;
  if (loop.label.isShort || hasLoops(loop.body) || !runsToEnd(loop) || arraysOf(loop.body).length === 0) return false;
  if (someStmt(loop.body, ({ kind }) => ['barrier', 'vote', 'log', 'atomic'].includes(kind))) return false;
  const counters = [...analysis.loops.values()].map(({ counter }) => counter);
  return analysis.isUniform(from, counters) && analysis.isUniform(to, counters);
}

export function lengthen(body: Block, context: Context, items: number, wanted: number): Outcome {
  const analysis = new ItemAnalysis(body, context);
  const factors: number[] = [];
  const rewritten = rewriteCounted(body, (counted) => {
    if (!canLengthen(counted, analysis)) return undefined;
    const { loop, counter } = counted;
    let factor = affordableFactor(weightOf(loop.body) * items, wanted, MAX_ROUND_WEIGHT);
    while (factor > Math.max(1, constantTrips(counted) ?? Infinity)) factor /= 2;
    if (factor === 1) return undefined;
    factors.push(factor);
    const head: Stmt[] = [];
    const fixed = { ...counted, from: named('first', counted.from, head) };
    const count = named('trips', tripCount(fixed), head);
    const each = (done: Expr): Block => iteration(bodyWithoutContinue(loop), counter, counterAt(fixed, done));
    return [...head, ...inRounds(count, factor, each), assign(counter, counterAt(fixed, count))];
  });
  if (factors.length === 0) return 'no light innermost loop reads memory and has one length for all items';
  return { body: rewritten, text: `${plural(factors.length, 'loop')} run ${Math.max(...factors)} iterations a round` };
}
