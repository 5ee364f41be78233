/** Shared elements in the many ways that a call can run. */
import { get, Kernel, localArray, put, Range } from 'runwide';
import { describe, expect, test } from 'vitest';
import { DESCRIPTOR_KEY, type ConvertedDescriptor } from '../../packages/format/src/descriptor.js';
import { backends, hasGpu } from '../support/index.js';
import { ManyMatches, NotQuiteAPermutation, RunningSum, ThroughAPermutation } from './conflicts.js';
import { fateOf } from './fates.js';
import { failureOf, firstDifference, hash, ints, N, permutation, runInOrder, type Example } from './support.js';
import { AllIntoInt32, OwnSum, WrittenOut } from './totals.js';

const parallel = backends.filter((backend) => backend === 'gpu' || backend === 'wasm');

class LocalHistogram extends Kernel {
  values = ints(256, (i) => hash(i) % 4);
  local = localArray(Int32Array, 4);
  out = new Int32Array(4);
  run(): void {
    this.local[this.values[this.getGlobalId()]]++;
    this.localBarrier();
    if (this.getLocalId() < 4) this.out[this.getLocalId()] += this.local[this.getLocalId()];
  }
}

class Tree extends Kernel {
  tile = localArray(Int32Array, 64);
  out = new Int32Array(4);
  run(): void {
    const me = this.getLocalId();
    this.tile[me] = 1;
    for (let half = 32; half > 0; half >>= 1) {
      this.localBarrier();
      if (me < half) this.tile[me] += this.tile[me + half];
    }
    if (me === 0) this.out[this.getGroupId()] = this.tile[0];
  }
}

class NoBarrier extends Kernel {
  tile = localArray(Int32Array, 64);
  out = new Int32Array(256);
  run(): void {
    const me = this.getLocalId();
    this.tile[me] = me;
    this.out[this.getGlobalId()] = this.tile[63 - me];
  }
}

class Rotate extends Kernel {
  a = ints(257, (i) => i);
  /** With 256, an item reads what the next group writes. */
  constructor(readonly wrap: number) {
    super();
  }
  run(): void {
    const i = this.getGlobalId();
    const next = this.a[i - (i % this.wrap) + ((i + 1) % this.wrap)];
    this.globalBarrier();
    this.a[i] = next;
  }
}

class Tenths extends Kernel {
  tenth = Float32Array.of(0.1);
  out = new Float32Array(2);
  run(): void {
    this.out[this.getGlobalId() & 1] += this.tenth[0];
  }
}

describe.each(backends)('on %s', (backend) => {
  const groups = Range.create(256, 64);

  test('a group counts into a local array', async () => {
    const kernel = new LocalHistogram();
    await kernel.execute(groups, { backend });
    expect([...kernel.out]).toEqual([0, 1, 2, 3].map((bin) => kernel.values.filter((value) => value === bin).length));
  });

  test('barriers order the items of a group', async () => {
    const [tree, rotate] = [new Tree(), new Rotate(64)];
    await Promise.all([tree, rotate].map((kernel) => kernel.execute(groups, { backend })));
    expect([...tree.out, rotate.a[62], rotate.a[63]]).toEqual([64, 64, 64, 64, 63, 0]);
  });

  test.runIf(backend !== 'js')('a missing barrier is a race, and so is a read from another group', async () => {
    await expect(new NoBarrier().execute(groups, { backend })).rejects.toMatchObject({ code: 'race', array: 'tile' });
    await expect(new Rotate(256).execute(groups, { backend })).rejects.toMatchObject({ code: 'race', array: 'a' });
  });

  test.each([2, 2 ** 20])('a float32 total among %i keeps its digits, call after call', async (length) => {
    const kernel = Object.assign(new Tenths(), { out: new Float32Array(length) });
    for (const items of [400_000, 40_000, 2]) {
      kernel.out.fill(0);
      await kernel.execute(items, { backend });
      expect(Math.abs(kernel.out[1] / (items / 20) - 1)).toBeLessThan(2e-5);
    }
  });

  test.each<Example>([AllIntoInt32, RunningSum, NotQuiteAPermutation])(
    'a descriptor without a formula is as safe: %o',
    async (Example) => {
      const stored = (Example as unknown as Record<string, () => ConvertedDescriptor>)[DESCRIPTOR_KEY]();
      const old = {
        ...stored,
        shader: undefined,
        summary: { ...stored.summary, sharing: undefined },
        js: { ...stored.js },
      };
      const Old = Object.assign(class extends Object(Example) {}, { [DESCRIPTOR_KEY]: () => old });
      expect(await failureOf(Old as unknown as Example, backend)).toBeUndefined();
    },
  );
});

