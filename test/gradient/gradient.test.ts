/** What `gradient` promises beyond its numbers, and gradients that have a closed form. */
import { get, Kernel, put, release } from 'runwide';
import { gradient } from 'runwide/gradient';
import { fill, max, sort, sum } from 'runwide/ops';
import { describe, expect, it, vi } from 'vitest';
import { someStmt } from '../../packages/compiler/src/ir/walk.js';
import { Machine } from '../../packages/runtime/src/gradient/machine.js';
import { Tape } from '../../packages/runtime/src/gradient/tape.js';
import { backends, hasGpu } from '../support/backends.js';
import { mismatches, referenceOf, type Floats, type Program } from './differences.js';
import { Layer } from './programs/indexes.js';
import { hasAtomics, watching } from './watching.js';

class Squares extends Kernel {
  constructor(
    readonly x = Float32Array.of(1, 2, 3),
    readonly loss = new Float32Array(1),
  ) {
    super();
  }
  run() {
    this.loss[0] += this.x[this.getGlobalId()] ** 2;
  }
}

class Decay extends Squares {
  override run() {
    this.x[this.getGlobalId()] *= 1 - 1e-4 * this.x[this.getGlobalId()];
  }
}

const listsOf = (arrays: readonly ArrayLike<number>[]) => arrays.map((array) => Array.from(array));

describe.each(backends)('on %s', (backend) => {
  it('takes its turn, runs the calls once, and leaves resident results resident', async () => {
    const kernel = new Squares(put(Float32Array.of(1, 2, 3)), put(new Float32Array(1)));
    const { x, loss } = kernel;
    const out = put(Float32Array.of(9, 9, 9));
    void fill(loss, 100, { backend });
    const first = gradient(loss, [x], () => kernel.execute(3, { backend }), { out: [out] });
    const next = new Squares(out, new Float32Array(1));
    await next.execute(3, { backend });
    expect((await first)[0]).toBe(out);
    expect([(await get(loss))[0], next.loss[0]]).toEqual([114, 56]);

    const second = gradient(loss, [x], () => kernel.execute(2, { backend }));
    release(x);
    const [fresh] = await second;
    expect([...fresh]).toEqual([0, 0, 0]);
    expect([...(await get(fresh))]).toEqual([2, 4, 0]);
  });

  it('plans a fit once, and again whenever more than the contents changes', async () => {
    class Power extends Squares {
      exponent = 2;
      override run() {
        this.loss[0] += this.x[this.getGlobalId()] ** this.exponent;
      }
    }
    const [x, other, loss] = [[1, 2, 3], [4, 5, 6], [0]].map((values) => put(Float32Array.from(values)));
    const forward = vi.spyOn(Tape.prototype, 'forward');
    async function step(exponent: number, items = 3, input = x, weights?: number[]) {
      const kernel = Object.assign(new Power(x, loss), { exponent });
      let report;
      const calls = () => [fill(loss, 0, { backend }), (report = kernel.execute(items, { backend }))];
      const [slopes] = await gradient(loss, [input], calls, { weights });
      expect(await report).toMatchObject({ profile: kernel.getProfileInfo() });
      return [...(await get(loss)), ...(await get(slopes))].map((each) => Math.round(each));
    }
    // The first call on a GPU changes what `auto` would do.
    for (let call = 0; call < 2; call++) expect(await step(2)).toEqual([14, 2, 4, 6]);
    forward.mockClear();
    put(x.fill(2));
    expect(await step(2)).toEqual([12, 4, 4, 4]);
    expect(forward).not.toHaveBeenCalled();
    expect(await step(3)).toEqual([24, 12, 12, 12]);
    expect(await step(3, 2)).toEqual([16, 12, 12, 0]);
    expect(await step(3, 2, other)).toEqual([16, 0, 0, 0]);
    const weights = [1];
    for (; weights[0] < 3; weights[0]++) expect((await step(3, 2, x, weights))[1]).toBe(12 * weights[0]);
    forward.mockRestore();
  });

  it('takes care when a NaN first comes out of a plan that it repeats', async () => {
    class Lengths extends Squares {
      override run() {
        this.loss[0] += Math.sqrt(this.x[this.getGlobalId()] ** 2);
      }
    }
    const kernel = new Lengths();
    for (const first of [1, -1, 1, 0, -1, 0]) {
      kernel.x[0] = first;
      const [slopes] = await gradient(kernel.loss, [kernel.x], () => kernel.execute(3, { backend }));
      expect(slopes[0]).toBeCloseTo(first, 5);
    }
  });

  it('gives ties to the first', async () => {
    const [x, out] = [new Float32Array([0, 2, 2, 0]), new Float32Array(3)];
    class Ties extends Kernel {
      run() {
        const i = this.getGlobalId();
        out[0] += Math.max(0, x[i]) + Math.abs(x[i]) + Math.sqrt((x[i] - 2) ** 2);
        out[1] = Math.max(out[1], x[i]);
      }
    }
    const calls = () => [new Ties().execute(4, { backend }), max(x, { out: out.subarray(2), backend })];
    expect(listsOf(await gradient(out, [x], calls, { weights: [1, 10, 100] }))).toEqual([[-1, 112, 2, -1]]);
  });

  it('gives ties in a long loop to the first operand, and passes a NaN on', async () => {
    const [x, out] = [Float32Array.of(0, 3, 1, 3, 0, 2), new Float32Array(2)];
    class Extremes extends Kernel {
      run() {
        let [most, least] = [-Infinity, Infinity];
        for (let k = 0; k < x.length; k++) [most, least] = [Math.max(most, x[k]), Math.min(x[k], least)];
        [out[0], out[1]] = [most, least];
      }
    }
    const slopes = () => gradient(out, [x], () => new Extremes().execute(1, { backend }), { weights: [1, 10] });
    expect(listsOf(await slopes())).toEqual([[0, 1, 0, 0, 10, 0]]);
    x[2] = NaN;
    expect((await slopes())[0].some(Number.isNaN)).toBe(true);
    expect([...out]).toEqual([NaN, NaN]);
  });
});

