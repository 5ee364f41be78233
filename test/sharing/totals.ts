/** Totals, in many spellings and on every type of element. */
import { Kernel } from 'runwide';
import { floats, hash, ints, keys, N } from './support.js';

export class AllIntoInt8 extends Kernel {
  static readonly fate = 'atomic';
  key = keys(7);
  v = new Uint8Array(ints(N, (i) => hash(i) % 100));
  count = new Int8Array(7).fill(1);
  rest = new Int8Array(7).fill(90);
  least = new Int8Array(7).fill(90);
  most = new Int8Array(7).fill(3);
  run(): void {
    const i = this.getGlobalId();
    const k = this.key[i],
      v = this.v[i] & 127;
    this.count[k]++;
    this.rest[k] -= v;
    this.least[k] = Math.min(this.least[k], v);
    if (v > this.most[k]) this.most[k] = v;
  }
}

export class BitsIntoInt8 extends Kernel {
  static readonly fate = 'atomic';
  key = keys(7);
  v = ints(N, (i) => 1 << (hash(i) % 5));
  any = new Int8Array(7).fill(64);
  all = new Int8Array(7).fill(127);
  odd = new Int8Array(7).fill(0);
  run(): void {
    const i = this.getGlobalId();
    const k = this.key[i],
      v = this.v[i];
    this.any[k] |= v;
    this.all[k] &= ~v;
    this.odd[k] ^= v;
  }
}

export class AtomicsOnInt8 extends Kernel {
  static readonly fate = 'free';
  key = keys(7);
  sums = new Int8Array(7);
  most = new Int8Array(1);
  least = new Int8Array(1).fill(99);
  run(): void {
    const i = this.getGlobalId();
    this.atomicAdd(this.sums, this.key[i], 1);
    this.atomicMax(this.most, 0, this.key[i]);
    this.atomicMin(this.least, 0, this.key[i] + 2);
  }
}

export class AllIntoUint8 extends Kernel {
  static readonly fate = 'atomic';
  key = keys(7);
  v = new Uint8Array(ints(N, (i) => hash(i) % 100));
  count = new Uint8Array(7).fill(1);
  rest = new Uint8Array(7).fill(90);
  least = new Uint8Array(7).fill(90);
  most = new Uint8Array(7).fill(3);
  run(): void {
    const i = this.getGlobalId();
    const k = this.key[i],
      v = this.v[i] & 127;
    this.count[k]++;
    this.rest[k] -= v;
    this.least[k] = Math.min(this.least[k], v);
    if (v > this.most[k]) this.most[k] = v;
  }
}

export class BitsIntoUint8 extends Kernel {
  static readonly fate = 'atomic';
  key = keys(7);
  v = ints(N, (i) => 1 << (hash(i) % 5));
  any = new Uint8Array(7).fill(64);
  all = new Uint8Array(7).fill(127);
  odd = new Uint8Array(7).fill(0);
  run(): void {
    const i = this.getGlobalId();
    const k = this.key[i],
      v = this.v[i];
    this.any[k] |= v;
    this.all[k] &= ~v;
    this.odd[k] ^= v;
  }
}

export class AtomicsOnUint8 extends Kernel {
  static readonly fate = 'free';
  key = keys(7);
  sums = new Uint8Array(7);
  most = new Uint8Array(1);
  least = new Uint8Array(1).fill(99);
  run(): void {
    const i = this.getGlobalId();
    this.atomicAdd(this.sums, this.key[i], 1);
    this.atomicMax(this.most, 0, this.key[i]);
    this.atomicMin(this.least, 0, this.key[i] + 2);
  }
}

export class AllIntoUint8Clamped extends Kernel {
  static readonly fate = 'atomic';
  key = keys(7);
  v = new Uint8Array(ints(N, (i) => hash(i) % 100));
  count = new Uint8ClampedArray(7).fill(1);
  rest = new Uint8ClampedArray(7).fill(90);
  least = new Uint8ClampedArray(7).fill(90);
  most = new Uint8ClampedArray(7).fill(3);
  run(): void {
    const i = this.getGlobalId();
    const k = this.key[i],
      v = this.v[i] & 127;
    this.count[k]++;
    this.rest[k] -= v;
    this.least[k] = Math.min(this.least[k], v);
    if (v > this.most[k]) this.most[k] = v;
  }
}

