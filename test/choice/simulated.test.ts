// The whole choice, on a simulated machine: the engines only advance a virtual clock, so nothing here is timed.
import { get, Kernel, put } from 'runwide';
import { afterAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { writesInput } from '../../packages/runtime/src/call/call.js';
import { definitionOf } from '../../packages/runtime/src/call/descriptors.js';
import { itemCount } from '../../packages/runtime/src/call/launch.js';
import { forgetGpu, warmingProcessor } from '../../packages/runtime/src/choice/availability.js';
import { historyOf } from '../../packages/runtime/src/choice/history.js';
import { smallWork } from '../../packages/runtime/src/choice/small.js';
import { forgetPrepared, loadEngine } from '../../packages/runtime/src/engines/index.js';
import { loadPlacement } from '../../packages/runtime/src/plan/dispatch.js';
import { Churn, Step } from '../queue/kernels.js';

vi.hoisted(() => Object.assign(process.env, { RUNWIDE_CACHE: 'off', RUNWIDE_THREADS: '8' }));
vi.mock('../../packages/runtime/src/platform/gpu-presence.js', () => ({ whyNoGpu() {}, whyGpuIsUnsafe() {} }));
vi.mock('../../packages/runtime/src/platform/cache.js', async (original) => ({
  ...(await original()),
  isCompilerCold: () => hasEmptyCache,
}));
vi.mock('../../packages/runtime/src/explain/probes.js', () => ({ runProbes() {} }));

class Search extends Kernel {
  constructor(readonly data: Int32Array) {
    super();
  }

  run() {
    const i = this.getGlobalId();
    while (this.data[i] > 0) this.data[i] = (this.data[i] - 3) >> 1;
  }
}

const MACHINE = {
  js: { setup: 0, call: 0.001, speed: 1, copy: 0 },
  wasm: { setup: 150, hold: 10, call: 0.006, speed: 20, copy: 1.5e-7 },
  gpu: { setup: 300, call: 0.12, speed: 4000, copy: 2e-7 },
};

/** What the compiler adds to a set-up, if it has never run before. */
const COLD_COMPILER_MS = 140;
const setupOf = (backend) => MACHINE[backend].setup + (hasEmptyCache && backend !== 'js' ? COLD_COMPILER_MS : 0);

let hasEmptyCache;
let clock = 0;
let dice = 1;
/** Milliseconds for one item on js, by kernel. */
let itemTimes;
let setUp;
let runs;
let movedBytes;
/** What the threads take to wake, when the last call ran elsewhere. */
let wakeTime;
let lastBackend;
/** For how many calls new WebAssembly is slow, until the engine has optimised it. */
let slowCalls;
/** What an engine takes to compile for a size that it has not seen. */
let compileTime;
let compiledSizes;
/** How many times as long a part on js takes, by the item at which it ends. */
let slowness;
/** The threads' start, if it is under way in the background. */
let starting;

performance.now = () => clock;
afterAll(() => void delete performance.now);

function trueTime(backend, name, items, plainBytes) {
  const { call, speed, copy } = MACHINE[backend];
  return call + 2 * plainBytes * copy + (items * itemTimes[name]) / speed;
}

function pay(backend, profile = []) {
  const start = clock;
  if (starting && (backend === 'wasm' || clock >= starting.end)) finishStarting();
  if (!setUp.has(backend)) clock += setupOf(backend);
  setUp.add(backend);
  profile.push({ type: 'setup', label: backend, start, end: clock });
}

/** The threads start beside the calls, and hold them only briefly. */
async function prepare(backend, call, waiter) {
  compiledSizes.add(backend + call.launch.size);
  if (backend !== 'wasm' || setUp.has(backend) || waiter !== 'nobody') return pay(backend, call.profile);
  const end = clock + setupOf(backend);
  clock += MACHINE.wasm.hold;
  await new Promise((resolve) => (starting = { end, resolve }));
}

function finishStarting() {
  clock = Math.max(clock, starting.end);
  setUp.add('wasm');
  starting.resolve();
  starting = undefined;
}

function move(bytes) {
  movedBytes += bytes;
  clock += bytes * MACHINE.gpu.copy;
}

function simulate(backend, call, overheadShare = 1) {
  const { descriptor, launch, values, residents, profile } = call;
  pay(backend, profile);
  if (backend !== 'js' && !compiledSizes.has(backend + launch.size)) clock += compileTime;
  compiledSizes.add(backend + launch.size);
  residents.forEach((resident, i) => {
    if (!resident || backend !== 'gpu') return;
    const start = clock;
    if (resident.newest === 'host') move(resident.byteLength);
    profile.push({ type: 'upload', label: descriptor.inputs[i].name, start, end: clock });
    resident.newest = writesInput(call, i) || resident.newest === 'device' ? 'device' : 'both';
    resident.device = { download: async (target) => move(target.length), upload() {}, free() {} };
  });
  const plainBytes = values.some((value, i) => value.length && !residents[i]) ? 4 * itemCount(launch) : 0;
  const time =
    trueTime(backend, descriptor.name, itemCount(launch), plainBytes) - (1 - overheadShare) * MACHINE[backend].call;
  if (backend === 'wasm' && lastBackend !== 'wasm') clock += wakeTime;
  lastBackend = backend;
  // First calls are slow, and all are noisy.
  dice = (dice * 48271) % 2147483647;
  clock += time * (1 + (0.1 * dice) / 2147483647) + Math.min(time * 3, 2) / ++runs[backend];
  if (backend === 'wasm' && slowCalls-- > 0) clock += 1.5 * time;
}

/** As the engine does it: in parts that grow to 2 ms, for as long as its supervisor lets it. */
async function simulateInParts(call) {
  const { launch, supervisor } = call;
  const part = (from, to) => ({ ...launch, start: [from, 0, 0], end: [to, 1, 1] });
  const [end] = launch.end;
  let [done, size] = [launch.start[0], call.descriptor.summary.cost.dataDependent ? 1 : 16384];
  while (done < end) {
    const [items, start] = [Math.min(size, end - done), clock];
    simulate('js', { ...call, launch: part(done, (done += items)) });
    clock += (clock - start) * (slowness(done) - 1);
    if (done < end && supervisor.afterPart(items, clock - start, end - done))
      return (supervisor.rest = part(done, end));
    size = Math.ceil(Math.min(4 * size, (2 * items) / (clock - start)));
    if (supervisor.wantsTurns) await new Promise(setImmediate);
  }
}

await loadPlacement();
for (const backend of Object.keys(MACHINE)) {
  Object.assign(await loadEngine(backend), {
    prepare: (call, waiter) => prepare(backend, call, waiter),
    run: (call) => (backend === 'js' && call.supervisor ? simulateInParts(call) : simulate(backend, call)),
    runBatch: async (calls) => calls.map((call, i) => simulate(backend, call, i === 0 ? 1 : 0.05)),
    facts: async () => ({ name: 'simulated', software: false, trusted: true }),
  });
}

beforeEach(async () => {
  if (starting) finishStarting();
  await new Promise(setImmediate);
  smallWork.ms = slowCalls = compileTime = 0;
  [compiledSizes, hasEmptyCache] = [new Set(), false];
  slowness = () => 1;
  [setUp, runs, movedBytes, wakeTime] = [new Set(), { js: 0, wasm: 0, gpu: 0 }, 0, 0];
  forgetGpu();
  forgetPrepared('wasm');
  for (const kernel of [new Churn(), new Step(), new Search()]) {
    const history = historyOf(definitionOf(kernel).descriptor);
    history.situations.clear();
    history.decisions.clear();
  }
});

/** Repeats a step for this much simulated time, and at least ten times. Gives its mean time and what it returned. */
async function repeat(ms, step) {
  const [start, results] = [clock, []];
  while (clock - start < ms || results.length < 10) results.push(await step());
  return { mean: (clock - start) / results.length, results };
}

const backendOf = (kernel, items) => async () => (await kernel.execute(items)).backend;

describe.each([
  ['a counted loop', (data) => new Churn(data, 50), 1e-4],
  ['a loop that is far slower than its count says', (data) => new Churn(data, 10), 2e-4],
  ['a loop that is far quicker than its count says', (data) => new Churn(data, 1000), 1e-4],
  ['a loop that depends on data', (data) => new Search(data), 3e-4],
])('%s', (_, create, itemTime) => {
  test.each([false, true])('settles near the best back end at every size (resident: %s)', async (isResident) => {
    const { name } = create().constructor;
    itemTimes = { [name]: itemTime };
    for (const power of [20, 4, 8, 10, 12, 14, 16, 18]) {
      const items = 2 ** power;
      const data = new Int32Array(items);
      const call = backendOf(create(isResident ? put(data) : data), items);
      await repeat(power === 20 ? 1500 : Math.min(150, items), call);
      const { mean } = await repeat(Math.min(100, items), call);
      const best = Math.min(
        ...Object.keys(MACHINE).map((backend) => trueTime(backend, name, items, isResident ? 0 : 4 * items)),
      );
      expect(mean - 0.002, `2^${power}`).toBeLessThan(1.05 * 1.15 * best);
    }
  });

  const jobs = [1, 10, 1000].flatMap((calls) => [3, 20, 70, 110, 170, 300, 700, 4000].map((ms) => [calls, ms]));
  test.each(jobs.flatMap((job) => [false, true].map((isEmpty) => [...job, isEmpty])))(
    'a job of %i calls and %i ms is near both the plain loop and the best cold time (empty cache: %s)',
    async (calls, ms, isEmpty) => {
      hasEmptyCache = isEmpty;
      const [items, start] = [Math.ceil(ms / calls / itemTime), clock];
      const kernel = create(new Int32Array(items));
      const { name } = kernel.constructor;
      itemTimes = { [name]: itemTime };
      for (let call = 0; call < calls; call++) await kernel.execute(items);
      // With the mean noise, and the slowness of first calls.
      const [loop, ...others] = Object.keys(MACHINE).map((backend) => {
        const time = trueTime(backend, name, items, 4 * items);
        return setupOf(backend) + 1.05 * calls * time + Math.min(3 * time, 2) * (1 + Math.log(Math.max(calls, ms / 2)));
      });
      expect(clock - start).toBeLessThan(1.1 * loop + 5);
      expect(clock - start).toBeLessThan(1.5 * Math.min(loop, ...others) + 20);
    },
  );

  test.each([10, 16, 18, 20, 22, 24])('one cold call of 2^%i items is near the best cold time', async (power) => {
    const [items, start] = [2 ** power, clock];
    const kernel = create(new Int32Array(items));
    const { name } = kernel.constructor;
    itemTimes = { [name]: itemTime };
    await kernel.execute(items);
    const cold = Object.entries(MACHINE).map(
      ([backend, { setup }]) => setup + trueTime(backend, name, items, 4 * items),
    );
    expect(clock - start).toBeLessThan(1.5 * Math.min(...cold) + 5);
  });
});

test.each([2 ** 12, 2 ** 14, 2 ** 18])('at a new size of %i, code that starts slow has won in 0.1 s', async (items) => {
  itemTimes = { Step: 3e-6 };
  const data = new Int32Array(items);
  await new Step(data).execute(64, { backend: 'wasm' });
  await repeat(20, backendOf(new Step(data), 2 ** 11));
  slowCalls = 40;
  const call = backendOf(new Step(items < 2 ** 14 ? put(data) : data), items);
  await repeat(100, call);
  const { results } = await repeat(40, call);
  // The others may be a trial.
  expect(results.filter((backend) => backend === 'wasm').length).toBeGreaterThan(0.85 * results.length);
});

test.each([
  ['starts as cold code', 8, (done) => (done <= 85 ? 200 : 1)],
  ['is interrupted once', 14, (done) => (done === 85 ? 600 : 1)],
])('a call that js would soon finish does not wait for a set-up because it %s', async (_, lost, pattern) => {
  [itemTimes, slowness, smallWork.ms, runs.js] = [{ Search: 3e-4 }, pattern, 100, 1000];
  const [items, start] = [100_000, clock];
  await new Search(new Int32Array(items)).execute(items);
  expect(clock - start - lost).toBeLessThan(1.15 * items * itemTimes.Search + MACHINE.wasm.hold);
});

test('a few light calls at a new size do not wait for its code', async () => {
  itemTimes = { Churn: 1e-4 };
  await repeat(1000, backendOf(new Churn(new Int32Array(2 ** 16), 50), 2 ** 16));
  compileTime = 15;
  const { mean } = await repeat(0, backendOf(new Churn(new Int32Array(2 ** 9), 50), 2 ** 9));
  expect(mean).toBeLessThan(0.1);
});

test('many kernels share the cost of starting the threads', async () => {
  itemTimes = { Churn: 1e-4, Step: 1e-4, Search: 1e-4 };
  const kernels = [Churn, Step, Search].map((Type) => new Type(new Int32Array(2 ** 15), 50));
  await repeat(130, () => Promise.all(kernels.map((kernel) => kernel.execute(2 ** 15))));
  expect(warmingProcessor()).toBe('wasm');
});

test('a scalar that changes at every call does not unsettle the choice', async () => {
  itemTimes = { Step: 1e-5 };
  const kernel = new Step(new Int32Array(2 ** 14));
  const call = () => (kernel.salt++, backendOf(kernel, 2 ** 14)());
  await repeat(1000, call);
  expect(new Set((await repeat(500, call)).results)).toEqual(new Set(['wasm']));
});

test('a tiny kernel leaves a large array on the GPU, where a heavy one needs it', async () => {
  itemTimes = { Churn: 1e-4, Step: 1e-6 };
  const data = put(new Int32Array(2 ** 20));
  const round = () => Promise.all([new Churn(data, 50).execute(2 ** 20), new Step(data).execute(4)]);
  await repeat(1000, round);
  movedBytes = 0;
  const { results } = await repeat(1500, round);
  // Only its trials on the CPU move it, in one round of a thousand.
  expect(movedBytes / (2 * data.byteLength)).toBeLessThan(results.length / 1000);
});

test('the array comes back once only the tiny kernel is left', async () => {
  itemTimes = { Step: 1e-6 };
  const kernel = new Step(put(new Int32Array(2 ** 20)));
  await kernel.execute(4, { backend: 'gpu' });
  const { results } = await repeat(10, backendOf(kernel, 4));
  expect([results[0], results.at(-1)]).toEqual(['gpu', 'js']);
});

test('a trial takes resident data along, where the model is wrong about the GPU', async () => {
  itemTimes = { Churn: 1e-4 };
  const call = backendOf(new Churn(put(new Int32Array(2 ** 14)), 50), 2 ** 14);
  MACHINE.gpu.call = 0.03;
  await new Churn(new Int32Array(4), 50).compile();
  const { results } = await repeat(1000, call);
  MACHINE.gpu.call = 0.12;
  expect(results.at(-1)).toBe('gpu');
});

test('calls that are queued go to the GPU, where the same calls awaited do not', async () => {
  itemTimes = { Churn: 1e-4 };
  const kernel = new Churn(put(new Int32Array(2 ** 13)), 50);
  const call = backendOf(kernel, 2 ** 13);
  expect((await repeat(600, call)).results.at(-1)).toBe('wasm');
  const { results } = await repeat(1000, () => Promise.all(Array.from({ length: 200 }, call)));
  expect(results.at(-1).filter((backend) => backend === 'gpu').length).toBeGreaterThan(190);
});

test('a get after every call counts against the GPU', async () => {
  itemTimes = { Churn: 1e-5 };
  const kernel = new Churn(put(new Int32Array(2 ** 20)), 5);
  const call = backendOf(kernel, 2 ** 20);
  expect((await repeat(1500, call)).results.at(-1)).toBe('gpu');
  const { results } = await repeat(300, () => get(kernel.data).then(call));
  expect(results.at(-1)).toBe('wasm');
});

test('light loops that depend on data end on js, although its first slices ran cold', async () => {
  itemTimes = { Search: 1e-4 };
  const kernel = new Search(new Int32Array(64));
  await kernel.compile();
  [MACHINE.wasm.call, itemTimes.Search] = [0.05, 0.02];
  const call = backendOf(kernel, 64);
  expect(await call()).not.toBe('js');
  itemTimes.Search = 1e-4;
  const { results } = await repeat(40, call);
  MACHINE.wasm.call = 0.006;
  expect(results.at(-1)).toBe('js');
});

test.each([2 ** 10, 2 ** 12])(
  'threads that are slow to wake still win %i short items that depend on data',
  async (items) => {
    [itemTimes, wakeTime] = [{ Search: 1.4e-4 }, 0.8];
    const kernel = new Search(new Int32Array(items));
    await kernel.compile();
    await repeat(300, backendOf(kernel, items));
    expect(new Set((await repeat(100, backendOf(kernel, items))).results)).toEqual(new Set(['wasm']));
  },
);

test('data that turns light brings its kernel back from the GPU', async () => {
  itemTimes = { Search: 0.5 };
  const call = backendOf(new Search(new Int32Array(2 ** 14)), 2 ** 14);
  expect((await repeat(3000, call)).results.at(-1)).toBe('gpu');
  itemTimes.Search = 1e-6;
  expect((await repeat(1000, call)).results.at(-1)).not.toBe('gpu');
});