it.runIf(backends.includes('wasm'))('gathers slab by slab where all the items would stage too much', async () => {
  const [items, steps] = [2 ** 16 + 1, 520];
  const [x, loss] = [new Float32Array(items + steps - 1), new Float32Array(1)];
  class Smooth extends Kernel {
    run() {
      let mean = 0;
      for (let k = 0; k < 520; k++) mean = 0.99 * mean + x[this.getGlobalId() + k];
      loss[0] += mean;
    }
  }
  let slopes = x;
  const { kernels } = await watching(async () => {
    [slopes] = await gradient(loss, [x], () => new Smooth().execute(items, { backend: 'wasm' }));
  });
  expect(kernels.some(hasAtomics)).toBe(false);
  const series = (terms: number) => (1 - 0.99 ** terms) / 0.01;
  const wanted = (i: number) => series(Math.min(steps, x.length - i)) - series(Math.max(0, steps - 1 - i));
  expect(slopes.findIndex((slope, i) => !(Math.abs(slope - wanted(i)) < 1e-2))).toBe(-1);
});

it('clears no adjoint between the passes of a stencil', async () => {
  const [now, next] = [new Float32Array(8), new Float32Array(8)];
  class Shift extends Kernel {
    run() {
      const i = this.getGlobalId();
      next[i] = i > 0 ? 0.5 * (now[i] + now[i - 1]) : now[i];
    }
  }
  const chore = vi.spyOn(Machine.prototype, 'chore');
  const weights = [0, 0, 0, 0, 0, 0, 0, 16];
  const results = await gradient(now, [now], () => new Shift().execute(8, { passes: 4, swap: [now, next] }), {
    weights,
  });
  expect(listsOf(results)).toEqual([[0, 0, 0, 1, 4, 6, 4, 1]]);
  expect(chore.mock.calls.map(([name]) => name)).not.toContain('clear');
  chore.mockRestore();
});

it('gives zeros for an input that is not used, and may overwrite an input with its result', async () => {
  const kernel = new Squares();
  const { x, loss } = kernel;
  const results = await gradient(loss, [x, [5], loss], () => kernel.execute(3), { out: [x, [7], new Float64Array(1)] });
  expect(listsOf(results)).toEqual([[2, 4, 6], [0], [1]]);
});

it('draws the same numbers in both sweeps without a seed', async () => {
  class Noise extends Squares {
    override run() {
      this.loss[0] += this.x[0] * Math.random();
    }
  }
  const kernel = new Noise(Float32Array.of(2));
  const losses = new Set<number>();
  for (let call = 0; call < 3; call++) {
    const [[slope]] = await gradient(kernel.loss.fill(0), [kernel.x], () => kernel.execute(50));
    expect(2 * slope).toBeCloseTo(kernel.loss[0], 3);
    losses.add(kernel.loss[0]);
  }
  expect(losses.size).toBe(3);
});

it('makes two plain products of a layer', async () => {
  const [a, b, out] = [45, 70, 35].map((length) => new Float32Array(length).fill(0.1));
  const { kernels } = await watching(() => gradient(out, [a, b], () => new Layer(a, b, out).execute([7, 5])));
  expect(kernels.filter(({ name }) => name === 'Layer gather')).toHaveLength(3);
  expect(kernels.some(hasAtomics)).toBe(false);
});

