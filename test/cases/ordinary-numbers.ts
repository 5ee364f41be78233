// Everyday programs with no Float32Array among their inputs, under default options.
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
