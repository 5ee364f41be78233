// Scans and sorts have kernels that only a GPU gets. Here every back end runs them, and `debug` looks for races.
import { describe, expect, test } from 'vitest';
import { scanSteps } from '../../packages/runtime/src/ops/scan/scan.js';
import { orderOf } from '../../packages/runtime/src/ops/sort/order.js';
import { radixSteps } from '../../packages/runtime/src/ops/sort/radix.js';
import { runSteps } from '../../packages/runtime/src/ops/steps.js';
import { checkOptions } from '../../packages/runtime/src/call/options.js';
import { backends, randomOf } from './support.js';

describe.each(backends)('on %s', { timeout: 180_000 }, (backend) => {
  const inGpuForm = (plan) =>
    runSteps(checkOptions({ backend }), (steps) => plan(Object.assign(steps, { gpuForm: true })));

  test('a scan by tiles', async () => {
    const x = randomOf(Int32Array, 4001, 1);
    let total = 0;
    const want = x.map((value) => (total += value));
    await inGpuForm((steps) => scanSteps(steps, x, x));
    expect(x).toEqual(want);
  });

  test('a sort by groups', async () => {
    const given = randomOf(Int32Array, 4001, 2);
    const [keys, values] = [given.slice(), given.map((key) => ~key)];
    await inGpuForm((steps) => radixSteps(steps, keys, values, orderOf(keys, false)));
    expect(keys).toEqual(given.toSorted());
    expect(values).toEqual(keys.map((key) => ~key));
  });
});
