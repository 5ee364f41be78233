/** The derivative of each operation. */
import { constant, convert, op } from '../../ir/build.js';
import type { Expr } from '../../ir/nodes.js';
import type { Operation } from '../../ir/operations.js';

/** Operands and the result are names or constants, so a rule may use each many times. */
export interface Operands {
  readonly args: readonly Expr[];
  readonly result: Expr;
  /** `1 / x`, computed once for all rules that need it. */
  readonly inverse: (x: Expr) => Expr;
}

/**
 * By operand. A rule runs only for an operand that has an adjoint. Factors multiply the adjoint in turn, where their own
 * product might underflow: in `log(1 / (1 + exp(60)))`, the adjoint is as great as they are small.
 */
type Partials = (operands: Operands, which: number) => Expr | Expr[];

const like = (model: Expr, value: number): Expr => constant(model.type, value);
const mul = (a: Expr, b: Expr): Expr => op('mul', a, b);
const neg = (a: Expr): Expr => op('neg', a);
const plus = (a: Expr, value: number): Expr => op('add', a, like(a, value));
const fromOne = (a: Expr): Expr => op('sub', like(a, 1), a);
const over = (value: number, a: Expr): Expr => op('div', like(a, value), a);
const isZero = (a: Expr): Expr => op('eq', a, like(a, 0));
const zeroIf = (test: Expr, value: Expr): Expr => op('select', test, like(value, 0), value);
/** `1 − x²`, with its digits kept near the ends. */
const oneLessSquare = (x: Expr): Expr => mul(fromOne(x), plus(x, 1));

const quotient: Partials = ({ args: [a, b], inverse }, which) =>
  which === 0 ? inverse(b) : [inverse(b), neg(mul(a, inverse(b)))];

const power: Partials = ({ args: [base, exponent], result, inverse }, which) => {
  if (which === 1) return zeroIf(isZero(result), mul(result, op('log', base)));
  if (exponent.kind === 'const' && exponent.value === 2) return mul(exponent, base);
  if (exponent.kind === 'const' && exponent.value < 0) return [mul(exponent, result), inverse(base)];
  return zeroIf(isZero(exponent), mul(exponent, op('pow', base, plus(exponent, -1))));
};

const angle: Partials = ({ args: [y, x] }, which) => {
  const length = op('hypot', y, x);
  return zeroIf(isZero(length), op('div', op('div', which === 0 ? x : neg(y), length), length));
};

const PARTIALS: Partial<Record<Operation, Partials>> = {
  mul: ({ args }, which) => args[1 - which],
  div: quotient,
  divExact: quotient,
  rem: ({ args: [a, b], result }, which) =>
    which === 0 ? like(a, 1) : op('round', op('div', op('sub', result, a), b)),
  abs: ({ args: [x] }) => op('sign', x),
  pow: power,
  sqrt: ({ result, inverse }) => mul(like(result, 0.5), inverse(result)),
  cbrt: ({ result }) => over(1 / 3, mul(result, result)),
  exp: ({ result }) => result,
  expm1: ({ args: [x] }) => op('exp', x),
  log: ({ args: [x], inverse }) => inverse(x),
  log2: ({ args: [x] }) => over(Math.LOG2E, x),
  log10: ({ args: [x] }) => over(Math.LOG10E, x),
  log1p: ({ args: [x] }) => over(1, plus(x, 1)),
  sin: ({ args: [x] }) => op('cos', x),
  cos: ({ args: [x] }) => neg(op('sin', x)),
  tan: ({ result }) => plus(mul(result, result), 1),
  asin: ({ args: [x] }) => over(1, op('sqrt', oneLessSquare(x))),
  acos: ({ args: [x] }) => over(-1, op('sqrt', oneLessSquare(x))),
  atan: ({ args: [x] }) => over(1, plus(mul(x, x), 1)),
  atan2: angle,
  sinh: ({ args: [x] }) => op('cosh', x),
  cosh: ({ args: [x] }) => op('sinh', x),
  tanh: ({ result }) => oneLessSquare(result),
  asinh: ({ args: [x] }) => over(1, op('hypot', x, like(x, 1))),
  acosh: ({ args: [x] }) => over(1, mul(op('sqrt', plus(x, -1)), op('sqrt', plus(x, 1)))),
  atanh: ({ args: [x] }) => over(1, oneLessSquare(x)),
  hypot: ({ args, result }, which) => zeroIf(isZero(result), op('div', args[which], result)),
};

/** How an operand's adjoint follows from the result's: as it is, or by a function of it, or times some factors. */
export type Rule = { readonly pass: (adjoint: Expr) => Expr; readonly isDirect?: true } | { readonly factors: Expr[] };

const DIRECT: Rule = { pass: (adjoint) => adjoint, isDirect: true };

/** The adjoint goes to the first of two operands where the test holds, and else to the second. */
function chosenBy(test: Expr, isFirst: boolean): Rule {
  return {
    pass: (adjoint) => op('select', test, ...(isFirst ? [adjoint, like(adjoint, 0)] : [like(adjoint, 0), adjoint])),
  };
}

export function ruleOf(name: Operation, operands: Operands, which: number): Rule | undefined {
  const { args } = operands;
  switch (name) {
    case 'add':
    case 'opaque':
      return DIRECT;
    case 'sub':
      return which === 0 ? DIRECT : { factors: [like(args[0], -1)] };
    case 'neg':
      return { factors: [like(args[0], -1)] };
    case 'convert':
      return { pass: (adjoint) => convert(adjoint, args[0].type), isDirect: true };
    case 'select':
      return chosenBy(args[0], which === 1);
    case 'min':
    case 'max':
      // At a tie the first operand is the result.
      return chosenBy(op(name === 'min' ? 'le' : 'ge', args[0], args[1]), which === 0);
    default: {
      const partial = PARTIALS[name]?.(operands, which);
      return partial && { factors: [partial].flat() };
    }
  }
}

/** A product in which a zero wins over an infinity, and a zero adjoint over a NaN too. Both are names or constants. */
export function carefulProduct(adjoint: Expr, partial: Expr): Expr {
  const isFlat = op('and', isZero(partial), op('not', op('isNaN', adjoint)));
  return zeroIf(op('or', isZero(adjoint), isFlat), mul(adjoint, partial));
}
