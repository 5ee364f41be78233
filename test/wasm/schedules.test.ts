/** Gangs whose rows share loads, and lanes along an item's loops. */
import { Kernel } from 'runwide';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { randomMatrices } from '../../bench/workloads/matrix-product.js';
import { spellings } from '../../bench/workloads/spellings.js';
import type { Block } from '../../packages/compiler/src/ir/nodes.js';
import { validateBlock } from '../../packages/compiler/src/ir/validate.js';
import { arraysOf, someStmt } from '../../packages/compiler/src/ir/walk.js';
import { emitWasm } from '../../packages/compiler/src/targets/wasm/emit.js';
import { Divergence } from '../../packages/compiler/src/targets/wasm/layout/divergence.js';
import type { Layout } from '../../packages/compiler/src/targets/wasm/layout/layout.js';
import { lanesOfBlock } from '../../packages/compiler/src/targets/wasm/layout/loop-roles.js';
import { check } from '../fuzz/check.js';
import { programFor } from '../fuzz/families.js';
import { load } from '../fuzz/load.js';
import { expectToMatchJavaScript, randomFloats } from '../support/index.js';

vi.mock('../../packages/compiler/src/targets/wasm/emit.js', { spy: true });
beforeEach(() => void vi.stubEnv('RUNWIDE_PASSES', 'eager'));
afterEach(() => vi.unstubAllEnvs());

const onWasm = { backends: ['wasm'] } as const;
const latest = (): Layout => vi.mocked(emitWasm).mock.lastCall![0];
const packsIn = (body: Block, packs: number) => someStmt(body, (stmt) => lanesOfBlock(stmt)?.packs === packs);

const ACTIONS = {
  layers: {
    'padded panels': ({ versions }) => versions[0].probes !== undefined,
    'rows along the third axis': ({ axes, gangAxes }) => gangAxes?.[1] === axes[2],
    'rows within a flat range': ({ rowLength, versions }) => !!rowLength && versions[0].gangShape.rows > 1,
    'panels that are filled again': ({ versions: [{ columns }] }) =>
      !!columns?.panels.length && columns.key.kind !== 'const',
    'fewer than four rows': ({ versions }) => [2, 3].includes(versions[0].gangShape.rows),
    'rows under masks at the edges': ({ versions }) => versions[1]?.gangShape.rows > 1,
  },
  'own-rows': {
    'four packs': ({ versions }) => packsIn(versions[0].body, 4),
    'two packs': ({ versions }) => packsIn(versions[0].body, 2),
    'one pack': ({ versions }) => packsIn(versions[0].body, 1),
  },
} satisfies Record<string, Record<string, (layout: Layout) => boolean>>;

test.each(['layers', 'own-rows'] as const)(
  "random %s take every action, and give JavaScript's answer",
  async (family) => {
    const waiting = new Map<string, (layout: Layout) => boolean>(Object.entries(ACTIONS[family]));
    for (const [seed, loaded] of load(Array.from({ length: 20 }, (_, i) => programFor(i, family))).entries()) {
      expect(await check(loaded, ['wasm']), `seed ${seed}`).toBeUndefined();
      for (const { body } of latest().versions) validateBlock(body);
      for (const [action, isTaken] of waiting) if (isTaken(latest())) waiting.delete(action);
    }
    expect([...waiting.keys()]).toEqual([]);
  },
);

test('padding keeps the sign of a zero, and a weight that is not finite within its reach', async () => {
  class Filter extends Kernel {
    signal = new Float32Array(3 * 21);
    weights = Float32Array.from({ length: 8 * 9 }, (_, i) => (i === 9 ? Infinity : i % 3 === 0 ? -1 : -2));
    bias = new Float32Array(8).fill(-0);
    out = new Float32Array(8 * 21);
    constructor(first: number) {
      super();
      this.weights[0] = first;
      this.signal[10] = 1;
    }
    run() {
      const [x, o] = [this.getGlobalId(0), this.getGlobalId(1)];
      let sum = this.bias[o];
      for (let c = 0; c < 3; c++)
        for (let k = -1; k <= 1; k++)
          if (x + k >= 0 && x + k < 21) sum += this.signal[c * 21 + x + k] * this.weights[o * 9 + c * 3 + k + 1];
      this.out[o * 21 + x] = sum;
    }
  }
  await expectToMatchJavaScript(() => new Filter(1), [21, 8], onWasm);
  expect(latest().versions[0].probes).toBeDefined();
});

