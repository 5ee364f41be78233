/**
 * The IR's operations and the one definition of what each computes. Constant folding runs these
 * definitions, and every back end is tested against them.
 *
 * Unless noted, operands and result have one type. Integers wrap; an `i64` operation is only asked
 * for results that fit. Floats follow JavaScript, NaN and infinities included, rounded to their type.
 */
import { countOnes } from '../../../format/src/intrinsics.js';
import { FRACTION_FUNCTIONS } from '../../../format/src/tree/builtins.js';
import type { Type } from './nodes.js';
import { fitsType, isInteger, toType } from './types.js';

/** `type` is the result's and `from` the first operand's. */
type Definition = (args: readonly number[], type: Type, from: Type) => number | boolean;

const scratch = new DataView(new ArrayBuffer(8));

function reinterpret(value: number, type: Type, from: Type): number {
  if (from === 'f32') scratch.setFloat32(0, value);
  else scratch.setUint32(0, value);
  return type === 'f32' ? scratch.getFloat32(0) : scratch.getUint32(0);
}

function word(value: number, from: Type, offset: 0 | 4): number {
  if (from === 'f64') scratch.setFloat64(0, value);
  else scratch.setBigInt64(0, BigInt(value));
  return scratch.getUint32(offset);
}

function fromWords(high: number, low: number, type: Type): number {
  scratch.setUint32(0, high);
  scratch.setUint32(4, low);
  return type === 'f64' ? scratch.getFloat64(0) : Number(scratch.getBigInt64(0));
}

function roundToEven(x: number): number {
  const up = Math.round(x);
  return up - x === 0.5 && up % 2 !== 0 ? up - 1 : up;
}

const mathFunctions = Object.fromEntries(
  FRACTION_FUNCTIONS.map(
    (name) =>
      [name, ([a, b]) => (name === 'atan2' || name === 'hypot' ? Math[name](a, b) : Math[name](a))] as [
        string,
        Definition,
      ],
  ),
) as Record<(typeof FRACTION_FUNCTIONS)[number], Definition>;

