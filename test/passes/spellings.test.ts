import { afterEach, expect, test, vi } from 'vitest';
import { visitAccesses, visitStmts } from '../../packages/compiler/src/ir/walk.js';
import { check } from '../fuzz/check.js';
import { load, type Loaded } from '../fuzz/load.js';
import { code, type Program } from '../fuzz/program.js';
import { Dice } from '../support/dice.js';
import { backends } from '../support/index.js';
import { equal, lessThan, SPELLINGS } from './spellings.js';
import { scheduled } from './support.js';

afterEach(() => vi.unstubAllEnvs());

const NAMES = Object.keys(SPELLINGS);

/** `shape` decides what the kernel does, and `style` how its guards are written. */
function randomSum(shape: Dice, style: Dice, spelling: string): Program {
  const n = shape.pick([96, 128, 200]);
  const element = shape.pick(['Float32Array', 'Int32Array']);
  const [term, size] = shape.pick<[string, Program['size']]>([
    ['a[y * n + k] + b[k * n + x]', [n, n]],
    ['Math.abs(a[x * n + k] - b[y * n + k])', [n, n]],
    ['a[x * n + k] - b[k]', [n]],
    ['(a[k] - a[x]) + (b[k] - b[x]) + Math.abs(a[k] - b[x])', [n]],
  ]);
  const guard = size.length > 1 && shape.chance(0.5) ? `if (${lessThan(style, 'x', 'y')}) return;` : '';
  const skip = size.length === 1 && shape.chance(0.6) ? `if (${equal(style, 'k', 'x')}) continue;` : '';
  const add = element === 'Int32Array' ? `sum = (sum + (${term})) | 0;` : `sum += ${term};`;
  const body = code`return new (class extends Kernel {
    n = ${n}; a = new ${element}(${n * n}); b = new ${element}(${n * n}); out = new ${element}(${n * n});
    run() {
      const { a, b, n } = this;
      const [x, y] = [this.getGlobalId(0), this.getGlobalId(1)];
      ${guard}
      let [sum, c] = [0, 0];
      ${SPELLINGS[spelling](shape.pick(['0', '0', '4']), shape.pick(['n', `${n}`]), skip + add)}
      this.out[y * n + x] = sum;
    }
  })();`;
  return { body, size };
}

/** What the proofs left, and what the passes made of the kernel once its loops were in normal form. */
async function outcomeOf({ compiled, program }: Loaded) {
  const { kernel, specialised, notes, workgroupSize } = await scheduled(compiled(), program.size as number[]);
  let [unproven, barriers, branches] = [0, 0, 0];
  visitStmts(specialised.body, ({ kind }) => (unproven += Number(kind === 'check')));
  visitAccesses(specialised.body, ({ inBounds }) => (unproven += Number(!inBounds)));
  visitStmts(kernel.body, ({ kind }) => {
    barriers += Number(kind === 'barrier');
    branches += Number(kind === 'if');
  });
  const fired = notes.filter(({ pass, fired }) => fired && pass !== 'straighten' && pass !== 'unroll');
  return { unproven, barriers, branches, workgroupSize, passes: fired.map(({ pass, text }) => `${pass}: ${text}`) };
}

const SEEDS = [1, 2, 3, 4, 5, 6, 7, 8];

test.each(SEEDS)(
  'a random loop and its guards get one schedule and the same proofs in any spelling: %i',
  async (seed) => {
    const names = ['<', ...NAMES.filter((_, i) => (i + seed) % 3 === 0)];
    const [plain, ...others] = load(names.map((name, i) => randomSum(new Dice(seed), new Dice(seed * 100 + i), name)));
    const wanted = await outcomeOf(plain);
    expect(wanted.unproven).toBe(0);
    for (const [i, other] of others.entries()) expect.soft(await outcomeOf(other), names[i + 1]).toEqual(wanted);
  },
);

const WINDOWS = {
  'a constant bound and a field': `for (let t = 0; t < 8 && t < n / 32; t++) sum += a[y * n + Math.min(x + t, n - 1)];`,
  'two bounds': `for (let q = Math.max(0, y - 2); q <= y + 2 && q < n; q++)
    for (let p = Math.max(0, x - 2); p < x + 3 && p < n; p++) sum += a[q * n + p];`,
  'clamped bounds': `for (let q = Math.max(0, y - 2); q <= Math.min(n - 1, y + 2); q++)
    for (let p = Math.max(0, x - 2); p <= Math.min(n - 1, x + 2); p++) sum += a[q * n + p];`,
  'one flat loop': `for (let t = 0; t < 25; t++) {
    const [p, q] = [x + (t % 5) - 2, y + Math.floor(t / 5) - 2];
    if (p >= 0 && p < n && q >= 0 && q < n) sum += a[q * n + p];
  }`,
};

test.each(Object.entries(WINDOWS))('a stencil with %s is proven, and gets an interior', async (_, loops) => {
  const body = code`return new (class extends Kernel {
    n = 128; a = new Float32Array(128 * 128); out = new Float32Array(128 * 128);
    run() {
      const { a, n } = this;
      const [x, y] = [this.getGlobalId(0), this.getGlobalId(1)];
      let sum = 0;
      ${loops}
      this.out[y * n + x] = sum;
    }
  })();`;
  const { unproven, passes } = await outcomeOf(load([{ body, size: [128, 128] }])[0]);
  expect(unproven).toBe(0);
  expect(passes.join()).toMatch(/interior.*share/);
});

/** A loop that may be empty, run backwards or pass the end of its array, that jumps, and whose counter is read afterwards. */
function awkwardLoop(dice: Dice, spelling: string): Program {
  const [from, to] = [
    dice.pick(['0', 'this.low', 'x', 'x - 3', '2']),
    dice.pick(['this.high', 'x + 2', '9', '70', 'this.a[x]']),
  ];
  const jump = dice.pick(['', '', 'if (k % 3 === 1) continue;', 'if (k === x + 4) break;']);
  // A test by `!==` may never be met.
  const fuse = spelling.includes('==') ? 'if (++trips > 80) break;' : '';
  const step = dice.pick(['hash = (Math.imul(hash, 31) + k) | 0;', 'hash = (hash + k) | 0;']);
  const body = code`return new (class extends Kernel {
    low = ${dice.pick([0, 1, -2])}; high = ${dice.pick([0, 1, 12, 75, -1])};
    a = Int32Array.from({ length: ${dice.pick([12, 80])} }, (_, i) => (i * 7) % 11); out = new Int32Array(24);
    vary() { this.high = ${dice.pick([0, 5, 68])}; }
    run() {
      const x = this.getGlobalId();
      let [hash, c, trips] = [1, 0, 0];
      ${SPELLINGS[spelling](from, to, fuse + jump + step)}
      this.out[2 * x] = hash;
      ${dice.chance(0.7) ? 'this.out[2 * x + 1] = c;' : ''}
    }
  })();`;
  return { body, size: [12] };
}

test.each([1, 2, 3])("every spelling gives JavaScript's answer, whatever its bounds: %i", async (seed) => {
  vi.stubEnv('RUNWIDE_PASSES', 'eager');
  const dice = new Dice(seed);
  const loaded = load(NAMES.map((name) => awkwardLoop(dice, name)));
  for (const [i, each] of loaded.entries()) {
    const chosen = backends.filter((backend) => backend !== 'gpu' || i % 3 === seed % 3);
    expect.soft(await check(each, chosen), NAMES[i]).toBeUndefined();
  }
});
