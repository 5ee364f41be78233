/** Long code in doubles, which a shader interprets so that it has each routine once. */
import { Kernel, localArray, Range } from 'runwide';
import { gradient } from 'runwide/gradient';
import { describe, expect, test } from 'vitest';
import { expectToMatchJavaScript, hasGpu } from '../support/index.js';
import { GPU, useWatchedDevice } from './device.js';

const wobble = (x: number, y: number) => ((x * 0.3 + y * y * 0.1) * x - 0.7 * y) * 0.4 + 0.1;

/** Gives the most times that a shader calls the routine for a product. */
async function productsIn(work: () => Promise<unknown>) {
  const { modules } = await useWatchedDevice();
  await work();
  return Math.max(...modules.map((code) => code.split('mulF64(').length - 2));
}

class Wanders extends Kernel {
  x = Float64Array.from({ length: 8 }, (_, i) => Math.sin(i));
  out = new Float64Array(8);
  reach = 7;
  run() {
    const i = this.getGlobalId();
    let [a, b] = [this.x[i], 0.5];
    rounds: for (let round = 0; wobble(a, b) < 10 && round < 5; round++) {
      const seen = new Float64Array(3);
      for (let k = 0; k <= i; k++) {
        seen[k % 3] += wobble(a, this.x[k]);
        if (seen[0] > 0.4) continue rounds;
        if (k + round === 9) break rounds;
        if (k === 2) continue;
        [a, b] = [b, a > b ? wobble(b, seen[1]) : a];
      }
      a = wobble(seen[2], this.x[this.reach + Math.floor(a * a * 1e-3)]);
    }
    this.out[i] = wobble(a, b);
  }
}

describe.runIf(hasGpu)('interpreted doubles', () => {
  test("give JavaScript's bits through loops, jumps and private arrays, and report a fault", async () => {
    expect(await productsIn(() => expectToMatchJavaScript(() => new Wanders(), 8, { backends: ['gpu'] }))).toBe(1);
    const faulty = Object.assign(new Wanders(), { reach: 8 });
    await expect(faulty.execute(8, GPU)).rejects.toMatchObject({ code: 'out-of-bounds', index: 8 });
  });

  test('leave barriers where a whole group reaches them', async () => {
    class Exchanges extends Wanders {
      tile = localArray(Float64Array, 4);
      override run() {
        const lane = this.getLocalId();
        let own = wobble(wobble(this.x[this.getGlobalId()], 1), 2);
        for (let time = 0.1; time < this.reach; time *= 3.3) {
          this.tile[lane] = wobble(wobble(own, time * 0.1), own);
          this.localBarrier();
          own = wobble(this.tile[3 - lane], wobble(own, 0.2));
          this.localBarrier();
        }
        this.out[this.getGlobalId()] = own;
      }
    }
    const [onGpu, onJs] = [new Exchanges(), new Exchanges()];
    expect(await productsIn(() => onGpu.execute(Range.create(8, 4), GPU))).toBeLessThan(8);
    await onJs.execute(Range.create(8, 4), { backend: 'js' });
    expect(onGpu.out).toEqual(onJs.out);
  });

  test('serve a gradient that scatters several sums', async () => {
    class Scatters extends Wanders {
      keys = Int32Array.of(0, 4, 4, 1, 0, 2, 4, 3);
      override run() {
        const [i, x] = [this.getGlobalId(), this.x];
        const at = this.keys[i];
        this.out[i] = wobble(wobble(x[at], x[at + 1]), wobble(x[at + 2], x[at + 3]));
      }
    }
    const slopes: Float64Array[] = [];
    async function run(backend: 'js' | 'gpu') {
      const kernel = new Scatters();
      const weights = [...kernel.x];
      slopes.push(...(await gradient(kernel.out, [kernel.x], () => kernel.execute(8, { backend }), { weights })));
    }
    await run('js');
    await run('gpu');
    expect(Math.max(...slopes[0].map((slope, i) => Math.abs(slope - slopes[1][i])))).toBeLessThan(1e-14);
  });
});
