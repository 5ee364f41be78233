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
  Class: MultiplyInDoubles,
  isNeeded: (_, out) => !wraps(out),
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
  Class: RemainderInDoubles,
  isNeeded: (b) => typeof b !== 'number' || b === 0,
});

class Pow extends Binary {
  protected apply(a: number, b: number): number {
    return a ** b;
  }
}
class PowInDoubles extends Pow {
  static override options = { precision: 'f64' } as const;
}
export const pow = /* @__PURE__ */ binary('pow', Pow, {
  Class: PowInDoubles,
  isNeeded: (b, out) => !isFloatArray(out) && (typeof b !== 'number' || b < 0 || !wraps(out)),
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
