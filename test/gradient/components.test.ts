/** Items that each loop over a model's components. For a GPU, that loop becomes an id, and many items run in strips. */
import type { Backend } from 'runwide';
import { gradient } from 'runwide/gradient';
import { fill } from 'runwide/ops';
import { afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { Machine } from '../../packages/runtime/src/gradient/machine.js';
import { hasGpu } from '../support/backends.js';
import type { Floats } from './differences.js';
import { PackedColumns, Rows, Tied, type Model } from './programs/components.js';

function modelOf(Type: typeof Model, Numbers: typeof Float32Array | typeof Float64Array, items: number, size: number) {
  let state = items;
  const next = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const noise = (length: number) => new Numbers(length).map(() => next() - 0.5);
  const components = 7;
  const [x, means, factors] = [items * size, components * size, components * size * size].map(noise);
  const places = new Int32Array(components * size).map(() => 9 * next());
  const loss = new Numbers(1);
  const kernel = new Type(x, means, factors, places, components, size, loss);
  const slopesOn = (backend: Backend | 'auto') =>
    gradient(loss, [means, factors], () => void kernel.execute(items, { backend }));
  async function valueAt(input: Floats, step: number) {
    const before = input.slice();
    input.set(before.map((each, i) => each + step * Math.sin(i)));
    loss[0] = 0;
    await kernel.execute(items, { backend: 'wasm' });
    input.set(before);
    return loss[0];
  }
  return { inputs: [means, factors], slopesOn, valueAt };
}

function expectClose(got: readonly Floats[], wanted: readonly Floats[], tolerance: number) {
  wanted.forEach((slopes, input) => {
    const errors = slopes.map((slope, i) => Math.abs(slope - got[input][i]));
    expect(Math.max(...errors)).toBeLessThan(tolerance * Math.max(...slopes.map(Math.abs)));
  });
}

describe.runIf(hasGpu)('a loop over components', () => {
  // Once the GPU is in use, derivatives under `auto` are shaped for it, wherever they run.
  beforeAll(() => fill(new Float32Array(1), 0, { backend: 'gpu' }));
  afterEach(() => void vi.restoreAllMocks());

  it.each([
    [Rows, 101, 5, 101],
    [Rows, 80_001, 4, 20_032],
    [PackedColumns, 2500, 4, 2500],
    [PackedColumns, 40_003, 3, 20_032],
    [Tied, 300, 3, 300],
    [Tied, 90_001, 3, 22_528],
  ])('runs beside the items: %o, %i points of %i', async (Type, items, size, strips) => {
    const { inputs, slopesOn, valueAt } = modelOf(Type, Float64Array, items, size);
    const tasks = vi.spyOn(Machine.prototype, 'task');
    const slopes = await slopesOn('auto');
    const ranges = tasks.mock.calls.flatMap(([{ name }, , { range }]) => (name.endsWith(' gradient') ? [range] : []));
    expect(ranges).toContainEqual([strips, Type === Tied ? 6 : 7, 1]);
    expectClose(slopes, await slopesOn('wasm'), 1e-10);
    for (const [i, input] of inputs.entries()) {
      const change = ((await valueAt(input, 1e-5)) - (await valueAt(input, -1e-5))) / 2e-5;
      expect([...slopes[i]].reduce((sum, slope, at) => sum + slope * Math.sin(at), 0) / change).toBeCloseTo(1, 5);
    }
  });

  it('has the same gradient on the GPU', async () => {
    const { slopesOn } = modelOf(Tied, Float32Array, 90_001, 3);
    expectClose(await slopesOn('gpu'), await slopesOn('wasm'), 1e-4);
  });
});
