import { Kernel, localArray, Range } from 'runwide';

export class BarrierOrdersGlobalMemory extends Kernel {
  static want = [4, 3, 2, 1];
  static range = Range.create(4, 4);
  between = new Int32Array(4);
  out = new Int32Array(4);
  run() {
    const i = this.getGlobalId();
    this.between[i] = i + 1;
    this.globalBarrier();
    this.out[i] = this.between[3 - i];
  }
}

export class TreeSumPerGroup extends Kernel {
  static want = [2016, 6112, 10208];
  static range = Range.create(192, 64);
  partial = localArray(Float32Array, 64);
  out = new Float32Array(3);
  run() {
    const lane = this.getLocalId();
    this.partial[lane] = this.getGlobalId();
    for (let step = this.getLocalSize() >> 1; step > 0; step >>= 1) {
      this.localBarrier();
      if (lane < step) this.partial[lane] += this.partial[lane + step];
    }
    if (lane === 0) this.out[this.getGroupId()] = this.partial[0];
  }
}

export class AtomicReturnsTheOldValue extends Kernel {
  static want = [1, 3, 5];
  count = new Int32Array(1);
  out = new Int32Array(3);
  run() {
    const slot = Atomics.add(this.count, 0, 1);
    this.out[slot] = slot * 2 + 1;
  }
}

export class CompareExchange extends Kernel {
  static want = [59, 66];
  cell = Int32Array.of(5, 6);
  out = new Int32Array(2);
  run() {
    const i = this.getGlobalId();
    this.out[i] = Atomics.compareExchange(this.cell, i, 5, 9) * 10 + Atomics.load(this.cell, i);
  }
}

export class FloatAtomics extends Kernel {
  static want = [2600.5, -100, 4900.5];
  static range = 10001;
  out = Float32Array.of(100.25, Infinity, -Infinity);
  run() {
    const x = this.getGlobalId() / 2 - 100;
    this.atomicAdd(this.out, 0, 0.25);
    this.atomicMin(this.out, 1, x);
    this.atomicMax(this.out, 2, x + 0.5);
  }
}

export class HistogramAddsToWhatWasThere extends Kernel {
  static want = [335, 336, 336];
  static range = 1001;
  out = Uint32Array.of(1, 2, 3);
  run() {
    Atomics.add(this.out, this.getGlobalId() % 3, 1);
  }
}

export class PassesSeeEachOther extends Kernel {
  static want = [1, 4, 6, 4, 1, 1, 3, 3, 1, 0];
  static range = 5;
  static passes = 4;
  out = Int32Array.of(1, 0, 0, 0, 0, 0, 0, 0, 0, 0);
  run() {
    const i = this.getGlobalId(),
      from = (this.getPassId() % 2) * 5,
      to = 5 - from;
    this.out[to + i] = this.out[from + i] + (i > 0 ? this.out[from + i - 1] : 0);
  }
}