export class BitsIntoUint8Clamped extends Kernel {
  static readonly fate = 'atomic';
  key = keys(7);
  v = new Uint8Array(ints(N, (i) => 1 << (hash(i) % 5)));
  any = new Uint8ClampedArray(7);
  run(): void {
    const i = this.getGlobalId();
    this.any[this.key[i]] |= this.v[i];
  }
}

export class AtomicsOnUint8Clamped extends Kernel {
  static readonly fate = 'free';
  key = keys(7);
  sums = new Uint8ClampedArray(7);
  most = new Uint8ClampedArray(1);
  least = new Uint8ClampedArray(1).fill(99);
  run(): void {
    const i = this.getGlobalId();
    this.atomicAdd(this.sums, this.key[i], 1);
    this.atomicMax(this.most, 0, this.key[i]);
    this.atomicMin(this.least, 0, this.key[i] + 2);
  }
}

export class AllIntoInt16 extends Kernel {
  static readonly fate = 'atomic';
  key = keys(7);
  v = new Uint8Array(ints(N, (i) => hash(i) % 100));
  count = new Int16Array(7).fill(1);
  rest = new Int16Array(7).fill(90);
  least = new Int16Array(7).fill(90);
  most = new Int16Array(7).fill(3);
  run(): void {
    const i = this.getGlobalId();
    const k = this.key[i],
      v = this.v[i] & 127;
    this.count[k]++;
    this.rest[k] -= v;
    this.least[k] = Math.min(this.least[k], v);
    if (v > this.most[k]) this.most[k] = v;
  }
}

export class BitsIntoInt16 extends Kernel {
  static readonly fate = 'atomic';
  key = keys(7);
  v = ints(N, (i) => 1 << (hash(i) % 5));
  any = new Int16Array(7).fill(64);
  all = new Int16Array(7).fill(127);
  odd = new Int16Array(7).fill(0);
  run(): void {
    const i = this.getGlobalId();
    const k = this.key[i],
      v = this.v[i];
    this.any[k] |= v;
    this.all[k] &= ~v;
    this.odd[k] ^= v;
  }
}

export class AtomicsOnInt16 extends Kernel {
  static readonly fate = 'free';
  key = keys(7);
  sums = new Int16Array(7);
  most = new Int16Array(1);
  least = new Int16Array(1).fill(99);
  run(): void {
    const i = this.getGlobalId();
    this.atomicAdd(this.sums, this.key[i], 1);
    this.atomicMax(this.most, 0, this.key[i]);
    this.atomicMin(this.least, 0, this.key[i] + 2);
  }
}

export class AllIntoUint16 extends Kernel {
  static readonly fate = 'atomic';
  key = keys(7);
  v = new Uint8Array(ints(N, (i) => hash(i) % 100));
  count = new Uint16Array(7).fill(1);
  rest = new Uint16Array(7).fill(90);
  least = new Uint16Array(7).fill(90);
  most = new Uint16Array(7).fill(3);
  run(): void {
    const i = this.getGlobalId();
    const k = this.key[i],
      v = this.v[i] & 127;
    this.count[k]++;
    this.rest[k] -= v;
    this.least[k] = Math.min(this.least[k], v);
    if (v > this.most[k]) this.most[k] = v;
  }
}

export class BitsIntoUint16 extends Kernel {
  static readonly fate = 'atomic';
  key = keys(7);
  v = ints(N, (i) => 1 << (hash(i) % 5));
  any = new Uint16Array(7).fill(64);
  all = new Uint16Array(7).fill(127);
  odd = new Uint16Array(7).fill(0);
  run(): void {
    const i = this.getGlobalId();
    const k = this.key[i],
      v = this.v[i];
    this.any[k] |= v;
    this.all[k] &= ~v;
    this.odd[k] ^= v;
  }
}

