// Comparing a kernel with its own source, and with itself in float32.
import { get, Kernel, put } from 'runwide';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { observeCalls } from '../../packages/runtime/src/profile/observers.js';
import { Verdict } from '../../packages/tools/src/cli/verdict.js';
import { Churn, churned, Copy, ramp, Step, step } from '../queue/kernels.js';
import { backends } from '../support/index.js';

vi.stubEnv('RUNWIDE_CACHE', 'off');
afterEach(() => observeCalls(undefined));

async function verdictOn(program) {
  const verdict = new Verdict(1e-4);
  observeCalls({ onVerification: (kernel, verification) => verdict.add(kernel, verification) });
  await program();
  return verdict;
}

test.each(backends)('the verdict says that the call ran on %s', async (backend) => {
  const verdict = await verdictOn(() => new Step(ramp(4)).execute(4, { backend }));
  expect(String(verdict)).toMatch(new RegExp(`Step.data +${backend} +4 `));
});

/** The textbook variance, which cancels. */
class Spread extends Kernel {
  constructor(
    readonly prices: Float32Array,
    readonly spread = new Float32Array(prices.length - 1),
    readonly mean = new Float32Array(prices.length - 1),
  ) {
    super();
  }

  run() {
    const i = this.getGlobalId();
    const [a, b] = [this.prices[i], this.prices[i + 1]];
    this.mean[i] = (a + b) / 2;
    this.spread[i] = (a * a + b * b) / 2 - ((a + b) / 2) ** 2;
  }
}

class Bodies extends Kernel {
  bodies = [1, 2].map((x) => ({ at: { x } }));
  rows = [
    [1, 2],
    [3, 4],
  ];
  total = new Int32Array(1);

  run() {
    const i = this.getGlobalId();
    this.bodies[i].at.x += 0.1;
    this.rows[i][1] *= 2;
    Atomics.add(this.total, 0, 5);
  }
}

describe.each(backends.filter((backend) => backend !== 'debug'))('on %s', (backend) => {
  test('it names the output that float32 has spoiled, and no other', async () => {
    const prices = Float32Array.from({ length: 65 }, (_, i) => 43250 + Math.sin(i));
    const verdict = await verdictOn(() => new Spread(prices).execute(64, { backend }));
    expect(verdict.failures).toEqual(['Spread.spread']);
    expect(String(verdict)).toMatch(/Spread\.mean +\w+ +64 [^]*Failed: past the tolerance of 0.0001: Spread\.spread/);
  });

  test('it leaves no trace in plain, resident, swapped or nested data', async () => {
    const [plain, resident, from, to, bodies] = [ramp(8), put(ramp(8)), ramp(8), ramp(8).fill(3), new Bodies()];
    const verdict = await verdictOn(async () => {
      for (const data of [plain, resident]) {
        const kernel = new Step(data);
        await Promise.all([1, 2, 3].map((salt) => Object.assign(kernel, { salt }).execute(8, { backend })));
      }
      await new Copy(from, to, 1).execute(7, { backend, passes: 3, swap: [from, to] });
      await bodies.execute(2, { backend });
    });
    expect(String(verdict)).toMatch(/Step\.data +\w+ +24 +0\n[^]*Bodies\.total +\w+ +2 +0\n[^]*\n\nVerified/);
    const stepped = step(step(step(ramp(8)), 2), 3);
    expect([plain, resident, await get(resident).then((data) => data.slice())]).toEqual([stepped, stepped, stepped]);
    expect([...from]).toEqual([3, 4, 5, 6, 7, 3, 7, 3]);
    expect([bodies.bodies[1].at.x, bodies.rows[1][1], bodies.total[0]]).toEqual([2.1, 8, 10]);
  });
});

test('it samples long work', async () => {
  const kernel = new Churn(ramp(2 ** 16), 8000);
  const verdict = await verdictOn(() => kernel.execute(2 ** 16, { backend: 'wasm' }));
  expect(Number(/Churn\.data +\w+ +([\d,]+) +0\n/.exec(String(verdict))[1].replace(',', ''))).toBeLessThan(2 ** 15);
  expect(kernel.data[77]).toBe(churned(77, 8000));
});

test('it says why a kernel was not verified', async () => {
  const out = new Float64Array(4);
  class Dice extends Kernel {
    run() {
      out[this.getGlobalId()] = Math.random();
    }
  }
  expect(String(await verdictOn(() => new Dice().execute(4)))).toMatch(/Dice was not verified: .*random[^]*No call/);
});
