/**
 * A sum of doubles keeps its order, but its terms need not. The loop goes in batches: one inner loop works out a batch's
 * terms, in any order, and another adds them up.
 */
import { type Reduction, reductionsOf } from '../../analysis/reductions.js';
import { assign, constant, countUp, declare, int, load, op, plus, read, store, times } from '../../ir/build.js';
import { cloneBlock } from '../../ir/clone.js';
import { bodyWithoutContinue, constantTrips, counterAt, runsToEnd } from '../../ir/loops.js';
import type { Block, Expr, IrArray, Stmt } from '../../ir/nodes.js';
import { assignedIn, someStmt } from '../../ir/walk.js';
import { type Counted, iteration } from '../iterations.js';
import { isSum } from './totals.js';

/** The terms of all the sums that wait at once. */
const TERMS = 64;
const MOST_SUMS = 4;

/** Nothing, unless the loop has such sums, each with at most one term an iteration. */
export function inBatches(counted: Counted): Block | undefined {
  const { loop, counter } = counted;
  const trips = constantTrips(counted) ?? 0;
  const hasOneTerm = ({ variable, combinations }: Reduction): boolean =>
    variable.type === 'f64' &&
    combinations.length === 1 &&
    !someStmt(loop.body, (stmt) => stmt.kind === 'loop' && assignedIn([stmt]).has(variable));
  const sums = trips >= TERMS && runsToEnd(loop) ? reductionsOf(loop).filter(isSum).filter(hasOneTerm) : [];
  if (sums.length === 0 || sums.length > MOST_SUMS) return undefined;

  const size = TERMS >> Math.ceil(Math.log2(sums.length));
  const parts = sums.map(({ variable: sum }) => {
    // With an odd length, neighbouring items' terms lie in different banks of group memory.
    const terms: IrArray = { name: `${sum.name}_terms`, element: 'f64', space: 'private', length: int(size + 1) };
    return { sum, terms };
  });
  // Adding −0 changes nothing, so a sum that starts there ends as its iteration's term, or as one that can be skipped.
  function workOut(number: Expr, place: Expr): Block {
    const own = new Map(parts.map(({ sum }) => [sum, { ...sum }]));
    return [
      ...[...own.values()].map((term) => declare(term, constant('f64', -0))),
      ...iteration(cloneBlock(bodyWithoutContinue(loop), undefined, new Map(own)), counter, counterAt(counted, number)),
      ...parts.map(({ sum, terms }) => store(terms, place, read(own.get(sum)!), true)),
    ];
  }
  const addUp = (place: Expr): Block =>
    parts.map(({ sum, terms }) => assign(sum, op('add', read(sum), load(terms, place, true))));
  const batch = (first: Expr, length: number): Block => [
    ...countUp('term', int(0), int(length), (place) => workOut(plus(first, place), place)),
    ...countUp('term', int(0), int(length), addUp),
  ];
  const rest = trips % size;
  return [
    ...parts.map(({ terms }): Stmt => ({ kind: 'allocate', array: terms })),
    ...countUp('batch', int(0), int((trips - rest) / size), (number) => batch(times(number, size), size)),
    ...(rest > 0 ? batch(int(trips - rest), rest) : []),
    assign(counter, counterAt(counted, int(trips))),
  ];
}
