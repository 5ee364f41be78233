/** The CPU back ends against plain loops, against gpu.js's Wasm mode, and against perfect scaling. */
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { parentPort, Worker, workerData } from 'node:worker_threads';
import { alloc, release, type Kernel, type RangeLike } from 'runwide';
import {
  row,
  type Contender,
  type Row,
  type RowResults,
  type Suite,
  type Target,
  type Trial,
} from '../harness/suite.js';
import { faster, timeOf, within } from '../harness/targets.js';
import { kernelTrial } from '../harness/trials.js';
import { gpuJs } from '../peers/index.js';
import {
  checkElementwise,
  elementwiseLoop,
  Multiply,
  randomVectors,
  Trigonometry,
  type Vectors,
} from '../workloads/elementwise.js';
import {
  checkMandelbrot,
  Mandelbrot,
  MANDELBROT_FOR_GPU_JS,
  mandelbrotLoop,
  type Picture,
} from '../workloads/mandelbrot.js';
import {
  checkMatrixProduct,
  MatrixProduct,
  matrixProductLoop,
  randomMatrices,
  type Matrices,
} from '../workloads/matrix-product.js';
import { checkNBody, NBody, nBodyForGpuJs, nBodyLoop, randomBodies, type Bodies } from '../workloads/n-body.js';
import { roundedLoops } from '../workloads/rounded-loops.js';

type Numbers = ArrayLike<number>;

interface Work<Data> {
  name(size: number): string;
  data(size: number): Data;
  launch(data: Data): [kernel: Kernel, range: RangeLike, result: Numbers];
  check(result: Numbers, data: Data): void;
  readonly loop: Contender<Data, Numbers>;
  readonly roundedLoop: Contender<Data, Numbers>;
  readonly gpuJs: Contender<Data, Numbers>;
}

const ONE_THREAD = 'wasm, one thread';
const INDEPENDENT = 'one-thread runs on every core';
const GPU_JS = 'gpu.js Wasm';
/** Long enough for the workers to start and for V8 to optimise. */
const WARM_UP_MS = 400;

const count = (size: number) => size.toLocaleString('en-US');

const trigonometry: Work<Vectors> = {
  name: (size) => `trigonometry ${count(size)}`,
  data: randomVectors,
  launch: ({ a, b, c }) => [new Trigonometry(a, b, c), c.length, c],
  check: (result, data) => checkElementwise('trigonometry', result, data, 1e-6),
  loop: (data) => elementwiseLoop('trigonometry', data),
  roundedLoop: roundedLoops.trigonometry,
  gpuJs: async (data) => (await gpuJs()).elementwise('webasm', 'trigonometry', data),
};

const multiply: Work<Vectors> = {
  name: (size) => `multiply ${count(size)}`,
  data: randomVectors,
  launch: ({ a, b, c }) => [new Multiply(a, b, c), c.length, c],
  check: (result, data) => checkElementwise('multiply', result, data),
  loop: (data) => elementwiseLoop('multiply', data),
  roundedLoop: (data) => elementwiseLoop('multiply', data),
  gpuJs: async (data) => (await gpuJs()).elementwise('webasm', 'multiply', data),
};

const matrixProduct: Work<Matrices> = {
  name: (n) => `matrix product ${n}²`,
  data: randomMatrices,
  launch: ({ a, b, c, n }) => [new MatrixProduct(a, b, c, n), [n, n], c],
  check: checkMatrixProduct,
  loop: matrixProductLoop,
  roundedLoop: roundedLoops.matrixProduct,
  gpuJs: async (data) => (await gpuJs()).matrixProduct('webasm', data),
};

const mandelbrot: Work<Picture> = {
  name: (side) => `Mandelbrot ${side}², 500 steps`,
  data: (side) => ({ steps: new Int32Array(side * side), side, limit: 500 }),
  launch: (picture) => [new Mandelbrot(picture), [picture.side, picture.side], picture.steps],
  check: checkMandelbrot,
  loop: mandelbrotLoop,
  roundedLoop: roundedLoops.mandelbrot,
  gpuJs: async ({ side, limit }) =>
    (await gpuJs()).gpuJsTrial('webasm', MANDELBROT_FOR_GPU_JS, { output: [side, side], loopMaxIterations: limit }, [
      side,
      limit,
    ]),
};

const nBody: Work<Bodies> = {
  name: (size) => `n-body ${count(size)}`,
  data: randomBodies,
  launch: (system) => [new NBody(system), system.count, system.forces],
  check: checkNBody,
  loop: nBodyLoop,
  roundedLoop: roundedLoops.nBody,
  gpuJs: async ({ bodies, count }) =>
    (await gpuJs()).gpuJsTrial('webasm', nBodyForGpuJs(count), { output: [count], loopMaxIterations: count }, [bodies]),
};

const COMPUTE_BOUND = { mandelbrot, nBody } as Record<string, Work<unknown>>;

function trialOn<Data>(backend: 'wasm' | 'js', work: Work<Data>): (data: Data) => Trial<Numbers> {
  return (data) => {
    const [kernel, range, result] = work.launch(data);
    return { ...kernelTrial(kernel, range, backend, result), warmUp: backend === 'wasm' ? WARM_UP_MS : undefined };
  };
}

