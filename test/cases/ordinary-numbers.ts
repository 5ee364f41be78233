// Everyday programs under default options. Their expected results are those of their own source.
import { Kernel } from 'runwide';

const series = (length: number, value: (i: number) => number): number[] => Array.from({ length }, (_, i) => value(i));

export class Amortisation extends Kernel {
  static want = 'plain';
  loans = series(6, (i) => 250_000 + 17_333.33 * i).map((principal, i) => ({ principal, rate: 0.031 + i / 400 }));
  out = new Int32Array(6);
  run() {
    const i = this.getGlobalId();
    const { principal, rate } = this.loans[i];
    let [cents, interest] = [Math.round(principal * 100), 0];
    for (let month = 0; month < 360 && cents > 0; month++) {
      const due = Math.round((cents * rate) / 12);
      interest += due;
      cents += due - 180_000;
    }
    this.out[i] = interest;
  }
}

export class TotalsOfWholeLists extends Kernel {
  static want = 'plain';
  bytes = series(40, (i) => 2_000_000_000 - i);
  out = new Int32Array(3);
  run() {
    let [total, count] = [0, 0];
    for (const size of this.bytes) if ((total += size) < 3e10 * (1 + this.getGlobalId())) count++;
    this.out[this.getGlobalId()] = count;
  }
}

export class HoursOfTimestamps extends Kernel {
  static want = 'plain';
  start = 1_780_272_000_123;
  nanoseconds = 1.780272000123456e18;
  out = new Int32Array(8);
  run() {
    const i = this.getGlobalId();
    const hour = Math.floor((this.start + i * 1_234_567.5) / 3.6e6) % 24;
    this.out[i] = hour + 100 * ((this.nanoseconds + 1024 * i) % 1000);
  }
}

export class Welford extends Kernel {
  static want = 'plain';
  readings = Int32Array.from(series(64, (i) => 1_000_000_000 + ((i * 37) % 11)));
  out = new Float64Array(4);
  run() {
    const i = this.getGlobalId();
    let [mean, squares] = [0, 0];
    for (let k = 0; k < 16; k++) {
      const x = this.readings[16 * i + k];
      const delta = x - mean;
      mean += delta / (k + 1);
      squares += delta * (x - mean);
    }
    this.out[i] = Math.sqrt(squares / 15);
  }
}

export class Lorenz extends Kernel {
  static want = 'plain';
  dt = 0.005;
  out = new Int32Array(4);
  run() {
    let [x, y, z] = [1 + this.getGlobalId() * 1e-9, 1, 1];
    for (let step = 0; step < 400; step++)
      [x, y, z] = [x + this.dt * 10 * (y - x), y + this.dt * (x * (28 - z) - y), z + this.dt * (x * y - (8 / 3) * z)];
    this.out[this.getGlobalId()] = (x * 1e15) % 1e9;
  }
}

export class Hashes extends Kernel {
  static want = 'plain';
  static range = 4;
  text = Uint8Array.from(series(48, (i) => (i * 73) % 251));
  multiplier = 1103515245;
  out = new Uint32Array(28);
  run() {
    const i = this.getGlobalId();
    let [fnv, java, uncut, lcg, twice, checksum, a, b] = [2166136261, 0, 7, 42 + i, 9 + i, 0, i, 1];
    for (const byte of this.text.subarray(12 * i, 12 * i + 12)) {
      fnv = ((fnv ^ byte) * 16777619) >>> 0;
      java = (java * 31 + byte) | 0;
      uncut = uncut * 33 + byte;
      lcg = (lcg * this.multiplier + 12345) % 2147483648;
      twice *= this.multiplier;
      twice %= 4294967291;
      checksum += fnv * 2654435761;
    }
    for (let k = 0; k < 85; k++) [a, b] = [b, a + b];
    [fnv, java, uncut >>> 0, lcg, twice, checksum >>> 0, b >>> 0].forEach(
      (hash, k) => (this.out[7 * i + k] = hash >>> 0),
    );
  }
}

export class SpatialHash extends Kernel {
  static want = 'plain';
  cells = Int32Array.of(3, -7, 2 ** 30 + 1, -(2 ** 29) - 5);
  out = new Int32Array(4);
  run() {
    const i = this.getGlobalId();
    const [x, y] = [this.cells[i], this.cells[3 - i]];
    this.out[i] = ((x * 73856093) ^ (y * 19349663)) + (Math.abs(x * 83492791 + y * y) % 1009);
  }
}

export class VolumesIntoFloats extends Kernel {
  static want = 'plain';
  static tolerance = 1e-6;
  sides = Int32Array.of(3, 2_000_003, 999_999_937);
  out = new Float32Array(3);
  run() {
    const side = this.sides[this.getGlobalId()];
    this.out[this.getGlobalId()] = side * side * side + 1 / (side * side * side * side);
  }
}