it('keeps about the root of the number of passes', async () => {
  const bytesFor = async (passes: number) => {
    const kernel = new Decay(new Float32Array(64).fill(1));
    let slope = 0;
    const { bytes } = await watching(async () => {
      [[slope]] = await gradient(kernel.x, [kernel.x], () => kernel.execute(64, { passes }));
    });
    expect(slope).toBeCloseTo((1 + 1e-4 * passes) ** -2, 3);
    return bytes;
  };
  expect(await bytesFor(2500)).toBeLessThan(6 * (await bytesFor(100)));
});

it('takes a million iterations in no more memory than a few', async () => {
  const [rate, state] = [new Float64Array([1e-6]), new Float64Array([1, 2])];
  class Growth extends Kernel {
    run() {
      let steps = 0;
      while (steps++ < 1e6 && state[0] < 100) for (let k = 0; k < state.length; k++) state[k] *= 1 + rate[0];
    }
  }
  let results: Float64Array[] = [];
  const { bytes } = await watching(
    async () => (results = await gradient(state, [state, rate], () => new Growth().execute(1, { backend: 'js' }))),
  );
  expect(results[0][0]).toBeCloseTo((1 + 1e-6) ** 1e6, 6);
  expect(results[1][0] / 1e6).toBeCloseTo((1 + 1e-6) ** (1e6 - 1), 6);
  expect(bytes).toBeLessThan(10_000);
});

describe('a long loop that overwrites a few elements in any order', () => {
  /** Rotations, so that nothing grows or fades. */
  function mix(state: Floats, first: number, angle: number, steps: number) {
    for (let [step, key] = [0, first + 1]; step < steps; step++) {
      key = (Math.imul(key, 1664525) + 1013904223) | 0;
      const [i, j] = [first + (key >>> 30), first + 4 + ((key >>> 20) & 3)];
      const [a, b] = [state[i], state[j]];
      state[i] = ((1 - angle * angle) * a + 2 * angle * b) / (1 + angle * angle);
      state[j] = ((1 - angle * angle) * b - 2 * angle * a) / (1 + angle * angle);
    }
  }
  class InPlace extends Kernel {
    constructor(
      readonly x: Floats,
      readonly angle: Floats,
      readonly steps: number,
    ) {
      super();
    }
    run() {
      mix(this.x, 8 * this.getGlobalId(), 1e-4 * this.angle[0], this.steps);
    }
  }
  class Nested extends InPlace {
    override run() {
      const own = Float64Array.from({ length: 8 }, (_, k) => this.x[8 * this.getGlobalId() + k]);
      for (let k = 1; k < 8; k++) own[k] *= own[k - 1];
      for (let round = 0; round < 6; round++) if (round % 3 > 0) mix(own, 0, 1e-4 * this.angle[0] * own[0], this.steps);
      this.x.set(own, 8 * this.getGlobalId());
    }
  }
  const programOf =
    (Class: typeof InPlace, items: number, steps: number): Program =>
    ({ random }) => {
      const [x, angle] = [random(8 * items, 0.5, 1), random(1, 1, 2)];
      return { out: x, inputs: [x, angle], calls: (run) => run(new Class(x, angle, steps), items) };
    };

  it.each([
    ['in place', programOf(InPlace, 2, 40_000)],
    ['inside a branch and a loop', programOf(Nested, 1, 35_000)],
  ])('has the right slopes %s', async (_, program) => {
    expect(await mismatches(program, await referenceOf(program), 'wasm', Float64Array)).toEqual([]);
  });

  it('has a log that does not grow with its length', async () => {
    const bytesFor = async (steps: number) => {
      const kernel = new InPlace(new Float64Array(8).fill(1), Float64Array.of(1), steps);
      return (await watching(() => gradient(kernel.x, [kernel.angle], () => kernel.execute(1, { backend: 'js' }))))
        .bytes;
    };
    expect(await bytesFor(4e6)).toBeLessThan(2 * (await bytesFor(1e6)));
  });
});

it.runIf(hasGpu)('leaves to `auto` a derivative whose private arrays a GPU may refuse', async () => {
  class Table extends Squares {
    override run() {
      const own = new Float32Array(1500);
      for (let k = 0; k < own.length; k++) own[(7 * k) % own.length] = this.x[k % 3];
      this.loss[0] = own[7] * own[14];
    }
  }
  const [kernel, task] = [new Table(), vi.spyOn(Machine.prototype, 'task')];
  const results = await gradient(kernel.loss, [kernel.x], () => kernel.execute(1, { backend: 'gpu' }));
  expect(listsOf(results)).toEqual([[0, 3, 2]]);
  expect(task.mock.calls.find(([{ name }]) => name === 'Table gradient')![2].backend).toBe('auto');
  task.mockRestore();
});