/** In a thread of its own, runs the work at each message and answers with its time and its result. */
function serveIndependentRuns({ name, size }: { name: string; size: number }): void {
  const trial = trialOn('wasm', COMPUTE_BOUND[name])(COMPUTE_BOUND[name].data(size));
  parentPort!.on('message', async (wantsResult: boolean) => {
    const start = performance.now();
    await trial.run();
    parentPort!.postMessage({ ms: performance.now() - start, result: wantsResult ? trial.result() : undefined });
  });
}

/** The `ms` figure adds up the threads' own rates, so that waiting for the slowest does not flatter the pool. */
function independentRuns(name: string, size: number): Trial<Numbers> {
  const options = { workerData: { name, size }, env: { RUNWIDE_THREADS: '1' }, execArgv: [] };
  const workers = Array.from({ length: availableParallelism() }, () => new Worker(new URL(import.meta.url), options));
  const ask = async (worker: Worker, wantsResult = false) => {
    worker.postMessage(wantsResult);
    return (await once(worker, 'message'))[0] as { ms: number; result: Numbers };
  };
  const times: number[] = [];
  return {
    repeats: workers.length,
    async run() {
      const runs = await Promise.all(workers.map((worker) => ask(worker)));
      times.push(1 / runs.reduce((rate, { ms }) => rate + 1 / ms, 0));
    },
    figures: () => ({ ms: times.slice(1).sort((a, b) => a - b)[(times.length - 1) >> 1] }),
    result: async () => (await ask(workers[0], true)).result,
    dispose: () => Promise.all(workers.map((worker) => worker.terminate())),
  };
}

const scaling: Target<RowResults> = {
  label: `rate of wasm against ${INDEPENDENT}`,
  value: (results) => (results[INDEPENDENT]?.figures.ms ?? NaN) / timeOf(results, 'wasm'),
  atLeast: 0.85,
  unit: '%',
};

/** Long enough that waking the threads does not count, and too long for the other contenders. */
function longOnWasm(name: string, size: number): Row {
  const work = COMPUTE_BOUND[name];
  return row({
    name: work.name(size),
    data: () => work.data(size),
    check: work.check,
    contenders: { wasm: trialOn('wasm', work), [INDEPENDENT]: () => independentRuns(name, size) },
    targets: [scaling],
  });
}

function onWasm<Data>(work: Work<Data>, size: number): Row {
  const name = Object.keys(COMPUTE_BOUND).find((key) => COMPUTE_BOUND[key] === work);
  return row({
    name: work.name(size),
    data: () => work.data(size),
    check: work.check,
    contenders: {
      wasm: trialOn('wasm', work),
      [ONE_THREAD]: trialOn('wasm', work),
      [GPU_JS]: work.gpuJs,
      'plain loop': work.loop,
      ...(name && { [INDEPENDENT]: () => independentRuns(name, size) }),
    },
    targets: [faster('wasm', GPU_JS, 3), faster(ONE_THREAD, 'plain loop', 2.5), ...(name ? [scaling] : [])],
  });
}

function withAlloc(size: number): Row {
  const allocated = (data: Vectors): Trial<Numbers> => {
    const [a, b, c] = [0, 1, 2].map(() => alloc(Float32Array, size));
    a.set(data.a);
    b.set(data.b);
    return { ...trialOn('wasm', multiply)({ a, b, c }), dispose: () => [a, b, c].forEach(release) };
  };
  return row({
    name: `${multiply.name(size)}, with alloc`,
    data: () => randomVectors(size),
    check: multiply.check,
    contenders: { wasm: allocated, [ONE_THREAD]: allocated, 'plain loop': multiply.loop },
    targets: availableParallelism() >= 16 ? [faster('wasm', 'plain loop', 4)] : [],
  });
}

function onJs<Data>(work: Work<Data>, size: number): Row {
  return row({
    name: `${work.name(size)}, on js`,
    data: () => work.data(size),
    check: work.check,
    contenders: { js: trialOn('js', work), 'loop with Math.fround': work.roundedLoop },
    targets: [within('js', 'loop with Math.fround', 1.2)],
  });
}

if (parentPort) serveIndependentRuns(workerData);

export default {
  title: 'The CPU back ends',
  note: "Arrays are plain typed arrays, and their copies count, except in the row with `alloc`. Mandelbrot says `precision: 'f32'`, since its peers compute in float32.",
  seconds: 50,
  environments: { [ONE_THREAD]: { RUNWIDE_THREADS: '1' } },
  rows(small) {
    const size = (large: number, little: number) => (small ? little : large);
    return [
      onWasm(trigonometry, size(4_000_000, 40_000)),
      onWasm(matrixProduct, size(1024, 96)),
      onWasm(mandelbrot, size(1024, 96)),
      onWasm(nBody, size(8192, 512)),
      longOnWasm('nBody', size(24_576, 1024)),
      withAlloc(size(14_447_777, 14_447)),
      onJs(multiply, size(4_000_000, 14_447)),
      onJs(trigonometry, size(400_000, 10_000)),
      onJs(matrixProduct, size(250, 50)),
      onJs(mandelbrot, size(256, 64)),
      onJs(nBody, size(2048, 256)),
    ];
  },
} satisfies Suite;
