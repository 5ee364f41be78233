import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { get, Kernel, put, release } from 'runwide';
import { copy, fill, sum } from 'runwide/ops';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { Job } from '../../packages/runtime/src/engines/gpu/job.js';
import { Speed } from '../../packages/runtime/src/engines/gpu/plans/speed.js';
import { Dice } from '../support/dice.js';
import { hasGpu } from '../support/index.js';
import { counting, firstWrong, GPU, loseAfter, useWatchedDevice, type Watched } from './device.js';
import { Flip, Gather, Increment } from './kernels.js';

class Shift extends Kernel {
  constructor(
    public from: Int32Array,
    public to: Int32Array,
    public by: number,
  ) {
    super();
  }

  run() {
    const i = this.getGlobalId();
    this.to[i] = this.from[i + this.by];
  }
}

const planning = vi.spyOn(Job.prototype, 'findPrograms');
// A stall of the machine must not pass for long work.
vi.spyOn(Speed.prototype, 'learn').mockImplementation(() => {});
const MANY = 600;
let watched: Watched;

const times = <T>(count: number, make: (i: number) => T) => Array.from({ length: count }, (_, i) => make(i));

describe.runIf(hasGpu)('calls that repeat', () => {
  beforeEach(async () => {
    watched = await useWatchedDevice();
  });

  test.each(['plain', 'resident'])('are planned once on %s arrays, whichever object makes them', async (home) => {
    const [a, b] = times(2, () => (home === 'plain' ? counting(64) : put(counting(64))));
    const [total, swapping] = [new Int32Array(1), new Flip(a, b)];
    if (home === 'resident') put(total);
    const round = async (by: number) => {
      await new Increment(a, by).execute(64, GPU);
      for (const [from, to] of [
        [a, b],
        [b, a],
      ])
        await Object.assign(swapping, { from, to }).execute(64, GPU);
      await sum(a, { out: total, ...GPU });
    };
    await round(1);
    planning.mockClear();
    for (let by = 2; by <= 5; by++) await round(by);
    expect(planning).not.toHaveBeenCalled();
    expect((await get(total))[0]).toBe(32 * 63 + 64 * 15);
  });

  test('prove their bounds again, and copy what they now read, when a scalar changes', async () => {
    const [from, to] = [counting(100), new Int32Array(10)];
    for (const by of [0, 90, 0, 45, 90]) {
      await new Shift(from, to, by).execute(10, GPU);
      expect(firstWrong(to, (i) => i + by)).toBe(-1);
    }
    await expect(new Shift(counting(99), to, 90).execute(10, GPU)).rejects.toMatchObject({ code: 'out-of-bounds' });
    await expect(new Shift(from, to, 91).execute(10, GPU)).rejects.toMatchObject({ code: 'out-of-bounds' });
  });

  test('keep no array and no kernel alive', async () => {
    setFlagsFromString('--expose-gc');
    const lasting = counting(64);
    const use = async () => {
      const [plain, resident] = [counting(64), put(counting(64))];
      const kernel = new Increment(lasting);
      await Promise.all([copy(lasting, plain, GPU), copy(lasting, resident, GPU), kernel.execute(64, GPU)]);
      await new Flip(lasting, plain).execute(64, GPU);
      return [plain.buffer, resident.buffer, kernel].map((each) => new WeakRef(each));
    };
    const references = await use();
    // The spies have kept the jobs.
    vi.clearAllMocks();
    await new Promise((resolve) => setTimeout(resolve));
    runInNewContext('gc')();
    expect(references.map((each) => each.deref())).toEqual([undefined, undefined, undefined]);
    expect(lasting[0]).toBe(1);
  });

  test('are encoded while more are queued', async () => {
    const kernel = new Increment(put(new Int32Array(64)));
    await kernel.execute(64, GPU);
    watched.dispatches = 0;
    const calls = times(MANY, () => kernel.execute(64, GPU));
    expect(watched.dispatches).toBe(MANY);
    await Promise.all(calls);
    expect(new Set(await get(kernel.data))).toEqual(new Set([MANY + 1]));
  });

  test('that take long go ahead in submits of their own, with what was put before them', async () => {
    const data = put(new Int32Array(2 ** 19));
    const [heavy, light] = [new Increment(data), new Increment(put(new Int32Array(8)))];
    for (const kernel of [light, heavy, heavy]) await kernel.execute(kernel.data.length, GPU);
    put(light.data.fill(5));
    watched.submits = 0;
    const calls = [light.execute(8, GPU)];
    while (watched.submits === 0 && calls.length < 4000) calls.push(heavy.execute(data.length, GPU));
    expect(calls.length).toBeLessThan(4000);
    await Promise.all(calls);
    expect(new Set(await get(light.data))).toEqual(new Set([6]));
    expect(firstWrong(await get(data), () => calls.length + 1)).toBe(-1);
  });

  test('that have started early fail with a fault, or with the device, and later ones run', async () => {
    const [index, out, other] = times(3, () => put(counting(16)));
    const [gather, counter] = [new Gather(put(counting(16)), index, out), new Increment(other)];
    await gather.execute(16, GPU);
    await counter.execute(16, GPU);
    put(index.fill(16));
    const queue = () => [
      ...times(MANY, () => counter.execute(16, GPU)),
      gather.execute(16, GPU),
      new Increment(out).execute(16, GPU),
    ];
    const codes = async () => (await Promise.allSettled(queue())).map((each) => 'reason' in each && each.reason.code);
    expect(await codes()).toEqual([...times(MANY, () => false), 'out-of-bounds', 'out-of-bounds']);
    expect(firstWrong(await get(other), (i) => i + MANY + 1)).toBe(-1);

    await counter.execute(16, GPU);
    loseAfter(watched, 0);
    expect(new Set((await codes()).slice(0, MANY))).toEqual(new Set(['device-lost']));
    put(other.fill(0));
    await counter.execute(16, GPU);
    expect(new Set(await get(other))).toEqual(new Set([1]));
  });

  test.each([1, 2, 3])('give what they would one by one, seed %i', async (seed) => {
    const dice = new Dice(seed);
    const arrays = times(4, () => put(counting(40)));
    const wanted = arrays.map((array) => array.slice());
    const shift = new Shift(arrays[0], arrays[1], 0);
    const step = () => {
      const [i, by, size] = [dice.below(4), dice.below(8), dice.pick([32, 20])];
      const j = (i + 1 + dice.below(3)) % 4;
      const [from, to] = [arrays[i], arrays[j]];
      return dice.choose<() => unknown>(
        [
          60,
          () => () => (
            wanted[i].set(wanted[i].subarray(0, size).map((x) => x + by)),
            new Increment(from, by).execute(size, GPU)
          ),
        ],
        [
          30,
          () => () => (
            wanted[j].set(wanted[i].subarray(by, by + size)),
            Object.assign(shift, { from, to, by }).execute(size, GPU)
          ),
        ],
        [8, () => () => (wanted[j].set(wanted[i]), copy(from, to, GPU))],
        [2, () => () => (wanted[i].fill(by), fill(from, by, GPU))],
        [0.3, () => () => (wanted[i].fill(by), put(from.fill(by)))],
        [0.3, () => () => (wanted[i].fill(by), release(from), put(from.fill(by)))],
        [
          0.3,
          () => () => (wanted[i].forEach((_, k) => wanted[i][k]++), new Increment(from).execute(40, { backend: 'js' })),
        ],
      );
    };
    const program = times(400, step);
    for (let round = 0; round < 3; round++) {
      // A call by itself takes long enough for the next ones to start early.
      await program[0]();
      await Promise.all(program.map((run) => run()));
      for (const [i, array] of arrays.entries()) expect(await get(array)).toEqual(wanted[i]);
    }
  });
});
