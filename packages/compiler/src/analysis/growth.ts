/**
 * Ranges of integers that feed on each other through private arrays, as in a row of a table of edit distances.
 * `bounds/` follows one variable at a time, and no array.
 *
 * It ignores the order of statements. If each assignment in a cycle gives at most the cycle's greatest value so far
 * plus a step, then no value passes the first ones by more than all the steps that can run.
 */
import { pushTo } from '../../../format/src/maps.js';
import { int } from '../ir/build.js';
import type { Block, Expr, IrArray, Loop, Op, Variable } from '../ir/nodes.js';
import { contains, hull, isInteger, rangeOf, type Interval } from '../ir/types.js';
import { blocksOf, operandsOf } from '../ir/walk.js';
import { estimate } from './bounds/intervals.js';

type Holder = Variable | IrArray;

interface Assignment {
  readonly value: Expr;
  readonly loops: readonly Loop[];
}

/** A value either lies in `free`, or is one of the cycle's values plus a number in `step`. */
interface Reach {
  readonly free: Interval;
  readonly step: Interval;
}

/** A longer chain of variables is a hash, and would overflow the stack. */
const MOST_DEPTH = 64;

const EMPTY: Interval = [Infinity, -Infinity];
const isEmpty = ([low, high]: Interval): boolean => low > high;
const sum = (a: Interval, b: Interval): Interval => (isEmpty(a) || isEmpty(b) ? EMPTY : [a[0] + b[0], a[1] + b[1]]);
const negated = ([low, high]: Interval): Interval => [-high, -low];

const limitsOf = (holder: Holder): Interval => rangeOf('element' in holder ? holder.element : holder.type);

function holderOf(expr: Expr): Holder | undefined {
  if (expr.kind === 'variable') return expr.variable;
  return expr.kind === 'load' && expr.array.space === 'private' ? expr.array : undefined;
}

/** Those whose values an integer is computed from. */
function holdersIn(expr: Expr): Holder[] {
  if (!isInteger(expr.type)) return [];
  const holder = holderOf(expr);
  return holder ? [holder] : expr.kind === 'op' ? operandsOf(expr).flatMap(holdersIn) : [];
}

export class Growth {
  readonly #assignments = new Map<Holder, Assignment[]>();
  readonly #ranges = new Map<Holder, Interval>();
  readonly #known = new Map<Expr, Interval>();
  #depth = 0;

  /** The block declares all that it assigns. */
  constructor(body: Block) {
    this.#collect(body, []);
  }

  /** For an integer, in every item and at any time. */
  rangeOf(expr: Expr): Interval {
    if (!this.#known.has(expr)) {
      const exact = this.#exactRange(expr);
      this.#known.set(expr, exact && contains(rangeOf(expr.type), exact) ? exact : rangeOf(expr.type));
    }
    return this.#known.get(expr)!;
  }

  /** What an operation on integers gives before it wraps. */
  resultOf({ op, args, type }: Pick<Op, 'op' | 'args' | 'type'>): Interval | undefined {
    if (op === 'select') return hull(this.rangeOf(args[1]), this.rangeOf(args[2]));
    if (!args.every((arg) => isInteger(arg.type) || (op === 'convert' && arg.type === 'bool'))) return undefined;
    const [a, b] = args.map((arg) => this.rangeOf(arg));
    if (op === 'convert' || op === 'neg') return op === 'neg' ? negated(a) : a;
    if (op === 'add' || op === 'sub') return sum(a, op === 'add' ? b : negated(b));
    const ranges = args.map((arg) => this.rangeOf(arg)).map(([low, high]) => ({ low, high }));
    const { low, high, premise = 1 } = estimate(op, ranges, type) ?? {};
    return premise === 1 && typeof low === 'number' && typeof high === 'number' ? [low, high] : undefined;
  }

  ofHolder(holder: Holder): Interval {
    if (!this.#ranges.has(holder)) {
      if (this.#depth === MOST_DEPTH) return limitsOf(holder);
      this.#depth++;
      const cycle = this.#cycleOf(holder);
      // Whatever asks about them meanwhile, such as a loop's bound, learns nothing.
      for (const each of cycle) this.#ranges.set(each, limitsOf(each));
      const range = this.#assignments.has(holder) ? this.#solve(cycle) : undefined;
      if (range && [...cycle].every((each) => contains(limitsOf(each), range)))
        for (const each of cycle) this.#ranges.set(each, range);
      this.#depth--;
    }
    return this.#ranges.get(holder)!;
  }

  #exactRange(expr: Expr): Interval | undefined {
    const holder = holderOf(expr);
    if (holder) return this.ofHolder(holder);
    if (expr.kind === 'const') return [expr.value, expr.value];
    if (expr.kind === 'op') return this.resultOf(expr);
    if (expr.kind !== 'load') return undefined;
    const { values, element } = expr.array;
    return values?.length ? values.reduce<Interval>((all, each) => hull(all, [each, each]), EMPTY) : rangeOf(element);
  }

