/**
 * Float32 arithmetic that carries a bound on its distance from the doubles that it stands for. The bounds hold
 * whether a device rounds to nearest or towards zero, fuses or not, and flushes subnormals or not.
 * An operation that overflows, or leaves its domain, gives a bound that is infinite or NaN, which settles nothing.
 */
import { uint } from '../ir/bits.js';
import { constant, convert, isConstant, named, op, typedOp } from '../ir/build.js';
import type { Expr, Op, Stmt } from '../ir/nodes.js';
import type { Operation } from '../ir/operations.js';
import { rangeOf } from '../ir/types.js';
import { fold } from '../simplify/fold.js';

/** The double is within `relative * |value| + absolute` of the value. */
export interface Estimate {
  readonly value: Expr;
  readonly relative: number;
  readonly absolute: Expr;
  /** A limit on `|value|`, where one is known. */
  readonly most?: number;
  /** The double is a multiple of `2 ** -places`. Rounding to a double keeps that true. */
  readonly places?: number;
  /** The double is a multiple of a half, or else at least this far from one. */
  readonly gap?: Expr;
}

/** One rounding to float32 and one to a double, with room for the rounding of the bounds themselves. */
export const ROUNDING = 1.0625 * 2 ** -23;
/** More than any operation loses to underflow. */
export const TINY = 2 ** -120;
/** A sum that overflows has a greater bound than this. */
export const HUGE = 2 ** 100;
/** A quotient, a root and the library's functions are within 4 steps of the rounded result. */
const FUNCTION = 5 * ROUNDING;
/** A derivative is trusted only over this share of the distance to a pole, and grows by less than `SLOPE` there. */
const NEAR = 1 / 16;
const SLOPE = 1.125;
/** Keeps a bound that is added to in a long loop from being rounded down more than it grows. */
const GROWTH = 1 + 2 ** -20;
/** Beyond these binary places, a gap is too narrow to be of use. */
export const MOST_PLACES = 12;

export const float = (value: number): Expr => constant('f32', value);
export const ZERO = float(0);
export const abs = (x: Expr): Expr => fold(op('abs', x));

/** Of terms that are not negative. Constants are merged, and products are fused. */
export function sum(...terms: Expr[]): Expr {
  const fixed = terms.reduce((total, term) => total + (term.kind === 'const' ? term.value : 0), 0);
  const isProduct = (term: Expr): term is Op => term.kind === 'op' && term.op === 'mul';
  const plain = terms.filter((term) => term.kind !== 'const' && !isProduct(term));
  const [first = ZERO, ...rest] = [...(fixed === 0 ? [] : [float(fixed)]), ...plain, ...terms.filter(isProduct)];
  return rest.reduce(
    (total, term) => (isProduct(term) ? op('fma', ...term.args, total) : op('add', total, term)),
    first,
  );
}

export function product(a: Expr, b: Expr | number): Expr {
  const factor = typeof b === 'number' ? float(b) : b;
  return isConstant(a, 0) || isConstant(factor, 0) ? ZERO : fold(op('mul', a, factor));
}

/** The whole bound, with room for `more` relative error. */
export const errorOf = ({ value, relative, absolute }: Estimate, more = 0): Expr =>
  sum(absolute, product(abs(value), relative + more));

export function placesOf(value: number): number | undefined {
  for (let places = 0; places <= MOST_PLACES; places++) if (Number.isInteger(value * 2 ** places)) return places;
  return undefined;
}

function combined(a: Estimate, b: Estimate, combine: (a: number, b: number) => number): number | undefined {
  const places = combine(a.places ?? Infinity, b.places ?? Infinity);
  return places <= MOST_PLACES ? places : undefined;
}

export function gapOf({ gap, places }: Estimate): Expr | undefined {
  return gap ?? (places === undefined ? undefined : float(2 ** -Math.max(places, 1)));
}

export function ofConstant(value: number): Estimate {
  const rounded = Math.fround(value);
  // The bound on a smaller one could underflow.
  const isModerate = value === 0 || Math.abs(value) > 2 ** -90;
  if (Math.abs(value) === Infinity) return { value: float(value), relative: 0, absolute: ZERO, places: 0 };
  if (!Number.isFinite(rounded)) return { value: float(1), relative: 0, absolute: float(Infinity) };
  return {
    value: float(Math.abs(value) > TINY ? rounded : 0),
    relative: rounded === value ? 0 : ROUNDING,
    absolute: isModerate ? ZERO : float(2 * TINY),
    most: Math.abs(rounded),
    places: placesOf(value),
  };
}

/** For an integer or a float32. */
export function ofNarrow(source: Expr): Estimate {
  const value = convert(source, 'f32');
  if (source.type === 'f32') return { value, relative: ROUNDING, absolute: float(TINY) };
  return { value, relative: ROUNDING, absolute: ZERO, most: 2 * rangeOf(source.type)[1], places: 0 };
}