export class AtomicsOnUint16 extends Kernel {
  static readonly fate = 'free';
  key = keys(7);
  sums = new Uint16Array(7);
  most = new Uint16Array(1);
  least = new Uint16Array(1).fill(99);
  run(): void {
    const i = this.getGlobalId();
    this.atomicAdd(this.sums, this.key[i], 1);
    this.atomicMax(this.most, 0, this.key[i]);
    this.atomicMin(this.least, 0, this.key[i] + 2);
  }
}

export class AllIntoInt32 extends Kernel {
  static readonly fate = 'atomic';
  key = keys(7);
  v = new Uint8Array(ints(N, (i) => hash(i) % 100));
  count = new Int32Array(7).fill(1);
  rest = new Int32Array(7).fill(90);
  least = new Int32Array(7).fill(90);
  most = new Int32Array(7).fill(3);
  run(): void {
    const i = this.getGlobalId();
    const k = this.key[i],
      v = this.v[i] & 127;
    this.count[k]++;
    this.rest[k] -= v;
    this.least[k] = Math.min(this.least[k], v);
    if (v > this.most[k]) this.most[k] = v;
  }
}

export class BitsIntoInt32 extends Kernel {
  static readonly fate = 'atomic';
  key = keys(7);
  v = ints(N, (i) => 1 << (hash(i) % 5));
  any = new Int32Array(7).fill(64);
  all = new Int32Array(7).fill(127);
  odd = new Int32Array(7).fill(0);
  run(): void {
    const i = this.getGlobalId();
    const k = this.key[i],
      v = this.v[i];
    this.any[k] |= v;
    this.all[k] &= ~v;
    this.odd[k] ^= v;
  }
}

export class AtomicsOnInt32 extends Kernel {
  static readonly fate = 'free';
  key = keys(7);
  sums = new Int32Array(7);
  most = new Int32Array(1);
  least = new Int32Array(1).fill(99);
  run(): void {
    const i = this.getGlobalId();
    this.atomicAdd(this.sums, this.key[i], 1);
    this.atomicMax(this.most, 0, this.key[i]);
    this.atomicMin(this.least, 0, this.key[i] + 2);
  }
}

export class AllIntoUint32 extends Kernel {
  static readonly fate = 'atomic';
  key = keys(7);
  v = new Uint8Array(ints(N, (i) => hash(i) % 100));
  count = new Uint32Array(7).fill(1);
  rest = new Uint32Array(7).fill(90);
  least = new Uint32Array(7).fill(90);
  most = new Uint32Array(7).fill(3);
  run(): void {
    const i = this.getGlobalId();
    const k = this.key[i],
      v = this.v[i] & 127;
    this.count[k]++;
    this.rest[k] -= v;
    this.least[k] = Math.min(this.least[k], v);
    if (v > this.most[k]) this.most[k] = v;
  }
}

export class BitsIntoUint32 extends Kernel {
  static readonly fate = 'atomic';
  key = keys(7);
  v = ints(N, (i) => 1 << (hash(i) % 5));
  any = new Uint32Array(7).fill(64);
  all = new Uint32Array(7).fill(127);
  odd = new Uint32Array(7).fill(0);
  run(): void {
    const i = this.getGlobalId();
    const k = this.key[i],
      v = this.v[i];
    this.any[k] |= v;
    this.all[k] &= ~v;
    this.odd[k] ^= v;
  }
}

export class AtomicsOnUint32 extends Kernel {
  static readonly fate = 'free';
  key = keys(7);
  sums = new Uint32Array(7);
  most = new Uint32Array(1);
  least = new Uint32Array(1).fill(99);
  run(): void {
    const i = this.getGlobalId();
    this.atomicAdd(this.sums, this.key[i], 1);
    this.atomicMax(this.most, 0, this.key[i]);
    this.atomicMin(this.least, 0, this.key[i] + 2);
  }
}

export class AllIntoFloat32 extends Kernel {
  static readonly fate = 'atomic';
  key = keys(7);
  v = new Uint8Array(ints(N, (i) => hash(i) % 100));
  count = new Float32Array(7).fill(1);
  rest = new Float32Array(7).fill(90);
  least = new Float32Array(7).fill(90);
  most = new Float32Array(7).fill(3);
  run(): void {
    const i = this.getGlobalId();
    const k = this.key[i],
      v = this.v[i] & 127;
    this.count[k]++;
    this.rest[k] -= v;
    this.least[k] = Math.min(this.least[k], v);
    if (v > this.most[k]) this.most[k] = v;
  }
}