it('recomputes a lone loop through every level of its checkpoints', async () => {
  const [x, loss] = [Float64Array.of(1), new Float64Array(1)];
  class Cooling extends Kernel {
    run() {
      let heat = x[0];
      while (heat > 0.1) heat /= 1 + 2e-6 * heat;
      loss[0] = heat;
    }
  }
  // The reciprocal grows by a constant, for 4.5 million steps.
  const [[slope]] = await gradient(loss, [x], () => new Cooling().execute(1, { backend: 'js' }));
  expect(slope).toBeCloseTo(loss[0] ** 2, 9);
});

it('keeps no checkpoints of a variable that does not depend on the inputs', async () => {
  class Polynomial extends Squares {
    override run() {
      let [value, power] = [0, 1];
      for (let k = 0; k < this.x.length; k++, power *= this.getGlobalId()) value += this.x[k] * power;
      this.loss[0] += value;
    }
  }
  const kernel = new Polynomial(new Float32Array(6));
  let slopes = kernel.x;
  const { kernels } = await watching(
    async () => ([slopes] = await gradient(kernel.loss, [kernel.x], () => kernel.execute(3))),
  );
  expect([...slopes]).toEqual([3, 3, 5, 9, 17, 33]);
  expect(kernels.some(({ body }) => someStmt(body, ({ kind }) => kind === 'allocate'))).toBe(false);
});

it('serves sizes that keep changing', async () => {
  class Window extends Squares {
    span = 0;
    override run() {
      const i = this.getGlobalId();
      for (let k = 0; k < this.span; k++) this.loss[0] += this.x[i + k] ** 2;
    }
  }
  const kernel = new Window(new Float32Array(20).fill(1));
  for (kernel.span = 1; kernel.span < 16; kernel.span++) {
    const [slopes] = await gradient(kernel.loss, [kernel.x], () => kernel.execute(2));
    expect([slopes[0], slopes[kernel.span], slopes.reduce((a, b) => a + b)]).toEqual([2, 2, 4 * kernel.span]);
  }
});

describe('refusals', () => {
  const kernel = new Squares();
  const { x, loss } = kernel;

  it('of a callback that waits', async () => {
    const later = () => kernel.execute(3).then(() => void kernel.execute(3));
    const waiting = () => kernel.execute(3).then(() => kernel.execute(3));
    for (const calls of [async () => void kernel.execute(3), later, waiting])
      await expect(gradient(loss, [x], calls)).rejects.toMatchObject({ code: 'bad-option' });
  });

  it('of bad arguments', async () => {
    await expect(gradient(loss, [new Int32Array(1) as never], () => {})).rejects.toThrow(
      /inputs\[0\] is an Int32Array/,
    );
    await expect(gradient(loss, [x], () => {}, { out: [loss] })).rejects.toThrow(/out\[0\] has length 1/);
    await expect(gradient(loss, [x], () => {}, { weights: x })).rejects.toThrow(/weights has length 3/);
  });

  it('of a call that is refused or that faults', async () => {
    await expect(gradient(loss, [x], () => void kernel.execute(-1))).rejects.toMatchObject({ code: 'bad-range' });
    const calls = () => [kernel.execute(4), sum(x, { out: loss })];
    await expect(gradient(loss, [x], calls)).rejects.toMatchObject({ code: 'out-of-bounds', index: 3 });
  });

  it('of bits, with the line', async () => {
    class Bits extends Squares {
      override run() {
        const float = new Float32Array(1);
        const word = new Int32Array(float.buffer);
        float[0] = this.x[0];
        word[0] += 1 << 23;
        this.loss[0] = float[0];
      }
    }
    const sorted = () => [sort(x), kernel.execute(2)];
    for (const calls of [() => new Bits(x, loss).execute(1), sorted, () => [put(x), kernel.execute(3)]])
      await expect(gradient(loss, [x], calls)).rejects.toThrow(/cannot be differentiated at .*gradient\.test\.ts:\d+/);
    release(x);
  });

  it('of an input that was compiled in', async () => {
    const factors = Object.freeze([2, 3]);
    class Scaled extends Kernel {
      run() {
        loss[0] += factors[this.getGlobalId()];
      }
    }
    await expect(gradient(loss, [factors as number[]], () => new Scaled().execute(2))).rejects.toThrow(
      /was compiled in/,
    );
  });
});
