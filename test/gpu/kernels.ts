/** Kernels that the tests of the `gpu` engine share. */
import { Kernel, type NumberArray } from 'runwide';

/** In place, so an item that runs twice or not at all shows. */
export class Increment extends Kernel {
  constructor(
    public data: NumberArray,
    public by = 1,
  ) {
    super();
  }

  run() {
    const i = this.getGlobalId();
    this.data[i] = (this.data[i] + this.by) | 0;
  }
}

export class Flip extends Kernel {
  constructor(
    public from: NumberArray,
    public to: NumberArray,
  ) {
    super();
  }

  run() {
    const i = this.getGlobalId();
    this.to[i] = ~this.from[i];
  }
}

export class Gather extends Kernel {
  constructor(
    public table: Int32Array,
    public index: Int32Array,
    public out: Int32Array,
  ) {
    super();
  }

  run() {
    const i = this.getGlobalId();
    this.out[i] = this.table[this.index[i]];
  }
}

/** Each element becomes the sum of its neighbours, cut to 7 bits. */
export class Smooth extends Flip {
  override run() {
    const i = this.getGlobalId();
    const left = i > 0 ? this.from[i - 1] : 0;
    const right = i < this.from.length - 1 ? this.from[i + 1] : 0;
    this.to[i] = (left + right + this.getPassId()) & 127;
  }
}

export function smoothed(start: ArrayLike<number>, passes: number): Int32Array {
  let values = Int32Array.from(start);
  for (let pass = 0; pass < passes; pass++) {
    values = values.map((_, i, from) => ((from[i - 1] ?? 0) + (from[i + 1] ?? 0) + pass) & 127);
  }
  return values;
}

export class Tally extends Kernel {
  bins = new Int32Array(16);

  constructor(public data: Int32Array) {
    super();
  }

  run() {
    Atomics.add(this.bins, this.data[this.getGlobalId()] & 15, 1);
  }
}