/** A double's leading bits: a few instructions, where rounding takes several branches. */
export function truncated(double: Expr): Expr {
  const [high, least, most] = [op('highWord', double), uint(0x38000000), uint(0x47f00000)];
  const size = op('sub', op('min', op('max', op('and', high, uint(0x7fffffff)), least), most), least);
  const digits = op('or', op('shl', size, uint(3)), op('shr', op('lowWord', double), uint(29)));
  return typedOp('bitcast', 'f32', op('or', digits, op('and', high, uint(0x80000000))));
}

type Rule = (this: Estimator, a: Estimate, b: Estimate) => Estimate;

/** Writes the statements that estimates need. */
export class Estimator {
  constructor(public out: Stmt[]) {}

  hold(value: Expr): Expr {
    return named('', value, this.out);
  }

  /** Each part may then be used many times. */
  settle(estimate: Estimate): Estimate {
    const held = { ...estimate, value: this.hold(estimate.value) };
    // Some rules count on a small relative error to leave the sign certain.
    if (held.relative > NEAR ** 2) return { ...held, relative: 0, absolute: this.hold(errorOf(held)) };
    return { ...held, absolute: this.hold(held.absolute) };
  }

  add(name: 'add' | 'sub', a: Estimate, b: Estimate): Estimate {
    const rounding = (x: Estimate): Expr => product(abs(x.value), x.relative + ROUNDING);
    // Integers and halves cannot underflow, so that a sum of zeros stays certain.
    const places = combined(a, b, Math.max);
    const carried = [a, b].map(({ absolute }) => product(absolute, GROWTH));
    const keepsGap = (x: Estimate, other: Estimate): Expr | undefined =>
      (other.places ?? Infinity) <= 1 ? x.gap : undefined;
    return {
      value: op(name, a.value, b.value),
      relative: 0,
      absolute: sum(...carried, rounding(a), rounding(b), float(places === undefined ? TINY : 0)),
      most: a.most === undefined || b.most === undefined ? undefined : 2 * (a.most + b.most),
      places,
      gap: keepsGap(a, b) ?? keepsGap(b, a),
    };
  }

  multiply(a: Estimate, b: Estimate): Estimate {
    // What underflow may have lost matters little, so a known limit serves in place of a multiplication.
    const scaled = ({ absolute }: Estimate, by: Estimate): Expr => {
      const isTiny = absolute.kind === 'const' && absolute.value * (by.most ?? Infinity) < 2 ** -40;
      return isTiny ? product(absolute, 2 * by.most!) : product(product(absolute, GROWTH + by.relative), abs(by.value));
    };
    const places = combined(a, b, (x, y) => x + y);
    return {
      value: op('mul', a.value, b.value),
      relative: (1 + a.relative) * (1 + b.relative) * (1 + ROUNDING) - 1,
      absolute: sum(scaled(a, b), scaled(b, a), product(a.absolute, b.absolute), float(TINY)),
      most: a.most === undefined || b.most === undefined ? undefined : 2 * a.most * b.most,
      places,
    };
  }

  divide(a: Estimate, b: Estimate): Estimate {
    const value = this.hold(op('div', a.value, b.value));
    const [size, error] = [abs(b.value), this.hold(errorOf(b))];
    const isSafe = fold(op('and', isClearOfZero(size, error), fold(op('lt', size, float(HUGE)))));
    const inverse = this.hold(fold(op('div', float(SLOPE), size)));
    const spread = product(sum(a.absolute, product(abs(value), b.absolute), float(TINY)), inverse);
    // With a and b multiples of 2^-n, a / b − k / 2 is a multiple of 2^-n / 2b.
    const places = combined(a, b, Math.max);
    return {
      value,
      relative: SLOPE * (a.relative + b.relative + FUNCTION),
      absolute: onlyIf(isSafe, sum(spread, float(TINY))),
      gap: places === undefined ? undefined : product(inverse, 2 ** -places / 3),
    };
  }

  /** Where one operand is clearly the result, so is its bound: a value that was clamped to 255 is exact. */
  extreme(name: 'min' | 'max', a: Estimate, b: Estimate): Estimate {
    const [first, second] = [this.hold(errorOf(a)), this.hold(errorOf(b))];
    const both = this.hold(sum(first, second));
    const difference = this.hold(name === 'min' ? op('sub', b.value, a.value) : op('sub', a.value, b.value));
    const isFirst = op('gt', difference, ZERO);
    const isClear = op('gt', abs(difference), product(both, SLOPE));
    return {
      ...either(a, b),
      value: op('select', isFirst, a.value, b.value),
      relative: 0,
      absolute: op('select', isClear, op('select', isFirst, first, second), both),
    };
  }

