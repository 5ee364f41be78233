import { get, put } from 'runwide';
import { expect, test, vi } from 'vitest';
import { Churn, churned, ramp } from '../queue/kernels.js';
import { steerTo } from './steering.js';

vi.stubEnv('RUNWIDE_CACHE', 'off');
vi.hoisted(() => (process.env.RUNWIDE_THREADS = '2'));

/** A worker takes a while to end, and the call must still be running then. */
const [SIZE, ROUNDS, PASSES] = [2 ** 12, 20_000, 48];
const workers = new Set();
process.on('worker', (worker) => workers.add(worker));

/** Ends this process's workers once, when they are seen to be at work. */
function runAndEndWorkers(kernel, backend) {
  let hasEnded = false;
  const onProgress = (done) => {
    if (hasEnded || done === 0) return;
    hasEnded = true;
    for (const worker of workers) void worker.terminate();
  };
  return kernel.execute(SIZE, { backend, passes: PASSES, onProgress });
}

async function readyKernel(data) {
  const kernel = new Churn(data, ROUNDS);
  await kernel.compile({ backend: 'wasm' });
  steerTo('wasm', kernel);
  return kernel;
}

test('a call that names wasm rejects when a worker dies, and the next gets new workers', async () => {
  const kernel = await readyKernel(ramp(SIZE));
  await expect(runAndEndWorkers(kernel, 'wasm')).rejects.toMatchObject({ code: 'device-lost' });
  expect(kernel.data).toEqual(ramp(SIZE));
  await kernel.execute(SIZE, { backend: 'wasm' });
  expect(kernel.data[5]).toBe(churned(5, ROUNDS));
});

test('auto never applies a kernel twice to a resident array that a dead worker had begun', async () => {
  const kernel = await readyKernel(put(ramp(SIZE)));
  await expect(runAndEndWorkers(kernel, 'auto')).rejects.toMatchObject({ code: 'device-lost' });
  put(kernel.data);
  await kernel.execute(SIZE, { backend: 'wasm' });
  expect((await get(kernel.data))[5]).toBe(churned(5, ROUNDS));
});

test('auto finishes elsewhere when a worker dies, and applies an in-place kernel once', async () => {
  const kernel = await readyKernel(ramp(SIZE));
  expect((await runAndEndWorkers(kernel, 'auto')).reason).toMatch(/ran again after wasm failed.*worker/);
  expect([kernel.data[0], kernel.data[SIZE - 1]]).toEqual(
    [0, SIZE - 1].map((start) => churned(start, ROUNDS * PASSES)),
  );
});
