/** `runwide/ops` and queued calls, on resident arrays. */
import { get, put } from 'runwide';
import { argmin, axpy, copy, dot, gemm, scan, sort, sum } from 'runwide/ops';
import { checkClose, checkSamples, randomFloats, total } from '../harness/data.js';
import { row, type Row, type RowResults, type Suite, type Target } from '../harness/suite.js';
import { faster, reaches, timeOf } from '../harness/targets.js';
import { residentTrial } from '../harness/trials.js';
import { jaxJs } from '../peers/index.js';
import { tunedMatrixProduct } from '../wgsl/gemm.js';
import { tunedArgmin, tunedAxpy, tunedSum } from '../wgsl/reduce.js';
import { residentWgsl } from '../wgsl/trial.js';
import { checkMatrixProduct, randomMatrices, type Matrices } from '../workloads/matrix-product.js';
import { queueRows } from '../workloads/queued-calls.js';

const backend = 'gpu';
/** Long enough for V8 to optimise the path of a call. */
const warmUp = 600;
/** For the kernels that have variants to try. */
const TUNING_MS = 2500;

/** Milliseconds for PyTorch on an H100, at the full sizes. They are not measured in this run. */
const CUDA_MS = { gemm: 2.66, scan: 0.26, sort: 0.916 };

function againstCuda(name: keyof typeof CUDA_MS, factor: number): Target<RowResults> {
  return {
    label: `time of runwide over CUDA's ${CUDA_MS[name]} ms`,
    value: (results) => timeOf(results, 'runwide') / CUDA_MS[name],
    atMost: factor,
  };
}

const cache = new Map<string, Float32Array>();

/** Inputs that no row changes, made once for each process. */
function input(length: number, seed: number): Float32Array {
  const key = `${length} ${seed}`;
  if (!cache.has(key)) cache.set(key, randomFloats(length, seed));
  return cache.get(key)!;
}

function firstLeast(x: Float32Array): number {
  let at = 0;
  for (let i = 1; i < x.length; i++) if (x[i] < x[at]) at = i;
  return at;
}

function bandwidthRows(power: number): Row[] {
  const length = 2 ** power;
  const targets = [reaches('runwide', 'WGSL', 0.85)];
  const data = () => ({ x: input(length, 1), y: input(length, 2), out: new Float32Array(1) });
  type Data = ReturnType<typeof data>;
  return [
    row<Data, Float32Array>({
      name: `sum 2^${power}`,
      data,
      check: ([got], { x }) =>
        checkClose(
          got,
          total(length, (i) => x[i]),
          1e-6,
        ),
      contenders: {
        runwide: ({ x, out }) =>
          residentTrial({ arrays: [x, out], call: () => sum(x, { out, backend }), result: out, repeats: 100, warmUp }),
        WGSL: ({ x, out }) => residentWgsl(tunedSum([x], out), out, 100),
      },
      targets,
    }),
    row<Data, Float32Array>({
      name: `dot 2^${power}`,
      data,
      check: ([got], { x, y }) =>
        checkClose(
          got,
          total(length, (i) => x[i] * y[i]),
          1e-6,
        ),
      contenders: {
        runwide: ({ x, y, out }) =>
          residentTrial({
            arrays: [x, y, out],
            call: () => dot(x, y, { out, backend }),
            result: out,
            repeats: 100,
            warmUp,
          }),
        WGSL: ({ x, y, out }) => residentWgsl(tunedSum([x, y], out), out, 100),
      },
      targets,
    }),
    row<Data, Int32Array>({
      name: `argmin 2^${power}`,
      data,
      check: ([got], { x }) => checkClose(got, firstLeast(x)),
      contenders: {
        runwide({ x }) {
          const out = new Int32Array(1);
          return residentTrial({
            arrays: [x, out],
            call: () => argmin(x, { out, backend }),
            result: out,
            repeats: 100,
            warmUp,
          });
        },
        WGSL({ x }) {
          const out = new Int32Array(1);
          return residentWgsl(tunedArgmin(x, out), out, 100);
        },
      },
      targets,
    }),
    row<Data, Float32Array>({
      name: `axpy 2^${power}`,
      data,
      check: (got, { x, y }) => checkSamples(got, length, (i) => y[i] + 0.75 * x[i], { tolerance: 2e-7 }),
      contenders: {
        runwide({ x, y }) {
          const out = y.slice();
          const call = () => axpy(0.75, x, out, { backend });
          const result = () => (put(out), call().then(get));
          return residentTrial({ arrays: [x, out], call, result, repeats: 100, warmUp: TUNING_MS });
        },
        WGSL({ x, y }) {
          const out = y.slice();
          return residentWgsl(tunedAxpy(0.75, x, out), out, 100);
        },
      },
      targets,
    }),
    row<Data, Float32Array>({
      name: `scan 2^${power}`,
      data,
      check(got, { x }) {
        let running = 0;
        for (let i = 0; i < length; i++) {
          running += x[i];
          if (i % 61 === 0 || i === length - 1) checkClose(got[i], running, 2e-6, `element ${i}`);
        }
      },
      contenders: {
        runwide({ x }) {
          const out = new Float32Array(length);
          return residentTrial({
            arrays: [x, out],
            call: () => scan(x, { out, backend }),
            result: out,
            repeats: 50,
            warmUp,
          });
        },
      },
      targets: [againstCuda('scan', 1.7)],
    }),
  ];
}

