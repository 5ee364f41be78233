/** Indexing as people write it. Each is right for 6,000 items in groups of 20, or with `grid` for 100 by 60. */
import { Kernel, localArray } from 'runwide';

const WEIGHTS = [1, 2, 1, 2, 4, 2, 1, 2, 1];
const ORDER = [2, 0, 1];

export abstract class Arrays extends Kernel {
  width = 100;
  height = 60;
  n = 6000;
  radius = 2;
  a = new Float32Array(6000);
  bytes = new Uint8Array(24000);
  table = new Float32Array(256);
  indexes = new Int32Array(6001);
  out = new Float32Array(6000);
}

export class Product extends Arrays {
  grid = true;
  b = new Float32Array(100 * 100);
  run() {
    const column = this.getGlobalId(0),
      row = this.getGlobalId(1),
      n = this.width;
    let sum = 0;
    for (let k = 0; k < n; k++) sum += this.a[row * n + k] * this.b[k * n + column];
    this.out[row * n + column] = sum;
  }
}

export class ClampedStencil extends Arrays {
  grid = true;
  run() {
    const x = this.getGlobalId(0),
      y = this.getGlobalId(1);
    if (x >= this.width || y >= this.height) return;
    let sum = 0;
    for (let dy = -1; dy <= 1; dy++) {
      for (let dx = -1; dx <= 1; dx++) {
        const column = Math.min(Math.max(x + dx, 0), this.width - 1);
        const row = Math.min(Math.max(y + dy, 0), this.height - 1);
        sum += this.a[row * this.width + column] * WEIGHTS[(dy + 1) * 3 + dx + 1];
      }
    }
    this.out[y * this.width + x] = sum;
  }
}

export class GuardedStencil extends Arrays {
  grid = true;
  run() {
    const x = this.getGlobalId(0),
      y = this.getGlobalId(1);
    const { width, height, radius } = this;
    let sum = 0,
      count = 0;
    for (let row = y - radius; row <= y + radius; row++) {
      if (row < 0 || row >= height) continue;
      for (let dx = -radius; dx <= radius; dx++) {
        const inside = x + dx >= 0 && x + dx < width;
        if (inside) {
          sum += this.a[row * width + x + dx];
          count++;
        }
      }
    }
    this.out[y * width + x] = sum / count;
  }
}

export class EdgesReturnEarly extends Arrays {
  grid = true;
  run() {
    const x = this.getGlobalId(0),
      y = this.getGlobalId(1),
      w = this.width,
      i = y * w + x;
    if (x === 0 || y === 0 || x === w - 1 || y === this.height - 1) {
      this.out[i] = 0;
      return;
    }
    this.out[i] = this.a[i - 1] + this.a[i + 1] + this.a[i - w] + this.a[i + w];
  }
}

export class WrapsAround extends Arrays {
  grid = true;
  run() {
    const x = this.getGlobalId(0),
      y = this.getGlobalId(1);
    const { width, height } = this;
    const left = x === 0 ? width - 1 : x - 1;
    let below = y + 1;
    if (below >= height) below -= height;
    this.out[y * width + x] =
      this.a[below * width + left] + this.a[((y + height - 1) % height) * width + ((x + 1) % width)];
  }
}

export class Neighbours extends Arrays {
  run() {
    const i = this.getGlobalId();
    const before = i > 0 ? this.a[i - 1] : 0;
    this.out[i] = before + (i + 1 < this.a.length && this.a[i + 1] > 0 ? 1 : 0) + this.a[this.n - 1 - i];
  }
}

export class FlatStencil extends Arrays {
  run() {
    const i = this.getGlobalId(),
      w = this.width;
    const x = i % w,
      y = Math.floor(i / w);
    this.out[i] =
      (x > 0 ? this.a[i - 1] : 0) +
      (y > 0 ? this.a[i - w] : 0) +
      (y < this.height - 1 ? this.a[i + w] : 0) +
      this.a[x * this.height + y];
  }
}

export class FlatStencilToTheRight extends Arrays {
  run() {
    const i = this.getGlobalId();
    this.out[i] = i % this.width < this.width - 1 ? this.a[i + 1] : 0;
  }
}

export class RowsByDivision extends Arrays {
  run() {
    const i = this.getGlobalId(),
      { width } = this;
    const row = (i / width) | 0,
      column = i - row * width;
    this.out[i] = this.a[column * this.height + row];
  }
}