export class AtomicsOnFloat32 extends Kernel {
  static readonly fate = 'free';
  key = keys(7);
  sums = new Float32Array(7);
  most = new Float32Array(1);
  least = new Float32Array(1).fill(99);
  run(): void {
    const i = this.getGlobalId();
    this.atomicAdd(this.sums, this.key[i], 1);
    this.atomicMax(this.most, 0, this.key[i]);
    this.atomicMin(this.least, 0, this.key[i] + 2);
  }
}

export class AllIntoFloat64 extends Kernel {
  static readonly fate = 'atomic';
  key = keys(7);
  v = new Uint8Array(ints(N, (i) => hash(i) % 100));
  count = new Float64Array(7).fill(1);
  rest = new Float64Array(7).fill(90);
  least = new Float64Array(7).fill(90);
  most = new Float64Array(7).fill(3);
  run(): void {
    const i = this.getGlobalId();
    const k = this.key[i],
      v = this.v[i] & 127;
    this.count[k]++;
    this.rest[k] -= v;
    this.least[k] = Math.min(this.least[k], v);
    if (v > this.most[k]) this.most[k] = v;
  }
}

export class BitsIntoFloat64 extends Kernel {
  static readonly fate = 'atomic';
  key = keys(7);
  v = ints(N, (i) => 1 << (hash(i) % 5));
  any = new Float64Array(7).fill(64);
  all = new Float64Array(7).fill(127);
  odd = new Float64Array(7).fill(0);
  run(): void {
    const i = this.getGlobalId();
    const k = this.key[i],
      v = this.v[i];
    this.any[k] |= v;
    this.all[k] &= ~v;
    this.odd[k] ^= v;
  }
}

export class AtomicsOnFloat64 extends Kernel {
  static readonly fate = 'free';
  key = keys(7);
  sums = new Float64Array(7);
  most = new Float64Array(1);
  least = new Float64Array(1).fill(99);
  run(): void {
    const i = this.getGlobalId();
    this.atomicAdd(this.sums, this.key[i], 1);
    this.atomicMax(this.most, 0, this.key[i]);
    this.atomicMin(this.least, 0, this.key[i] + 2);
  }
}

export class IntoAList extends Kernel {
  static readonly fate = 'atomic';
  key = keys(7);
  f = floats(N, (i) => (hash(i) - 500) / 4);
  counts = new Array<number>(7).fill(0);
  sums = new Array<number>(7).fill(0.5);
  bits = new Array<number>(7).fill(0);
  run(): void {
    const i = this.getGlobalId();
    const k = this.key[i];
    this.counts[k]++;
    this.sums[k] += this.f[i];
    this.bits[k] |= 1 << (i % 31);
  }
}

export class IntoRecords extends Kernel {
  static readonly fate = 'atomic';
  key = keys(7);
  f = floats(N, (i) => (hash(i) - 500) / 4);
  cells = Array.from({ length: 7 }, () => ({ count: 0, sum: 0, peak: -Infinity }));
  run(): void {
    const i = this.getGlobalId();
    const cell = this.cells[this.key[i]];
    cell.count++;
    cell.sum += this.f[i];
    cell.peak = Math.max(cell.peak, this.f[i]);
  }
}

export class IntoRows extends Kernel {
  static readonly fate = 'atomic';
  key = keys(7);
  table = Array.from({ length: 7 }, () => new Array<number>(3).fill(0));
  run(): void {
    const i = this.getGlobalId();
    this.table[this.key[i]][i % 3] += 1;
  }
}

export class WrittenOut extends Kernel {
  static readonly fate = 'atomic';
  key = keys(7);
  v = ints(N, (i) => hash(i) - 500);
  out = new Int32Array(7);
  run(): void {
    const i = this.getGlobalId();
    const k = this.key[i];
    this.out[k] = this.v[i] + this.out[k] - 3;
  }
}