export class BilinearResize extends Kernel {
  static want = 'plain';
  static range = [13, 9];
  image = Uint8Array.from(series(100, (i) => (i * i * 7) % 256));
  out = new Uint8ClampedArray(13 * 9);
  run() {
    const [column, row] = [this.getGlobalId(0), this.getGlobalId(1)];
    const [x, y] = [(column * 9) / 13, row * 0.9];
    const [left, top] = [Math.floor(x), Math.floor(y)];
    const along = (at: number) => this.image[at] + (this.image[at + 1] - this.image[at]) * (x - left);
    const [upper, lower] = [along(top * 10 + left), along((top + 1) * 10 + left)];
    this.out[row * 13 + column] = upper + (lower - upper) * (y - top);
  }
}

export class RoundingsKeepNaN extends Kernel {
  static want = 'plain';
  counts = Int32Array.of(0, 3, 0);
  totals = Int32Array.of(0, 10, 5);
  out = new Int32Array(3);
  run() {
    const i = this.getGlobalId();
    const percent = Math.round((this.totals[i] / this.counts[i]) * 100) + 1;
    this.out[i] = Number.isFinite(percent) ? percent : -1;
  }
}

export class ExplicitRounding extends Kernel {
  static want = 'plain';
  out = [0, 0, 0];
  run() {
    const i = this.getGlobalId();
    this.out[i] = Math.fround(i + 0.1) * 0.1 + ((Math.fround(i / 3) * Math.fround(1e9 / 7)) | 0);
  }
}

export class WholeListMeetsFloats extends Kernel {
  static want = 'plain';
  w = [3, 5, 7];
  f = Float32Array.of(0.1, 0.7, 1e7 + 1);
  out = new Int32Array(3);
  run() {
    const i = this.getGlobalId();
    this.out[i] = Math.round(this.w[i] * this.f[i] * 1000) % 100003;
  }
}

export class TinyEpsilons extends Kernel {
  static want = 'plain';
  static tolerance = 1e-6;
  f = Float32Array.of(0, 0.5);
  eps = 1e-300;
  out = new Float32Array(2);
  run() {
    const i = this.getGlobalId();
    this.out[i] = Math.log(this.f[i] + this.eps) + Math.log(Math.max(this.f[i], Number.MIN_VALUE));
  }
}

export class WholeListTakesFractions extends Kernel {
  static want = 'plain';
  out = [1, 2, 2 ** 30];
  run() {
    const i = this.getGlobalId();
    this.out[i] = this.out[i] / 3 + this.out[i] * this.out[i] * 999;
  }
}

export class RoundToPlaces extends Kernel {
  static want = 'plain';
  d = 2;
  x = [1.005, 2.675, 1234.5678];
  out = [0, 0, 0];
  run() {
    const i = this.getGlobalId();
    this.out[i] = Math.round(this.x[i] * 10 ** this.d) / 10 ** this.d;
  }
}

export class Factorials extends Kernel {
  static want = 'plain';
  out = new Int32Array(3);
  run() {
    let f = 1;
    for (let k = 2; k < 19 + this.getGlobalId(); k++) f *= k;
    this.out[this.getGlobalId()] = (f / 1024) % 1000003;
  }
}

export class MeanOfManySamples extends Kernel {
  static want = 'plain';
  static tolerance = 1e-6;
  a = new Uint16Array(40000).fill(65000);
  out = new Float32Array(1);
  run() {
    let s = 0;
    for (const v of this.a) s += v;
    this.out[this.getGlobalId()] = s / this.a.length;
  }
}

export class RootMeanSquare extends Kernel {
  static want = 'plain';
  static tolerance = 1e-6;
  a = Int32Array.of(2e9, -2e9, 1e9);
  out = new Float32Array(1);
  run() {
    let s = 0;
    for (const v of this.a) s += v * v;
    this.out[this.getGlobalId()] = Math.sqrt(s / 3);
  }
}

export class GreatDistances extends Kernel {
  static want = 'plain';
  r = 3e8;
  a = Int32Array.of(2e8, -1.5e8, 1e9);
  out = new Int32Array(2);
  run() {
    const i = this.getGlobalId(),
      x = this.a[i],
      y = this.a[i + 1];
    this.out[i] = x * x + y * y < this.r * this.r ? 1 : x * x < 2e16 + 1e16 ? 2 : 0;
  }
}

export class MultiplyAndShift extends Kernel {
  static want = 'plain';
  a = Uint32Array.of(4e9, 3123456789);
  out = new Uint32Array(2);
  run() {
    const i = this.getGlobalId();
    this.out[i] = Math.floor((this.a[i] * 2654435761) / 4294967296);
  }
}

export class ModularPowers extends Kernel {
  static want = 'plain';
  m = 1000000007;
  out = new Int32Array(2);
  run() {
    let r = 1,
      b = 3 + this.getGlobalId();
    for (let e = 1000; e > 0; e >>= 1) {
      if (e & 1) r = (r * b) % this.m;
      b = (b * b) % this.m;
    }
    this.out[this.getGlobalId()] = r;
  }
}

export class AssignedAfterAnInnerBranch extends Kernel {
  static want = 'plain';
  counts = Int32Array.of(3, 150, 8, 255);
  out = new Int32Array(4);
  run() {
    const i = this.getGlobalId();
    let price = 67.65;
    if (i > 1) {
      if (this.counts[i] > 100) this.counts[i] = 100;
      price += this.counts[i] * 0.7;
    }
    this.out[i] = price;
  }
}
