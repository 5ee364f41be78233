import { get, Kernel, localArray, put, Range, release } from 'runwide';
import { describe, expect, test } from 'vitest';
import { expectClose, hasGpu } from '../support/index.js';
import { counting, firstWrong, GPU, MIB, useWatchedDevice } from './device.js';
import { Flip, Gather, Increment, Smooth, smoothed, Tally } from './kernels.js';

const SMALL = { limits: { maxStorageBufferBindingSize: 65536 } };
const LENGTH = 100_003;

describe.runIf(hasGpu)('arrays that are too large for a binding', () => {
  test('are streamed, and the report says so', async () => {
    await useWatchedDevice(SMALL);
    const kernel = new Increment(counting(LENGTH));
    expect((await kernel.execute(LENGTH, GPU)).reason).toMatch(/streamed in \d+ chunks/i);
    expect(firstWrong(kernel.data, (i) => i + 1)).toBe(-1);
  });

  test('may be bytes or doubles at odd offsets, or feed a small array', async () => {
    const kernel = new Flip(new Uint8Array(counting(LENGTH + 3)).subarray(3), new Float64Array(LENGTH + 1).subarray(1));
    await kernel.execute(LENGTH, GPU);
    expect(firstWrong(kernel.to, (i) => ~((i + 3) & 255))).toBe(-1);
    const tally = new Tally(counting(LENGTH));
    await tally.execute(LENGTH, GPU);
    expect(firstWrong(tally.bins, (bin) => 6250 + (bin < 3 ? 1 : 0))).toBe(-1);
  });

  test('are cut along whichever dimension runs over their rows', async () => {
    const out = new Int32Array(300 * 301);
    await new (class extends Kernel {
      run() {
        out[this.getGlobalId(0) * 301 + this.getGlobalId(1)] += this.getGlobalId(0) - this.getGlobalId(1);
      }
    })().execute([300, 301], GPU);
    expect(firstWrong(out, (i) => Math.floor(i / 301) - (i % 301))).toBe(-1);
  });

  test.each([2, 3])('may be resident, and swapped over %i passes of a stencil', async (passes) => {
    const pair = [put(counting(LENGTH)), put(new Int32Array(LENGTH))] as const;
    await new Smooth(...pair).execute(LENGTH, { ...GPU, passes, swap: pair });
    expectClose(await get(pair[0]), smoothed(counting(LENGTH), passes));
  });

  test('still fault by the whole array’s length', async () => {
    const running = new Increment(counting(LENGTH)).execute(LENGTH + 1, GPU);
    await expect(running).rejects.toMatchObject({ code: 'out-of-bounds', array: 'data', index: LENGTH });
  });

  test('are refused with the size and the limit, and nothing written, if any item may read any element', async () => {
    const kernel = new Gather(counting(100_000), counting(4), new Int32Array(4).fill(7));
    const message = expect.stringMatching(/`table`.* 400000 bytes.* 65536/);
    await expect(kernel.execute(4, GPU)).rejects.toMatchObject({ code: 'out-of-memory', array: 'table', message });
    expect([...kernel.out]).toEqual([7, 7, 7, 7]);
  });
});

describe.runIf(hasGpu)('when memory runs out', () => {
  test('idle buffers make way, and then the call is streamed', async () => {
    await useWatchedDevice({ memory: 36 * MIB });
    await new Increment(counting(2 * MIB)).execute(1, GPU);
    const kernel = new Increment(counting(9 * MIB));
    expect((await kernel.execute(9 * MIB, GPU)).reason).toMatch(/streamed/i);
    expect(firstWrong(kernel.data, (i) => i + 1)).toBe(-1);
  });

  test('a resident array makes way too, and keeps what only the device had', async () => {
    await useWatchedDevice({ memory: 54 * MIB });
    const kernel = new Flip(put(counting(9 * MIB)), new Int32Array(9 * MIB));
    await new Increment(kernel.from).execute(9 * MIB, GPU);
    await kernel.execute(9 * MIB, GPU);
    expect(firstWrong(kernel.to, (i) => ~(i + 1))).toBe(-1);
    release(kernel.from);
  });

  test('a call that cannot be streamed is refused with its size, and the next one runs', async () => {
    await useWatchedDevice({ memory: 4 * MIB });
    const kernel = new Gather(counting(MIB), counting(4), new Int32Array(4));
    const message = expect.stringContaining(`${4 * MIB}`);
    await expect(kernel.execute(4, GPU)).rejects.toMatchObject({ code: 'out-of-memory', message });
    kernel.table = counting(4);
    await kernel.execute(4, GPU);
    expect([...kernel.out]).toEqual([0, 1, 2, 3]);
  });
});

test.runIf(hasGpu)('groups past the device’s limits are refused with both figures', async () => {
  await useWatchedDevice();
  class Reverse extends Kernel {
    out = new Int32Array(512);
    tile = localArray(Int32Array, 512);
    run() {
      this.tile[this.getLocalId()] = this.getGlobalId();
      this.localBarrier();
      this.out[this.getGlobalId()] = this.tile[this.getLocalSize() - 1 - this.getLocalId()];
    }
  }
  const refusal = (pattern) => ({ code: 'unsupported', message: expect.stringMatching(pattern) });
  const kernel = new Reverse();
  await expect(kernel.execute(Range.create(512, 512), GPU)).rejects.toMatchObject(refusal(/512 items.* 256/));
  kernel.tile = localArray(Int32Array, 5000);
  await expect(kernel.execute(Range.create(512, 64), GPU)).rejects.toMatchObject(refusal(/200\d\d bytes.* 16384/));
});
