/** The integers that a loop steps in a way that has a closed form. The reverse computes them from an iteration's number. */
import { convert, int, isRead, op, plus, times } from '../../ir/build.js';
import { definedIn, runsToEnd, tripCount } from '../../ir/loops.js';
import type { Block, Count, Expr, Loop, Variable } from '../../ir/nodes.js';
import { assignedIn, someExpr } from '../../ir/walk.js';
import { exprOf, extentOf, strideOf } from '../forms.js';
import type { Indexes } from '../indexes.js';
import { zero } from '../places.js';

/** The square of such a number fits in 32 bits. */
const MOST_SERIES_TRIPS = 2 ** 15;

/** What the first iteration adds, and how much more each adds than the one before, as in a packed triangle. */
export interface Series {
  readonly first: Expr;
  readonly growth: number;
}

/** What so many iterations add. */
export function sumOfSeries({ first, growth }: Series, trips: Expr): Expr {
  const even = op('mul', convert(trips, first.type), first);
  return growth === 0 ? even : plus(even, times(op('shr', op('mul', trips, plus(trips, int(-1))), int(1)), growth));
}

/** With a step of one, it is a sum of the axes even if the last row of a triangle is empty. */
function tripsOf(count: Count): Expr {
  const [low, high] = count.step > 0 ? [count.from, count.to] : [count.to, count.from];
  return Math.abs(count.step) === 1 ? op('sub', op('max', high, low), low) : tripCount(count);
}

/** `body` is the loop's, without any exit. The series reads nothing that the loop defines. */
export function seriesOf(loop: Loop, body: Block, target: Variable, indexes: Indexes): Series | undefined {
  let amount = zero(target.type);
  for (const stmt of body) {
    if (!assignedIn([stmt]).has(target)) continue;
    let own: Expr | undefined;
    if (stmt.kind === 'assign' && stmt.value.kind === 'op' && isRead(stmt.value.args[0], target)) {
      const { op: name, args } = stmt.value;
      own = name === 'add' ? args[1] : name === 'sub' ? op('neg', args[1]) : undefined;
    } else if (stmt.kind === 'loop' && stmt.count && stmt.count.counter !== target && runsToEnd(stmt)) {
      const inner = seriesOf(stmt, stmt.body, target, indexes);
      own = inner && sumOfSeries(inner, tripsOf(stmt.count));
    }
    if (!own) return undefined;
    amount = op('add', amount, own);
  }
  const defined = definedIn([loop]);
  const isFixed = (root: Expr): boolean =>
    !someExpr(root, (expr) => expr.kind === 'load' || (expr.kind === 'variable' && defined.has(expr.variable)));
  if (isFixed(amount)) return { first: amount, growth: 0 };
  const axis = indexes.axisOf(loop);
  const form = axis && target.type === 'i32' && indexes.exactForm(amount);
  if (!form || extentOf(axis) > MOST_SERIES_TRIPS) return undefined;
  const { from, step } = loop.count!;
  const first = exprOf(form, (each) => (each === axis ? from : each.value));
  return isFixed(first) ? { first, growth: strideOf(form, axis) * step } : undefined;
}
