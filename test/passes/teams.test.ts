import type { Kernel, KernelError } from 'runwide';
import { afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import type { Schedule } from '../../packages/format/src/contracts/schedule.js';
import { check } from '../fuzz/check.js';
import { programFor } from '../fuzz/families.js';
import { load } from '../fuzz/load.js';
import { useWatchedDevice, type Watched } from '../gpu/device.js';
import { Dice } from '../support/dice.js';
import { expectToMatchJavaScript, hasGpu, randomFloats } from '../support/index.js';
import { Product } from './kernels.js';
import { scheduled } from './support.js';
import * as kernels from './teams.js';

type Rows = Kernel & { rows: number };

afterEach(() => vi.unstubAllEnvs());

/** The variants of `RUNWIDE_PASSES=split`. */
const WAYS = { 'small teams': 0, queues: 1, 'a group': 2, 'several groups': 3, 'teams across items': 4 };
const LENGTHS = [0, 3, 4, 20, 21, 1, 170, 9, 0, 45, 2];

describe('the first guess', () => {
  const guess = async (kernel: Rows, size = [kernel.rows]) => scheduled(kernel, size, { eager: false });
  const hubs = Array.from({ length: 2 ** 14 }, (_, row) => (row === 7 ? 100_000 : 8));

  it.each<[string, () => Rows, RegExp]>([
    ['rows for a softmax', () => new kernels.Softmax(1024, 4096), /^256 threads .* x, exp kept in registers/],
    ['many short rows that are written', () => new kernels.Softmax(2 ** 16, 64), /^4 threads .* through subgroups;/],
    ['a few long rows', () => new kernels.RowSums(64, 2 ** 18), /^32 groups of 256 threads/],
    ['one very long row', () => new kernels.RowSums(1, 2 ** 26), /^1024 groups of 256 threads/],
    ['a few long columns', () => new kernels.ColumnSums(64, 2 ** 18), /^\d+ groups of 8 threads/],
    ['a sparse matrix with a hub', () => new kernels.SparseProduct(hubs), /queued item .* further dispatch/],
    ['segments whose bounds need more than a word', () => new kernels.Segments(hubs), /queued item share its 3 loops/],
    ['many matrices, each times a vector', () => new kernels.BatchedProducts(2 ** 16, 512), /^32 threads/],
    ['a few lags of two channels', () => new kernels.Lags(40, 2 ** 18), /^\d+ groups of 256 threads/],
    ['one long list of offsets', () => new kernels.Offsets(1, 2 ** 22), /^\d+ groups of 256 threads/],
    ['the terms of sums of doubles', () => new kernels.Moments(64, 4096), /below_terms, squares_terms kept in group/],
    ['a hub that appends', () => new kernels.Appends(hubs), /queued item .* further dispatch/],
    ['histograms of rows', () => new kernels.Equalised(4096, 4096), /3 loops.* counts kept in group memory/],
  ])('shares %s', async (_, create, text) => {
    expect((await guess(create())).noteOf('split')).toMatchObject({ fired: true, text: expect.stringMatching(text) });
  });

  it.each<[string, () => Rows, RegExp]>([
    ['many columns', () => new kernels.ColumnSums(2 ** 16, 256), /fill the device/],
    ['short rows', () => new kernels.RowSums(2 ** 16, 40), /rows are short/],
    ['a small sparse matrix', () => new kernels.SparseProduct(LENGTHS), /too short/],
    ['running sums', () => new kernels.Prefixes(8, 4096), /sum depends on earlier iterations/],
    ['stores that overwrite each other', () => new kernels.PackedWithoutBranch(8, 4096), /may meet in out/],
    ['a blend into an array of its own', () => new kernels.Blends(4096, 256), /fill the device|are short/],
    ['a row that moves along itself', () => new kernels.Shifts(8, 4096), /may meet in x/],
    ['doubles that are rounded as they are added', () => new kernels.RoundedSums(8, 4096), /sum is a double/],
    ["a running total of atomics' results", () => new kernels.TakenCounts(8, 4096), /total depends on earlier/],
    ['minima that keep the first of two zeros', () => new kernels.Troughs(8, 4096), /may meet in least/],
    ['many sums of doubles', () => new kernels.DoubleSums(2 ** 15, 256), /sum is a double/],
  ])('says why not, for %s', async (_, create, text) => {
    expect((await guess(create())).noteOf('split')).toMatchObject({ fired: false, text: expect.stringMatching(text) });
  });

  it('leaves a matrix product its tiles, and a kernel that it shares a way back', async () => {
    const square = new Float32Array(512 * 512);
    expect(
      (await scheduled(new Product(square, square, square.slice(), 512), [512, 512], { eager: false })).fired,
    ).toContain('tile');
    const { alternatives } = await guess(new kernels.Softmax(1024, 4096));
    expect(alternatives.filter(({ loop }: Schedule) => !loop.teams)).toHaveLength(1);
  });
});

describe.runIf(hasGpu).each(['with', 'without'])('%s subgroups', (subgroups) => {
  let watched: Watched;
  beforeAll(async () => {
    watched = await useWatchedDevice({ features: subgroups === 'with' ? ['subgroups'] : [] }).catch(() =>
      useWatchedDevice(),
    );
  });

  /** The device without subgroups takes every other case, since a software adapter is slow to compile. */
  const some = <T>(cases: readonly T[]): T[] => cases.filter((_, i) => subgroups === 'with' || i % 2 === 1);
  const force = (way: keyof typeof WAYS) => vi.stubEnv('RUNWIDE_PASSES', `eager,split,variant=${WAYS[way]}`);

  async function expectShared(way: keyof typeof WAYS, create: () => Rows, tolerance = 0) {
    force(way);
    const compiled = watched.modules.length;
    await expectToMatchJavaScript(create, create().rows, { backends: ['gpu'], tolerance });
    expect(watched.modules.slice(compiled).join()).toMatch(way === 'queues' ? '// balance: ' : '// split: ');
  }

  const oddRows = (n: number) => {
    const dice = new Dice(n);
    const pools = [
      [-0, -0, -1],
      [-0, 0, -1],
      [1, 2, 2, -3],
      [NaN, 1, 2, 2, 2, 2, -Infinity],
      [NaN],
      [-Infinity],
      [Infinity, 1],
    ];
    return Float32Array.from({ length: 7 * n }, (_, i) => dice.pick(pools[Math.floor(i / n)]));
  };

  it.each(some(Object.keys(WAYS) as (keyof typeof WAYS)[]))('%s keep ties, NaN and −0 as JavaScript does', (way) =>
    expectShared(way, () => new kernels.Statistics(7, 150, oddRows(150))),
  );

  it.each(
    some<[string, keyof typeof WAYS, () => Rows, number?]>([
      ['a comparison that NaN passes', 'small teams', () => new kernels.UnlessWorse(7, 52, oddRows(52))],
      ['rows in registers', 'small teams', () => new kernels.Softmax(5, 44, randomFloats(220, 1, -4, 4)), 1e-5],
      ['three loops', 'several groups', () => new kernels.Softmax(3, 101, randomFloats(303, 1, -4, 4)), 1e-5],
      ['stores and loads between loops', 'small teams', () => new kernels.Pivots(9, 30, randomFloats(270, 2)), 1e-5],
      ["an item's own array", 'small teams', () => new kernels.PrivateRow(5, 37, randomFloats(185, 3)), 1e-5],
      ['marks and totals', 'queues', () => new kernels.Frontier(LENGTHS)],
      ['segments and neighbours', 'queues', () => new kernels.Segments(LENGTHS)],
      ['the features of neighbours', 'queues', () => new kernels.Neighbours(LENGTHS), 1e-6],
      ['a peak that is kept as its place alone', 'queues', () => new kernels.Peaks(LENGTHS)],
      ['lags', 'small teams', () => new kernels.Lags(5, 44, randomFloats(220, 5)), 1e-5],
      ['a search', 'several groups', () => new kernels.UpToNegative(6, 90, randomFloats(540, 4, -0.02, 1)), 1e-5],
      ['offsets', 'several groups', () => new kernels.Offsets(3, 1000)],
      ['offsets', 'teams across items', () => new kernels.Offsets(5, 70)],
      ['a running maximum', 'a group', () => new kernels.Drawdowns(7, 150, oddRows(150))],
      ['packed rows', 'queues', () => new kernels.PackedRows(LENGTHS)],
      ['a histogram and its table', 'small teams', () => new kernels.Equalised(37, 90)],
      ['sums of doubles', 'teams across items', () => new kernels.Moments(7, 150, oddRows(150))],
      ['sums of doubles', 'small teams', () => new kernels.Moments(5, 77, randomFloats(385, 6, -1, 1))],
      ['votes', 'queues', () => new kernels.CommonestNeighbour(LENGTHS)],
    ]),
  )('%s, in %s', (_, way, create, tolerance) => expectShared(way, create, tolerance));

  it.each(some<keyof typeof WAYS>(['small teams', 'queues', 'several groups']))(
    '%s report the first fault of the lowest item',
    async (way) => {
      force(way);
      const failure = (spoil: (kernel: kernels.SparseProduct) => void, backend: 'js' | 'gpu') => {
        const kernel = new kernels.SparseProduct(LENGTHS);
        spoil(kernel);
        return kernel
          .execute(kernel.rows, { backend })
          .catch(({ code, item, array, index, line }: KernelError) => ({ code, item, array, index, line }));
      };
      const spoilers: ((kernel: kernels.SparseProduct) => void)[] = [
        // Nearly every thread of two long rows finds a bad column.
        ({ column, start }) => column.subarray(start[6] + 37).forEach((_, i, rest) => (rest[i] = 500 + i)),
        ({ column, start }) => (column[start[5] - 1] = -7),
        ({ start }) => (start[LENGTHS.length] = 2 ** 31 - 1),
      ];
      for (const spoil of spoilers) {
        const want = await failure(spoil, 'js');
        expect(want).toMatchObject({ code: 'out-of-bounds' });
        expect(await failure(spoil, 'gpu')).toEqual(want);
      }
    },
  );

  it("appends leave no gaps, and keep each item's order", async () => {
    force('queues');
    const [kernel, plain] = [0, 1].map(() => new kernels.Appends(LENGTHS));
    await kernel.execute(kernel.rows, { backend: 'gpu' });
    await plain.execute(plain.rows, { backend: 'js' });
    expect(watched.modules.at(-1)).toMatch(/^\/\/ Appends/);
    const rowOf = (edge: number) => kernel.start.findLastIndex((first) => first <= edge);
    const byRow = ({ edges, size }: kernels.Appends) => edges.slice(0, size[0]).sort((a, b) => rowOf(a) - rowOf(b));
    expect(byRow(kernel)).toEqual(byRow(plain));
  });

  it.runIf(subgroups === 'with')('a packed row with a bad end faults at the first element past it', async () => {
    force('several groups');
    const kernel = new kernels.PackedRows(LENGTHS);
    kernel.start[LENGTHS.length] = 2 ** 31 - 1;
    const fault = { code: 'out-of-bounds', array: 'column', index: kernel.column.length, item: [LENGTHS.length - 1] };
    await expect(kernel.execute(kernel.rows, { backend: 'gpu' })).rejects.toMatchObject(fault);
  });

  it.runIf(subgroups === 'with')("a fault in one of an item's results names the item", async () => {
    force('queues');
    const kernel = new kernels.Neighbours(LENGTHS);
    kernel.column[kernel.start[6] + 100] = kernel.column[kernel.start[9]] = 11;
    const fault = { code: 'out-of-bounds', array: 'features', item: [6] };
    await expect(kernel.execute(kernel.rows, { backend: 'gpu' })).rejects.toMatchObject(fault);
    expect(watched.modules.join()).toMatch(/lift: .* runs as 10 x 11/);
  });

  it.runIf(subgroups === 'with')('a total overflows only if the whole of it does', async () => {
    const create = (amountAt: (e: number) => number) => () => {
      const kernel = new kernels.Balances([40, 41]);
      kernel.amounts.forEach((_, e) => (kernel.amounts[e] = amountAt(e)));
      return kernel;
    };
    await expectShared(
      'small teams',
      create((e) => (e % 2 ? -(2 ** 30) : 2 ** 30)),
    );
    await expect(create((e) => (e < 40 ? 1 : 2 ** 26))().execute(2, { backend: 'gpu' })).rejects.toMatchObject({
      code: 'overflow',
      item: [1],
    });
  });

  it.runIf(subgroups === 'without')("a total in an item's plain array still reports its overflow", async () => {
    const create = (amount: number) => () => {
      const kernel = new kernels.Tallies([20, 90]);
      kernel.amounts.fill(amount);
      return kernel;
    };
    await expectShared('small teams', create(2 ** 28));
    await expect(create(2 ** 29)().execute(2, { backend: 'gpu' })).rejects.toMatchObject({
      code: 'overflow',
      item: [1],
    });
  });

  it.runIf(subgroups === 'without')('one long sum is shared unasked, and keeps its digits', async () => {
    const kernel = new kernels.RowSums(1, 2 ** 22, new Float32Array(2 ** 22).fill(0.1));
    for (let call = 0; call < 2; call++) await kernel.execute(1, { backend: 'gpu' });
    expect(watched.modules.join()).toMatch(/split: \d+ groups of/);
    expect(kernel.out[0] / (2 ** 22 * Math.fround(0.1))).toBeCloseTo(1, 4);
  });

  it("random programs give JavaScript's answer", async () => {
    const seeds = Array.from({ length: 3 }, (_, i) => i + (subgroups === 'with' ? 2 : 5));
    const compiled = watched.modules.length;
    for (const [i, loaded] of load(seeds.map((seed) => programFor(seed, 'rows'))).entries()) {
      vi.stubEnv('RUNWIDE_PASSES', `eager,split,variant=${seeds[i]}`);
      expect(await check(loaded, ['gpu']), `seed ${seeds[i]}`).toBeUndefined();
    }
    expect(watched.modules.slice(compiled).filter((code) => code.includes('// split: ')).length).toBeGreaterThan(1);
  });
});
