/** Seeded shapes for the kernels that read their neighbours. */
import { describe, expect, it } from 'vitest';
import { weightOf } from '../../packages/compiler/src/analysis/weight.js';
import { arraysOf } from '../../packages/compiler/src/ir/walk.js';
import { unroll } from '../../packages/compiler/src/loops/unroll.js';
import { backends } from '../support/backends.js';
import { Dice } from '../support/dice.js';
import { mismatches, referenceOf, type Program } from './differences.js';
import * as kernels from './programs/neighbours.js';
import { hasAtomics, watching } from './watching.js';

/** Past a dozen shapes, a small kernel gets a derivative that serves all. */
const SEEDS = [1, 2, 3, 4, 5];
const inTurn = backends.filter((backend) => backend !== 'debug');

/** The seeds go round the back ends. Gives the kernels of the derivative. */
async function check(program: Program, seed: number, description: unknown) {
  const [backend, reference] = [inTurn[seed % inTurn.length], await referenceOf(program)];
  const { kernels: derived } = await watching(async () => {
    const found = await mismatches(program, reference, backend, backend === 'gpu' ? Float32Array : Float64Array);
    expect(found, `${JSON.stringify(description)} on ${backend}`).toEqual([]);
  });
  return derived;
}

function stencil(Class: typeof kernels.Stencil, width: number, height: number, dx: number, dy: number): Program {
  return ({ random }) => {
    const [a, b, out] = [0, 1, 2].map(() => random(width * height));
    const range = Class === kernels.Flat ? a.length : ([width, height] as const);
    return { out, inputs: [a, b], calls: (run) => run(new Class(a, b, out, width, height, dx, dy), range) };
  };
}

const EDGES = ['Stencil', 'WrappedTwice', 'Masked', 'Chosen', 'Clamped', 'Mirrored', 'Flat'] as const;

describe.each(EDGES)('the edges of %s', (name) => {
  it('take no atomics', async () => {
    expect((await check(stencil(kernels[name], 16, 8, 2, -1), 0, name)).some(hasAtomics)).toBe(false);
  });

  it.each(SEEDS)('have their terms, seed %i', async (seed) => {
    const dice = new Dice(seed + 100 * EDGES.indexOf(name));
    // Every element is sampled.
    const [width, height] =
      name === 'Masked'
        ? dice.pick([
            [8, 2],
            [4, 4],
          ])
        : dice.pick([
            [8, 3],
            [6, 4],
            [4, 6],
            [3, 7],
          ]);
    const [dx, dy] = [width, height].map((length) => dice.pick([-1, 1]) * dice.below(Math.min(4, length)));
    await check(stencil(kernels[name], width, height, dx, dy), seed, { width, height, dx, dy });
  });
});

function convolution(Class: typeof kernels.Convolution, shape: kernels.Shape): Program {
  const { side, channels, taps, stride } = shape;
  const length = Math.ceil(side / stride);
  const filters = Math.ceil(2 ** 16 / (channels * (length * taps) ** 2));
  return ({ random }) => {
    const [image, weights] = [random(channels * side ** 2), random(filters * channels * taps ** 2)];
    const out = random(filters * length ** 2);
    return {
      out,
      inputs: [image, weights],
      calls: (run) => run(new Class(image, weights, out, shape), [length, length, filters]),
    };
  };
}

describe.each(['Convolution', 'Flipped'] as const)('a strided %s', (name) => {
  it('has a gather for each phase', async () => {
    const shape = { side: 16, channels: 5, taps: 3, stride: 2, padding: 1 };
    const derived = await check(convolution(kernels[name], shape), 0, shape);
    expect(derived.filter(({ body }) => arraysOf(body).some((array) => array.name === 'd_image'))).toHaveLength(4);
  });

  it.each(SEEDS)('has every tap, seed %i', async (seed) => {
    const dice = new Dice(seed + name.length);
    const stride = dice.pick([2, 2, 3]);
    const taps = stride + 1 + dice.below(3);
    const shape = {
      side: 6 * stride + dice.below(6),
      channels: 1 + dice.below(5),
      taps,
      stride,
      padding: dice.below(taps),
    };
    await check(convolution(kernels[name], shape), seed, shape);
  });
});

describe.each(['Upwards', 'Downwards', 'InTwos'] as const)('a sweep in place, %s', (name) => {
  it.each(SEEDS)('finds the values that each iteration did, seed %i', async (seed) => {
    const dice = new Dice(seed + 100 * name.length);
    for (const store of [0, 1 + dice.below(2), 3]) {
      const offsets = { first: dice.below(4), second: dice.below(4), store };
      const program: Program = ({ random }) => {
        const [a, b, out] = [random(16 * 5), random(5), random(16 * 5)];
        return { out, inputs: [a, b], calls: (run) => run(new kernels[name](a, b, out, offsets), 5) };
      };
      // A software adapter takes long to compile the row's doubles.
      await check(program, Math.min(seed % inTurn.length, 1), offsets);
    }
  });
});

it('the sweeps of an array that the log restores are not written out', async () => {
  class Tree extends kernels.Upwards {
    override run() {
      const i = this.getGlobalId();
      const row = new Float64Array(33);
      for (let j = 0; j <= 32; j++) row[j] = this.a[i] * j;
      for (let level = 31; level >= 0; level--)
        for (let j = 0; j <= level; j++) row[j] = this.b[i] * row[j + 1] + (1 - this.b[i]) * row[j];
      this.out[i] = row[0];
    }
  }
  const program: Program = ({ random }) => {
    const [a, b, out] = [random(3), random(3, 0, 1), random(3)];
    return { out, inputs: [a, b], calls: (run) => run(new Tree(a, b, out, { first: 0, second: 0, store: 0 }), 3) };
  };
  const { body } = (await check(program, 0, 'tree')).find(({ name }) => name === 'Tree gradient')!;
  expect(weightOf(unroll(body, { trips: 64, weight: 640 }).body)).toBeLessThan(4 * weightOf(body));
});