test('padding loads no weight that is missing', async () => {
  class Short extends Kernel {
    signal = randomFloats(8 * 8);
    // The last tap of the last filter is never inside.
    weights = randomFloats(8 * 80 - 1);
    out = new Float32Array(8 * 8);
    run() {
      const [x, o] = [this.getGlobalId(0), this.getGlobalId(1)];
      let sum = 0;
      for (let c = 0; c < 8; c++)
        for (let k = 0; k < 10; k++)
          if (x + k < 8) sum += this.signal[c * 8 + x + k] * this.weights[o * 80 + c * 10 + k];
      this.out[o * 8 + x] = sum;
    }
  }
  await expectToMatchJavaScript(() => new Short(), [8, 8], { ...onWasm, tolerance: 1e-5 });
});

test('a counter that a quotient of the id chooses is not taken for a fixed one', async () => {
  class Matches extends Kernel {
    a = Int32Array.from({ length: 16 * 40 }, (_, i) => (i % 5) - 2);
    b = Int32Array.from({ length: 3 * 40 * 16 }, (_, i) => (i % 7) - 3);
    counts = new Int32Array(3);
    kept = new Int32Array(3 * 128);
    run() {
      const [x, row] = [this.getGlobalId(0), this.getGlobalId(1)];
      const [batch, y] = [Math.floor(row / 8), row % 8];
      let sum = 0;
      for (let k = 0; k < 40; k++) sum = (sum + Math.imul(this.a[y * 40 + k], this.b[(batch * 40 + k) * 16 + x])) | 0;
      if (sum > 0) this.kept[batch * 128 + Atomics.add(this.counts, batch, 1)] = batch + 1;
    }
  }
  await expectToMatchJavaScript(() => new Matches(), [16, 24], onWasm);
  expect(latest().versions[0].gangShape.rows).toBe(4);
});

test('a fault in a lane names the item, and the first bad index', async () => {
  class Sparse extends Kernel {
    columns = Int32Array.from({ length: 40 * 100 }, (_, i) => (i === 2337 ? 77 : i === 2339 ? -1 : i % 50));
    x = randomFloats(50);
    out = new Float32Array(40);
    run() {
      const row = this.getGlobalId();
      let sum = 0;
      for (let k = 0; k < 100; k++) sum += this.x[this.columns[row * 100 + k]];
      this.out[row] = sum;
    }
  }
  await expect(new Sparse().execute(40, { backend: 'wasm' })).rejects.toMatchObject({ index: 77, item: [23] });
  expect(packsIn(latest().versions[0].body, 4)).toBe(true);
});

/** In item 5, iteration 41 fails the first check of a round, and iteration 38 the second. */
const strays = (at: number) => Int32Array.from({ length: 8 * 100 }, (_, i) => (i === 500 + at ? 1000 + at : i % 50));

class Gathering extends Kernel {
  first = strays(41);
  second = strays(38);
  x = randomFloats(50);
  rows = randomFloats(8 * 100);
  wide = randomFloats(9 * 100);
  out = new Float32Array(8);
  /** Loads that make lanes along the row pay. */
  near(k: number) {
    const { wide } = this;
    return wide[k] + wide[k + 1] + wide[k + 2] + wide[k + 3] + wide[k + 4] + wide[k + 5] + wide[k + 6] + wide[k + 7];
  }
  run() {
    const row = this.getGlobalId();
    let sum = 0;
    for (let k = row * 100; k < row * 100 + 100; k++) sum += this.x[this.first[k]] * this.x[this.second[k]];
    this.out[row] = sum;
  }
}

