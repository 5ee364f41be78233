import { constant, FALSE, TRUE } from '../../ir/build.js';
import { COMPARISONS } from '../../ir/comparisons.js';
import type { Expr, Type } from '../../ir/nodes.js';
import { evaluate, type Operation } from '../../ir/operations.js';
import { sameExpr } from '../../ir/same.js';
import { type Interval, isFloat, isInteger, isWord, rangeOf } from '../../ir/types.js';
import { narrowAll, unwidened } from '../widening.js';
import { argsOf, type Rule, type Rules } from './rule.js';

const ROUNDINGS: readonly Operation[] = ['floor', 'ceil', 'trunc', 'round', 'roundToEven'];
const RING: readonly Operation[] = ['add', 'sub', 'mul', 'neg'];
const SIGNLESS: readonly Operation[] = [...RING, 'and', 'or', 'xor', 'not', 'shl', 'select'];

function isFromInteger(expr: Expr): boolean {
  const [source] = argsOf(expr, 'convert') ?? [];
  return source !== undefined && !isFloat(source.type);
}

/** For an integer, or a double made from one. */
function boundsOf(expr: Expr): Interval | undefined {
  if (expr.kind === 'const') return Number.isNaN(expr.value) ? undefined : [expr.value, expr.value];
  const { type } = unwidened(expr) ?? expr;
  return isInteger(type) ? rangeOf(type) : undefined;
}

const convertDirectly: Rule = (node, make) => {
  const [value] = node.args;
  if (value.type === node.type) return value;
  const source = unwidened(value);
  if (source) return make.convert(source, node.type);
  if (!isWord(node.type) || value.kind !== 'op' || !isInteger(value.type)) return undefined;
  if (value.op === 'convert' && isInteger(value.args[0].type)) return make.convert(value.args[0], node.type);
  // The low word of a sum or a product depends only on the low words of its operands.
  const wraps = value.type === 'i64' && node.type === 'i32' && RING.includes(value.op);
  return wraps && make.op(value.op, ...value.args.map((arg) => make.convert(arg, node.type)));
};

/** Lowering does bit operations in `i32`. `u32(i32(a) & 255)` is `a & 255u`. */
const convertInside: Rule = (node, make) => {
  const [value] = node.args;
  const moves = isWord(node.type) && isWord(value.type) && value.kind === 'op' && SIGNLESS.includes(value.op);
  if (!moves || conversionsAdded(value, node.type) > 0) return undefined;
  const converted = (arg: Expr): Expr => (arg.type === 'bool' ? arg : make.convert(arg, node.type));
  return make.op(value.op, ...value.args.map(converted));
};

/** How many more conversions an expression has if it is computed in the other word type. */
function conversionsAdded(expr: Expr, type: Type): number {
  if (expr.kind === 'const' || expr.type === 'bool') return 0;
  if (argsOf(expr, 'convert')?.[0].type === type) return -1;
  if (expr.kind !== 'op' || !SIGNLESS.includes(expr.op)) return 1;
  return Math.min(
    1,
    expr.args.reduce((sum, arg) => sum + conversionsAdded(arg, type), 0),
  );
}

/** An operation that is monotonic in each operand is settled if it gives one answer at every corner of their ranges. */
const settleByBounds: Rule = ({ op, args }) => {
  const bounds = args.map(boundsOf);
  if (!bounds.every((each) => each !== undefined)) return undefined;
  const [a, b, c] = bounds;
  if (op === 'within') return a[0] >= b[1] && a[1] <= c[0] && TRUE;
  if (op === 'eq' || op === 'ne') return (a[1] < b[0] || b[1] < a[0]) && (op === 'eq' ? FALSE : TRUE);
  const corners = a.flatMap((x) => b.map((y) => evaluate(op, [x, y], 'bool', args[0].type)));
  if (corners.every((holds) => holds)) return TRUE;
  return !op.endsWith('Fits') && corners.every((holds) => !holds) && FALSE;
};

const compareNarrow: Rule = ({ op, args }, make) => {
  const narrow = narrowAll(args);
  return narrow && make.op(op, ...narrow);
};

const chooseNarrow: Rule = ({ op, args, type }, make) => {
  const condition = op === 'select' ? args.slice(0, 1) : [];
  const narrow = narrowAll(args.slice(condition.length));
  return narrow && make.convert(make.op(op, ...condition, ...narrow), type);
};

const withinNarrow: Rule = ({ args: [value, low, high] }, make) => {
  const source = unwidened(value);
  if (!source || low.kind !== 'const' || high.kind !== 'const') return undefined;
  const [least, most] = rangeOf(source.type);
  const limits = [Math.max(low.value, least), Math.min(high.value, most)];
  return limits[0] > limits[1]
    ? FALSE
    : make.op('within', source, ...limits.map((limit) => constant(source.type, limit)));
};

const cutNarrow: Rule = ({ args: [value] }, make) => {
  const source = unwidened(value);
  return source && (isInteger(source.type) ? make.convert(source, 'i32') : make.op('cut', source));
};

const joinWords: Rule = ({ args, type }) => {
  const [high, low] = [argsOf(args[0], 'highWord')?.[0], argsOf(args[1], 'lowWord')?.[0]];
  return high?.type === type && low && sameExpr(high, low) && high;
};

export const CONVERSION_RULES: Rules = [
  [['convert'], convertDirectly],
  [['convert'], convertInside],
  [[...COMPARISONS, 'within', 'addFits', 'subFits', 'mulFits'], settleByBounds],
  [[...COMPARISONS, 'within'], compareNarrow],
  [['within'], withinNarrow],
  [['min', 'max', 'select'], chooseNarrow],
  [['cut'], cutNarrow],
  [['isNaN', 'isFinite'], ({ op, args: [a] }) => isFromInteger(a) && (op === 'isNaN' ? FALSE : TRUE)],
  [['isNaN', 'isFinite'], compareNarrow],
  [ROUNDINGS, ({ args: [a] }) => (isFromInteger(a) || (a.kind === 'op' && ROUNDINGS.includes(a.op))) && a],
  [['bitcast'], ({ args: [a] }) => argsOf(a, 'bitcast')?.[0]],
  [['highWord', 'lowWord'], ({ op, args: [a] }) => argsOf(a, 'fromWords')?.[op === 'highWord' ? 0 : 1]],
  [['fromWords'], joinWords],
];
