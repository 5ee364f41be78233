/** Elementwise arithmetic. Either side may be a number. */
import { Binary, binary } from './map.js';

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
export const multiply = /* @__PURE__ */ binary('multiply', Multiply);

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
export const remainder = /* @__PURE__ */ binary('remainder', Remainder);

class Pow extends Binary {
  protected apply(a: number, b: number): number {
    return a ** b;
  }
}
export const pow = /* @__PURE__ */ binary('pow', Pow);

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
