/** Updates whose element or whose operation is spelled in a roundabout way, and plain loads beside atomics. */
import { Kernel } from 'runwide';
import { floats, hash, ints, keys, N } from './support.js';

export class IndexCommuted extends Kernel {
  static readonly fate = 'atomic';
  x = keys(5);
  y = keys(3);
  w = 5;
  g = new Int32Array(15);
  run(): void {
    const i = this.getGlobalId(),
      x = this.x[i],
      y = this.y[i];
    this.g[y * this.w + x] = this.g[x + this.w * y] + 1;
  }
}

export class IndexMultipliedOut extends Kernel {
  static readonly fate = 'atomic';
  x = keys(5);
  g = new Int32Array(15);
  run(): void {
    const k = this.x[this.getGlobalId()];
    this.g[2 * (k + 1)] = this.g[k * 2 + 2] + 1;
  }
}

export class BothReadFirst extends Kernel {
  static readonly fate = 'atomic';
  x = keys(5);
  g = new Float64Array(10);
  run(): void {
    const i = this.getGlobalId(),
      k = this.x[i];
    const s = this.g[2 * k],
      n = this.g[2 * k + 1];
    this.g[2 * k] = s + i;
    this.g[2 * k + 1] = n + 1;
  }
}

export class BoundsDestructured extends Kernel {
  static readonly fate = 'atomic';
  x = keys(50);
  g = [1e9, -1e9];
  run(): void {
    const v = this.x[this.getGlobalId()];
    const [lo, hi] = this.g;
    this.g[0] = Math.min(lo, v);
    this.g[1] = Math.max(hi, v);
  }
}

export class ThroughSet extends Kernel {
  static readonly fate = 'atomic';
  x = keys(5);
  a = new Int32Array(15);
  run(): void {
    const v = this.x[this.getGlobalId()];
    this.a.set([this.a[v * 3] + 1, this.a[v * 3 + 1] + 2], v * 3);
  }
}

export class IntoAChosenArray extends Kernel {
  static readonly fate = 'atomic';
  x = keys(4);
  a = new Int32Array(4);
  b = new Int32Array(4);
  run(): void {
    const i = this.getGlobalId();
    (i % 3 ? this.a : this.b)[this.x[i]] += 2;
  }
}

export class WrappedByHand extends Kernel {
  static readonly fate = 'atomic';
  x = keys(5);
  a = new Int32Array(5);
  b = new Uint32Array(5);
  c = new Uint8Array(5);
  d = new Uint32Array(5);
  run(): void {
    const i = this.getGlobalId(),
      v = this.x[i];
    this.a[v] = (this.a[v] + Math.imul(i, 99999999)) | 0;
    this.b[v] = (this.b[v] + i * 99991) >>> 0;
    this.c[v] = (this.c[v] + i) & 255;
    this.d[v] = (this.d[v] ^ (i << 22)) >>> 0;
  }
}

export class AnyAndAll extends Kernel {
  static readonly fate = 'checked';
  x = keys(50);
  any = [false];
  all = [true];
  run(): void {
    const v = this.x[this.getGlobalId()];
    this.any[0] = this.any[0] || v === 7;
    this.all[0] = this.all[0] && v !== 9;
  }
}

export class AnyAndAllAssigned extends Kernel {
  static readonly fate = 'checked';
  x = keys(50);
  r = [{ any: false, all: true }];
  run(): void {
    const v = this.x[this.getGlobalId()];
    this.r[0].any ||= v === 7;
    this.r[0].all &&= v !== 9;
  }
}

export class CountOrZero extends Kernel {
  static readonly fate = 'atomic';
  x = keys(50);
  c: number[] = new Array(50).fill(0);
  run(): void {
    const v = this.x[this.getGlobalId()];
    this.c[v] = (this.c[v] || 0) + 1;
  }
}

export class ReadWithAt extends Kernel {
  static readonly fate = 'clash';
  x = keys(5);
  a = new Int32Array(5);
  run(): void {
    const v = this.x[this.getGlobalId()];
    this.a[v] = this.a.at(v)! + 1;
  }
}

export class CopiedOutAndBack extends Kernel {
  static readonly fate = 'clash';
  x = keys(5);
  a = new Int32Array(15);
  run(): void {
    const v = this.x[this.getGlobalId()];
    const t = this.a.slice(v * 3, v * 3 + 3);
    t[1] += 4;
    this.a.set(t, v * 3);
  }
}

export class FirstFreeSlot extends Kernel {
  static readonly fate = 'clash';
  static readonly range = 300;
  x = keys(30);
  t = new Int32Array(30 * 32).fill(-1);
  run(): void {
    const i = this.getGlobalId(),
      h = this.x[i] * 32;
    const s = this.t.indexOf(-1, h);
    this.t[s] = i;
  }
}

export class CountsItsBucket extends Kernel {
  static readonly fate = 'clash';
  x = keys(300);
  t = new Int32Array(300 * 32).fill(-1);
  run(): void {
    const i = this.getGlobalId(),
      h = this.x[i] * 32;
    let n = 0;
    for (let s = 0; s < 32; s++) if (this.t[h + s] >= 0) n++;
    this.t[h + n] = i;
  }
}

