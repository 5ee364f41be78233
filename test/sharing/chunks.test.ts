/** Checked calls that the GPU runs in several parts. Their stamps must last from one part to the next. */
import { Kernel } from 'runwide';
import { describe, expect, test } from 'vitest';
import { firstWrong, GPU, useWatchedDevice } from '../gpu/device.js';
import { hasGpu } from '../support/index.js';
import { ints } from './support.js';

class Sparse extends Kernel {
  a = Int32Array.of(1, 2, 3);
  readonly slot: Int32Array;
  constructor(length: number) {
    super();
    this.slot = new Int32Array(length).fill(-1);
    [0, length >> 1, length - 1].forEach((item, slot) => (this.slot[item] = slot));
  }
  run(): void {
    const slot = this.slot[this.getGlobalId()];
    if (slot >= 0) this.a[slot] = this.a[slot] * 2 + 1;
  }
}

class Halves extends Kernel {
  x = ints(50_000, (i) => i + 1);
  out = new Int32Array(50_000);
  run(): void {
    const at = this.getGlobalId() >> 1;
    this.out[at] = this.x[at];
  }
}

const SMALL = { limits: { maxStorageBufferBindingSize: 65536 } };

describe.runIf(hasGpu)('a checked call', () => {
  test.each([
    { parts: 'streamed', length: 100_003, conditions: SMALL },
    { parts: 'chunked', length: 2 ** 21 + 8, conditions: { asHardware: true } },
  ])('that is $parts finds a clash between its first item and its last', async ({ length, conditions }) => {
    const watched = await useWatchedDevice(conditions);
    const kernel = new Sparse(length);
    await kernel.execute(length, GPU);
    expect(watched.dispatches).toBeGreaterThan(1);
    expect([...kernel.a]).toEqual([3, 5, 7]);
    kernel.slot[length - 1] = 0;
    await expect(kernel.execute(length, GPU)).rejects.toMatchObject({ code: 'race', array: 'a', index: 0 });
  });

  test('streams its stamps with an array that is too large for a binding', async () => {
    await useWatchedDevice(SMALL);
    const kernel = new Halves();
    expect((await kernel.execute(100_000, GPU)).reason).toMatch(/streamed/i);
    expect(firstWrong(kernel.out, (i) => i + 1)).toBe(-1);
  });
});
