/** Items that take numbers from counters, and floats that are summed into many bins. */
import '../support/two-threads.js';
import { Kernel } from 'runwide';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { isSoftware } from '../../packages/runtime/src/platform/webgpu.js';
import { useWatchedDevice } from '../gpu/device.js';
import { Dice } from '../support/dice.js';
import { backends, expectToMatchJavaScript, hasGpu, randomFloats, runAsJavaScript } from '../support/index.js';
import { scheduled } from './support.js';

beforeEach(() => void vi.stubEnv('RUNWIDE_PASSES', 'eager'));
afterEach(() => vi.unstubAllEnvs());

const ITEMS = 9001;
const sorted = (values: ArrayLike<number>) => Array.from(values).sort((a, b) => a - b);

abstract class Taking extends Kernel {
  x = randomFloats(ITEMS);
  counts = new Int32Array(2);
  out = new Int32Array(8 * ITEMS).fill(-1);
  /** What no order of the items changes. */
  outcome(): unknown {
    return sorted(this.out);
  }
}

class Append extends Taking {
  run() {
    const i = this.getGlobalId();
    if (this.x[i] > 0.5) this.out[Atomics.add(this.counts, 0, 1)] = i;
  }
}

class Records extends Taking {
  values = new Float64Array(ITEMS);
  dropped = new Int32Array(1);
  room = 3000;
  run() {
    const i = this.getGlobalId();
    const value = this.x[i];
    if (value < 0.3) return;
    const slot = Atomics.add(this.counts, 1, 1);
    if (slot >= this.room) {
      Atomics.add(this.dropped, 0, 1);
      return;
    }
    this.out[slot] = i;
    this.values[slot] = value;
  }
  override outcome() {
    const kept = this.out.subarray(0, this.room);
    return [
      new Set(kept).size,
      kept.every((i, slot) => this.x[i] === this.values[slot]),
      this.out[this.room],
      this.dropped,
    ];
  }
}

class Partition extends Taking {
  run() {
    const i = this.getGlobalId();
    if (this.x[i] < 0.25) this.out[Atomics.add(this.counts, 0, 1)] = i;
    else this.out[ITEMS - 1 + Atomics.sub(this.counts, 1, 1)] = i;
  }
  override outcome() {
    return [sorted(this.out.subarray(0, this.counts[0])), sorted(this.out.subarray(this.counts[0]))];
  }
}

class Runs extends Taking {
  run() {
    const i = this.getGlobalId();
    const length = Math.floor(this.x[i] * 4);
    const first = Atomics.add(this.counts, 0, length);
    for (let k = 0; k < length; k++) this.out[first + k] = 4 * i + k;
  }
  override outcome() {
    return [
      super.outcome(),
      this.out.every((value, at) => value < 0 || value % 4 === 0 || this.out[at - 1] === value - 1),
    ];
  }
}

class Ranks extends Taking {
  run() {
    const i = this.getGlobalId();
    let rank = -3;
    if (this.x[i] > 0.1) rank = Atomics.add(this.counts, 0, 2);
    this.out[i] = rank;
  }
}

class Buckets extends Taking {
  cursors = Uint32Array.from({ length: 40 }, (_, bucket) => 1000 * bucket);
  run() {
    const i = this.getGlobalId();
    this.out[Atomics.add(this.cursors, Math.floor(this.x[i] * 40), 1)] = i;
  }
  override outcome() {
    return Array.from(this.cursors, (end, bucket) => sorted(this.out.subarray(1000 * bucket, end)));
  }
}

/** A few items overflow any queue. */
class InLoop extends Taking {
  run() {
    const i = this.getGlobalId();
    const length = i % 4000 === 7 ? 5000 : Math.floor(this.x[i] * 6);
    for (let k = 0; k < length; k++) {
      if (k % 3 === 0) this.out[Atomics.add(this.counts, 0, 1)] = i * 8192 + k;
      else if (k % 5 !== 0) this.out[Atomics.add(this.counts, 0, 1)] = i * 8192 + k;
    }
  }
  override outcome() {
    // The sort is stable, so each item's own order shows.
    return Array.from(this.out).sort((a, b) => (a >> 13) - (b >> 13));
  }
}

/** Written out, its loop would have too many additions to put off. */
class Matches extends Taking {
  run() {
    const i = this.getGlobalId();
    for (let k = 0; k < 24; k++) if (this.x[i] * 3 < k - 20) this.out[Atomics.add(this.counts, 0, 1)] = i * 32 + k;
  }
}

/** Its later iterations depend on the number, so nothing can wait. */
class Dependent extends Taking {
  seen = new Int32Array(ITEMS);
  run() {
    const i = this.getGlobalId();
    let sum = 0;
    for (let k = 0; k < this.x[i] * 3; k++) {
      const slot = Atomics.add(this.counts, 0, 1);
      this.out[slot] = k + 1;
      sum += slot >= 0 ? 1 : 0;
    }
    this.seen[i] = sum;
  }
  override outcome() {
    return [super.outcome(), this.seen];
  }
}

const byName = (...classes: (new () => Taking)[]) => classes.map((Class) => [Class.name, Class] as const);
const COMBINED = [Append, Records, Partition, Runs, Ranks, Buckets, InLoop, Matches];

async function expectSomeOrder(Class: new () => Taking, backend) {
  const [got, want] = [new Class(), runAsJavaScript(new Class(), ITEMS)];
  await got.execute(ITEMS, { backend });
  expect(JSON.stringify([got.counts, got.outcome()])).toBe(JSON.stringify([want.counts, want.outcome()]));
}