export class ScratchByKey extends Kernel {
  static readonly fate = 'clash';
  x = keys(5);
  tmp = new Int32Array(10);
  out = new Int32Array(N);
  run(): void {
    const i = this.getGlobalId(),
      k = this.x[i];
    for (let d = 0; d < 2; d++) this.tmp[k * 2 + d] = i + d;
    let s = 0;
    for (let e = 0; e < 2; e++) s += this.tmp[k * 2 + e];
    this.out[i] = s;
  }
}

export class ScratchOfMarks extends Kernel {
  static readonly fate = 'clash';
  x = keys(9);
  h = new Uint8Array(9);
  out = new Int32Array(N);
  static readonly range = N - 5;
  run(): void {
    const i = this.getGlobalId();
    this.h.fill(0);
    for (let d = 0; d < 5; d++) this.h[this.x[i + d]] = 1;
    this.out[i] = this.h[this.x[i + 5]];
  }
}

export class PermutedInPlace extends Kernel {
  static readonly fate = 'clash';
  p = ints(N, (i) => i ^ 1);
  a = ints(N, hash);
  run(): void {
    const i = this.getGlobalId();
    this.a[i] = this.a[this.p[i]];
  }
}

export class GuessesForAnExchange extends Kernel {
  static readonly races = true;
  static readonly fate = 'free';
  x = keys(9);
  a = Int32Array.of(1);
  run(): void {
    const v = this.x[this.getGlobalId()] * 2 + 1;
    let old: number;
    do {
      old = this.a[0];
    } while (Atomics.compareExchange(this.a, 0, old, Math.imul(old, v)) !== old);
  }
}

export class BranchAndBound extends Kernel {
  static readonly races = true;
  static readonly fate = 'free';
  x = keys(900);
  best = Int32Array.of(1e9);
  run(): void {
    const i = this.getGlobalId();
    let c = 0;
    for (let d = 0; d < 4; d++) {
      c += this.x[(i + d) % N];
      if (c >= this.best[0]) return;
    }
    this.atomicMin(this.best, 0, c);
  }
}

export class LooksBeforeItClaims extends Kernel {
  static readonly races = true;
  static readonly fate = 'free';
  x = keys(9);
  f = new Int32Array(1);
  n = new Int32Array(1);
  run(): void {
    if (this.f[0] === 0 && this.x[this.getGlobalId()] === 3 && Atomics.exchange(this.f, 0, 1) === 0) this.n[0] = 42;
  }
}

export class FlagRaisedAtomically extends Kernel {
  static readonly races = true;
  static readonly fate = 'free';
  x = keys(9);
  f = new Int32Array(1);
  run(): void {
    if (this.f[0]) return;
    if (this.x[this.getGlobalId()] === 3) Atomics.store(this.f, 0, 1);
  }
}

export class NaNStaysAsItWas extends Kernel {
  static readonly fate = 'checked';
  static readonly range = 100;
  a = floats(100, (i) => (i ? i : NaN));
  k = 0;
  run(): void {
    const i = this.getGlobalId();
    this.a[i] = Math.min(this.a[i], this.a[this.k] + 1);
  }
}

export class PointerJumping extends Kernel {
  static readonly races = true;
  static readonly fate = 'free';
  static readonly passes = 14;
  p = ints(N, (i) => Math.max(0, i - 1));
  run(): void {
    const i = this.getGlobalId();
    this.p[i] = this.p[this.p[i]];
  }
}

export class FrontierInAList extends Kernel {
  static readonly races = true;
  static readonly fate = 'free';
  static readonly range = 100;
  f = ints(100, (i) => 40 + i * 2);
  l = ints(400, (i) => (i >= 40 && i < 240 && i % 2 === 0 ? 3 : -1));
  run(): void {
    const c = this.f[this.getGlobalId()];
    for (const s of [-1, 1]) if (this.l[c + s] < 0) this.l[c + s] = this.l[c] + 1;
  }
}

export class SumOrZero extends Kernel {
  static readonly fate = 'checked';
  x = keys(5);
  sums = new Float64Array(5).fill(0.25);
  run(): void {
    const k = this.x[this.getGlobalId()];
    this.sums[k] = (this.sums[k] || 0) + 0.5;
  }
}

export class CutsItsSum extends Kernel {
  static readonly fate = 'clash';
  x = keys(5);
  sums = new Float64Array(5);
  run(): void {
    const k = this.x[this.getGlobalId()];
    this.sums[k] = (this.sums[k] | 0) + 1.5;
  }
}

export class TruthBehindAGuard extends Kernel {
  static readonly fate = 'checked';
  place = ints(N, (i) => N - 1 - i);
  state = ints(N, (i) => (i === N - 1 ? 0 : i % 3));
  x = keys(5);
  run(): void {
    const i = this.getGlobalId();
    if (this.state[this.place[i]] !== 0) this.state[this.place[i]] = this.x[i - 1] > 2 ? 1 : 0;
  }
}

export class AllWriteAHeader extends Kernel {
  static readonly fate = 'free';
  x = keys(9);
  a = new Int32Array(N + 20);
  run(): void {
    const i = this.getGlobalId();
    this.a[0] = 7;
    this.a[1] = 8;
    this.a[20 + i] = this.a[2 + this.x[i]] + 1;
  }
}
