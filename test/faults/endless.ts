// A loop that never ends must end with its signal, and one that is only long must still be right.
import { get, Kernel, localArray, put, Range } from 'runwide';
import { expect, test, vi } from 'vitest';
import { ramp } from '../queue/kernels.js';

/** It ends only for an even start. */
class Countdown extends Kernel {
  constructor(readonly data: Int32Array) {
    super();
  }

  run() {
    const i = this.getGlobalId();
    const seen = new Int32Array(40);
    let steps = 0;
    for (let x = this.data[i]; x !== 0; x = (x - 2) & 0xfffff) seen[(steps = (steps + 1) | 0) & 31] = x;
    this.data[i] = steps + seen[1];
  }
}

class Unchecked extends Countdown {
  static options = { unchecked: true };
}

class Stuck extends Kernel {
  data = new Int32Array(4);

  run() {
    while (this.data[this.getGlobalId()] < 9) this.data[this.getGlobalId()] = 1;
  }
}

class NeverSettles extends Kernel {
  data = new Int32Array(4);

  run() {
    let x = this.data[this.getGlobalId()] | 1;
    while (x !== 0) for (let k = 0; k < 1_000_000; k++) x = Math.imul(x, x + 2);
    this.data[this.getGlobalId()] = x;
  }
}

class Unbounded extends Kernel {
  steps = Infinity;
  data = new Int32Array(4);

  run() {
    let x = 1;
    for (let k = 0; k < this.steps; k++) x = Math.imul(x, x + 2);
    this.data[this.getGlobalId()] = x;
  }
}

class StuckTogether extends Kernel {
  shared = localArray(Int32Array, 4);
  data = new Int32Array(4);

  run() {
    while (this.shared[0] < 9) {
      this.localBarrier();
      this.shared[this.getLocalId()] = this.data[this.getGlobalId()];
      this.localBarrier();
    }
    this.data[this.getGlobalId()] = 1;
  }
}

class Talkative extends Kernel {
  data = Int32Array.of(600_000);

  run() {
    console.log(this.data[0]);
    for (let x = this.data[0]; x !== 0; x = (x - 2) & 0xfffff) this.data[0] = x;
  }
}

export function testEndlessLoops(backend) {
  test.each([
    ['a loop', () => new Countdown(ramp(4)), 4],
    ['an unchecked loop', () => new Unchecked(ramp(4)), 4],
    ['a loop on memory', () => new Stuck(), 4],
    ['a loop round a long one', () => new NeverSettles(), 4],
    ['a loop up to Infinity', () => new Unbounded(), 4],
    ['a loop round barriers', () => new StuckTogether(), Range.create(4, 4)],
  ])('%s that never ends is aborted', async (_, create, range) => {
    const kernel = create();
    await kernel.compile({ backend, range });
    await expect(kernel.execute(range, { backend, signal: AbortSignal.timeout(150) })).rejects.toMatchObject({
      name: 'TimeoutError',
    });
  });

  test('long loops give their results once, in plain and resident arrays, and side by side', async () => {
    const starts = [0, 2, 200_000, 600_000];
    const options = { backend, ordered: false, signal: new AbortController().signal };
    const arrays = [put(new Int32Array(4)), Int32Array.from(starts), Int32Array.from(starts)];
    await new Countdown(arrays[0]).execute(4, options);
    put(arrays[0].fill(600_000, 3).subarray(3));
    await Promise.all(arrays.map((data) => new Countdown(data).execute(4, options)));
    const want = starts.map((start) => start / 2 + (start ? ((start - 2) % 64) + 2 : 0));
    expect([[...(await get(arrays[0]))], [...arrays[1]], [...arrays[2]]]).toEqual([[0, 0, 0, want[3]], want, want]);
  });

  test('a long loop logs its lines once', async () => {
    const log = vi.spyOn(console, 'log').mockImplementation(() => {});
    await new Talkative().execute(1, { backend, signal: new AbortController().signal });
    expect(log.mock.calls).toEqual([['600000']]);
    log.mockRestore();
  });
}