export class ThroughAName extends Kernel {
  static readonly fate = 'atomic';
  key = keys(7);
  v = ints(N, (i) => hash(i) - 500);
  out = new Int32Array(7);
  run(): void {
    const i = this.getGlobalId();
    const k = this.key[i];
    const before = this.out[k];
    const after = before + this.v[i];
    this.out[k] = after | 0;
  }
}

export class ThroughAHelper extends Kernel {
  static readonly fate = 'atomic';
  key = keys(7);
  out = new Int32Array(7);
  run(): void {
    const i = this.getGlobalId();
    const bump = (array: Int32Array, at: number, by: number): void => {
      array[at] += by;
    };
    bump(this.out, this.key[i], 2);
    bump(this.out.subarray(1), 0, 1);
  }
}

export class ThroughALoop extends Kernel {
  static readonly fate = 'atomic';
  v = ints(N, (i) => hash(i) - 500);
  out = new Int32Array(1);
  run(): void {
    const i = this.getGlobalId();
    let sum = this.out[0];
    for (let j = 0; j < i % 5; j++) sum += this.v[j];
    this.out[0] = sum;
  }
}

export class MaximumThroughALoop extends Kernel {
  static readonly fate = 'atomic';
  v = ints(N + 4, hash);
  out = new Int32Array(1);
  run(): void {
    const i = this.getGlobalId();
    let most = this.out[0];
    for (let j = i; j < i + (i % 4); j++) if (this.v[j] > most) most = this.v[j];
    this.out[0] = most;
  }
}

export class OnlyIfChosen extends Kernel {
  static readonly fate = 'atomic';
  v = ints(N, (i) => hash(i) - 500);
  out = new Int32Array(2);
  run(): void {
    const i = this.getGlobalId();
    this.out[0] = this.v[i] > 0 ? this.out[0] + 1 : this.out[0];
    this.out[1] += this.v[i] < 0 ? 2 : 0;
  }
}

export class MaximumByChoice extends Kernel {
  static readonly fate = 'atomic';
  v = ints(N, (i) => hash(i) - 500);
  a = new Int32Array(1);
  b = new Int32Array(1);
  c = new Int32Array(1);
  run(): void {
    const i = this.getGlobalId();
    this.a[0] = this.a[0] > this.v[i] ? this.a[0] : this.v[i];
    this.b[0] = this.v[i] <= this.b[0] ? this.v[i] : this.b[0];
    this.c[0] = Math.max(this.v[i], this.c[0], 7);
  }
}

export class MaximumAfterAReturn extends Kernel {
  static readonly fate = 'atomic';
  v = ints(N, (i) => hash(i) - 500);
  out = new Int32Array(1);
  run(): void {
    const i = this.getGlobalId();
    if (this.v[i] <= this.out[0]) return;
    this.out[0] = this.v[i];
  }
}

export class MaximumWithOtherTests extends Kernel {
  static readonly fate = 'atomic';
  key = keys(7);
  v = ints(N, (i) => hash(i) - 500);
  out = new Int32Array(7);
  run(): void {
    const i = this.getGlobalId();
    if (i % 3 === 0 && this.out[this.key[i]] < this.v[i] && this.v[i] < 400) this.out[this.key[i]] = this.v[i];
  }
}

export class MaximumPassesOverNaN extends Kernel {
  static readonly fate = 'atomic';
  f = floats(N, (i) => (i % 9 === 0 ? NaN : hash(i) / 8));
  out = new Float32Array(1);
  wide = new Float64Array(1);
  run(): void {
    const i = this.getGlobalId();
    if (this.f[i] > this.out[0]) this.out[0] = this.f[i];
    if (this.f[i] > this.wide[0]) this.wide[0] = this.f[i];
  }
}

export class MinimumRaisesAFlag extends Kernel {
  static readonly fate = 'atomic';
  key = keys(7);
  v = ints(N, (i) => hash(i) - 500);
  least = new Int32Array(7);
  changed = new Int32Array(1);
  run(): void {
    const i = this.getGlobalId();
    if (this.v[i] < this.least[this.key[i]]) {
      this.least[this.key[i]] = this.v[i];
      this.changed[0] = 1;
    }
  }
}