  #collect(block: Block, loops: readonly Loop[]): void {
    const note = (holder: Holder, value: Expr): void => {
      pushTo(this.#assignments, holder, { value, loops });
    };
    for (const stmt of block) {
      if (stmt.kind === 'let' || stmt.kind === 'assign') note(stmt.variable, stmt.value);
      else if (stmt.kind === 'store') note(stmt.array, stmt.value);
      else if (stmt.kind === 'allocate') note(stmt.array, int(0));
      if (stmt.kind === 'loop' && stmt.count && Math.abs(stmt.count.step) === 1) {
        // The counter steps from a value that it has towards its bound, and never past it.
        note(stmt.count.counter, stmt.count.to);
        this.#collect(stmt.body, [...loops, stmt]);
      } else if (stmt.kind === 'atomic') {
        // Neither its old value nor its new one is followed.
        const unknown: Expr = { kind: 'param', type: 'i64', input: -1, name: '' };
        for (const holder of stmt.result ? [stmt.array, stmt.result] : [stmt.array]) note(holder, unknown);
      } else {
        for (const inner of blocksOf(stmt)) this.#collect(inner, stmt.kind === 'loop' ? [...loops, stmt] : loops);
      }
    }
  }

  /** The holder, and those that both come from it and lead to it. */
  #cycleOf(holder: Holder): Set<Holder> {
    const users = new Map<Holder, Holder[]>([[holder, []]]);
    for (const user of users.keys()) {
      for (const source of (this.#assignments.get(user) ?? []).flatMap(({ value }) => holdersIn(value))) {
        if (this.#ranges.has(source)) continue;
        pushTo(users, source, user);
      }
    }
    const cycle = new Set([holder]);
    for (const member of cycle) for (const user of users.get(member)!) cycle.add(user);
    return cycle;
  }

  #mostTrips({ count }: Loop): number {
    if (!count) return Infinity;
    const [from, to] = [count.from, count.to].map((bound) => this.rangeOf(bound));
    const mayWrap =
      Math.abs(count.step) > 1 && !contains(rangeOf(count.counter.type), sum(to, [count.step, count.step]));
    const distance = count.step > 0 ? to[1] - from[0] : from[1] - to[0];
    return mayWrap ? Infinity : Math.max(0, Math.ceil(distance / Math.abs(count.step)));
  }

  #solve(cycle: ReadonlySet<Holder>): Interval | undefined {
    const relatives: (Reach & { limits: Interval })[] = [];
    const reachOf = (expr: Expr): Reach => {
      const holder = holderOf(expr);
      if (holder && cycle.has(holder)) return { free: EMPTY, step: [0, 0] };
      const isTied = expr.kind === 'op' && holdersIn(expr).some((each) => cycle.has(each));
      const reach = isTied ? follow(expr.op, expr.args.filter(({ type }) => isInteger(type)).map(reachOf)) : undefined;
      if (reach) relatives.push({ ...reach, limits: rangeOf(expr.type) });
      return reach ?? { free: this.rangeOf(expr), step: EMPTY };
    };
    let [first, steps]: Interval[] = [EMPTY, [0, 0]];
    for (const { value, loops } of [...cycle].flatMap((each) => this.#assignments.get(each) ?? [])) {
      const { free, step } = reachOf(value);
      first = hull(first, free);
      if (isEmpty(step) || (step[0] === 0 && step[1] === 0)) continue;
      const times = loops.reduce((product, loop) => product * Math.max(1, this.#mostTrips(loop)), 1);
      steps = sum(steps, [step[0] < 0 ? step[0] * times : 0, step[1] > 0 ? step[1] * times : 0]);
    }
    const range = sum(first, steps);
    const neverWraps = relatives.every(({ free, step, limits }) => contains(limits, hull(free, sum(range, step))));
    return neverWraps && !isEmpty(range) ? range : undefined;
  }
}

function follow(name: Op['op'], [a, b]: readonly Reach[]): Reach | undefined {
  if (name === 'convert') return a;
  if (name === 'min' || name === 'max' || name === 'select')
    return { free: hull(a.free, b.free), step: hull(a.step, b.step) };
  if (name !== 'add' && name !== 'sub') return undefined;
  const [base, added] = isEmpty(b.step) ? [a, name === 'add' ? b.free : negated(b.free)] : [b, a.free];
  const isPlain = isEmpty(b.step) || (name === 'add' && isEmpty(a.step));
  return isPlain ? { free: sum(base.free, added), step: sum(base.step, added) } : undefined;
}
