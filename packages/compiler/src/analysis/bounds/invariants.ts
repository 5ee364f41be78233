/**
 * Finds what holds at the head of a loop. Its variables start as unknowns of any value; one trip round
 * the loop then shows how each moves, and whatever that proves by induction narrows the head.
 */
import type { Variable } from '../../ir/nodes.js';
import { isFixed } from '../linear.js';
import { add, all, any, floorDiv, le, max, min, mul, select, typical, type Formula } from './host.js';
import type { Fact, Knowledge } from './knowledge.js';
import { coefficientOf, fixed, isLoose, just, minus, plus, scale, type Range, type Unknown } from './linear.js';
import { withVariable, type State } from './state.js';
import {
  atMost,
  boundsOf,
  current,
  exactly,
  fitted,
  hull,
  known,
  liesIn,
  typeRange,
  type Choice,
  type Unknowns,
  type Value,
} from './values.js';

/** No loop goes round this often. */
const ENDLESS = 2 ** 52;
/** The most merges to look through, and the most values to find. Without the second, nested loops multiply them. */
const MAX_MERGES = 16;
const MAX_CHOICES = 128;
/** How far an `i64` total is supposed to move in one loop. It leaves room for many loops inside one another. */
const DRIFT: Range = { low: -(2 ** 44), high: 2 ** 44 };

export class Invariants {
  head: State;
  /** How often the loop has gone round. */
  readonly iteration: Unknown;
  /** The most times that it can, if a variable shows it. */
  trips: Formula | undefined;
  /** The integers that are still unknowns of their own. */
  readonly open: Set<Variable>;
  readonly #unknowns: Unknowns;
  readonly #entry: State;

  /** `head` is the entry with any value in each variable that the loop assigns. */
  constructor(unknowns: Unknowns, entry: State, head: State, integers: readonly Variable[]) {
    this.#unknowns = unknowns;
    this.#entry = entry;
    this.head = head;
    this.open = new Set(integers);
    this.iteration = unknowns.fresh({ low: 0, high: ENDLESS }, false);
  }

  /** `back` is the state after one trip from the head. It must be right about `variables`. */
  learn(variables: readonly Variable[], back: State): void {
    const moves = variables.map((variable) => this.#moveOf(variable, back));
    for (const move of moves) this.#countTrips(move, back.knowledge);
    for (const move of moves) {
      const value = this.trips === undefined ? undefined : this.#asSum(move, back.knowledge, this.trips);
      if (value) this.#settle(move.variable, value);
      else this.#narrow(move, back.knowledge);
    }
  }

  /** A step from just any `i64` may not fit. So suppose that a total stays near its first value, and then show that it does. */
  learnTotal(variable: Variable, trip: (head: State) => State | undefined): void {
    const { first, before } = this.#moveOf(variable, this.head);
    const start = boundsOf(first, this.#entry.knowledge);
    const near = [atMost(known(add(start.low, DRIFT.low)), before), atMost(before, known(add(start.high, DRIFT.high)))];
    const back = trip({ ...this.head, knowledge: this.head.knowledge.assume(near) });
    if (!back || this.trips === undefined) return;
    const value = this.#asSum(this.#moveOf(variable, back), back.knowledge, this.trips, DRIFT);
    if (value) this.#settle(variable, value);
  }

  #moveOf(variable: Variable, back: State): Move {
    const [first, before, after] = [this.#entry, this.head, back].map(
      (state) => state.variables.get(variable) as Value,
    );
    return { variable, first, before, after };
  }

  #settle(variable: Variable, value: Value): void {
    this.open.delete(variable);
    this.head = withVariable(this.head, variable, value);
  }