export class TestBeforeAnAtomic extends Kernel {
  static readonly fate = 'atomic';
  v = ints(N, (i) => hash(i) - 500);
  out = new Int32Array(1);
  run(): void {
    const i = this.getGlobalId();
    if (this.v[i] > this.out[0]) this.atomicMax(this.out, 0, this.v[i]);
  }
}

export class SeveralKindsInOneArray extends Kernel {
  static readonly fate = 'atomic';
  key = keys(7);
  v = ints(N, (i) => hash(i) - 500);
  stats = new Int32Array(21);
  run(): void {
    const i = this.getGlobalId();
    const at = this.key[i] * 3;
    this.stats[at] += this.v[i];
    this.stats[at + 1] = Math.min(this.stats[at + 1], this.v[i]);
    this.stats[at + 2] = Math.max(this.stats[at + 2], this.v[i]);
  }
}

export class IntoBlocks extends Kernel {
  static readonly fate = 'atomic';
  v = ints(N, (i) => hash(i) - 500);
  out = new Int32Array(N);
  run(): void {
    const i = this.getGlobalId();
    this.out[i >> 3] += this.v[i];
  }
}

export class IntoNeighbours extends Kernel {
  static readonly fate = 'atomic';
  v = ints(N, (i) => hash(i) - 500);
  out = new Int32Array(N + 1);
  run(): void {
    const i = this.getGlobalId();
    this.out[i] += this.v[i];
    this.out[i + 1] -= this.v[i];
  }
}

export class IntoTwoViewsOfOneArray extends Kernel {
  static readonly fate = 'atomic';
  v = ints(N, (i) => hash(i) - 500);
  a = new Int32Array(N + 1);
  b = this.a.subarray(1);
  run(): void {
    const i = this.getGlobalId();
    this.a[i] += this.v[i];
    this.b[i] += 1;
  }
}

export class IntoManyWords extends Kernel {
  static readonly fate = 'atomic';
  key = ints(N, (i) => (i % 4 ? 3 : hash(i) * 60));
  out = new Uint16Array(60000);
  bytes = new Uint8Array(60000);
  wide = new Float64Array(60000);
  run(): void {
    const i = this.getGlobalId();
    this.out[this.key[i]] += 77;
    this.bytes[this.key[i]] -= 3;
    this.wide[this.key[i]] += 0.5;
  }
}

export class ColumnSums extends Kernel {
  static readonly fate = 'atomic';
  static readonly range = [40, 30];
  cells = ints(1200, hash);
  out = new Int32Array(40);
  run(): void {
    const [x, y] = [this.getGlobalId(0), this.getGlobalId(1)];
    this.out[x] += this.cells[y * 40 + x];
  }
}

export class InEveryPass extends Kernel {
  static readonly fate = 'atomic';
  static readonly passes = 3;
  key = keys(7);
  out = new Float64Array(7);
  run(): void {
    const i = this.getGlobalId();
    this.out[this.key[i]] += this.getPassId();
  }
}

export class ClampedByAField extends Kernel {
  static readonly fate = 'checked';
  key = keys(7);
  step = 1;
  out = new Uint8ClampedArray(700);
  run(): void {
    const i = this.getGlobalId();
    this.out[this.key[i] + (i % 600)] += this.step;
  }
}

export class ClampedBothWays extends Kernel {
  static readonly fate = 'clash';
  v = ints(N, (i) => hash(i) - 500);
  out = new Uint8ClampedArray(1);
  run(): void {
    const i = this.getGlobalId();
    this.out[0] += this.v[i];
  }
}

export class FractionsIntoIntegers extends Kernel {
  static readonly fate = 'clash';
  key = keys(7);
  f = floats(N, (i) => (hash(i) - 500) / 4);
  out = new Int32Array(7);
  run(): void {
    const i = this.getGlobalId();
    this.out[this.key[i]] += this.f[i];
  }
}

export class OwnSum extends Kernel {
  static readonly fate = 'free';
  f = floats(N, (i) => (hash(i) - 500) / 4);
  out = floats(N, hash);
  run(): void {
    const i = this.getGlobalId();
    this.out[i] += this.f[i];
  }
}