function gemmRow(n: number): Row {
  const square = (data: Float32Array) => ({ data, rows: n, columns: n });
  return row<Matrices, ArrayLike<number>>({
    name: `gemm ${n}²`,
    data: () => randomMatrices(n),
    check: checkMatrixProduct,
    contenders: {
      runwide({ a, b, c }) {
        const call = () => gemm(square(a), square(b), { out: square(c), backend });
        return residentTrial({ arrays: [a, b, c], call, result: c, repeats: 10, warmUp: TUNING_MS });
      },
      WGSL: (data) => residentWgsl(tunedMatrixProduct(data), data.c, 10),
      'jax-js': async (data) => (await jaxJs()).residentMatrixProduct(data),
    },
    targets: [
      faster('runwide', 'jax-js', 1.6),
      {
        label: `rate of runwide against cuBLAS's ${CUDA_MS.gemm} ms`,
        value: (results) => CUDA_MS.gemm / timeOf(results, 'runwide'),
        atLeast: 0.65,
        unit: '%',
      },
    ],
  });
}

function checkOrder(order: ArrayLike<number>, keys: Float32Array): void {
  checkClose(order.length, keys.length, 0, 'the length');
  for (let i = 1; i < order.length; i++) {
    const [a, b] = [keys[order[i - 1]], keys[order[i]]];
    if (!(a < b || (a === b && order[i - 1] < order[i]))) throw new Error(`element ${i} is out of order`);
  }
}

function sortRow(power: number): Row {
  return row<Float32Array, ArrayLike<number>>({
    name: `sort 2^${power} with values`,
    data: () => randomFloats(2 ** power, 3),
    check: checkOrder,
    contenders: {
      // Sorted keys would sort faster, so each call first copies the unsorted ones, and that counts too.
      runwide(unsorted) {
        const indexes = new Int32Array(unsorted.length).map((_, i) => i);
        const [keys, values] = [unsorted.slice(), indexes.slice()];
        const call = () =>
          Promise.all([
            copy(unsorted, keys, { backend }),
            copy(indexes, values, { backend }),
            sort(keys, { values, backend }),
          ]);
        return residentTrial({ arrays: [unsorted, indexes, keys, values], call, result: values, repeats: 10, warmUp });
      },
      'jax-js': async (keys) => (await jaxJs()).residentArgsort(keys),
    },
    targets: [againstCuda('sort', 2.5), faster('runwide', 'jax-js', 1)],
  });
}

export default {
  title: 'Operations and queued calls, on resident arrays',
  note:
    'WGSL is a hand-tuned shader. The CUDA times are those of PyTorch on an H100, from a separate run, and mean ' +
    "nothing beside another card's. The sort's time includes copying its unsorted keys and values.",
  seconds: 40,
  keepsGpuBusy: true,
  rows: (small) => [
    ...queueRows(small),
    ...bandwidthRows(small ? 16 : 26),
    gemmRow(small ? 128 : 4096),
    sortRow(small ? 12 : 24),
  ],
} satisfies Suite;