class Guarded extends Gathering {
  override run() {
    const row = this.getGlobalId();
    let [best, at] = [Infinity, 0];
    for (let k = row * 100; k < row * 100 + 100; k++) {
      let value = this.near(k);
      if (k % 2 === 1) value += this.x[this.first[k]];
      else value += this.x[this.second[k]];
      if (value < best) [best, at] = [value, k];
    }
    this.out[row] = at;
  }
}

class Nested extends Gathering {
  override run() {
    const row = this.getGlobalId();
    let sum = 0;
    for (let k = row * 100; k < row * 100 + 100; k++)
      for (let turn = 0; turn < (k & 1) + 2; turn++)
        sum += this.near(k) * this.near(k + 8) * this.x[turn === 0 ? this.first[k] : this.second[k]];
    this.out[row] = sum;
  }
}

class InPlace extends Gathering {
  override run() {
    const at = this.getGlobalId() * 100;
    for (let k = 0; k < 100; k++) {
      this.rows[at + k] = Math.exp(this.rows[at + k] * this.x[this.first[at + k]]);
      this.rows[at + k] += this.x[this.second[at + k]];
    }
  }
}

/** A round that ran again would find what it had stored, and throw. */
class ReadsItsStores extends Gathering {
  override run() {
    const at = this.getGlobalId() * 100;
    for (let k = 0; k < 100; k++) {
      if (this.rows[at + k] >= 1) throw new Error('seen twice');
      this.rows[at + k] = Math.exp(this.rows[at + k]);
      this.rows[at + k] += this.x[this.second[at + k]];
    }
  }
}

/** Lanes make the check under the selection before they know whether the source would. */
class Labelled extends Gathering {
  override rows = Float32Array.from({ length: 8 * 100 }, (_, i) => -10 * i);
  override run() {
    const at = this.getGlobalId() * 100;
    let [best, label] = [Infinity, 0];
    for (let k = 0; k < 100; k++) {
      const value = this.x[this.first[at + k]] + this.near(at + k) + this.rows[at + k];
      if (value < best) {
        best = value;
        label = this.x[this.second[at + k]];
      }
    }
    this.out[at / 100] = label;
  }
}

test.each([Gathering, Guarded, Nested, InPlace, ReadsItsStores, Labelled])(
  'of several faults in lanes, kernel %# names the one that JavaScript meets first',
  async (Class) => {
    await expect(new Class().execute(8, { backend: 'wasm' })).rejects.toMatchObject({ index: 1038, item: [5] });
    expect(someStmt(latest().versions[0].body, (stmt) => !!lanesOfBlock(stmt))).toBe(Class !== ReadsItsStores);
    await expectToMatchJavaScript(() => new Class(), 5, { ...onWasm, tolerance: 1e-5 });
  },
);

test('every spelling of the matrix product gives the same code', async () => {
  const codes = new Set<string>();
  for (const Class of Object.values(spellings)) {
    const { a, b, c, n } = randomMatrices(72);
    await new Class(a, b, c, n).execute([n, n], { backend: 'wasm' });
    codes.add(vi.mocked(emitWasm).mock.results.at(-1)!.value.bytes.join());
  }
  expect(codes.size).toBe(1);
});

test('items that leave a loop one by one keep their own counters', async () => {
  class Search extends Kernel {
    x = randomFloats(90);
    out = new Int32Array(2 * 70);
    run() {
      const i = this.getGlobalId();
      let [k, skipped] = [89, 0];
      outer: for (; k > 3; k -= 2) {
        if ((k + i) % 5 === 0) continue;
        for (let j = 0; j < (i & 3); j++) if (this.x[k - j] > 0.9 + i / 700) break outer;
        skipped++;
      }
      [this.out[2 * i], this.out[2 * i + 1]] = [k, skipped];
    }
  }
  await expectToMatchJavaScript(() => new Search(), 70, onWasm);
});

