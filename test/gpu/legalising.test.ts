/** Source that WGSL has no direct spelling for, or that passes a limit of WGSL compilers. */
import { get, Kernel, localArray, put, Range } from 'runwide';
import { describe, expect, test } from 'vitest';
import { expectClose, expectToMatchJavaScript, hasGpu, randomIntegers } from '../support/index.js';
import { deepest } from './deep.js';
import { counting, firstWrong, GPU, useWatchedDevice } from './device.js';

const onGpu = { backends: ['gpu'] } as const;

describe.runIf(hasGpu)('control flow', () => {
  test('branches nest more deeply than WGSL compilers allow', async () => {
    class Deep extends Kernel {
      out = new Int32Array(150);
      run() {
        this.out[this.getGlobalId()] = deepest(this.getGlobalId(), this.out);
      }
    }
    await expectToMatchJavaScript(() => new Deep(), 150, onGpu);
  });

  test('a fault inside a loop with a barrier ends the whole group', async () => {
    class Chase extends Kernel {
      next = Int32Array.of(1, 2, 3, 99);
      tile = localArray(Int32Array, 1);
      run() {
        let node = this.getGlobalId();
        while (this.tile[0] !== -1) {
          node = this.next[node];
          this.localBarrier();
        }
      }
    }
    await expect(new Chase().execute(Range.create(4, 4), GPU)).rejects.toMatchObject({
      code: 'out-of-bounds',
      index: 99,
    });
  });

  test('a fault in one pass is the one reported, and later passes do not hang on what it left', async () => {
    class Countdown extends Kernel {
      steps = Int32Array.of(2, 2, 2);
      state = new Int32Array(1);
      run() {
        const i = this.getGlobalId();
        while (this.state[i] % 2 !== 0) this.state[i] = (this.state[i] + 2) | 0;
        this.state[i] = this.steps[this.getPassId()] + (this.getPassId() >= 3 ? 1 : 0);
      }
    }
    await expect(new Countdown().execute(1, { ...GPU, passes: 50 })).rejects.toMatchObject({
      array: 'steps',
      index: 3,
    });
  });
});

test.runIf(hasGpu)('identities of real numbers are not applied to NaN, Infinity and −0', async () => {
  class Identities extends Kernel {
    values = Float32Array.of(NaN, Infinity, -Infinity, 0, -0, -2);
    out = new Float32Array(6 * 11);
    run() {
      const i = this.getGlobalId();
      const x = this.values[i];
      this.out.set(
        [0 * x, x * 0, 0 / x, x / 0, 0 + x, 0 - x, x - x, x / x, x === x ? 1 : 0, x >= x ? 1 : 0, (x > 1 ? 0 : 1) * x],
        11 * i,
      );
    }
  }
  await expectToMatchJavaScript(() => new Identities(), 6, onGpu);
});

describe.runIf(hasGpu)('atomics', () => {
  test('float adds from many items to one cell each get their own old value', async () => {
    const [total, olds] = [new Float32Array(1), new Float32Array(20_000)];
    await new (class extends Kernel {
      run() {
        olds[this.getGlobalId()] = this.atomicAdd(total, 0, 1);
      }
    })().execute(olds.length, GPU);
    expect([total[0], firstWrong(olds.sort(), (i) => i)]).toEqual([olds.length, -1]);
  });

  test('float adds, minima and maxima work in loops of different lengths, on many cells', async () => {
    class Spread extends Kernel {
      cells = randomIntegers(3000, 1, 0, 400);
      sums = new Float32Array(400);
      lows = new Float32Array(400);
      highs = new Float32Array(400).fill(-Infinity);
      run() {
        const i = this.getGlobalId();
        for (let j = 0; j < i % 5; j++) {
          const cell = (this.cells[i] + j) % 400;
          if (cell % 7 === 0) continue;
          this.atomicAdd(this.sums, cell, j - 1.5);
          this.atomicMin(this.lows, cell, 1500 - i);
          this.atomicMax(this.highs, cell, i === 2999 ? NaN : -i);
        }
      }
    }
    await expectToMatchJavaScript(() => new Spread(), 3000, onGpu);
  });

  test('signed minima are signed in a buffer that floats share', async () => {
    const [floats, lows] = [put(Float32Array.of(-5, 3, -9, 7)), put(Int32Array.of(2, -20))];
    await new (class extends Kernel {
      run() {
        this.atomicMin(lows, 0, floats[this.getGlobalId()] | 0);
        this.atomicMax(lows, 1, floats[this.getGlobalId()] | 0);
      }
    })().execute(4, GPU);
    expect([...(await get(lows))]).toEqual([-9, 7]);
  });
});