  #assume(...facts: Fact[]): void {
    this.head = { ...this.head, knowledge: this.head.knowledge.assume(facts) };
  }

  /** A variable that always moves one way without wrapping, and has a limit, counts the trips. */
  #countTrips({ first, before, after }: Move, back: Knowledge): void {
    const next = fitted(after, back);
    if (!typical(next.premise)) return;
    const change = minus(next.form, before.form);
    const direction = typical(back.lower(change)) > 0 ? 1 : -1;
    const stride = back.lower(scale(change, direction));
    if (!(typical(stride) > 0)) return;
    const start = exactly(first, this.#entry.knowledge);
    const distance = back.upper(scale(minus(next.form, start.form), direction));
    const premise = all(next.premise, start.premise, le(1, stride), le(distance, ENDLESS));
    const trips = select(premise, max(floorDiv(distance, stride), 0), ENDLESS);
    this.trips = min(this.trips ?? ENDLESS, trips);
    this.#assume(atMost({ form: just(this.iteration), premise: 1 }, known(trips)));
    if (!isFixed(change) || isFixed(start.form)) return;

    // The first value and the trips may each be large, but not both at once.
    const position = scale(plus(start.form, just(this.iteration, change.constant)), direction);
    const limit = back.upper(scale(next.form, direction));
    const initial = this.#entry.knowledge.upper(scale(start.form, direction));
    this.#assume({ form: minus(fixed(max(limit, initial)), position), premise });
  }

  /** The variable as its first value plus what the trips have added, if that is bounded. */
  #asSum({ first, before, after }: Move, back: Knowledge, trips: Formula, supposed?: Range): Value | undefined {
    // An `i64` does not wrap, so each of its steps must fit.
    const { type } = first;
    const next = type === 'i64' ? fitted(after, back) : after;
    const start = (type === 'i64' ? fitted : current)(first, this.#entry.knowledge);
    const change = minus(next.form, before.form);
    if (coefficientOf(change, before.self) !== 0) return undefined;
    const step = back.range(change);
    const total = { low: mul(min(step.low, 0), trips), high: mul(max(step.high, 0), trips) };
    const premise = all(start.premise, next.premise, supposed ? liesIn(total, supposed) : 1);
    if (!typical(premise)) return undefined;

    let gain = just(this.iteration, change.constant);
    if (!isFixed(change)) {
      if (!typical(liesIn(total, supposed ?? typeRange('i32')))) return undefined;
      const sum = this.#unknowns.fresh(total, true);
      gain = just(sum);
      const forms = [minus(just(this.iteration, step.high), gain), minus(gain, just(this.iteration, step.low))];
      this.#assume(...forms.map((form) => ({ form, premise: 1 })));
    }
    const form = plus(start.form, gain);
    return { type, self: this.#unknowns.fresh(typeRange(type), isLoose(form)), form, premise };
  }

  /** Bounds a variable by its first value and all that the loop assigns to it. */
  #narrow({ first, before, after }: Move, back: Knowledge): void {
    const assigned = choicesOf({ value: after, knowledge: back }, before);
    if (!assigned) return;
    const start = boundsOf(first, this.#entry.knowledge);
    const reach = (...facts: Fact[]): Range =>
      assigned.map(({ value, knowledge }) => boundsOf(value, knowledge.assume(facts))).reduce(hull, start);

    // If it never falls below its first value while it is above it, it never does; and the same the other way.
    const [free, rising, falling] = [
      reach(),
      reach(atMost(known(start.low), before)),
      reach(atMost(before, known(start.high))),
    ];
    const [rises, falls] = [le(start.low, rising.low), le(falling.high, start.high)];
    const moves = assigned.map(({ value, knowledge }) => ({ next: fitted(value, knowledge), knowledge }));
    const neverDown = all(...moves.map(({ next, knowledge }) => knowledge.proves(atMost(before, next))));
    const neverUp = all(...moves.map(({ next, knowledge }) => knowledge.proves(atMost(next, before))));
    const low = select(any(rises, neverDown), start.low, select(falls, falling.low, free.low));
    const high = select(any(falls, neverUp), start.high, select(rises, rising.high, free.high));
    this.#assume(atMost(known(low), before), atMost(before, known(high)));
    before.choices = [{ value: first, knowledge: this.#entry.knowledge }, ...assigned];
  }
}

interface Move {
  readonly variable: Variable;
  /** Its value on entry, at the head, and after one more trip. */
  readonly first: Value;
  readonly before: Value;
  readonly after: Value;
}

/** The values that a merged one may be, apart from `old`; `undefined` if they are many. */
function choicesOf(merged: Choice, old: Value): Choice[] | undefined {
  const found: Choice[] = [];
  const opened = new Set<Value>([old]);
  const pending = [merged];
  for (const choice of pending) {
    if (opened.has(choice.value)) continue;
    if (!choice.value.choices) found.push(choice);
    else if (opened.add(choice.value).size > MAX_MERGES) return undefined;
    else pending.push(...choice.value.choices);
  }
  return found.length > MAX_CHOICES ? undefined : found;
}
