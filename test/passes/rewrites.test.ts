import type { Kernel } from 'runwide';
import { describe, expect, it } from 'vitest';
import { workgroupsOf } from '../../packages/format/src/contracts/schedule.js';
import { headline, others } from '../../bench/workloads/plain/index.js';
import type { PassName, Schedule } from '../../packages/format/src/contracts/schedule.js';
import { PASS_NAMES } from '../../packages/format/src/contracts/schedule.js';
import * as kernels from './kernels.js';
import { beforeAndAfter, scheduled } from './support.js';
import * as teams from './teams.js';

const software = { device: { software: true } };

describe('before and after', () => {
  const cases: [name: string, PassName, beside: PassName[], new () => Kernel, number[], object?][] = [
    ['split', 'split', [], teams.RowSums.bind(null, 4, 64), [4], { splits: true }],
    [
      'balance',
      'balance',
      ['split'],
      teams.SparseProduct.bind(null, [1, 2]),
      [2],
      { device: { subgroups: false, maxThreads: 32 } },
    ],
    ['straighten', 'straighten', [], kernels.Walk, [256]],
    ['lift', 'lift', [], kernels.RowOfProduct, [16]],
    ['unflatten', 'unflatten', [], kernels.FlatTranspose, [4096]],
    ['promote', 'promote', [], kernels.Accumulate, [256]],
    ['narrow', 'narrow', [], kernels.LeastInteger, [256]],
    ['bound', 'bound', [], kernels.Levels, [256]],
    ['extremes', 'extremes', [], kernels.Greatest, [256]],
    ['unbranch', 'unbranch', [], kernels.Others, [256]],
    ['fuse', 'fuse', [], kernels.BestMatch, [32]],
    ['fuse-channels', 'fuse', [], kernels.Channels, [256]],
    ['collapse', 'collapse', ['tile'], kernels.Filters, [16, 16], { ...software, variant: 2 }],
    ['align', 'align', [], kernels.Shifted, [254]],
    ['pad', 'pad', ['collapse', 'tile'], kernels.Filters, [16, 16], { ...software, variant: 1 }],
    ['tile-rows', 'tile', ['unroll'], kernels.Powers, [256]],
    ['unroll', 'unroll', [], kernels.Window, [256]],
    ['scalarise', 'scalarise', ['unroll'], kernels.Window, [256]],
    ['hoist', 'hoist', [], kernels.Accumulate, [256]],
    ['peel', 'peel', [], kernels.Later, [4096]],
    ['reduce-subgroups', 'reduce', [], kernels.Sum, [4096]],
    ['reduce-tree', 'reduce', [], kernels.Sum, [4096], { device: { subgroups: false, maxThreads: 32 } }],
    ['reduce-bins', 'reduce', [], kernels.Count, [4096], software],
    ['coarsen', 'coarsen', [], kernels.Scale, [4000]],
    ['interior', 'interior', ['coarsen'], kernels.Difference, [4096]],
    ['tile', 'tile', [], kernels.Product, [64, 64], software],
    ['tile-fetchers', 'tile', ['coarsen'], kernels.Product, [64, 64], { ...software, variant: 2 }],
    ['lengthen', 'lengthen', [], kernels.Product, [64, 64]],
    ['share', 'share', [], kernels.Square, [256]],
    ['vectorise', 'vectorise', ['coarsen'], kernels.Scale, [4096]],
  ];

  it.each(cases)('%s', async (name, pass, beside, Class, size, conditions) => {
    const { before, after, text } = await beforeAndAfter(pass, beside, new Class(), size, conditions);
    expect(before.noteOf(pass)).toMatchObject({ fired: false, text: 'switched off' });
    expect(after.noteOf(pass).fired).toBe(true);
    await expect(text).toMatchFileSnapshot(`rewrites/${name}.txt`);
  });

  it('covers every pass', () => {
    expect(new Set(cases.map(([, pass]) => pass))).toEqual(new Set(PASS_NAMES));
  });
});

