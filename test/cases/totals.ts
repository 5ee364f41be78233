// Items that add into one element need no atomics in the source. Every back end runs these in parallel.
import { Kernel, localArray, Range } from 'runwide';

const N = 100_000;
export class Histogram extends Kernel {
  static want = 'plain';
  static range = N;
  values = new Uint8Array(N).map((_, i) => ((i * i) >> 3) & 7);
  out = new Int32Array(8);
  run() {
    this.out[this.values[this.getGlobalId()]]++;
  }
}
export class RowSums extends Kernel {
  static want = 'plain';
  static range = [300, 200];
  cells = new Int32Array(60000).fill(1);
  out = new Int32Array(200);
  run() {
    const y = this.getGlobalId(1);
    this.out[y] += this.cells[y * 300 + this.getGlobalId(0)];
  }
}
export class SumByKeyInDoubles extends Kernel {
  static want = 'plain';
  static range = N;
  static tolerance = 1e-12;
  key = new Int32Array(N).map((_, i) => (i >> 3) % 50);
  amount = new Float64Array(N).map((_, i) => 1e6 + i / 100);
  out = new Float64Array(50);
  run() {
    const i = this.getGlobalId();
    this.out[this.key[i]] += this.amount[i];
  }
}
export class GradientInACallback extends Kernel {
  static want = 'plain';
  static range = 4000;
  rows = Array.from({ length: 4000 }, () => new Array<number>(8).fill(1));
  out = new Float32Array(8);
  run() {
    this.rows[this.getGlobalId()].forEach((v, j) => (this.out[j] += v));
  }
}
export class MillionTenths extends Kernel {
  static want = [100000];
  static range = 1_000_000;
  static tolerance = 1e-4;
  values = new Float32Array(1_000_000).fill(0.1);
  out = new Float32Array(1);
  run() {
    this.atomicAdd(this.out, 0, this.values[this.getGlobalId()]);
  }
}
export class RowsOfLocalArrays extends Kernel {
  static want = new Array(8).fill(4);
  static range = Range.create(8, 4);
  tile = [localArray(Int32Array, 2), localArray(Int32Array, 2)];
  out = new Int32Array(8);
  run() {
    const me = this.getLocalId(),
      { tile } = this;
    tile[me >> 1][me & 1] += 1;
    this.localBarrier();
    this.out[this.getGlobalId()] = tile[0][0] + tile[0][1] + tile[1][0] + tile[1][1];
  }
}
// A race that is right today, and must stay parallel.
export class AnyItemRaisesAFlag extends Kernel {
  static want = [1];
  static range = N;
  values = new Int32Array(N).map((_, i) => i % 7);
  out = new Int32Array(1);
  run() {
    if (this.values[this.getGlobalId()] === 3) this.out[0] = 1;
  }
}
