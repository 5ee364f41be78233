/** Makes one loop of a nest whose loops have constant lengths, and do nothing but compute constants between them. */
import { assign, countUp, int, named, op, times, unsigned } from '../../ir/build.js';
import { bodyWithoutContinue, constantTrips, counterAt, runsToEnd } from '../../ir/loops.js';
import type { Block, Expr, Stmt } from '../../ir/nodes.js';
import { exprsOf, someExpr } from '../../ir/walk.js';
import type { Memory } from '../context.js';
import { asCounted, type Counted, iteration } from '../iterations.js';

/** A shorter loop is better written out. */
const MIN_TRIPS = 8;

/** The loop that a loop's body ends with, if all before it may as well run in each of its iterations. */
function innerLoopOf({ loop, counter }: Counted, memory: Memory, fewest: number): Counted | undefined {
  const [start, last] = loop.body.slice(-2);
  const inner = last && asCounted(last);
  if (!inner || start.kind !== 'let' || start.variable !== inner.counter || !runsToEnd(inner.loop)) return undefined;
  const changes = (expr: Expr): boolean =>
    expr.kind === 'load'
      ? !memory.isFixed(expr.array)
      : expr.kind === 'variable' && expr.variable.mutable && expr.variable !== counter;
  const repeats = (stmt: Stmt): boolean =>
    (stmt.kind === 'check' || (stmt.kind === 'let' && !stmt.variable.mutable)) &&
    !exprsOf(stmt).some((root) => someExpr(root, changes));
  return (constantTrips(inner) ?? 0) >= fewest && loop.body.slice(0, -2).every(repeats) ? inner : undefined;
}

/** The loops of the nest that a loop begins, outermost first. */
export function nestOf(outer: Counted, memory: Memory, fewest = MIN_TRIPS, most = 2 ** 30): Counted[] {
  const trips = constantTrips(outer);
  const inner = trips && runsToEnd(outer.loop) && innerLoopOf(outer, memory, fewest);
  return inner && trips * constantTrips(inner)! <= most
    ? [outer, ...nestOf(inner, memory, fewest, most / trips)]
    : [outer];
}

/** The code ends with the loop, and the outermost counter's last value. */
export function collapse(nest: readonly Counted[]): Block {
  const lengths = nest.map((each) => constantTrips(each)!);
  const within = (level: number, number: Expr): Block => {
    const head: Stmt[] = [];
    const below = lengths.slice(level + 1).reduce((a, b) => a * b, 1);
    const own = named('', unsigned('div', number, int(below)), head);
    const { loop, counter } = nest[level];
    // Unlike a remainder, the difference cancels in an index such as `row * width + column`.
    const body =
      level === nest.length - 1
        ? bodyWithoutContinue(loop)
        : [...loop.body.slice(0, -2), ...within(level + 1, op('sub', number, times(own, below)))];
    return [...head, ...iteration(body, counter, counterAt(nest[level], own))];
  };
  const [outer] = nest;
  const trips = int(lengths.reduce((a, b) => a * b));
  const loop = countUp(outer.counter.name, int(0), trips, (number) => within(0, number));
  return [...loop, assign(outer.counter, counterAt(outer, int(lengths[0])))];
}
