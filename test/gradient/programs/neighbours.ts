/** Kernels that read their neighbours: across the edges of a grid, at strides, and along an array that they overwrite. */
import { Kernel } from 'runwide';
import type { Floats } from '../differences.js';

export class Stencil extends Kernel {
  constructor(
    readonly a: Floats,
    readonly b: Floats,
    readonly out: Floats,
    readonly width: number,
    readonly height: number,
    readonly dx: number,
    readonly dy: number,
  ) {
    super();
  }

  inside(i: number, length: number) {
    return (i + length) % length;
  }

  at(x: number, y: number) {
    return this.a[this.inside(y, this.height) * this.width + this.inside(x, this.width)];
  }

  cell(x: number, y: number) {
    const i = y * this.width + x;
    const across = this.at(x + this.dx, y) * this.at(x - 1, y);
    this.out[i] = this.b[i] * (across + this.at(x, y + this.dy)) + this.a[i] * this.at(x + 1, y - 1);
  }

  run() {
    this.cell(this.getGlobalId(0), this.getGlobalId(1));
  }
}

export class WrappedTwice extends Stencil {
  override inside(i: number, length: number) {
    return ((i % length) + length) % length;
  }
}

export class Masked extends Stencil {
  override inside(i: number, length: number) {
    return i & (length - 1);
  }
}

export class Chosen extends Stencil {
  override inside(i: number, length: number) {
    return i < 0 ? i + length : i >= length ? i - length : i;
  }
}

export class Clamped extends Stencil {
  override inside(i: number, length: number) {
    return Math.min(length - 1, Math.max(0, i));
  }
}

export class Mirrored extends Stencil {
  override inside(i: number, length: number) {
    return i >= length ? 2 * length - 2 - i : Math.abs(i);
  }
}

export class Flat extends Stencil {
  override run() {
    const i = this.getGlobalId();
    this.cell(i % this.width, Math.floor(i / this.width));
  }
}

export interface Shape {
  side: number;
  channels: number;
  taps: number;
  stride: number;
  padding: number;
}

export class Convolution extends Kernel {
  constructor(
    readonly image: Floats,
    readonly filters: Floats,
    readonly out: Floats,
    readonly shape: Shape,
  ) {
    super();
  }

  offsetOf(tap: number) {
    return tap - this.shape.padding;
  }

  run() {
    const { side, channels, taps, stride } = this.shape;
    const [x, y, filter] = [this.getGlobalId(0), this.getGlobalId(1), this.getGlobalId(2)];
    let sum = 0;
    for (let c = 0; c < channels; c++) {
      for (let v = 0; v < taps; v++) {
        for (let u = 0; u < taps; u++) {
          const [column, row] = [x * stride + this.offsetOf(u), y * stride + this.offsetOf(v)];
          if (column < 0 || column >= side || row < 0 || row >= side) continue;
          sum +=
            this.image[(c * side + row) * side + column] *
            this.filters[((filter * channels + c) * taps + v) * taps + u];
        }
      }
    }
    this.out[(filter * this.getGlobalSize(1) + y) * this.getGlobalSize(0) + x] = Math.sin(sum);
  }
}

export class Flipped extends Convolution {
  override offsetOf(tap: number) {
    return this.shape.padding - tap;
  }
}

export interface Offsets {
  first: number;
  second: number;
  store: number;
}

/** An iteration may load what a later one stores, what an earlier one has stored, or both. */
export class Upwards extends Kernel {
  constructor(
    readonly a: Floats,
    readonly b: Floats,
    readonly out: Floats,
    readonly offsets: Offsets,
  ) {
    super();
  }

  update(row: Float64Array, j: number, weight: number) {
    const { first, second, store } = this.offsets;
    row[j + store] = Math.sin(row[j + first] * weight + row[j + second]);
    return row[j + store] * row[j + first];
  }

  sweep(row: Float64Array, length: number, weight: number) {
    let total = 0;
    for (let j = 0; j < length; j++) total += this.update(row, j, weight);
    return total;
  }

  run() {
    const i = this.getGlobalId();
    const row = new Float64Array(16);
    for (let j = 0; j < 16; j++) row[j] = this.a[16 * i + j];
    let total = 0;
    for (let length = 12; length > 5; length--) total += this.sweep(row, length, this.b[i]);
    for (let j = 0; j < 16; j++) this.out[16 * i + j] = row[j] + 0.1 * total;
  }
}

export class Downwards extends Upwards {
  override sweep(row: Float64Array, length: number, weight: number) {
    let total = 0;
    for (let j = length - 1; j >= 0; j--) total += this.update(row, j, weight);
    return total;
  }
}

export class InTwos extends Upwards {
  override sweep(row: Float64Array, length: number, weight: number) {
    let total = 0;
    for (let j = 0; j < length; j += 2) total += this.update(row, j, weight);
    return total;
  }
}
