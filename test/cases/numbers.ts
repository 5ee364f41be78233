import assert from 'node:assert/strict';
import { Kernel, type ExecuteOptions } from 'runwide';

export class Remainder extends Kernel {
  static want = [0, 1, -1];
  a = Int32Array.of(77, 78, -15);
  m = 7;
  out = new Int32Array(3);
  run() {
    const i = this.getGlobalId();
    this.out[i] = this.a[i] % this.m;
  }
}

export class DivisionKeepsTheFraction extends Kernel {
  static want = [0.75, 1.25, 1.75];
  out = new Float32Array(3);
  run() {
    const i = this.getGlobalId();
    this.out[i] = i / 2 + 3 / 4;
  }
}

export class LargeIntegerDivision extends Kernel {
  static want = [666666667, 33333335, -4];
  a = Int32Array.of(2000000001, 100000007, -10);
  out = new Int32Array(3);
  run() {
    const i = this.getGlobalId();
    this.out[i] = i < 2 ? (this.a[i] / 3) | 0 : Math.floor(this.a[i] / 3);
  }
}

export class DivisionByZeroCutToInteger extends Kernel {
  static want = [0, 0];
  a = Int32Array.of(9, 0);
  out = Int32Array.of(5, 5);
  run() {
    const i = this.getGlobalId();
    this.out[i] = i === 0 ? (this.a[0] / this.a[1]) | 0 : (this.a[0] % this.a[1]) | 0;
  }
}

export class WholeSumIsExact extends Kernel {
  static want = [200010000];
  out = new Int32Array(1);
  run() {
    let s = 0;
    for (let j = 1; j <= 20000; j++) s += j;
    this.out[0] = s;
  }
}

export class AccumulatorStartsAtZero extends Kernel {
  static want = [0.875];
  a = Float32Array.of(0.5, 0.25, 0.125);
  out = new Float32Array(1);
  run() {
    let s = 0;
    for (let j = 0; j < this.a.length; j++) s += this.a[j];
    this.out[0] = s;
  }
}

export class WideProductUnderRemainder extends Kernel {
  static want = [700];
  a = Int32Array.of(300000007);
  out = new Int32Array(1);
  run() {
    this.out[0] = (this.a[0] * 100) % 1000;
  }
}

export class WideProductIntoFloat extends Kernel {
  static want = [1e10];
  static tolerance = 1e-6;
  a = Int32Array.of(100000);
  out = new Float32Array(1);
  run() {
    this.out[0] = this.a[0] * this.a[0];
  }
}

export class FactorialIsRightOrReported extends Kernel {
  static want = [2432902008176640000];
  static tolerance = 1e-5;
  static fault = 'overflow';
  n = Int32Array.of(20);
  out = new Float32Array(1);
  run() {
    let f = 1;
    for (let k = 2; k <= this.n[0]; k++) f *= k;
    this.out[0] = f;
  }
}

export class HashWraps extends Kernel {
  static want = [Array.from({ length: 20 }, (_, j) => j).reduce((h, j) => (h * 1664525 + 1013904223 + j) >>> 0, 1)];
  out = new Uint32Array(1);
  run() {
    let h = 1;
    for (let j = 0; j < 20; j++) h = (h * 1664525 + 1013904223 + j) >>> 0;
    this.out[0] = h;
  }
}

export class SignedMeetsUnsigned extends Kernel {
  static want = [1, 15, -1, 2, -2147483648];
  static range = 1;
  u = Uint32Array.of(4000000000);
  s = Int32Array.of(-1, 33);
  out = new Int32Array(5);
  run() {
    this.out[0] = this.s[0] < this.u[0] ? 1 : 0;
    this.out[1] = this.s[0] >>> 28;
    this.out[2] = this.u[0] >> 29;
    this.out[3] = 1 << this.s[1];
    this.out[4] = 1 << 31;
  }
}

export class FloatToIntegerWraps extends Kernel {
  static want = [-1294967296, -1, 0, 0];
  a = Float32Array.of(3e9, -1.9, NaN, Infinity);
  out = new Int32Array(4);
  run() {
    const i = this.getGlobalId();
    this.out[i] = this.a[i] | 0;
  }
}

export class ClampedBytesRoundToEven extends Kernel {
  static want = [0, 2, 4, 255, 128];
  a = Float32Array.of(-3, 2.5, 3.5, 300, 127.6);
  out = new Uint8ClampedArray(5);
  run() {
    const i = this.getGlobalId();
    this.out[i] = this.a[i];
  }
}

export async function scalarChangesKind(options: ExecuteOptions) {
  const kernel = new (class extends Kernel {
    factor = 2;
    out = new Float32Array(2);
    run() {
      const i = this.getGlobalId();
      this.out[i] = (i + 1) * this.factor;
    }
  })();
  await kernel.execute(2, options);
  assert.deepEqual([...kernel.out], [2, 4]);
  kernel.factor = 2.5;
  await kernel.execute(2, options);
  assert.deepEqual([...kernel.out], [2.5, 5]);
}

export class LargeScalarStaysExact extends Kernel {
  static want = [16777217, 16777218];
  base = 16777217;
  out = new Int32Array(2);
  run() {
    const i = this.getGlobalId();
    this.out[i] = this.base + i;
  }
}

export class ClampedStoreIsNoCut extends Kernel {
  static want = [255];
  a = Int32Array.of(65536);
  out = new Uint8ClampedArray(1);
  run() {
    this.out[0] = this.a[0] * this.a[0];
  }
}
