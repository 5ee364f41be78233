import assert from 'node:assert/strict';
import { Kernel, Range, type ExecuteOptions } from 'runwide';

export class ExactlyTheRangeRuns extends Kernel {
  static want = [1, 1, 1, 1, 1, 1, 1, 9, 9];
  static range = 7;
  out = new Int32Array(9).fill(9);
  run() {
    this.out[this.getGlobalId()] = 1;
  }
}

export class UnwrittenElementsSurvive extends Kernel {
  static want = [0, 8, 2, 8];
  out = new Float32Array(4).fill(8);
  run() {
    const i = this.getGlobalId();
    if (i % 2 === 0) this.out[i] = i;
  }
}

export class TwoFieldsOneArray extends Kernel {
  static want = [20, 30];
  out = Float32Array.of(1, 2);
  same = this.out;
  run() {
    const i = this.getGlobalId();
    this.out[i] += 1;
    this.same[i] *= 10;
  }
}

export class BytesInAnOddView extends Kernel {
  static want = [7, 255, 0, 1, 2, 3, 7];
  static range = 5;
  out = new Uint8Array(7).fill(7);
  view = this.out.subarray(1, 6);
  run() {
    const i = this.getGlobalId();
    this.view[i] = 255 + i;
  }
}

export class ThreeDimensions extends Kernel {
  static want = Array.from({ length: 30 }, (_, i) => (i % 5) + 10 * (Math.floor(i / 5) % 3) + 100 * Math.floor(i / 15));
  static range = Range.create3D(5, 3, 2);
  out = new Int16Array(30);
  run() {
    const x = this.getGlobalId(0),
      y = this.getGlobalId(1),
      z = this.getGlobalId(2);
    this.out[(z * this.getGlobalSize(1) + y) * this.getGlobalSize(0) + x] = x + 10 * y + 100 * z;
  }
}

export class WritePastTheEnd extends Kernel {
  static fault = 'out-of-bounds';
  out = new Float32Array(4);
  run() {
    this.out[this.getGlobalId() + 1] = 1;
  }
}

export class GatherWithABadIndex extends Kernel {
  static fault = 'out-of-bounds';
  a = new Float32Array(4);
  index = Int32Array.of(0, -1);
  out = new Float32Array(2);
  run() {
    const i = this.getGlobalId();
    this.out[i] = this.a[this.index[i]];
  }
}

export class GuardedReadIsNoFault extends Kernel {
  static want = [0, 1, 0];
  a = Float32Array.of(5, 6, 2);
  out = new Int32Array(3);
  run() {
    const i = this.getGlobalId();
    this.out[i] = i > 0 && this.a[i - 1] < this.a[i] ? 1 : 0;
  }
}

export async function arraysGrowAndEmpty(options: ExecuteOptions) {
  const kernel = new (class extends Kernel {
    a = new Float32Array(0);
    out = new Float32Array(2);
    run() {
      const i = this.getGlobalId();
      this.out[i] = i < this.a.length ? this.a[i] + this.a.length : -1;
    }
  })();
  await kernel.execute(0, options);
  assert.deepEqual([...kernel.out], [0, 0]);
  await kernel.execute(2, options);
  assert.deepEqual([...kernel.out], [-1, -1]);
  kernel.a = Float32Array.of(1, 2, 3);
  kernel.out = new Float32Array(4);
  await kernel.execute(4, options);
  assert.deepEqual([...kernel.out], [4, 5, 6, -1]);
}

export async function pastTheGroupLimit(options: ExecuteOptions) {
  const out = new Int32Array(20_000_001);
  await new (class extends Kernel {
    run() {
      const i = this.getGlobalId();
      out[i] = i + 1;
    }
  })().execute(out.length, options);
  assert.equal(
    out.findIndex((value, i) => value !== i + 1),
    -1,
  );
}

export async function callsTakeEffectInOrder(options: ExecuteOptions) {
  const kernel = new (class extends Kernel {
    digit = 0;
    out = new Int32Array(1);
    run() {
      this.out[0] = this.out[0] * 10 + this.digit;
    }
  })();
  await Promise.all(
    [1, 2, 3].map((digit) => {
      kernel.digit = digit;
      return kernel.execute(1, options);
    }),
  );
  assert.equal(kernel.out[0], 123);
}

export class StridedStoreKeepsTheRest extends Kernel {
  static want = [0, 8, 1, 8, 2];
  static range = 3;
  out = new Float32Array(5).fill(8);
  run() {
    const i = this.getGlobalId();
    this.out[2 * i] = i;
  }
}

export class SearchThatRunsOffTheEnd extends Kernel {
  static fault = 'out-of-bounds';
  a = Int32Array.of(1, 2, 3);
  out = new Int32Array(1);
  run() {
    let j = 0;
    while (this.a[j] !== 7 && j < 2e9) j++;
    this.out[0] = j;
  }
}