test('lanes keep a long float32 sum accurate', async () => {
  class Tenths extends Kernel {
    tenths = new Float32Array(1_000_003).fill(0.1);
    out = new Float32Array(1);
    run() {
      let sum = 0;
      for (let k = 0; k < this.tenths.length; k++) sum += this.tenths[k];
      this.out[0] = sum;
    }
  }
  await expectToMatchJavaScript(() => new Tenths(), 1, { ...onWasm, tolerance: 1e-5 });
  expect(packsIn(latest().versions[0].body, 4)).toBe(true);
});

test('a sum of doubles keeps its order beside loops that run in lanes', async () => {
  class Normalise extends Kernel {
    x = Float64Array.from(randomFloats(3 * 301), (value) => value / 3);
    out = new Float64Array(3 * 301);
    run() {
      const at = this.getGlobalId() * 301;
      let [top, total] = [-Infinity, 0];
      for (let k = 0; k < 301; k++) top = Math.max(top, this.x[at + k]);
      for (let k = 0; k < 301; k++) total += this.x[at + k];
      for (let k = 0; k < 301; k++) this.out[at + k] = (this.x[at + k] - top) / total;
    }
  }
  await expectToMatchJavaScript(() => new Normalise(), 3, onWasm);
  expect(packsIn(latest().versions[0].body, 2)).toBe(true);
});

test('a loop under a guard gives each item its own sum, whether all of a gang take it or some', async () => {
  class Causal extends Kernel {
    queries = Int32Array.from({ length: 40 * 12 }, (_, i) => (i * 7) % 11);
    keys = Int32Array.from({ length: 43 * 12 }, (_, i) => (i * 5) % 13);
    out = new Int32Array(40 * 43);
    run() {
      const [j, i] = [this.getGlobalId(0), this.getGlobalId(1)];
      let sum = -1;
      if (this.keys[j] + j <= this.queries[i] + i)
        for (let c = 0; c < 12; c++) sum += this.queries[i * 12 + c] * this.keys[j * 12 + c];
      this.out[i * 43 + j] = sum;
    }
  }
  await expectToMatchJavaScript(() => new Causal(), [43, 40], onWasm);
  expect(latest().versions[0].gangShape.rows).toBe(4);
});

test('items share a private array only while they store the same in it', async () => {
  class Tables extends Kernel {
    n = 40;
    data = randomFloats(100);
    out = new Float32Array(70 * 6);
    run() {
      const { n, data } = this;
      const i = this.getGlobalId();
      const [alike, guarded, cutShort] = [new Float32Array(n), new Float32Array(n), new Float32Array(n)];
      const [late, placed] = [new Float32Array(n), new Float32Array(n)];
      for (let k = 0; k < n; k++) {
        alike[k] = 2 * data[k];
        if (k > 0) late[k] = guarded[k - 1];
        if (data[i] > data[k]) guarded[k] = alike[k];
      }
      for (let k = 0; k < n; k++) {
        if (k > i) break;
        cutShort[k] = alike[k];
      }
      placed[i % n] = 1;
      if (i % 3 > 0) {
        const inner = new Float32Array(n);
        for (let k = 0; k < n; k++) inner[k] = alike[n - 1 - k];
        this.out[6 * i + 5] = inner[i % n];
      }
      this.out[6 * i] = alike[i % n];
      this.out[6 * i + 1] = guarded[7];
      this.out[6 * i + 2] = cutShort[20];
      this.out[6 * i + 3] = late[9];
      this.out[6 * i + 4] = placed[3];
    }
  }
  await expectToMatchJavaScript(() => new Tables(), 70, onWasm);
  const { body } = latest().versions[0];
  const divergence = new Divergence(body, { id: 'globalId', across: 0 });
  const shared = arraysOf(body).filter((array) => array.space === 'private' && !divergence.isOwn(array));
  expect(shared.map(({ name }) => name).sort()).toEqual(['alike', 'inner']);
});
