/** Scratch memory and follow-up dispatches, in each way that a call can run. */
import { get, Kernel, put, release } from 'runwide';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { hasGpu } from '../support/index.js';
import { counting, firstWrong, GPU, MIB, useWatchedDevice, type Watched } from './device.js';

// Each store is added into scratch memory, which so must be zeros, and a follower stores what it finds there.
vi.mock('../../packages/compiler/src/schedule/index.js', async (original) => {
  const { schedule } = await original<typeof import('../../packages/compiler/src/schedule/index.js')>();
  const { int, load, op } = await import('../../packages/compiler/src/ir/build.js');
  const { rewriteStmts } = await import('../../packages/compiler/src/ir/walk.js');
  const array = { name: 'sums', element: 'i32', space: 'global', length: int(2 ** 18) } as const;
  const place = ({ index }) => op('and', index, int(2 ** 18 - 1));
  return {
    async schedule(kernel, request) {
      const withStores = (rewrite) => {
        const body = rewriteStmts(kernel.body, (stmt) => (stmt.kind === 'store' ? rewrite(stmt) : stmt));
        return schedule({ ...kernel, body }, { ...request, optimise: undefined });
      };
      const first = await withStores((stmt) => ({
        kind: 'atomic',
        op: 'add',
        array,
        index: place(stmt),
        operands: [stmt.value],
      }));
      return { ...first, followers: [await withStores((stmt) => ({ ...stmt, value: load(array, place(stmt)) }))] };
    },
  };
});

vi.mock('../../packages/format/src/contracts/precompiled.js', async (original) => ({
  ...(await original<object>()),
  precompiledFor() {},
}));

class Advance extends Kernel {
  by = 3;
  constructor(
    public from: Int32Array,
    public to: Int32Array,
  ) {
    super();
  }
  run() {
    const i = this.getGlobalId();
    this.to[i] = (this.from[i] + this.by + this.getPassId()) | 0;
  }
}

describe.runIf(hasGpu)('a program with a follower', () => {
  let watched: Watched;
  beforeEach(async () => void (watched = await useWatchedDevice({ limits: { maxStorageBufferBindingSize: MIB } })));
  const advance = (length: number) => new Advance(counting(length), new Int32Array(length));

  test('runs alone, and again', async () => {
    const kernel = advance(300);
    for (let call = 1; call <= 4; call++) {
      kernel.from[0] = -call;
      await kernel.execute(100, GPU);
      expect(firstWrong(kernel.to, (i) => (i === 0 ? 3 - call : i < 100 ? i + 3 : 0))).toBe(-1);
      expect(watched.dispatches).toBe(2 * call);
    }
  });

  test('runs in passes that swap', async () => {
    const kernel = advance(300);
    await kernel.execute(300, { ...GPU, passes: 5, swap: [kernel.from, kernel.to] });
    expect(firstWrong(kernel.from, (i) => i + 15 + 10)).toBe(-1);
  });

  test('runs in a batch', async () => {
    const [a, b] = [counting(300), new Int32Array(300)];
    const kernels = [new Advance(a, b), new Advance(b, a)];
    [a, b].forEach(put);
    await Promise.all(Array.from({ length: 10 }, (_, i) => kernels[i % 2].execute(300, GPU)));
    await get(a);
    expect(firstWrong(a, (i) => i + 30)).toBe(-1);
    expect(watched.submits).toBe(1);
    [a, b].forEach(release);
  });

  test('runs streamed', async () => {
    const kernel = advance(600_000);
    expect((await kernel.execute(600_000, GPU)).reason).toMatch(/streamed/);
    expect(firstWrong(kernel.to, (i) => i + 3)).toBe(-1);
  });

  test('reports a fault', async () => {
    const kernel = new Advance(counting(50), new Int32Array(100));
    await expect(kernel.execute(100, GPU)).rejects.toMatchObject({ code: 'out-of-bounds', array: 'from', item: [50] });
  });
});
