/** Operations that WebAssembly lacks, or has only slowly, in terms of others. */
import type { Type } from '../../../ir/nodes.js';
import type { Operation } from '../../../ir/operations.js';
import { INTEGER_RANGES, isFloat, isInteger, isWord } from '../../../ir/types.js';
import { constantValue, type Value } from './gang.js';

export type Operand = Value | number;

export interface Calculator {
  op(op: Operation, ...operands: Operand[]): Value;
  operate(op: Operation, type: Type, args: readonly Value[]): Value;
  convert(value: Value, type: Type): Value;
  highProduct(a: Value, b: Value): Value;
}

/** Gives `undefined` where scalar instructions do the work. `vector` is whether the result takes vectors. */
type Recipe = (c: Calculator, args: readonly Value[], vector: boolean) => Value | undefined;

const LARGEST_I64 = INTEGER_RANGES.i64[1];

const isSafe = (c: Calculator, x: Value): Value => c.op('le', c.op('abs', x), LARGEST_I64);

function extreme(op: 'min' | 'max'): Recipe {
  return (c, [a, b], vector) => {
    if (isInteger(a.type)) return c.op('select', c.op(op === 'min' ? 'lt' : 'gt', a, b), a, b);
    if (!vector) return undefined;
    // One is a constant. These instructions keep their first operand if it is NaN or a zero of either sign.
    const [value, bound] = b.constant === undefined ? [b, a] : [a, b];
    const result = c.op(op === 'min' ? 'nativeMin' : 'nativeMax', value, bound);
    return op === 'max' && bound.constant === 0 ? c.op('add', result, 0) : result;
  };
}

/** Granlund and Montgomery's division by a constant: a multiplication and two shifts. */
function divideUnsigned(c: Calculator, n: Value, divisor: number): Value {
  const bits = 32 - Math.clz32(divisor - 1);
  if (divisor === 2 ** bits) return c.op('shr', n, bits);
  const multiplier = Number((BigInt(2 ** bits - divisor) << 32n) / BigInt(divisor)) + 1;
  const high = c.highProduct(n, constantValue('u32', multiplier));
  return c.op('shr', c.op('add', high, c.op('shr', c.op('sub', n, high), 1)), bits - 1);
}

function divideLanes(c: Calculator, a: Value, b: Value): Value {
  const divisor = b.constant ?? 0;
  if (divisor <= 0) {
    const quotient = c.convert(c.op('div', c.convert(a, 'f64'), c.convert(b, 'f64')), a.type);
    return a.type === 'u32' ? quotient : c.op('select', c.op('eq', b, -1), c.op('neg', a), quotient);
  }
  if (a.type === 'u32') return divideUnsigned(c, a, divisor);
  const sign = c.op('shr', a, 31);
  const magnitude = divideUnsigned(c, c.convert(c.op('abs', a), 'u32'), divisor);
  return c.op('sub', c.op('xor', c.convert(magnitude, 'i32'), sign), sign);
}

/** Whole multiples of 2^32 leave exactly, which leaves a number from −2^31 to 2^31. */
function cut(c: Calculator, x: Value): Value {
  const whole = c.op('trunc', x);
  const rest = c.op('sub', whole, c.op('mul', c.op('roundToEven', c.op('mul', whole, 2 ** -32)), 2 ** 32));
  return c.op('select', c.op('eq', rest, 2 ** 31), -(2 ** 31), c.convert(rest, 'i32'));
}

/** Adding the power of two at which steps are 1 rounds to even, and leaves the result in the lowest bits. */
function clampToByte(c: Calculator, x: Value): Value {
  const clamped = c.op('nativeMin', c.op('nativeMax', constantValue(x.type, 0), x), 255);
  const shifted = c.op('add', clamped, x.type === 'f32' ? 2 ** 23 : 2 ** 52);
  const bits = x.type === 'f32' ? c.operate('bitcast', 'u32', [shifted]) : c.op('lowWord', shifted);
  return c.convert(c.op('and', bits, 255), 'i32');
}

const RECIPES: Partial<Record<Operation, Recipe>> = {
  div: (c, [a, b], vector) => (vector && isWord(a.type) ? divideLanes(c, a, b) : undefined),
  rem: (c, [a, b], vector) =>
    vector && isWord(a.type) ? c.op('sub', a, c.op('mul', divideLanes(c, a, b), b)) : undefined,
  abs: (c, [a]) => {
    if (isFloat(a.type)) return undefined;
    return a.type === 'u32' ? a : c.op('select', c.op('lt', a, 0), c.op('neg', a), a);
  },
  min: extreme('min'),
  max: extreme('max'),
  nativeMin: (c, [a, b]) => c.op('select', c.op('lt', b, a), b, a),
  nativeMax: (c, [a, b]) => c.op('select', c.op('lt', a, b), b, a),

  isNaN: (c, [a]) => c.op('ne', a, a),
  isFinite: (c, [a]) => c.op('lt', c.op('abs', a), Infinity),
  below: (c, [index, length]) => c.op('lt', c.convert(index, 'u32'), c.convert(length, 'u32')),
  within: (c, [a, low, high]) => c.op('and', c.op('ge', a, low), c.op('le', a, high)),
  addFits: (c, [a, b]) => {
    const sum = c.op('add', a, b);
    return a.type === 'i64' ? isSafe(c, sum) : c.op('ge', c.op('and', c.op('xor', sum, a), c.op('xor', sum, b)), 0);
  },
  subFits: (c, [a, b]) => {
    const rest = c.op('sub', a, b);
    return a.type === 'i64' ? isSafe(c, rest) : c.op('ge', c.op('and', c.op('xor', a, b), c.op('xor', a, rest)), 0);
  },
  mulFits: (c, [a, b], vector) => {
    if (a.type === 'i64') return isSafe(c, c.op('mul', c.convert(a, 'f64'), c.convert(b, 'f64')));
    const wrapped = c.op('mul', a, b);
    if (vector) return c.op('eq', c.highProduct(a, b), c.op('shr', wrapped, 31));
    return c.op('eq', c.op('mul', c.convert(a, 'i64'), c.convert(b, 'i64')), c.convert(wrapped, 'i64'));
  },

  cut: (c, [a]) => cut(c, a),
  clampToByte: (c, [a]) => clampToByte(c, a),
  round: (c, [a]) => {
    const up = c.op('ceil', a);
    return c.op('select', c.op('gt', c.op('sub', up, 0.5), a), c.op('sub', up, 1), up);
  },
  sign: (c, [a]) => {
    const one = constantValue(a.type, 1);
    return c.op('select', c.op('gt', a, 0), one, c.op('select', c.op('lt', a, 0), -1, a));
  },
  fma: (c, [a, b, addend]) => c.op('add', c.op('mul', a, b), addend),
  nativeInverseSqrt: (c, [a]) => c.op('div', 1, c.op('sqrt', a)),
  opaque: (_, [a]) => a,
};

export function expand(c: Calculator, op: Operation, args: readonly Value[], vector: boolean): Value | undefined {
  return RECIPES[op]?.(c, args, vector);
}