  select(condition: Expr, a: Estimate, b: Estimate): Estimate {
    return {
      ...either(a, b),
      value: op('select', condition, a.value, b.value),
      relative: 0,
      absolute: op('select', condition, errorOf(a), errorOf(b)),
    };
  }

  root(a: Estimate): Estimate {
    const value = this.hold(op('sqrt', a.value));
    // For a whole n, √n − k/2 is (4n − k²) / 4(√n + k/2).
    const gap = a.places === 0 ? op('div', float(1 / 9), sum(value, float(1))) : undefined;
    const relative = SLOPE * a.relative + FUNCTION;
    if (isConstant(a.absolute, 0)) return { value, relative, absolute: ZERO, gap };
    const spread = product(op('div', a.absolute, value), SLOPE);
    return { value, relative, absolute: onlyIf(op('lt', errorOf(a), a.value), spread), gap };
  }

  /** For a value whose logarithm may be off by `error`. */
  exponential(source: Expr, error: Expr): Estimate {
    const [value, held] = [this.hold(source), this.hold(error)];
    const spread = sum(product(abs(value), product(held, SLOPE)), float(TINY));
    return { value, relative: SLOPE * FUNCTION, absolute: onlyIf(op('lt', held, float(NEAR)), spread) };
  }

  /** How far the natural logarithm may be off. */
  logarithmError(a: Estimate): Expr {
    const error = this.hold(errorOf(a));
    return onlyIf(isClearOfZero(a.value, error), product(op('div', error, a.value), SLOPE));
  }

  power(a: Estimate, b: Estimate): Estimate {
    const base = this.hold(this.logarithmError(a));
    const logarithm = sum(abs(op('nativeLog2', a.value)), float(1));
    const error = sum(product(abs(b.value), base), product(logarithm, errorOf(b)), product(base, TINY));
    return this.exponential(op('pow', a.value, b.value), error);
  }
}

const isClearOfZero = (size: Expr, error: Expr): Expr => fold(op('lt', error, product(size, NEAR)));
const onlyIf = (condition: Expr, error: Expr): Expr => fold(op('select', condition, error, float(Infinity)));

/** What holds of a value that is one of these two. */
function either(a: Estimate, b: Estimate): Pick<Estimate, 'most' | 'places' | 'gap'> {
  const [first, second] = [gapOf(a), gapOf(b)];
  return {
    most: a.most === undefined || b.most === undefined ? undefined : Math.max(a.most, b.most),
    places: combined(a, b, Math.max),
    gap: first && second && (a.gap ?? b.gap) && op('nativeMin', first, second),
  };
}

const logarithm = (name: Operation, factor: number): Rule =>
  function (a) {
    const absolute = sum(product(this.logarithmError(a), factor), float(TINY));
    return { value: op(name, a.value), relative: FUNCTION, absolute };
  };

/** For a function whose slope is at most 1. */
const lipschitz = (name: Operation): Rule =>
  function (a) {
    return { value: op(name, a.value), relative: FUNCTION, absolute: sum(errorOf(a), float(TINY)) };
  };

export const ARITHMETIC: Partial<Record<Operation, Rule>> = {
  add(a, b) {
    return this.add('add', a, b);
  },
  sub(a, b) {
    return this.add('sub', a, b);
  },
  mul(a, b) {
    return this.multiply(a, b);
  },
  div(a, b) {
    return this.divide(a, b);
  },
  divExact(a, b) {
    return this.divide(a, b);
  },
  min(a, b) {
    return this.extreme('min', a, b);
  },
  max(a, b) {
    return this.extreme('max', a, b);
  },
  sqrt(a) {
    return this.root(a);
  },
  neg: (a) => ({ ...a, value: op('neg', a.value) }),
  abs: (a) => ({ ...a, value: op('abs', a.value) }),
};

/** These rest on the library's accuracy, which `fastMath` gives up. */
export const FUNCTIONS: Partial<Record<Operation, Rule>> = {
  exp(a) {
    return this.exponential(op('exp', a.value), errorOf(a));
  },
  pow(a, b) {
    return this.power(a, b);
  },
  log: logarithm('log', 1),
  log2: logarithm('log2', Math.LOG2E),
  log10: logarithm('log10', Math.LOG10E),
  sin: lipschitz('sin'),
  cos: lipschitz('cos'),
  atan: lipschitz('atan'),
  tanh: lipschitz('tanh'),
  hypot: (a, b) => ({
    value: op('hypot', a.value, b.value),
    relative: FUNCTION,
    absolute: sum(errorOf(a), errorOf(b), float(TINY)),
  }),
};