describe.each(parallel)('checks on %s', (backend) => {
  test('queued calls on resident arrays are each checked', async () => {
    const [kernel, wanted] = [new ThroughAPermutation(), runInOrder(new ThroughAPermutation(), [N, 1, 1], 300)];
    [kernel.a, kernel.p].forEach((array) => put(array));
    await Promise.all(Array.from({ length: 300 }, () => kernel.execute(N, { backend })));
    await get(kernel.a);
    expect(firstDifference(kernel, wanted)).toBeUndefined();
    put(kernel.p.fill(1, 0, 2));
    await expect(kernel.execute(N, { backend })).rejects.toMatchObject({ code: 'race', array: 'a', index: 1 });
  });

  test('a swap keeps its places over more passes than the stamps tell apart', async () => {
    class Step extends Kernel {
      p = permutation(8);
      from = new Int32Array(8);
      to = new Int32Array(8);
      run(): void {
        const at = this.p[this.getGlobalId()];
        this.to[at] = (this.to[at] >> 31) + this.from[at] + this.getPassId();
      }
    }
    const kernel = new Step();
    await kernel.execute(8, { backend, passes: 301, swap: [kernel.from, kernel.to] });
    expect([...kernel.from]).toEqual(new Array(8).fill((300 * 301) / 2));
  });

  test('`unchecked` removes them, and keeps totals', async () => {
    class Chaotic extends NotQuiteAPermutation {
      static override options = { unchecked: true };
    }
    class Counting extends WrittenOut {
      static override options = { unchecked: true };
    }
    await expect(new Chaotic().execute(N, { backend })).resolves.toMatchObject({ backend });
    expect(await failureOf(Counting, backend)).toBeUndefined();
  });
});

test('after a clash, `auto` restores the arrays and runs the items in order', async () => {
  class Busy extends Kernel {
    p = permutation(2 ** 16);
    a = new Int32Array(2 ** 16);
    run(): void {
      const at = this.p[this.getGlobalId()];
      let value = this.a[at];
      for (let round = 0; round < 400; round++) value = (Math.imul(value, 31) + round) | 0;
      this.a[at] = value;
    }
  }
  const kernel = new Busy();
  await kernel.compile({ backend: 'wasm' });
  kernel.p[1] = kernel.p[0];
  const wanted = Object.assign(new Busy(), { p: kernel.p });
  let reason = '';
  for (let call = 0; call < 40 && !reason.includes('in order'); call++) {
    ({ reason } = await kernel.execute(2 ** 16));
    await wanted.execute(2 ** 16, { backend: 'js' });
  }
  expect(reason).toMatch(/in order: a first try had a race on a\[0\] at \S+:\d+.* at \S+:\d+/);
  expect(kernel.a).toEqual(wanted.a);
});

test("a descriptor's formula settles the common calls", async () => {
  for (const kernel of [new OwnSum(), new AllIntoInt32()]) expect((await fateOf(kernel, N)).isQuick).toBe(true);
  expect((await fateOf(new Tree(), Range.create(256, 64))).fate).toBe('free');
});

test.runIf(hasGpu)('items that store different bytes in one element leave one of them', async () => {
  class Scatter extends Kernel {
    to = new Int32Array(4096);
    out = new Uint8Array(4);
    run(): void {
      this.out[this.to[this.getGlobalId()]] = 1 << (this.getGlobalId() & 7);
    }
  }
  const kernel = new Scatter();
  await kernel.execute(4096, { backend: 'gpu' });
  expect([1, 2, 4, 8, 16, 32, 64, 128]).toContain(kernel.out[0]);
});

test('`explain` says that items run in order, and copes with a call that would clash', async () => {
  expect(String(await new RunningSum().explain(N))).toMatch(/only js can run it[^]*in order: item 0 writes a\[1\]/);
  const kernel = new ManyMatches();
  await kernel.explain(N);
  expect(kernel.found[0]).toBe(0);
});

test('the tiles of a transpose are proven apart at every size', async () => {
  class Tiles extends Kernel {
    tile = localArray(Int32Array, 1);
    out = new Int32Array(2 ** 20);
    constructor(
      readonly rows: number,
      readonly columns: number,
    ) {
      super();
    }
    run(): void {
      const [left, top, x] = [this.getGroupId(0) * 32, this.getGroupId(1) * 32, this.getLocalId(0)];
      this.localBarrier();
      for (let step = 0; step < 32; step += 8) {
        const y = step + this.getLocalId(1);
        if (left + y < this.columns && top + x < this.rows) this.out[(left + y) * this.rows + top + x] = this.tile[0];
      }
    }
  }
  for (const rows of [8, 16, 20, 32, 33, 48, 64, 100, 256, 1000]) {
    for (const columns of [17, 64, 96, 1000]) {
      const range = Range.create2D(Math.ceil(columns / 32) * 32, Math.ceil(rows / 32) * 8, 32, 8);
      expect((await fateOf(new Tiles(rows, columns), range)).fate, `${rows} by ${columns}`).toBe('free');
    }
  }
});
