import { Kernel, type f64 } from 'runwide';

export class ArithmeticIsBitExact extends Kernel {
  static want = [0.1 + 0.2, 0.1 / 0.2 / 3, Math.sqrt(0.2), 1e300 * 0.1, 5e-324 * 3];
  static range = 1;
  a = Float64Array.of(0.1, 0.2, 1e300, 5e-324);
  out = new Float64Array(5);
  run() {
    this.out[0] = this.a[0] + this.a[1];
    this.out[1] = this.a[0] / this.a[1] / 3;
    this.out[2] = Math.sqrt(this.a[1]);
    this.out[3] = this.a[2] * 0.1;
    this.out[4] = this.a[3] * 3;
  }
}

export class AnnotatedAccumulator extends Kernel {
  static want = [1];
  a = Float32Array.of(1e8, 1, -1e8);
  out = new Float32Array(1);
  run() {
    let s: f64 = 0;
    for (const x of this.a) s += x;
    this.out[0] = s;
  }
}

export class StoreIntoDoublesKeepsTheDigits extends Kernel {
  static want = [1, 1 / 2, 1 / 3];
  out = new Float64Array(3);
  run() {
    const i = this.getGlobalId();
    this.out[i] = 1 / (i + 1);
  }
}