const definitions = {
  add: ([a, b]) => a + b,
  sub: ([a, b]) => a - b,
  mul: ([a, b], type) => (type === 'i32' || type === 'u32' ? Math.imul(a, b) : a * b),
  /** Integers truncate; a zero divisor gives any value, and never traps. An `f32` quotient may be 2.5 steps off. */
  div: ([a, b], type) => (isInteger(type) ? Math.trunc(a / b) : a / b),
  /** An `f32` quotient that is corrected by its remainder, so an exact one is exact. */
  divExact: ([a, b]) => a / b,
  /** Exact, with the dividend's sign. For integers, a zero divisor is as for `div`. */
  rem: ([a, b]) => a % b,
  neg: ([a]) => -a,
  abs: ([a]) => Math.abs(a),
  min: ([a, b]) => Math.min(a, b),
  max: ([a, b]) => Math.max(a, b),

  // On `i32`, `u32` and, for the first four, `bool`. Shift counts have the operand's type and wrap at 32.
  and: ([a, b]) => a & b,
  or: ([a, b]) => a | b,
  xor: ([a, b]) => a ^ b,
  not: ([a], type) => (type === 'bool' ? !a : ~a),
  shl: ([a, b]) => a << b,
  shr: ([a, b], type) => (type === 'u32' ? a >>> b : a >> b),
  clz: ([a]) => Math.clz32(a),
  countOnes: ([a]) => countOnes(a),
  /** The high word of a `u32` product. */
  mulHigh: ([a, b]) => Number((BigInt(a) * BigInt(b)) >> 32n),

  // These give a `bool`.
  eq: ([a, b]) => a === b,
  ne: ([a, b]) => a !== b,
  lt: ([a, b]) => a < b,
  le: ([a, b]) => a <= b,
  gt: ([a, b]) => a > b,
  ge: ([a, b]) => a >= b,
  isNaN: ([a]) => Number.isNaN(a),
  isFinite: ([a]) => Number.isFinite(a),
  /** `0 <= index < length`, for `i32`s and a length that is not negative. */
  below: ([index, length]) => index >= 0 && index < length,
  /** `low <= a <= high`, for integers. */
  within: ([a, low, high]) => a >= low && a <= high,
  /** Whether the exact result fits the operands' type, `i32` or `i64`. */
  addFits: ([a, b], _, from) => fitsType(a + b, from),
  subFits: ([a, b], _, from) => fitsType(a - b, from),
  mulFits: ([a, b], _, from) => fitsType(a * b, from),

  /** `condition ? a : b`. */
  select: ([condition, a, b]) => (condition ? a : b),

  /**
   * Between any two types, but never to `bool`. Integers wrap into narrower ones, and floats round to
   * nearest. A float into an integer truncates, and gives any value, without a trap, unless it fits.
   */
  convert: ([a], type) => (isInteger(type) ? Math.trunc(a) : a),
  /** A float to an `i32`, as `x | 0`. */
  cut: ([a]) => a | 0,
  /** A float to an `i32`, as a `Uint8ClampedArray` stores it. */
  clampToByte: ([a]) => (a > 0 ? roundToEven(Math.min(a, 255)) : 0),
  /** Between `f32` and `u32`. */
  bitcast: ([a], type, from) => reinterpret(a, type, from),
  // Between an `f64` or `i64` and its two `u32` words.
  highWord: ([a], _, from) => word(a, from, 0),
  lowWord: ([a], _, from) => word(a, from, 4),
  fromWords: ([high, low], type) => fromWords(high, low, type),

  // On floats.
  floor: ([a]) => Math.floor(a),
  ceil: ([a]) => Math.ceil(a),
  trunc: ([a]) => Math.trunc(a),
  round: ([a]) => Math.round(a),
  sign: ([a]) => Math.sign(a),
  pow: ([a, b]) => a ** b,
  ...mathFunctions,

  // The hardware's own `f32` instructions, for the library to build on. They promise only what WGSL does.
  fma: ([a, b, c]) => a * b + c,
  roundToEven: ([a]) => roundToEven(a),
  nativeSqrt: ([a]) => Math.sqrt(a),
  nativeInverseSqrt: ([a]) => 1 / Math.sqrt(a),
  nativeMin: ([a, b]) => (b < a ? b : a),
  nativeMax: ([a, b]) => (a < b ? b : a),
  nativeExp2: ([a]) => 2 ** a,
  nativeLog2: ([a]) => Math.log2(a),
  nativeSin: ([a]) => Math.sin(a),
  nativeCos: ([a]) => Math.cos(a),
  /** The operand itself, hidden from a driver that would reassociate float arithmetic across it. */
  opaque: ([a]) => a,
} satisfies Record<string, Definition>;

/** The functions that no target has an instruction for. */
export const ELEMENTARY: readonly Operation[] = ['pow', ...FRACTION_FUNCTIONS.filter((name) => name !== 'sqrt')];

/**
 * `random` maps four `u32`s (seed, pass, item, draw) to an `f32` or an `f64` between 0 and 1, ends excluded.
 * The two agree in their first 24 binary places. The library defines it for all back ends.
 */
export type Operation = keyof typeof definitions | 'random';

/** The operation's value, or `undefined` for one that only the library can compute. */
export function evaluate(op: Operation, args: readonly number[], type: Type, from: Type): number | undefined {
  if (op === 'random') return undefined;
  const definition: Definition = definitions[op];
  return toType(Number(definition(args, type, from)), type);
}

const PREDICATES: ReadonlySet<Operation> = new Set<Operation>([
  'eq',
  'ne',
  'lt',
  'le',
  'gt',
  'ge',
  'isNaN',
  'isFinite',
  'below',
  'within',
  'addFits',
  'subFits',
  'mulFits',
]);

const FIXED_RESULTS: Partial<Record<Operation, Type>> = {
  cut: 'i32',
  clampToByte: 'i32',
  highWord: 'u32',
  lowWord: 'u32',
};

/** The type that an operation gives for these operands; `undefined` where the node chooses it. */
export function resultType(op: Operation, operands: readonly Type[]): Type | undefined {
  if (op === 'convert' || op === 'bitcast' || op === 'fromWords' || op === 'random') return undefined;
  if (PREDICATES.has(op)) return 'bool';
  return FIXED_RESULTS[op] ?? operands[op === 'select' ? 1 : 0];
}
