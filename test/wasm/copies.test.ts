/** Plain arrays that are large enough to be streamed, in each way that items can touch them. */
import { alloc, get, Kernel, put, release, type Report } from 'runwide';
import { expect, test } from 'vitest';
import { heap } from '../../packages/runtime/src/memory/heap.js';
import { expectClose, expectToMatchJavaScript, randomIntegers } from '../support/index.js';
import { isStirred, Stir } from './kernels.js';

process.env.RUNWIDE_THREADS = '3';
const wasm = { backend: 'wasm' } as const;
const N = 500_003;
const numbers = randomIntegers(2 * N, 1, 0, 1000);

const copies = ({ profile }: Report) =>
  profile
    .filter(({ bytes }) => bytes)
    .map(({ type, label, bytes }) => `${type} ${label} ${bytes}`)
    .sort();

abstract class Map extends Kernel {
  from = numbers.slice();
  to = new Int32Array(2 * N).fill(-1);
}

class Forward extends Map {
  run() {
    const i = this.getGlobalId();
    this.to[i] = this.from[i] + 1;
  }
}

const PATTERNS = {
  forward: Forward,
  reversed: class extends Map {
    run() {
      const i = this.getGlobalId();
      this.to[N - 1 - i] = this.from[i] - this.from[N - i];
    }
  },
  'every other element': class extends Map {
    run() {
      const i = this.getGlobalId();
      this.to[2 * i + 1] = this.from[2 * i];
    }
  },
  'only some items': class extends Map {
    run() {
      const i = this.getGlobalId();
      if (i > 300_000 && this.from[i] < 500) this.to[i] = this.from[i - 1] + this.from[i + 1];
    }
  },
  scattered: class extends Map {
    run() {
      const i = this.getGlobalId();
      this.to[(i * 11) % N] = this.from[this.from[i] * 1000];
    }
  },
  'overlapping views at odd offsets': class extends Map {
    bytes = new Uint8Array(this.to.buffer, 3);
    words = this.to.subarray(1);
    run() {
      const i = this.getGlobalId();
      this.words[i] = this.from[i];
      this.bytes[4 * i + 2] += 1;
    }
  },
  'two halves of one buffer': class extends Map {
    low = this.from.subarray(0, N);
    high = this.from.subarray(N);
    run() {
      const i = this.getGlobalId();
      this.high[i] += this.low[i];
    }
  },
};

test.each(Object.entries(PATTERNS))('%s', (_, Class) =>
  expectToMatchJavaScript(() => new Class(), N, { backends: ['wasm'] }),
);

test.each([[[701, 703]], [[3, 200_001]], [[83, 79, 77]]] as const)('the range %j, along either axis', async (range) => {
  class Both extends Map {
    other = new Int32Array(2 * N);
    run() {
      const [x, y, z] = [this.getGlobalId(0), this.getGlobalId(1), this.getGlobalId(2)];
      const [width, height, depth] = [this.getGlobalSize(0), this.getGlobalSize(1), this.getGlobalSize(2)];
      this.to[(z * height + y) * width + x] = this.from[(x * height + y) * depth + z];
      this.other[(x * height + y) * depth + z] += x - y + z;
    }
  }
  await expectToMatchJavaScript(() => new Both(), range, { backends: ['wasm'] });
});

test('only what the items touch is copied, and an output that they fill is not uploaded', async () => {
  expect(copies(await new Forward().execute(N, wasm))).toEqual([`download to ${4 * N}`, `upload from ${4 * N}`]);
});

test('alloc and resident arrays are not copied', async () => {
  const kernel = Object.assign(new Forward(), { to: alloc(Int32Array, N) });
  put(kernel.from);
  expect(copies(await kernel.execute(N, wasm))).toEqual([]);
  expectClose(
    kernel.to,
    (await get(kernel.from)).subarray(0, N).map((value) => value + 1),
  );
  release(kernel.from);
  release(kernel.to);
});

test('a streamed array takes only a few windows of the heap, and gives them back', async () => {
  const kernel = new Stir(new Int32Array(2 ** 25), 10);
  await kernel.execute(kernel.data.length, wasm);
  const used = heap()!.usedBytes;
  await kernel.execute(kernel.data.length, wasm);
  expect(isStirred(kernel.data, 10, 2)).toBe(true);
  expect(heap()!.usedBytes).toBeLessThan(used + 2 ** 16);
  expect(heap()!.memory.buffer.byteLength).toBeLessThan(kernel.data.byteLength / 2);
});

test('a fault leaves the arrays that are only read as they were', async () => {
  const kernel = Object.assign(new Forward(), { to: new Int32Array(N - 1) });
  await expect(kernel.execute(N, wasm)).rejects.toMatchObject({ code: 'out-of-bounds', index: N - 1, item: [N - 1] });
  expectClose(kernel.from, numbers);
});

test('with the heap nearly full, an array is streamed if it can be, and otherwise refused', async () => {
  const ballast = alloc(Uint8Array, 3400 * 2 ** 20);
  const from = new Int32Array(2 ** 28);
  from[from.length - 1] = 7;
  const to = new Int32Array(2 ** 14);
  class Sample extends Kernel {
    run() {
      const i = this.getGlobalId();
      to[i] = from[i * 2 ** 14 + 2 ** 14 - 1];
    }
  }
  class Follow extends Kernel {
    run() {
      const i = this.getGlobalId();
      to[i] = from[to[i]];
    }
  }
  await new Sample().execute(to.length, wasm);
  await expect(new Follow().execute(to.length, wasm)).rejects.toMatchObject({
    code: 'out-of-memory',
    message: expect.stringContaining('4 GiB'),
  });
  expect(to.at(-1)).toBe(7);
  release(ballast);
});
