/** Neighbouring words that start at an even index, such as a complex number's. */
import { Kernel } from 'runwide';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { Dice } from '../support/dice.js';
import { expectToMatchJavaScript, hasGpu, randomFloats } from '../support/index.js';
import { scheduled } from './support.js';

beforeEach(() => void vi.stubEnv('RUNWIDE_PASSES', 'eager'));
afterEach(() => vi.unstubAllEnvs());

const ITEMS = 998;

class Conjugate extends Kernel {
  x = randomFloats(2 * ITEMS);
  out = new Float32Array(2 * ITEMS);
  to = Int32Array.from({ length: ITEMS }, (_, i) => (i * 7) % ITEMS);
  run() {
    const [i, to] = [this.getGlobalId(), this.to[this.getGlobalId()]];
    this.out[2 * to] = this.x[2 * to] + i;
    this.out[2 * to + 1] = -this.x[2 * to + 1];
  }
}

/** Each item copies between the elements of a record of its own. */
class Moves extends Kernel {
  constructor(
    readonly records: Int32Array,
    readonly stride: number,
    readonly at: { a: number; b: number; c: number; d: number; e: number; f: number },
  ) {
    super();
  }
  run() {
    const { records, at } = this;
    const start = this.stride * this.getGlobalId();
    records[start + at.a] = records[start + at.b] + 1;
    records[start + at.c] = records[start + at.d] + records[start + at.e];
    records[start + at.f] += 5;
  }
}

test('pairs at an index from data are joined', async () => {
  const { noteOf } = await scheduled(new Conjugate(), [ITEMS]);
  expect(noteOf('vectorise').text).toMatch(/loads of x and stores to out, two at a time/);
});

describe.runIf(hasGpu)('on gpu', () => {
  const GPU = { backends: ['gpu'] } as const;

  test('pairs at an index from data', () => expectToMatchJavaScript(() => new Conjugate(), ITEMS, GPU));

  test.each([ITEMS, -1])('a pair at %i names its item and its first index', async (place) => {
    const kernel = new Conjugate();
    kernel.x = new Float32Array(4 * ITEMS);
    kernel.to[5] = place;
    await expect(kernel.execute(ITEMS, { backend: 'gpu' })).rejects.toMatchObject({
      code: 'out-of-bounds',
      index: 2 * place,
      item: expect.arrayContaining([5]),
    });
  });

  test.each([1, 2, 3, 4, 5, 6])('random moves within a record, seed %i', (seed) => {
    const dice = new Dice(seed);
    const stride = dice.pick([2, 6]);
    const at = Object.fromEntries([...'abcdef'].map((name) => [name, dice.below(Math.min(stride, 4))]));
    vi.stubEnv('RUNWIDE_PASSES', 'eager,-coarsen');
    const records = () => Int32Array.from({ length: stride * ITEMS }, (_, i) => i * i);
    return expectToMatchJavaScript(() => new Moves(records(), stride, at), ITEMS, GPU);
  });
});