export class OwnSumByRowAndColumn extends Kernel {
  static readonly fate = 'free';
  n = 50;
  out = new Float32Array(N);
  run(): void {
    const i = this.getGlobalId();
    const row = Math.floor(i / this.n),
      column = i % this.n;
    for (let k = 0; k < 3; k++) this.out[row * this.n + column] += k;
  }
}

export class OwnSumTransposed extends Kernel {
  static readonly fate = 'free';
  n = 50;
  out = new Float64Array(N);
  run(): void {
    const i = this.getGlobalId();
    this.out[(i % this.n) * 60 + Math.floor(i / this.n)] += i;
  }
}

export class OwnBins extends Kernel {
  static readonly fate = 'free';
  v = ints(N, (i) => hash(i) - 500);
  out = new Int32Array(N * 4);
  run(): void {
    const i = this.getGlobalId();
    this.out[i * 4 + (this.v[i] & 3)]++;
  }
}

export class OwnRow extends Kernel {
  static readonly fate = 'free';
  static readonly range = [40, 30];
  rows = Array.from({ length: 30 }, () => new Float32Array(40));
  run(): void {
    const [x, y] = [this.getGlobalId(0), this.getGlobalId(1)];
    this.rows[y][x] += x;
  }
}

export class OwnSubarray extends Kernel {
  static readonly fate = 'free';
  n = 4;
  out = new Int32Array(N * 4);
  run(): void {
    const i = this.getGlobalId();
    const row = this.out.subarray(i * this.n, (i + 1) * this.n);
    for (let j = 0; j < this.n; j++) row[j] += j;
  }
}

export class WalkOverSubarray extends Kernel {
  static readonly fate = 'free';
  n = 5;
  x = floats(N * 5, hash);
  out = new Float32Array(N * 5);
  run(): void {
    const first = this.getGlobalId() * this.n;
    this.x.subarray(first, first + this.n).forEach((value, j) => {
      this.out[first + j] = value + j;
    });
  }
}

export class AddsNothing extends Kernel {
  static readonly fate = 'atomic';
  counts = Int32Array.of(5);
  sums = Float32Array.of(0.5);
  out = new Int32Array(N);
  run(): void {
    const none = 0;
    this.counts[0] += none & 7;
    this.sums[0] *= 1;
    this.out[this.getGlobalId()] = 1;
  }
}

export class OneItemInOrder extends Kernel {
  static readonly fate = 'free';
  static readonly range = 1;
  f = Float64Array.from({ length: 99 }, (_, i) => 1 / (i + 3));
  out = Float64Array.of(0.1);
  run(): void {
    for (const x of this.f) this.out[0] += x;
  }
}

export class ProductsOfIntegers extends Kernel {
  static readonly fate = 'atomic';
  key = keys(7);
  v = ints(N, (i) => hash(i) * 999);
  by = 31;
  out = new Int32Array(8);
  run(): void {
    const i = this.getGlobalId();
    this.out[this.key[i]] += this.v[i] * this.by;
    this.out[7] -= this.v[i] * this.v[i];
  }
}

export class IndexWorkedOutTwice extends Kernel {
  static readonly fate = 'atomic';
  v = ints(N, hash);
  by = 31;
  out = new Int32Array(16);
  slot(x: number): number {
    return x > 500 ? (x * this.by + 1) & 15 : x % 3;
  }
  run(): void {
    const x = this.v[this.getGlobalId()];
    this.out[this.slot(x)] = this.out[this.slot(x)] + 1;
  }
}

export class AtomicsOnAList extends Kernel {
  static readonly fate = 'free';
  key = keys(7);
  sums = new Array<number>(7).fill(0);
  cells = [[0, 9]];
  tickets = [0];
  taken = new Int32Array(N);
  run(): void {
    const i = this.getGlobalId();
    this.atomicAdd(this.sums, this.key[i], 0.25);
    this.atomicMax(this.cells[0], 0, i);
    this.taken[this.atomicAdd(this.tickets, 0, 1)] = 1;
  }
}
