/** Every one-argument `Math` function, elementwise. Each is a class of its own, so a bundle holds only those that it uses. */
import { Unary, unary } from './map.js';

class Abs extends Unary {
  protected apply(x: number): number {
    return Math.abs(x);
  }
}
export const abs = /* @__PURE__ */ unary('abs', Abs);

class Acos extends Unary {
  protected apply(x: number): number {
    return Math.acos(x);
  }
}
export const acos = /* @__PURE__ */ unary('acos', Acos);

class Acosh extends Unary {
  protected apply(x: number): number {
    return Math.acosh(x);
  }
}
export const acosh = /* @__PURE__ */ unary('acosh', Acosh);

class Asin extends Unary {
  protected apply(x: number): number {
    return Math.asin(x);
  }
}
export const asin = /* @__PURE__ */ unary('asin', Asin);

class Asinh extends Unary {
  protected apply(x: number): number {
    return Math.asinh(x);
  }
}
export const asinh = /* @__PURE__ */ unary('asinh', Asinh);

class Atan extends Unary {
  protected apply(x: number): number {
    return Math.atan(x);
  }
}
export const atan = /* @__PURE__ */ unary('atan', Atan);

class Atanh extends Unary {
  protected apply(x: number): number {
    return Math.atanh(x);
  }
}
export const atanh = /* @__PURE__ */ unary('atanh', Atanh);

class Cbrt extends Unary {
  protected apply(x: number): number {
    return Math.cbrt(x);
  }
}
export const cbrt = /* @__PURE__ */ unary('cbrt', Cbrt);

class Ceil extends Unary {
  protected apply(x: number): number {
    return Math.ceil(x);
  }
}
export const ceil = /* @__PURE__ */ unary('ceil', Ceil);

class Clz32 extends Unary {
  protected apply(x: number): number {
    return Math.clz32(x);
  }
}
export const clz32 = /* @__PURE__ */ unary('clz32', Clz32);

class Cos extends Unary {
  protected apply(x: number): number {
    return Math.cos(x);
  }
}
export const cos = /* @__PURE__ */ unary('cos', Cos);

class Cosh extends Unary {
  protected apply(x: number): number {
    return Math.cosh(x);
  }
}
export const cosh = /* @__PURE__ */ unary('cosh', Cosh);

class Exp extends Unary {
  protected apply(x: number): number {
    return Math.exp(x);
  }
}
export const exp = /* @__PURE__ */ unary('exp', Exp);

class Expm1 extends Unary {
  protected apply(x: number): number {
    return Math.expm1(x);
  }
}
export const expm1 = /* @__PURE__ */ unary('expm1', Expm1);

class Floor extends Unary {
  protected apply(x: number): number {
    return Math.floor(x);
  }
}
export const floor = /* @__PURE__ */ unary('floor', Floor);

class Fround extends Unary {
  protected apply(x: number): number {
    return Math.fround(x);
  }
}
export const fround = /* @__PURE__ */ unary('fround', Fround);

class Log extends Unary {
  protected apply(x: number): number {
    return Math.log(x);
  }
}
export const log = /* @__PURE__ */ unary('log', Log);

class Log10 extends Unary {
  protected apply(x: number): number {
    return Math.log10(x);
  }
}
export const log10 = /* @__PURE__ */ unary('log10', Log10);

class Log1p extends Unary {
  protected apply(x: number): number {
    return Math.log1p(x);
  }
}
export const log1p = /* @__PURE__ */ unary('log1p', Log1p);

class Log2 extends Unary {
  protected apply(x: number): number {
    return Math.log2(x);
  }
}
export const log2 = /* @__PURE__ */ unary('log2', Log2);

class Round extends Unary {
  protected apply(x: number): number {
    return Math.round(x);
  }
}
export const round = /* @__PURE__ */ unary('round', Round);

class Sign extends Unary {
  protected apply(x: number): number {
    return Math.sign(x);
  }
}
export const sign = /* @__PURE__ */ unary('sign', Sign);

class Sin extends Unary {
  protected apply(x: number): number {
    return Math.sin(x);
  }
}
export const sin = /* @__PURE__ */ unary('sin', Sin);

class Sinh extends Unary {
  protected apply(x: number): number {
    return Math.sinh(x);
  }
}
export const sinh = /* @__PURE__ */ unary('sinh', Sinh);

class Sqrt extends Unary {
  protected apply(x: number): number {
    return Math.sqrt(x);
  }
}
export const sqrt = /* @__PURE__ */ unary('sqrt', Sqrt);

class Tan extends Unary {
  protected apply(x: number): number {
    return Math.tan(x);
  }
}
export const tan = /* @__PURE__ */ unary('tan', Tan);

class Tanh extends Unary {
  protected apply(x: number): number {
    return Math.tanh(x);
  }
}
export const tanh = /* @__PURE__ */ unary('tanh', Tanh);

class Trunc extends Unary {
  protected apply(x: number): number {
    return Math.trunc(x);
  }
}
export const trunc = /* @__PURE__ */ unary('trunc', Trunc);
