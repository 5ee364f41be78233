/** Rewrites for long loops whose iterations feed each other, such as the steps of an ODE. They make checkpoints cheaper. */
import { areSums } from '../analysis/reductions.js';
import { weightOf } from '../analysis/weight.js';
import { assign, constant, countUp, int, plus, times } from '../ir/build.js';
import { bodyWithoutContinue, carriedBy, hasLoops, runsToEnd } from '../ir/loops.js';
import type { Block, Expr, IrArray, Loop } from '../ir/nodes.js';
import { accessesIn, arraysOf, visitExpr, visitStmts } from '../ir/walk.js';
import { iteration, rewriteCounted } from '../loops/iterations.js';
import { intoRegisters } from '../loops/registers.js';
import { fold } from '../simplify/fold.js';
import { simplifyBlock } from '../simplify/index.js';
import { strideOf } from './forms.js';
import { withAxes, type Indexes } from './indexes.js';
import { loadedBy, rewriteWithLengths, writtenBy, type Place } from './places.js';
import { startsByFilling } from './prepare.js';

const LEAST_TRIPS = 32;
/** For all the arrays that become variables. */
const MOST_STATE_ELEMENTS = 32;
/** A gang has each instruction several times. The reverse of more would not stay in a CPU's cache of instructions. */
const MOST_WEIGHT_IN_GANGS = 600;
/** The most iterations from one checkpoint to the next, and the most that they may weigh together. */
const STRETCH = { trips: 8, weight: 320 };

/** The private arrays that a long loop carries whole from one iteration to the next, as a recurrent cell does. */
function stateArraysOf(block: Block, indexes: Indexes): IrArray[] {
  const found = new Set<IrArray>();
  visitStmts(block, (loop) => {
    if (loop.kind !== 'loop') return;
    const axis = indexes.axisOf(loop);
    for (const array of writtenBy([loop])) {
      if (array.space !== 'private' || !loadedBy([loop]).has(array)) continue;
      const accesses = accessesIn([loop]).filter((access) => access.array === array);
      const isWhole = accesses
        .map(({ index }) => indexes.exactForm(index))
        .every((form) => form && !strideOf(form, axis!));
      if (isWhole && !startsByFilling(loop.body, array, indexes) && indexes.meanTrips(loop) >= LEAST_TRIPS)
        found.add(array);
    }
  });
  return [...found];
}

/** As variables, a small state lies in the loop's checkpoints. As an array, each of its stores would be logged. */
export function withStateInVariables(body: Block, indexesOf: (body: Block) => Indexes, isOnCpu: boolean): Block {
  if (!arraysOf(body).some(({ space }) => space === 'private')) return body;
  const code = withAxes(body);
  const indexes = indexesOf(code);
  const state = stateArraysOf(code, indexes);
  // A GPU takes far longer to compile arithmetic on doubles that is written out, and saves nothing beside it.
  if (!isOnCpu && state.some(({ element }) => element === 'f64')) return body;
  const elements = state.reduce((sum, { length }) => sum + (indexes.numberOf(length!) ?? Infinity), 0);
  if (elements === 0 || elements > MOST_STATE_ELEMENTS) return body;
  const sizes = new Set<number>();
  for (const { length } of state) visitExpr(length!, (expr) => expr.kind === 'param' && sizes.add(expr.input));
  const known = (expr: Expr): Expr =>
    expr.kind === 'param' && sizes.has(expr.input) ? constant(expr.type, indexes.numberOf(expr)!) : fold(expr);
  const outcome = intoRegisters(simplifyBlock(rewriteWithLengths(body, known)));
  if (typeof outcome === 'string') return body;
  return isOnCpu && indexes.ids.size > 0 && weightOf(outcome.body) > MOST_WEIGHT_IN_GANGS
    ? body
    : simplifyBlock(outcome.body);
}

/** Whether it carries some active variable that is more than a sum. */
export function isRecurrence(loop: Loop, active: ReadonlySet<Place>): boolean {
  const carried = carriedBy(loop.body).filter((each) => active.has(each));
  return !areSums(loop, carried);
}

/**
 * Writes out several iterations as one, whose states then lie in registers. A GPU takes longer to store a state than to
 * run a light iteration.
 */
export function inStretches(body: Block, active: ReadonlySet<Place>, indexes: Indexes): Block {
  const rewritten = rewriteCounted(body, ({ loop, counter, from, to, step }) => {
    if (hasLoops(loop.body) || !runsToEnd(loop) || writtenBy([loop]).size > 0 || !isRecurrence(loop, active))
      return undefined;
    const length = 2 ** Math.floor(Math.log2(Math.min(STRETCH.trips, STRETCH.weight / weightOf(loop.body))));
    const [first, end] = length > 1 ? [from, to].map((bound) => indexes.numberOf(bound)) : [];
    const trips = Math.ceil((end! - first!) / step);
    if (!(trips >= LEAST_TRIPS)) return undefined;
    const copies = (count: number, start: Expr): Block =>
      Array.from({ length: count }, (_, i) =>
        iteration(bodyWithoutContinue(loop), counter, plus(start, int(first! + i * step))),
      ).flat();
    const whole = Math.floor(trips / length);
    return [
      ...countUp(counter.name, int(0), int(whole), (stretch) => copies(length, times(stretch, length * step))),
      ...copies(trips % length, int(whole * length * step)),
      assign(counter, int(first! + trips * step)),
    ];
  });
  return rewritten === body ? body : simplifyBlock(rewritten);
}
