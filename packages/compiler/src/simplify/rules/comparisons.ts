/** One normal form for comparisons of integers: `x < y + 1` is `x <= y`, and `j - i === 0` is `j === i`. */
import { constant } from '../../ir/build.js';
import { COMPARISONS, MIRRORED } from '../../ir/comparisons.js';
import type { Expr } from '../../ir/nodes.js';
import type { Operation } from '../../ir/operations.js';
import { sameExpr } from '../../ir/same.js';
import { fitsType, isInteger, isWord, toType } from '../../ir/types.js';
import { argsOf, type Rule, type Rules } from './rule.js';

/** `left - right`, as the sum of `added` less that of `subtracted`, plus `offset`. */
interface Difference {
  readonly added: Expr[];
  readonly subtracted: Expr[];
  offset: number;
  /** The operations that were taken apart. */
  operations: number;
}

function differenceOf(left: Expr, right: Expr): Difference {
  const difference: Difference = { added: [], subtracted: [], offset: 0, operations: 0 };
  function collect(expr: Expr, sign: number): void {
    if (expr.kind === 'const') {
      difference.offset += sign * expr.value;
      if (!Number.isSafeInteger(difference.offset)) difference.offset = NaN;
    } else if (expr.kind === 'op' && (expr.op === 'add' || expr.op === 'sub' || expr.op === 'neg')) {
      difference.operations++;
      expr.args.forEach((arg, i) => collect(arg, expr.op === 'neg' || (expr.op === 'sub' && i > 0) ? -sign : sign));
    } else {
      const { added, subtracted } = difference;
      const [own, opposite] = sign > 0 ? [added, subtracted] : [subtracted, added];
      const twin = opposite.findIndex((other) => sameExpr(other, expr));
      if (twin < 0) own.push(expr);
      else opposite.splice(twin, 1);
    }
  }
  collect(left, 1);
  collect(right, -1);
  return difference;
}

/** `a + offset op b`, as an ordering of `a` and `b` themselves. */
const ABSORBED: Partial<Record<`${Operation} ${number}`, Operation>> = {
  'lt -1': 'le',
  'le 1': 'lt',
  'gt 1': 'ge',
  'ge -1': 'gt',
};

/** Terms may cross any comparison of `i64`s, which never wrap, and an equality of integers that do. */
const moveTerms: Rule = ({ op, args: [left, right] }, make) => {
  const { type } = left;
  if (type !== 'i64' && (!isWord(type) || MIRRORED[op])) return undefined;
  const { added, subtracted, offset, operations } = differenceOf(left, right);
  if (operations === 0 || added.length > 1 || subtracted.length > 1 || !fitsType(offset, 'i64')) return undefined;
  const [[a], [b]] = [added, subtracted];
  const number = (value: number): Expr => constant(type, toType(value, type));
  if (!b) return make.op(op, a ?? number(0), number(-offset));
  if (!a) return make.op(op, number(offset), b);
  const direct = offset === 0 ? op : ABSORBED[`${op} ${offset}`];
  return direct && make.op(direct, a, b);
};

/** Equal bits are equal with a sign or without. */
const ignoreSigns: Rule = ({ op, args }, make) => {
  const [a, b] = args.map((arg) => (arg.kind === 'const' ? arg : argsOf(arg, 'convert')?.[0]));
  return a && b && [args[0], a, b].every(({ type }) => isWord(type)) && make.op(op, a, make.convert(b, a.type));
};

/** `a < b || a > b` is `a !== b`, and `a <= b && a >= b` is `a === b`. */
const joinOrderings: Rule = ({ op, args: [first, second] }, make) => {
  const [less, greater] = op === 'or' ? (['lt', 'gt'] as const) : (['le', 'ge'] as const);
  const [one, other] = [first, second].map((test) => argsOf(test, less) ?? argsOf(test, greater)?.toReversed());
  const isOpposite = one && other && isInteger(one[0].type) && sameExpr(one[0], other[1]) && sameExpr(one[1], other[0]);
  return isOpposite && make.op(op === 'or' ? 'ne' : 'eq', ...one);
};

export const COMPARISON_RULES: Rules = [
  [['or', 'and'], joinOrderings],
  [['eq', 'ne'], ignoreSigns],
  [COMPARISONS, moveTerms],
];
