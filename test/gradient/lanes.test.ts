/** The gradients of parameters that whole gangs share, on `wasm`. */
import { Kernel } from 'runwide';
import { gradient } from 'runwide/gradient';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import type { Stmt } from '../../packages/compiler/src/ir/nodes.js';
import { validateBlock } from '../../packages/compiler/src/ir/validate.js';
import { someStmt } from '../../packages/compiler/src/ir/walk.js';
import { emitWasm } from '../../packages/compiler/src/targets/wasm/emit.js';
import { lanesOfBlock } from '../../packages/compiler/src/targets/wasm/layout/loop-roles.js';
import { mismatches, referenceOf, type Floats, type Program } from './differences.js';
import { gradientsOf, sourceOf } from './lanes.js';

process.env.RUNWIDE_THREADS = '3';
vi.mock('../../packages/compiler/src/targets/wasm/emit.js', { spy: true });
beforeEach(() => void vi.stubEnv('RUNWIDE_PASSES', 'eager'));
afterEach(() => vi.unstubAllEnvs());

const bodies = () => vi.mocked(emitWasm).mock.calls.map(([{ versions }]) => versions[0].body);
const hasMade = (test: (stmt: Stmt) => boolean) => bodies().some((body) => someStmt(body, test));

it('random losses have the gradients that they have on js, where lanes are summed early', async () => {
  const seeds = [2, 5, 10, 12];
  for (const [i, gradientOn] of gradientsOf(seeds).entries()) {
    vi.mocked(emitWasm).mockClear();
    const [got, wanted] = [await gradientOn('wasm'), await gradientOn('js')];
    const error = Math.max(...got.map((slope, at) => Math.abs(slope - wanted[at])));
    expect(error, sourceOf(seeds[i])).toBeLessThan(1e-5 * Math.max(...wanted.map(Math.abs)));
    expect(hasMade((stmt) => stmt.kind === 'subgroup' && stmt.op === 'add')).toBe(true);
    bodies().forEach((body) => validateBlock(body));
  }
});

class Ratings extends Kernel {
  rank = 43;
  rows = Int32Array.from({ length: 160 }, (_, i) => (i * i) % 7);
  constructor(
    readonly factors: Floats,
    readonly out: Floats,
  ) {
    super();
  }
  run() {
    const { factors, rank } = this;
    const i = this.getGlobalId();
    const [user, film] = [this.rows[2 * i], this.rows[2 * i + 1]];
    let sum = 0;
    for (let k = 0; k < rank; k++) sum += factors[user * rank + k] * factors[film * rank + k];
    this.out[0] += Math.sin(sum + i);
  }
}

it.each([Float32Array, Float64Array])('rows that data picks take their terms as vectors: %o', async (Type) => {
  const program: Program = ({ random, zeros }) => {
    const kernel = new Ratings(random(7 * 43), zeros(1));
    return { out: kernel.out, inputs: [kernel.factors], calls: (run) => run(kernel, 80) };
  };
  vi.mocked(emitWasm).mockClear();
  expect(await mismatches(program, await referenceOf(program), 'wasm', Type)).toEqual([]);
  expect(hasMade((stmt) => !!lanesOfBlock(stmt) && someStmt([stmt], ({ kind }) => kind === 'atomic'))).toBe(true);
});

it('an exponential keeps the least normal slopes, and passes on no subnormal one', async () => {
  const [x, loss] = [Float32Array.of(-87, -88, -100, NaN), new Float32Array(1)];
  class Total extends Kernel {
    run() {
      loss[0] += Math.exp(x[this.getGlobalId()]);
    }
  }
  const [slopes] = await gradient(loss, [x], () => void new Total().execute(4, { backend: 'wasm' }));
  expect(slopes[0] / Math.exp(-87)).toBeCloseTo(1, 5);
  expect([...slopes.subarray(1)]).toEqual([0, 0, NaN]);
});

class Attention extends Kernel {
  depth = 15;
  constructor(
    readonly queries: Floats,
    readonly keys: Floats,
    readonly out: Floats,
  ) {
    super();
  }
  run() {
    const { depth } = this;
    const i = this.getGlobalId();
    let most = 0;
    for (let j = 0; j < 6; j++) {
      let score = 0;
      for (let k = 0; k < depth; k++) score += this.queries[i * depth + k] * this.keys[j * depth + k];
      most = Math.sin(most + score);
    }
    this.out[0] += most;
  }
}

it("an item's own row takes its terms in a private array", async () => {
  const program: Program = ({ random, zeros }) => {
    const kernel = new Attention(random(290 * 15, -0.3, 0.3), random(6 * 15), zeros(1));
    return { out: kernel.out, inputs: [kernel.queries, kernel.keys], calls: (run) => run(kernel, 290) };
  };
  vi.mocked(emitWasm).mockClear();
  expect(await mismatches(program, await referenceOf(program), 'wasm', Float32Array)).toEqual([]);
  expect(hasMade((stmt) => stmt.kind === 'allocate' && stmt.array.name === 'd_queries')).toBe(true);
});

class Channels extends Kernel {
  constructor(
    readonly signal: Floats,
    readonly weights: Floats,
    readonly out: Floats,
  ) {
    super();
  }
  run() {
    const [x, to] = [this.getGlobalId(0), this.getGlobalId(1)];
    let sum = 0;
    for (let from = 0; from < 8; from++) {
      for (let tap = 0; tap < 5; tap++) {
        const at = x + tap - 2;
        if (at >= 0 && at < 40) sum += this.signal[from * 40 + at] * this.weights[(to * 8 + from) * 5 + tap];
      }
    }
    this.out[to * 40 + x] = Math.sin(sum);
  }
}

it("the gathers of a convolution's weights run along its channels", async () => {
  const program: Program = ({ random, zeros }) => {
    const kernel = new Channels(random(8 * 40), random(9 * 8 * 5), zeros(9 * 40));
    return { out: kernel.out, inputs: [kernel.signal, kernel.weights], calls: (run) => run(kernel, [40, 9]) };
  };
  expect(await mismatches(program, await referenceOf(program), 'wasm', Float32Array)).toEqual([]);
});
