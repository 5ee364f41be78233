import { constant } from '../../ir/build.js';
import { COMPARISONS, MIRRORED, NEGATED } from '../../ir/comparisons.js';
import type { Expr } from '../../ir/nodes.js';
import type { Operation } from '../../ir/operations.js';
import { sameExpr } from '../../ir/same.js';
import { isFloat, isInteger } from '../../ir/types.js';
import { argsOf, is, type Rule, type Rules } from './rule.js';

const OPPOSITE: Partial<Record<Operation, Operation>> = { eq: 'ne', ne: 'eq', ...NEGATED };

/** `!(a < b)` is not `a >= b` for NaN. */
function opposite(expr: Expr): Operation | undefined {
  return expr.kind === 'op' && !(MIRRORED[expr.op] && isFloat(expr.args[0].type)) ? OPPOSITE[expr.op] : undefined;
}

function negatesFreely(expr: Expr): boolean {
  if (expr.kind !== 'op') return false;
  return expr.op === 'and' || expr.op === 'or' ? expr.args.every(negatesFreely) : expr.op === 'not' || !!opposite(expr);
}

const negate: Rule = ({ args: [a], type }, make) => {
  if (type !== 'bool' || a.kind !== 'op') return undefined;
  const inverse = opposite(a);
  if (inverse) return make.op(inverse, ...a.args);
  const distributes = a.op === 'or' ? a.args.some(negatesFreely) : a.op === 'and' && negatesFreely(a);
  return distributes && make.op(a.op === 'or' ? 'and' : 'or', ...a.args.map((arg) => make.op('not', arg)));
};

const withBooleanConstant: Rule = ({ op, args }, make) => {
  const [known, other] = args[0].kind === 'const' ? args : [args[1], args[0]];
  if (known.kind !== 'const' || known.type !== 'bool') return undefined;
  if (op === 'and' || op === 'or') return Boolean(known.value) === (op === 'and') ? other : known;
  return Boolean(known.value) === (op === 'eq') ? other : make.op('not', other);
};

/** `(c ? 1 : 2) === 1` is `c`. */
const compareChoice: Rule = ({ op, args: [a, b] }, make) => {
  if (b.kind !== 'const') return undefined;
  const [flag] = argsOf(a, 'convert') ?? [];
  const [condition, ...choices] =
    flag?.type === 'bool' ? [flag, constant(a.type, 1), constant(a.type, 0)] : (argsOf(a, 'select') ?? []);
  if (!condition || !choices.every((choice) => choice.kind === 'const')) return undefined;
  return make.op('select', condition, ...choices.map((choice) => make.op(op, choice, b)));
};

const selectSimply: Rule = ({ args: [condition, a, b], type }, make) => {
  if (condition.kind === 'const') return condition.value ? a : b;
  if (sameExpr(a, b)) return a;
  const [negated] = argsOf(condition, 'not') ?? [];
  if (negated) return make.op('select', negated, b, a);
  if (type !== 'bool') return undefined;
  if (is(b, 0) || sameExpr(b, condition)) return make.op('and', condition, a);
  if (is(a, 1) || sameExpr(a, condition)) return make.op('or', condition, b);
  if (is(a, 0)) return make.op('and', make.op('not', condition), b);
  return is(b, 1) && make.op('or', make.op('not', condition), a);
};

const selectExtreme: Rule = ({ args: [condition, a, b], type }, make) => {
  if (!isInteger(type) || condition.kind !== 'op' || !MIRRORED[condition.op]) return undefined;
  const [low, high] = condition.op === 'lt' || condition.op === 'le' ? condition.args : condition.args.toReversed();
  if (sameExpr(a, low) && sameExpr(b, high)) return make.op('min', a, b);
  return sameExpr(a, high) && sameExpr(b, low) && make.op('max', a, b);
};

export const LOGIC_RULES: Rules = [
  [['not'], negate],
  [['and', 'or', 'xor', 'eq', 'ne'], withBooleanConstant],
  [COMPARISONS, ({ op, args: [a, b] }, make) => a.kind === 'const' && make.op(MIRRORED[op] ?? op, b, a)],
  [
    COMPARISONS,
    ({ op, args: [a, b] }) =>
      !isFloat(a.type) && sameExpr(a, b) && constant('bool', Number(['eq', 'le', 'ge'].includes(op))),
  ],
  [COMPARISONS, compareChoice],
  [['select'], selectSimply],
  [['select'], selectExtreme],
];