describe.each(backends.filter((backend) => backend === 'gpu' || backend === 'wasm'))('on %s', (backend) => {
  test.each(byName(...COMBINED, Dependent))('%s gets the numbers of some order', (_, Class) =>
    expectSomeOrder(Class, backend),
  );

  test('a slot past the end names its line and its item', async () => {
    const kernel = new Append();
    kernel.out = new Int32Array(100);
    const error = await kernel.execute(ITEMS, { backend }).catch((thrown) => thrown);
    expect(error).toMatchObject({ code: 'out-of-bounds', array: 'out', line: expect.any(Number) });
    expect([error.index >= 100, kernel.x[error.item[0]] > 0.5]).toEqual([true, true]);
  });
});

test.each(byName(...COMBINED))('%s takes one atomic a group', async (_, Class) => {
  expect((await scheduled(new Class(), [ITEMS])).noteOf('reduce').text).toMatch(/reserved once for each group/);
});

class GroupBy extends Kernel {
  constructor(
    readonly keys: Int32Array,
    readonly values: Float32Array | Float64Array,
    readonly out: Float32Array | Float64Array,
  ) {
    super();
  }
  run() {
    const i = this.getGlobalId();
    this.out[this.keys[i]] += this.values[i];
  }
}

describe.runIf(hasGpu)('on a device without subgroups', () => {
  test.each(byName(Partition, Runs))('%s', async (_, Class) => {
    const { modules } = await useWatchedDevice();
    await expectSomeOrder(Class, 'gpu');
    expect(modules.join()).toMatch(/reserved once/);
    expect(modules.join()).not.toMatch(/subgroup[A-Z]/);
  });

  test('doubles that race for an element stay whole', async () => {
    const { modules, device } = await useWatchedDevice();
    class Scatter extends Kernel {
      values = Float64Array.from({ length: ITEMS }, (_, i) => Math.sqrt(i + 2));
      places = Int32Array.from(this.values, (_, i) => i % 7);
      out = new Float64Array(7);
      run() {
        this.out[this.places[this.getGlobalId()]] = this.values[this.getGlobalId()];
      }
    }
    const kernel = new Scatter();
    await kernel.execute(ITEMS, { backend: 'gpu' });
    expect(Array.from(kernel.out, (value) => kernel.values.indexOf(value) % 7)).toEqual([0, 1, 2, 3, 4, 5, 6]);
    // A card stores both words at once, and so needs no lock.
    expect(modules.join().includes('atomicExchange')).toBe(isSoftware(device.adapterInfo));
  });

  test.each([
    [Float32Array, 200, 1e-6],
    [Float64Array, 260, 1e-14],
  ])('sums in many bins are right at any size, in case %#', async (Type, binades, tolerance) => {
    const { modules } = await useWatchedDevice();
    // A software adapter is slow to compile the float additions of many items.
    vi.stubEnv('RUNWIDE_PASSES', 'eager,-coarsen');
    const dice = new Dice(3);
    // Each of the last bins gets one value, which must arrive exactly.
    const keys = Int32Array.from({ length: 20_000 }, (_, i) =>
      i < 300 ? 1100 + i : dice.below(i < 10_000 ? 12 : 1000),
    );
    const special = [NaN, Infinity, -Infinity, 3e38, 1e-37];
    const values = new Type(keys.length).map((_, i) => {
      const [key, fraction] = [keys[i], dice.fraction() + dice.fraction() * 2 ** -30];
      if (key >= 995 && key < 1000) return special[key - 995];
      // The first bins overflow their words, either way.
      if (key < 12) return (key % 2 ? -1 : 1) * (1 + fraction) * 2 ** (5 * (key >> 1));
      return (fraction - 0.3) * 2 ** (((key * 7) % binades) - binades / 2 + dice.below(12));
    });
    const kernel = new GroupBy(keys, values, new Type(4200).fill(0.5, 1400));
    const [sums, sizes] = [Float64Array.from(kernel.out), Float64Array.from(kernel.out)];
    keys.forEach((key, i) => {
      sums[key] += values[i];
      sizes[key] += Math.abs(values[i]);
    });
    await kernel.execute(keys.length, { backend: 'gpu' });
    expect(modules.join()).toMatch(/summed as integers/);
    const rounded = new Type(sums);
    const isRight = (got: number, bin: number) =>
      Object.is(got, rounded[bin]) || (bin < 1000 && Math.abs(got - sums[bin]) <= tolerance * sizes[bin]);
    expect(kernel.out.findIndex((got, bin) => !isRight(got, bin))).toBe(-1);
  });
});

class Centroids extends Kernel {
  columns = 50;
  keys = Int32Array.from({ length: 600 }, (_, i) => (i * 7) % 90);
  x = Float32Array.from({ length: 600 * 50 }, (_, i) => (i % 17) / 4 - 2);
  sums = new Float32Array(90 * 50).fill(1);
  run() {
    const i = this.getGlobalId();
    for (let j = 0; j < this.columns; j++)
      this.atomicAdd(this.sums, this.keys[i] * this.columns + j, this.x[i * this.columns + j]);
  }
}

test('threads that share an item sum its floats as integers too', async () => {
  const { fired, noteOf } = await scheduled(new Centroids(), [600], { splits: true });
  expect([fired.includes('split'), noteOf('reduce').text]).toEqual([true, expect.stringMatching(/as integers/)]);
  vi.stubEnv('RUNWIDE_PASSES', 'eager,split');
  await expectToMatchJavaScript(() => new Centroids(), 600, { backends: hasGpu ? ['gpu'] : [] });
});
