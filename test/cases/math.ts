import assert from 'node:assert/strict';
import { Kernel, type ExecuteOptions } from 'runwide';

export class PowerOfNegativeBase extends Kernel {
  static want = [-2.5, 9, -8];
  static tolerance = 5e-7;
  a = Float32Array.of(-2.5, -3, -2);
  out = new Float32Array(3);
  run() {
    const i = this.getGlobalId();
    this.out[i] = Math.pow(this.a[i], i + 1);
  }
}

export class RoundSendsTiesUp extends Kernel {
  static want = [3, -2, 0, 1];
  a = Float32Array.of(2.5, -2.5, 0.49999997, 0.5);
  out = new Int32Array(4);
  run() {
    const i = this.getGlobalId();
    this.out[i] = Math.round(this.a[i]);
  }
}

const ANGLES = [1, 100, 1e4, 1e6, 1e8, 1e10, -3e20];
export class SineOfLargeAngles extends Kernel {
  static want = ANGLES.map((x) => Math.sin(Math.fround(x)));
  static tolerance = 5e-7;
  a = Float32Array.from(ANGLES);
  out = new Float32Array(ANGLES.length);
  run() {
    const i = this.getGlobalId();
    this.out[i] = Math.sin(this.a[i]);
  }
}

export class EdgesOfDomains extends Kernel {
  static want = [1, -Infinity, NaN, 0, Math.PI, -2];
  static tolerance = 5e-7;
  static range = 1;
  a = Float32Array.of(100, 0, -1, -8);
  out = new Float32Array(6);
  run() {
    this.out[0] = Math.tanh(this.a[0]);
    this.out[1] = Math.log(this.a[1]);
    this.out[2] = Math.sqrt(this.a[2]);
    this.out[3] = Math.atan2(this.a[1], this.a[1]);
    this.out[4] = Math.atan2(this.a[1], this.a[2]);
    this.out[5] = Math.cbrt(this.a[3]);
  }
}

export class NaNComparesFalse extends Kernel {
  static want = [110, 11, 0];
  a = Float32Array.of(NaN, 1, 0);
  out = new Int32Array(3);
  run() {
    const i = this.getGlobalId(),
      v = this.a[i];
    this.out[i] = (v === 1 ? 1 : 0) + (!(v < 1) ? 10 : 0) + (v !== v ? 100 : 0);
  }
}

export class MinimumStartsAtInfinity extends Kernel {
  static want = [Infinity, 4, -2];
  a = Float32Array.of(4, -2);
  out = new Float32Array(3);
  run() {
    const i = this.getGlobalId();
    let best = Infinity;
    for (let j = 0; j < i; j++) best = Math.min(best, this.a[j]);
    this.out[i] = best;
  }
}

export class FloorOfAnExactQuotient extends Kernel {
  static want = [1, 2, 3];
  a = Float32Array.of(41, 82, 123);
  out = new Int32Array(3);
  run() {
    const i = this.getGlobalId();
    this.out[i] = Math.floor(this.a[i] / 41);
  }
}

export async function seededRandom(options: ExecuteOptions) {
  class Draw extends Kernel {
    out = new Float32Array(20000);
    run() {
      this.out[this.getGlobalId()] = Math.random();
    }
  }
  const draw = async (more: ExecuteOptions) => {
    const kernel = new Draw();
    await kernel.execute(20000, more);
    return kernel.out;
  };
  const first = await draw({ ...options, seed: 7 });
  assert.deepEqual(first, await draw({ backend: 'js', seed: 7 }));
  assert.notDeepEqual(first, await draw({ ...options, seed: 8 }));
  assert.ok(first.every((x) => x >= 0 && x < 1));
  assert.ok(Math.abs(first.reduce((s, x) => s + x) / first.length - 0.5) < 0.01);
}

export class WholeResultsAreExact extends Kernel {
  static want = Array.from({ length: 30 }, (_, i) => i);
  out = new Int32Array(30);
  run() {
    const i = this.getGlobalId();
    this.out[i] = Math.log2(2 ** i) + Math.sqrt(i * i) - i;
  }
}
