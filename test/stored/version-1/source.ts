// A small library, as its author wrote it. library.js is what release 0.1.0 (7d6ce4d) built from it, and
// results.json is what that release computed. None of the three may ever change.
import { Kernel, localArray, Range, type f64 } from 'runwide';

const counting = (length: number, at: (i: number) => number) => Array.from({ length }, (_, i) => at(i));
const WEIGHTS = [0.25, 0.5, 0.25];

export class Scale extends Kernel {
  static range = 8;
  gain = 0.5;
  from = Float32Array.from(counting(8, (i) => i / 3));
  out = new Float32Array(8);
  run() {
    this.out[this.getGlobalId()] = this.gain * this.from[this.getGlobalId()];
  }
}

export class Prices extends Kernel {
  static range = 3;
  prices = [19.99, 1234567.89, 0.1];
  out = [0, 0, 0];
  run() {
    const i = this.getGlobalId();
    this.out[i] = Math.max(0, this.prices[i]) + 0.1;
  }
}

export class Clock extends Kernel {
  static range = 1;
  out = new Int32Array(1);
  run() {
    let steps = 0;
    for (let t = 0; t < 50; t += 0.1) steps++;
    this.out[this.getGlobalId()] = steps;
  }
}

export class Congruential extends Kernel {
  static range = 4;
  out = new Int32Array(4);
  run() {
    let s = 12345 + this.getGlobalId();
    for (let k = 0; k < 5; k++) s = (s * 1103515245 + 12345) & 0x7fffffff;
    this.out[this.getGlobalId()] = s;
  }
}

export class Bodies extends Kernel {
  static range = 4;
  settings = { step: 0.125, frozen: false };
  bodies = counting(4, (i) => i).map((i) => ({ x: i + 0.1, v: i * 0.7 }));
  rows = [[1, 2], [3], [4, 5, 6], []] as number[][];
  get out() {
    return this.bodies.map(({ x }) => x);
  }
  run() {
    const i = this.getGlobalId();
    const body = this.bodies[i];
    if (!this.settings.frozen) body.x += body.v * this.settings.step + this.rows[i].reduce((sum, n) => sum + n, 0);
  }
}

export class Smooth extends Kernel {
  static range = 6;
  bytes = Uint8Array.from(counting(8, (i) => i * 37));
  out = new Uint8ClampedArray(6);
  run() {
    const i = this.getGlobalId();
    let sum = 0;
    WEIGHTS.forEach((weight, k) => (sum += weight * this.bytes[i + k]));
    this.out[i] = sum;
  }
}

export class Counts extends Kernel {
  static range = Range.create(16, 4);
  shared = localArray(Int32Array, 1);
  out = new Int32Array(3);
  run() {
    this.atomicAdd(this.shared, 0, this.getGlobalId());
    this.localBarrier();
    if (this.getLocalId() === 0) Atomics.add(this.out, this.getGroupId() % 3, this.shared[0]);
  }
}

export class Annotated extends Kernel {
  static range = 4;
  out = new Float64Array(4);
  run() {
    const tenth: f64 = 0.1;
    this.out[this.getGlobalId()] = this.getGlobalId() * tenth;
  }
}

export class Doubles extends Kernel {
  static options = { precision: 'f64' } as const;
  static range = 4;
  from = Float32Array.of(0.1, 0.2, 0.3, 0.4);
  out = [0, 0, 0, 0];
  run() {
    this.out[this.getGlobalId()] = this.from[this.getGlobalId()] / 3;
  }
}

export class Draws extends Kernel {
  static range = 4;
  out = new Float32Array(4);
  run() {
    this.out[this.getGlobalId()] = Math.random();
  }
}

export class PastTheEnd extends Kernel {
  static range = 4;
  out = new Int32Array(4);
  run() {
    this.out[this.getGlobalId() + 1] = 1;
  }
}

export class Refused extends Kernel {
  static range = 2;
  out = [0, 0];
  run() {
    this.out[this.getGlobalId()] = JSON.stringify(this.getGlobalId() * 10).length + 0.1;
  }
}