describe('a pass says why it left a kernel alone', () => {
  const both = new Float32Array(4096);
  const cases: [string, PassName, Kernel, number[], reason: RegExp][] = [
    ['an input that is also the output', 'tile', new kernels.Product(both, both, both), [64, 64], /no loop/],
    ['a loop that items leave at different times', 'tile', new kernels.ProductThatStops(), [64, 64], /in step/],
    [
      'an element that the loop may read under another name',
      'promote',
      new kernels.Accumulate(both, undefined, both),
      [256],
      /nothing else/,
    ],
    ['a greatest value that the loop also uses', 'extremes', new kernels.RunningGreatest(), [256], /only takes/],
    ['an inner loop that needs the last one', 'fuse', new kernels.ChainedMatch(), [32], /no loop/],
    ['a row that the outer loop may overwrite', 'fuse', new kernels.BestMatch(both, undefined, both), [32], /no loop/],
    ['a load that the loop may overwrite', 'hoist', new kernels.Accumulate(undefined, both, both), [256], /unchanged/],
    ['a load that a store may have changed', 'share', new kernels.Reread(both, undefined, both), [256], /twice/],
    ['an atomic whose result is used', 'reduce', new kernels.RunningSum(), [4096], /old values of out/],
    ['a total that the kernel also reads', 'reduce', new kernels.Sum(both, undefined, both), [4096], /other ways/],
    [
      'more bins than group memory holds',
      'reduce',
      new kernels.Count(undefined, new Int32Array(2 ** 16)),
      [4096],
      /not fit/,
    ],
  ];

  it.each(cases)('%s', async (_, pass, kernel, size, reason) => {
    const { noteOf, kernel: result } = await scheduled(kernel, size);
    const { fired, text } = noteOf(pass);
    expect([fired, text]).toEqual([false, expect.stringMatching(reason)]);
    expect(result.body).toContainEqual({ kind: 'comment', text: `${pass} did not fire: ${text}` });
  });
});

describe('the choice of variant', () => {
  const groupsOf = async (variant?: Schedule) =>
    (await scheduled(new kernels.Scale(), [4096], { variant })).workgroupSize;

  it('follows one of its own alternatives, and ignores any other', async () => {
    const { alternatives, workgroupSize } = await scheduled(new kernels.Scale(), [4096]);
    const other = alternatives.find(({ range }) => range[0].threads !== workgroupSize[0])!;
    expect(await groupsOf(other)).toEqual([other.range[0].threads, 1, 1]);
    expect(await groupsOf({ ...other, groups: 7 })).toEqual(workgroupSize);
    expect(await groupsOf('nonsense' as never)).toEqual(workgroupSize);
  });
});

describe('the tiles of a product', () => {
  const card = { device: { maxThreads: 1024, maxGroupBytes: 47104 } };

  it.each([
    [777, 1000],
    [1500, 1500],
  ])('give each processor one group, for a range of %i x %i', async (width, height) => {
    const schedule = await scheduled(new kernels.Product(), [width, height], card);
    const [across, down] = workgroupsOf(schedule.tiling, schedule.launch);
    expect(across * down).toBeGreaterThanOrEqual(120);
    expect(across * down).toBeLessThanOrEqual(132);
    expect(schedule.noteOf('tile').text).toMatch(/threads only fetch/);
  });

  it.each([32, 128, 256, 1024])('keep within a limit of %i threads', async (maxThreads) => {
    const device = { maxThreads, maxGroupBytes: 14336 };
    const { alternatives } = await scheduled(new kernels.Product(), [300, 200], { device });
    for (const variant of [undefined, ...alternatives]) {
      const { workgroupSize } = await scheduled(new kernels.Product(), [300, 200], { device, variant });
      expect(workgroupSize[0]).toBeLessThanOrEqual(maxThreads);
    }
  });
});

describe('on a typical card', () => {
  it.each([...headline, ...others])('$name gets its passes', async ({ create, fires }) => {
    const { kernel, range } = create('even');
    const { fired } = await scheduled(kernel, range as number[]);
    expect(fired).toEqual(expect.arrayContaining([...fires]));
  });
});
