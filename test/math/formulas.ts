/** One kernel for each operation on fractions. Its `of`, called as plain JavaScript, is also the reference. */
import { Kernel } from 'runwide';
import type { Precision } from './operands.js';

export abstract class Formula extends Kernel {
  constructor(
    readonly x: Float32Array | Float64Array,
    readonly y: Float32Array | Float64Array,
    readonly out: Float32Array | Float64Array,
  ) {
    super();
  }

  abstract of(x: number, y: number): number;

  run() {
    const i = this.getGlobalId();
    this.out[i] = this.of(this.x[i], this.y[i]);
  }
}

export type Formulas = Record<string, new (...arrays: ConstructorParameters<typeof Formula>) => Formula>;

/** Bit for bit in both precisions. */
// prettier-ignore
export const EXACT: Formulas = {
  add: class extends Formula { of(x: number, y: number) { return x + y; } },
  subtract: class extends Formula { of(x: number, y: number) { return x - y; } },
  multiply: class extends Formula { of(x: number, y: number) { return x * y; } },
  remainder: class extends Formula { of(x: number, y: number) { return x % y; } },
  negate: class extends Formula { of(x: number) { return -x; } },
  abs: class extends Formula { of(x: number) { return Math.abs(x); } },
  min: class extends Formula { of(x: number, y: number) { return Math.min(x, y); } },
  max: class extends Formula { of(x: number, y: number) { return Math.max(x, y); } },
  sign: class extends Formula { of(x: number) { return Math.sign(x); } },
  floor: class extends Formula { of(x: number) { return Math.floor(x); } },
  ceil: class extends Formula { of(x: number) { return Math.ceil(x); } },
  trunc: class extends Formula { of(x: number) { return Math.trunc(x); } },
  round: class extends Formula { of(x: number) { return Math.round(x); } },
  cut: class extends Formula { of(x: number) { return x | 0; } },
  fround: class extends Formula { of(x: number) { return Math.fround(x); } },
  compare: class extends Formula {
    of(x: number, y: number) {
      return +(x < y) | (+(x <= y) << 1) | (+(x > y) << 2) | (+(x >= y) << 3) | (+(x === y) << 4) | (+(x !== y) << 5);
    }
  },
  classify: class extends Formula {
    of(x: number) {
      return +Number.isNaN(x) | (+Number.isFinite(x) << 1) | (+Number.isInteger(x) << 2) | (+(x !== x) << 3);
    }
  },
  'x * 2': class extends Formula { of(x: number) { return x * 2; } },
  'x / -8': class extends Formula { of(x: number) { return x / -8; } },
  'x * 0': class extends Formula { of(x: number) { return x * 0; } },
  '0 / x': class extends Formula { of(x: number) { return 0 / x; } },
  'x / 0': class extends Formula { of(x: number) { return x / 0; } },
  'x + 0': class extends Formula { of(x: number) { return x + 0; } },
  '0 - x': class extends Formula { of(x: number) { return 0 - x; } },
  'x - x': class extends Formula { of(x: number) { return x - x; } },
  'x % 1': class extends Formula { of(x: number) { return x % 1; } },
  'x % 4': class extends Formula { of(x: number) { return x % 4; } },
  'x ** 2': class extends Formula { of(x: number) { return x ** 2; } },
  'min(x, 1)': class extends Formula { of(x: number) { return Math.min(x, 1); } },
  'max(x, -1)': class extends Formula { of(x: number) { return Math.max(x, -1); } },
  'min(x, 0)': class extends Formula { of(x: number) { return Math.min(x, 0); } },
  'x < 0 ? 0 : x': class extends Formula { of(x: number) { return x < 0 ? 0 : x; } },
  'x < y ? x : y': class extends Formula { of(x: number, y: number) { return x < y ? x : y; } },
  'if (y > x) x = y': class extends Formula { of(x: number, y: number) { if (y > x) x = y; return x; } },
  'max(0, x)': class extends Formula { of(x: number) { return Math.max(0, x); } },
};

/** Bit for bit on doubles, and within a few steps on floats. */
// prettier-ignore
export const QUOTIENTS_AND_ROOTS: Formulas = {
  divide: class extends Formula { of(x: number, y: number) { return x / y; } },
  'x / x': class extends Formula { of(x: number) { return x / x; } },
  sqrt: class extends Formula { of(x: number) { return Math.sqrt(x); } },
  '1 / sqrt(x)': class extends Formula { of(x: number) { return 1 / Math.sqrt(x); } },
};

/** Within a few steps in both precisions. */
// prettier-ignore
export const ELEMENTARY: Formulas = {
  cbrt: class extends Formula { of(x: number) { return Math.cbrt(x); } },
  exp: class extends Formula { of(x: number) { return Math.exp(x); } },
  expm1: class extends Formula { of(x: number) { return Math.expm1(x); } },
  log: class extends Formula { of(x: number) { return Math.log(x); } },
  log2: class extends Formula { of(x: number) { return Math.log2(x); } },
  log10: class extends Formula { of(x: number) { return Math.log10(x); } },
  log1p: class extends Formula { of(x: number) { return Math.log1p(x); } },
  sin: class extends Formula { of(x: number) { return Math.sin(x); } },
  cos: class extends Formula { of(x: number) { return Math.cos(x); } },
  tan: class extends Formula { of(x: number) { return Math.tan(x); } },
  asin: class extends Formula { of(x: number) { return Math.asin(x); } },
  acos: class extends Formula { of(x: number) { return Math.acos(x); } },
  atan: class extends Formula { of(x: number) { return Math.atan(x); } },
  sinh: class extends Formula { of(x: number) { return Math.sinh(x); } },
  cosh: class extends Formula { of(x: number) { return Math.cosh(x); } },
  tanh: class extends Formula { of(x: number) { return Math.tanh(x); } },
  asinh: class extends Formula { of(x: number) { return Math.asinh(x); } },
  acosh: class extends Formula { of(x: number) { return Math.acosh(x); } },
  atanh: class extends Formula { of(x: number) { return Math.atanh(x); } },
  atan2: class extends Formula { of(x: number, y: number) { return Math.atan2(x, y); } },
  hypot: class extends Formula { of(x: number, y: number) { return Math.hypot(x, y); } },
  pow: class extends Formula { of(x: number, y: number) { return x ** y; } },
  '2 ** x': class extends Formula { of(x: number) { return 2 ** x; } },
  'x ** 0.5': class extends Formula { of(x: number) { return x ** 0.5; } },
  'x ** 1.5': class extends Formula { of(x: number) { return x ** 1.5; } },
  'x ** -0.5': class extends Formula { of(x: number) { return x ** -0.5; } },
  'x ** -1.5': class extends Formula { of(x: number) { return x ** -1.5; } },
  'x ** 3': class extends Formula { of(x: number) { return x ** 3; } },
  'x ** 4': class extends Formula { of(x: number) { return x ** 4; } },
  'x ** -1': class extends Formula { of(x: number) { return x ** -1; } },
};

export const ALL: Formulas = { ...EXACT, ...QUOTIENTS_AND_ROOTS, ...ELEMENTARY };

/** The promise that the docs make. */
export function allowedSteps(name: string, precision: Precision): number {
  if (name in EXACT) return 0;
  return precision === 'f32' ? 4 : name in ELEMENTARY ? 2 : 0;
}
