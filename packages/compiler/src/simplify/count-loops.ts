/**
 * Gives a loop its `count`. `<=`, `k--`, `while` and `do…while` all become `for (k = from; k < to; k += step)`.
 * A loop whose step may overflow gets that shape now, and its count once the proofs have removed the check.
 */
import { convert, declare, FALSE, int, isRead, op, read, TRUE, variable, when } from '../ir/build.js';
import { runsToEnd } from '../ir/loops.js';
import type { Block, Expr, Loop, Stmt, Variable } from '../ir/nodes.js';
import { fitsType } from '../ir/types.js';
import { assignedIn, countFrom, jumpsTo, mapBlocks, orUnchanged } from '../ir/walk.js';
import { negated } from './branches.js';
import { fold } from './fold.js';
import { inductionOf, shifted, type Induction, type Relation } from './induction.js';
import { withOneTest } from './loop-tests.js';
import { argsOf } from './rules/rule.js';
import { countReads, type Settings } from './shared.js';

const compare = (relation: Relation, counter: Expr, bound: Expr): Expr =>
  fold(op(relation, fold(convert(counter, bound.type)), bound));

/**
 * The counter's value after the statements in `out`, as a constant or an immutable variable. It may add to them, and it
 * moves the counter's declaration to their end if it can.
 */
export function startOf(counter: Variable, out: Stmt[]): Expr {
  const position = out.findLastIndex(
    (stmt) => (stmt.kind === 'let' && stmt.variable === counter) || assignedIn([stmt]).has(counter),
  );
  const last = out[position];
  const first = variable('', counter.type);
  if (last?.kind !== 'let' && last?.kind !== 'assign') {
    out.push(declare(first, read(counter)));
    return read(first);
  }
  const { value } = last;
  const isFixed = value.kind === 'variable' ? !value.variable.mutable : !('args' in value || 'index' in value);
  const setting = isFixed ? last : { ...last, value: read(first) };
  const between = out.splice(position).slice(1);
  if (!isFixed) out.push({ ...declare(first, value), at: last.at });
  out.push(
    ...(last.kind === 'let' && !countReads(between).has(counter) ? [...between, setting] : [setting, ...between]),
  );
  return setting.value;
}

/** The bound of a strict test that ends the loop when its own test does. */
function strictBound(
  loop: Loop,
  { counter, step, relation, bound, isChecked }: Induction,
  from?: Expr,
): Expr | undefined {
  if (bound.type !== counter.type || (isChecked && Math.abs(step) > 1)) return undefined;
  if (relation === 'lt' || relation === 'gt') return bound;
  // `bound + 1` wraps only at the type's greatest value, where such a loop would never end anyway.
  if (relation !== 'ne') return shifted(bound, Math.sign(step), !isChecked && runsToEnd(loop));
  const trips = from?.kind === 'const' && bound.kind === 'const' ? (bound.value - from.value) / step : NaN;
  return Number.isInteger(trips) && trips >= 0 ? bound : undefined;
}

/** A test at the foot, moved to the head. Its bound is widened so that the first iteration always runs. */
function fromFoot({ step, relation, bound, rebuild }: Induction, from: Expr): Block | undefined {
  if (relation === 'ne' || (bound.type !== from.type && bound.type !== 'i64')) return undefined;
  const isStrict = relation === 'lt' || relation === 'gt';
  const staysNarrow = !isStrict || bound.type === 'i64' || shifted(from, Math.sign(step), false);
  if (from.type === 'i64' && isStrict && !shifted(from, Math.sign(step), false)) return undefined;
  const [first, limit] = [from, bound].map((end) => fold(convert(end, staysNarrow ? bound.type : 'i64')));
  const least = isStrict ? shifted(first, Math.sign(step), true)! : first;
  return rebuild((counter) => compare(relation, counter, fold(op(step > 0 ? 'max' : 'min', limit, least))));
}

/** `2 * k < 10` as `k < 5`, where constants show that no product wraps round. */
function unscaled(loop: Loop, before: Block): Loop | undefined {
  const { condition } = loop;
  if (condition.kind !== 'op' || (condition.op !== 'lt' && condition.op !== 'le')) return undefined;
  const [[scaled, factor] = [], limit] = [argsOf(condition.args[0], 'mul'), condition.args[1]];
  if (scaled?.type !== 'i32' || factor.kind !== 'const' || factor.value <= 0 || limit.kind !== 'const')
    return undefined;
  const end = Math.ceil((limit.value + Number(condition.op === 'le')) / factor.value);
  const plain = { ...loop, condition: op('lt', scaled, int(end)) };
  const induction = scaled.kind === 'variable' && inductionOf(plain);
  const from = induction && startOf(induction.counter, [...before]);
  if (!induction || !from || from.kind !== 'const') return undefined;
  return [from.value, end + induction.step].every((value) => fitsType(value * factor.value, 'i32')) ? plain : undefined;
}

/** `while (!done) { …; done = test }` as a loop that makes the test at its foot, if that shows a counter. */
function withoutFlag(loop: Loop): Block | undefined {
  const { condition, body, update, label } = loop;
  const flag = argsOf(condition, 'not')?.[0] ?? condition;
  const last = body.at(-1);
  if (flag.kind !== 'variable' || last?.kind !== 'assign' || last.variable !== flag.variable) return undefined;
  if (update.length > 0 || jumpsTo(body, label) || assignedIn(body.slice(0, -1)).has(flag.variable)) return undefined;
  const endsOnTrue = flag !== condition;
  const exit = when(endsOnTrue ? last.value : negated(last.value), [{ kind: 'break', label }]);
  const plain = { ...loop, condition: TRUE, body: [...body.slice(0, -1), exit] };
  return inductionOf(plain) && [when(condition, [plain, { ...last, value: endsOnTrue ? TRUE : FALSE }])];
}

function append(source: Loop, out: Stmt[]): void {
  const loop = unscaled(source, out) ?? source;
  const induction = inductionOf(loop);
  if (!induction) return void out.push(...(withoutFlag(loop) ?? [loop]));
  const { counter, step, relation, bound, position, isShifted, rebuild } = induction;
  const before = [...out];
  const from = startOf(counter, before);
  const to = position === 'condition' ? strictBound(loop, induction, from) : undefined;

  let rebuilt: Block | undefined;
  if (position === 'foot') rebuilt = fromFoot(induction, from);
  else if (to) rebuilt = rebuild((at) => op(step > 0 ? 'lt' : 'gt', at, to));
  else if (position === 'head' || isShifted) rebuilt = rebuild((at) => compare(relation, at, bound));
  if (!rebuilt) return void out.push(loop);

  out.splice(0, out.length, ...before);
  for (const stmt of rebuilt) {
    const isCounted = to && stmt.kind === 'loop' && stmt.condition.kind === 'op';
    if (isCounted && isRead(stmt.condition.args[0], counter)) out.push({ ...stmt, count: countFrom(stmt, from, step) });
    else if (stmt.kind === 'loop') append(stmt, out);
    else out.push(stmt);
  }
}

export function countLoops(body: Block, { keepNames }: Settings): Block {
  function visit(block: Block): Block {
    const out: Stmt[] = [];
    for (const source of block) {
      const inner = mapBlocks(source, visit);
      const stmt = (inner.kind === 'loop' && withOneTest(inner)) || inner;
      if (stmt.kind === 'loop' && !stmt.count) append(stmt, out);
      else out.push(stmt);
    }
    return orUnchanged(block, out);
  }
  // A debugger steps through the loop as it was written.
  return keepNames ? body : visit(body);
}
