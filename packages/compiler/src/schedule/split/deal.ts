/** Deals a loop's iterations out. Neighbouring threads take neighbouring ones, and each takes its own in order. */
import { convert, countUp, guarded, int, isConstant, named, op, plus, times, TRUE, when } from '../../ir/build.js';
import { constantTrips, tripCount } from '../../ir/loops.js';
import type { Block, Count, Expr, Label, Stmt } from '../../ir/nodes.js';

export interface Dealing {
  /** How many threads there are, and which this is. */
  readonly threads: Expr;
  readonly thread: Expr;
  /** Neighbouring iterations that go to one thread, so that their accesses can join. */
  readonly lanes: number;
  /** How many such runs a thread takes between two tests. */
  readonly unroll: number;
  /** The body has no effect but on the parts of results, so an iteration may be repeated in place of a branch. */
  readonly mayRepeat: boolean;
  /** Each thread takes one run of the iterations, and the first thread the first. */
  readonly inRuns?: boolean;
  /** Ends a thread's share early. */
  readonly stops?: Expr;
}

/** The part of it that is the same for any team. */
export type Share = Omit<Dealing, 'thread' | 'threads'>;

/** A copy of the body. `slot` counts the thread's own iterations, and `isFirst` is false in a repetition. */
export type Copy = (number: Expr, slot: Expr, isFirst: Expr) => Block;

const unsignedly = (name: 'lt' | 'le' | 'min' | 'div', a: Expr, b: Expr): Expr =>
  op(name, convert(a, 'u32'), convert(b, 'u32'));
const upTo = (count: number): number[] => Array.from({ length: count }, (_, i) => i);
const product = (a: Expr, b: Expr): Expr => (b.kind === 'const' ? times(a, b.value) : op('mul', a, b));

function rounds(count: Expr, stops: Expr | undefined, body: (round: Expr) => Block): Block {
  const label: Label = { name: 'round' };
  return countUp(label, int(0), count, (round) => [
    ...(stops ? [when(stops, [{ kind: 'break', label }])] : []),
    ...body(round),
  ]);
}

/** For a loop that is often short: each round has all its loads in flight at once, and the last may reach past the end. */
function inRaggedRounds(trips: Expr, { threads, thread, unroll, mayRepeat, stops }: Dealing, copy: Copy): Block {
  const head: Stmt[] = [];
  const span = named('span', times(threads, unroll), head);
  const begun = plus(convert(unsignedly('div', op('sub', trips, int(1)), span), 'i32'), int(1));
  const count = named('rounds', op('select', op('eq', trips, int(0)), int(0), begun), head);
  const each = (round: Expr): Block => {
    const out: Stmt[] = [];
    const first = named('first', product(round, span), out);
    const left = named('left', op('sub', trips, first), out);
    for (const i of upTo(unroll)) {
      const offset = named('', plus(thread, times(threads, i)), out);
      const isInside = named('isInside', unsignedly('lt', offset, left), out);
      const clamped = convert(unsignedly('min', offset, op('sub', left, int(1))), 'i32');
      const number = named('number', plus(first, mayRepeat ? clamped : offset), out);
      out.push(...(mayRepeat ? copy(number, int(0), isInside) : [when(isInside, copy(number, int(0), TRUE))]));
    }
    return out;
  };
  return [...head, ...rounds(count, stops, each)];
}

/** Whole rounds without a test, and then what is left. */
function inWholeRounds(trips: Expr, { threads, thread, lanes, unroll, stops }: Dealing, copy: Copy): Block {
  const out: Stmt[] = [];
  const quotient = (name: string, a: Expr, b: Expr): Expr =>
    a.kind === 'const' && b.kind === 'const'
      ? int(Math.floor((a.value >>> 0) / b.value))
      : named(name, convert(unsignedly('div', a, b), 'i32'), out);
  const span = threads.kind === 'const' ? int(threads.value * lanes) : named('span', times(threads, lanes), out);
  const own = times(thread, lanes);
  const run = (turn: Expr, length = lanes): Block =>
    upTo(length).flatMap((lane) =>
      copy(plus(plus(product(turn, span), own), int(lane)), plus(times(turn, lanes), int(lane)), TRUE),
    );

  const turns = quotient('turns', trips, span);
  const factor = turns.kind === 'const' ? Math.max(1, Math.min(unroll, turns.value)) : unroll;
  const whole = quotient('rounds', turns, int(factor));
  if (!isConstant(whole, 0))
    out.push(...rounds(whole, stops, (round) => upTo(factor).flatMap((i) => run(plus(times(round, factor), int(i))))));
  if (turns.kind === 'const' ? turns.value % factor > 0 : factor > 1)
    out.push(...countUp('turn', times(whole, factor), turns, (turn) => run(turn)));

  const known = trips.kind === 'const' && span.kind === 'const' ? (trips.value >>> 0) % span.value : undefined;
  const left = known === undefined ? named('left', op('sub', trips, product(turns, span)), out) : int(known);
  out.push(...guarded(op('le', plus(own, int(lanes)), left), known === 0 ? [] : run(turns)));
  if (lanes === 1 || (trips.kind === 'const' && trips.value % lanes === 0)) return out;
  const isCut = op('eq', own, op('and', left, int(-lanes)));
  const first = plus(product(turns, span), own);
  const cut =
    trips.kind === 'const'
      ? run(turns, trips.value & (lanes - 1))
      : countUp('lane', int(0), op('and', left, int(lanes - 1)), (lane) => copy(plus(first, lane), int(0), TRUE));
  return [...out, when(isCut, cut)];
}

/** The runs start at multiples of `lanes`, so that their accesses can join. */
function inOwnRun(trips: Expr, dealing: Dealing, copy: Copy): Block {
  const { threads, thread, lanes } = dealing;
  const head: Stmt[] = [];
  const quotient = (a: Expr, b: Expr): Expr => convert(unsignedly('div', a, b), 'i32');
  const vectors = named(
    'vectors',
    plus(quotient(trips, int(lanes)), op('min', op('and', trips, int(lanes - 1)), int(1))),
    head,
  );
  const least = named('least', quotient(vectors, threads), head);
  const longer = named('longer', op('sub', vectors, product(least, threads)), head);
  const before = named('before', plus(op('mul', thread, least), op('min', thread, longer)), head);
  const start = named('start', times(before, lanes), head);
  const most = times(plus(least, op('select', op('lt', thread, longer), int(1), int(0))), lanes);
  const length = named('length', convert(unsignedly('min', most, op('sub', trips, start)), 'i32'), head);
  const alone = { ...dealing, threads: int(1), thread: int(0) };
  const moved: Copy = (number, slot, isFirst) => copy(plus(start, number), slot, isFirst);
  return [...head, ...(lanes > 1 ? inWholeRounds : inRaggedRounds)(length, alone, moved)];
}

/** Iterations are counted without a sign, since data may set a loop's bounds 2^31 or more apart. */
export function deal(count: Count, dealing: Dealing, copy: Copy): Block {
  const head: Stmt[] = [];
  const trips = named('trips', tripCount(count), head);
  if (dealing.inRuns) return [...head, ...inOwnRun(trips, dealing, copy)];
  const isKnown = constantTrips(count) !== undefined;
  const code =
    isKnown || dealing.lanes > 1
      ? inWholeRounds(trips, isKnown ? { ...dealing, stops: undefined } : dealing, copy)
      : inRaggedRounds(trips, dealing, copy);
  return [...head, ...code];
}
