/** Elementwise arithmetic. Either side may be a number. */
import { elementOf } from '../../memory/arrays.js';
import type { NumberArray } from '../../types.js';
import { isFloatArray } from '../arguments.js';
import { Binary, binary } from './map.js';

function wraps(out: NumberArray): boolean {
  return !isFloatArray(out) && elementOf(out) !== 'u8c';
}

class Add extends Binary {
  protected apply(a: number, b: number): number {
    return a + b;
  }
}
export const add = /* @__PURE__ */ binary('add', Add);

class Subtract extends Binary {
  protected apply(a: number, b: number): number {
    return a - b;
  }
}
export const subtract = /* @__PURE__ */ binary('subtract', Subtract);

class Multiply extends Binary {
  protected apply(a: number, b: number): number {
    return a * b;
  }
}
class MultiplyInDoubles extends Multiply {
  static override options = { precision: 'f64' } as const;
}
export const multiply = /* @__PURE__ */ binary('multiply', Multiply, {
  inDoubles: { Class: MultiplyInDoubles, isNeeded: (_, out) => !wraps(out) },
});

class Divide extends Binary {
  protected apply(a: number, b: number): number {
    return a / b;
  }
}
export const divide = /* @__PURE__ */ binary('divide', Divide);

class Remainder extends Binary {
  protected apply(a: number, b: number): number {
    return a % b;
  }
}
class RemainderInDoubles extends Remainder {
  static override options = { precision: 'f64' } as const;
}
export const remainder = /* @__PURE__ */ binary('remainder', Remainder, {
  inDoubles: { Class: RemainderInDoubles, isNeeded: (b) => typeof b !== 'number' || b === 0 },
  isSensitive: true,
});

class Pow extends Binary {
  protected apply(a: number, b: number): number {
    return a ** b;
  }
}

/** The high 26 bits of a double. */
function highHalf(x: number): number {
  const scaled = x * (2 ** 27 + 1);
  return scaled - (scaled - x);
}

/** What rounding took from `a * b` (Dekker). */
function errorOfProduct(a: number, b: number): number {
  const [aHigh, bHigh] = [highHalf(a), highHalf(b)];
  const [aLow, bLow] = [a - aHigh, b - bHigh];
  return aHigh * bHigh - a * b + aHigh * bLow + aLow * bHigh + aLow * bLow;
}

/**
 * Back ends may differ in the last bit of a power, and between 2^53 and 2^85 an integer array keeps that bit. So such
 * a power is multiplied out in twice the precision, and rounded once.
 */
class PowInDoubles extends Binary {
  static override options = { precision: 'f64' } as const;

  protected apply(a: number, b: number): number {
    const power = a ** b;
    if (!(Math.abs(power) >= 2 ** 53 && Math.abs(power) < 2 ** 86)) return power;
    let high = 1;
    let low = 0;
    for (let k = 0; k < b; k++) {
      low = low * a + errorOfProduct(high, a);
      high *= a;
    }
    return high + low;
  }
}
export const pow = /* @__PURE__ */ binary('pow', Pow, {
  inDoubles: { Class: PowInDoubles, isNeeded: (_, out) => !isFloatArray(out) },
});

class Minimum extends Binary {
  protected apply(a: number, b: number): number {
    return Math.min(a, b);
  }
}
export const minimum = /* @__PURE__ */ binary('minimum', Minimum);

class Maximum extends Binary {
  protected apply(a: number, b: number): number {
    return Math.max(a, b);
  }
}
export const maximum = /* @__PURE__ */ binary('maximum', Maximum);