describe.runIf(hasGpu)('memory', () => {
  test('a bad index in an unchecked kernel reaches no other array in its buffer', async () => {
    const [before, data, after] = [1, 2, 3].map((value) => put(new Uint8Array(5).fill(value)));
    class Wild extends Kernel {
      static override options = { unchecked: true };
      seen = new Int32Array(200);
      run() {
        const i = this.getGlobalId();
        this.seen[i] = data[i - 100] * (before[0] + after[0]);
        data[i - 100] = 2;
      }
    }
    const kernel = new Wild();
    await kernel.execute(200, GPU);
    expect(new Set(kernel.seen)).toEqual(new Set([8]));
    expectClose([await get(before), await get(after)], [new Uint8Array(5).fill(1), new Uint8Array(5).fill(3)]);
  });

  test('an atomic load works on an array that nothing writes', async () => {
    class Reader extends Kernel {
      words = Int32Array.of(5, -6, 7);
      bytes = Int8Array.of(-1, 2, 3);
      out = new Int32Array(3);
      run() {
        const i = this.getGlobalId();
        this.out[i] = Atomics.load(this.words, i) * Atomics.load(this.bytes, i);
      }
    }
    const kernel = new Reader();
    await kernel.execute(3, GPU);
    expect([...kernel.out]).toEqual([-5, -12, 21]);
  });

  test('every group starts with zeros, whatever the one before it left', async () => {
    class Litter extends Kernel {
      seen = new Int32Array(4096);
      counts = localArray(Int32Array, 3);
      bytes = localArray(Uint8Array, 70);
      floats = localArray(Float32Array, 70);
      run() {
        const lane = this.getLocalId();
        this.seen[this.getGlobalId()] =
          Atomics.load(this.counts, lane % 3) + this.bytes[69 - lane] + this.floats[69 - lane];
        this.localBarrier();
        Atomics.add(this.counts, lane % 3, 1);
        this.bytes[69 - lane] = this.floats[69 - lane] = 9;
      }
    }
    const kernel = new Litter();
    await kernel.execute(Range.create(4096, 32), GPU);
    expect(new Set(kernel.seen)).toEqual(new Set([0]));
  });

  test('a table that is too long for the code, or holds what WGSL cannot spell, goes in a buffer', async () => {
    const PRIMES = [
      2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71, 73, 79, 83, 89, 97, 101, 103, 107,
      109, 113, 127, 131, 137,
    ] as const;
    const EDGES = [-0, Infinity, NaN, 0.5] as const;
    class Lookup extends Kernel {
      index = counting(33);
      out = new Float32Array(33);
      run() {
        const i = this.index[this.getGlobalId()];
        this.out[i] = PRIMES[i] * EDGES[i & 3];
      }
    }
    await expectToMatchJavaScript(() => new Lookup(), 33, onGpu);
  });
});

test.runIf(hasGpu)('an integer minimum or maximum is not shown a negation, which a driver may drop', async () => {
  class Furthest extends Kernel {
    a = Int16Array.of(1, -7, 3, -2, -9, 4, 0, 8);
    out = new Int32Array(18);
    run() {
      const i = this.getGlobalId();
      const [x, y, z] = [this.a[i], this.a[i + 1], this.a[i + 2]];
      this.out[3 * i] = Math.max(x, Math.abs(y));
      this.out[3 * i + 1] = Math.min(x, -y, (z / -4) | 0);
      this.out[3 * i + 2] = Math.max(x, y, z);
    }
  }
  const { modules } = await useWatchedDevice();
  await expectToMatchJavaScript(() => new Furthest(), 6, onGpu);
  const stores = modules.join().match(/out\[.*/g)!;
  expect(stores.map((line) => line.split('opaque').length - 1)).toEqual([1, 2, 0]);
  expect(stores.join()).not.toContain('abs(');
});

test.runIf(hasGpu)('nested integer magnitudes spell their operand once', async () => {
  class Folded extends Kernel {
    a = Int16Array.of(-300, -7, 0, 77, 500);
    out = new Int32Array(5);
    run() {
      const i = this.getGlobalId();
      this.out[i] = Math.abs(Math.abs(Math.abs(Math.abs(this.a[i] - 256) - 128) - 64) - 32);
    }
  }
  const { modules } = await useWatchedDevice();
  await expectToMatchJavaScript(() => new Folded(), 5, onGpu);
  expect(modules.join().match(/- 128/g)).toHaveLength(1);
});