export class Pixels extends Arrays {
  pixels = new Uint8ClampedArray(24000);
  run() {
    const i = this.getGlobalId() * 4;
    let sum = 0;
    for (let channel = 0; channel < 3; channel++) sum += this.bytes[i + ORDER[channel]];
    for (let channel = 0; channel < 4; channel++)
      this.pixels[i + channel] = this.table[this.bytes[i + channel]] + this.table[sum >> 2];
  }
}

export class CheckedGather extends Arrays {
  run() {
    const i = this.getGlobalId(),
      j = this.indexes[i];
    this.out[i] = (j >= 0 && j < this.n ? this.a[j] : 0) + this.table[j & 255] + this.a[(j >>> 0) % this.n];
  }
}

export class TreeSum extends Arrays {
  tile = localArray(Float32Array, 20);
  run() {
    const lane = this.getLocalId();
    this.tile[lane] = this.a[this.getGroupId() * this.getLocalSize() + lane];
    for (let step = this.getLocalSize() >> 1; step > 0; step >>= 1) {
      this.localBarrier();
      if (lane < step) this.tile[lane] += this.tile[lane + step];
    }
    for (let step = 1; step < 20; step *= 2) {
      this.localBarrier();
      const value = lane >= step ? this.tile[lane - step] : 0;
      this.localBarrier();
      this.tile[lane] += value;
    }
    this.out[this.getGlobalId() - lane] = this.tile[0];
  }
}

export class HalvingByDivision extends Arrays {
  tile = localArray(Float32Array, 20);
  run() {
    const lane = this.getLocalId();
    for (let step = this.getLocalSize() / 2; step > 0; step >>= 1) {
      this.localBarrier();
      if (lane < step) this.tile[lane] += this.tile[lane + step];
    }
    this.out[this.getGlobalId()] = this.tile[0];
  }
}

export class Strides extends Arrays {
  run() {
    const i = this.getGlobalId();
    let sum = 0;
    for (let j = i; j < this.n; j += this.getGlobalSize()) sum += this.a[j];
    for (let base = 0; base < this.n; base += 4) for (let k = 0; k < 4; k++) sum += this.a[base + k];
    for (let j = this.a.length - 1; j > i; j--) sum += this.a[j - i - 1];
    for (let k = 0, at = 0; k < this.height; k++, at += this.width) sum += this.a[at];
    for (const value of this.table) sum += value;
    this.out[i] = sum;
  }
}

export class HalfOfALength extends Arrays {
  run() {
    let sum = 0;
    for (let j = 0; j < this.n / 2; j++) sum += this.a[2 * j + 1];
    this.out[this.getGlobalId()] = sum;
  }
}

export class PrivateArrays extends Arrays {
  run() {
    const i = this.getGlobalId();
    const kept = new Float32Array(8);
    const end = Math.min(i + 8, this.n);
    let count = 0;
    for (let j = i; j < end; j++) if (this.a[j] > 0) kept[count++] = this.a[j];
    for (let j = 1; j < count; j++) {
      const value = kept[j];
      let k = j;
      while (k > 0 && kept[k - 1] > value) {
        kept[k] = kept[k - 1];
        k--;
      }
      kept[k] = value;
    }
    this.out[i] = kept[count >> 1];
  }
}

export class BestIndex extends Arrays {
  run() {
    let best = 0;
    for (let j = 1; j < this.n; j++) if (this.a[j] > this.a[best]) best = j;
    this.out[this.getGlobalId()] = this.a[best];
  }
}

export class Escape extends Arrays {
  limit = 255;
  run() {
    const i = this.getGlobalId();
    let z = 0,
      steps = 0;
    while (steps < this.limit && z < 2) {
      z = z * z + this.a[i];
      steps++;
    }
    this.out[i] = this.table[steps] + ((i * 31) % 7);
  }
}

export class UnusedBranch extends Arrays {
  biased = false;
  bias = new Float32Array(0);
  run() {
    const i = this.getGlobalId();
    this.out[i] = this.biased ? this.bias[i] : this.a[i];
  }
}

export class Partners extends Kernel {
  a = new Float32Array(8192);
  run() {
    const i = this.getGlobalId();
    this.a[i] = this.a[i ^ (1 << this.getPassId())];
  }
}

export class WeightedTotal extends Kernel {
  bytes = new Uint8Array(72_000);
  table = new Float32Array(100);
  out = new Float32Array(6000);
  size = 100;
  run() {
    const i = this.getGlobalId();
    let [total, tap] = [0, 0];
    for (let row = 0; row < 3; row++) {
      for (let k = 0; k < 4; k++) total += this.bytes[12 * i + tap++] * (k + 1);
    }
    this.out[i] = this.table[(total + i * 31) % this.size];
  }
}
