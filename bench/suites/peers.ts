/** Host arrays in and out, against the other JavaScript libraries. */
import { row, type Row, type Suite } from '../harness/suite.js';
import { faster, figure, within } from '../harness/targets.js';
import { kernelTrial } from '../harness/trials.js';
import { gpuJs, jaxJs, typeGpu } from '../peers/index.js';
import { roundTripWgsl } from '../wgsl/trial.js';
import {
  Add,
  checkElementwise,
  elementwiseLoop,
  Multiply,
  randomVectors,
  Trigonometry,
  type Formula,
  type Vectors,
} from '../workloads/elementwise.js';
import {
  checkMatrixProduct,
  MatrixProduct,
  MatrixProductRowFirst,
  randomMatrices,
  type Matrices,
} from '../workloads/matrix-product.js';

const GPU_PEERS = ['gpu.js', 'TypeGPU', 'jax-js'];
const ALL_PEERS = [...GPU_PEERS, 'gpu.js Wasm'];

/** V8 optimises the path of a call after a few thousand, and this row times little else. */
const SHORT_CALLS_WARM_UP_MS = 700;

const count = (n: number) => n.toLocaleString('en-US');

function elementwiseContenders(
  formula: Formula,
  Class: new (...arrays: [Float32Array, Float32Array, Float32Array]) => Add,
) {
  return {
    gpu: ({ a, b, c }: Vectors) => kernelTrial(new Class(a, b, c), c.length, 'gpu', c),
    loop: (data: Vectors) => elementwiseLoop(formula, data),
    'gpu.js': async (data: Vectors) => (await gpuJs()).elementwise('webgpu', formula, data),
    'gpu.js Wasm': async (data: Vectors) => (await gpuJs()).elementwise('webasm', formula, data),
    TypeGPU: async (data: Vectors) => (await typeGpu()).elementwise(formula, data),
    'jax-js': async (data: Vectors) => (await jaxJs()).elementwise(formula, data),
  };
}

function handWritten(operator: '+' | '*', { a, b, c }: Vectors) {
  const code = `
    @group(0) @binding(0) var<storage, read> a: array<f32>;
    @group(0) @binding(1) var<storage, read> b: array<f32>;
    @group(0) @binding(2) var<storage, read_write> c: array<f32>;
    @compute @workgroup_size(256) fn main(@builtin(global_invocation_id) id: vec3u) {
      if (id.x < ${c.length}) { c[id.x] = a[id.x] ${operator} b[id.x]; }
    }`;
  return roundTripWgsl({ code, arrays: [a, b, c], groups: [Math.ceil(c.length / 256)] }, c);
}

function dawnLibraries(): number {
  const { sharedObjects } = process.report.getReport() as { sharedObjects: string[] };
  return sharedObjects.filter((path) => path.endsWith('dawn.node')).length;
}

function addRow(): Row {
  return row<Vectors, ArrayLike<number>>({
    name: 'add 512',
    data: () => randomVectors(512),
    check: (result, data) => checkElementwise('add', result, data),
    contenders: {
      auto: ({ a, b, c }) => ({
        ...kernelTrial(new Add(a, b, c), c.length, 'auto', c),
        figures: () => ({ 'copies of Dawn loaded': dawnLibraries() }),
      }),
      WGSL: async (data) => ({ ...(await handWritten('+', data)), warmUp: SHORT_CALLS_WARM_UP_MS }),
      ...elementwiseContenders('add', Add),
      gpu: ({ a, b, c }) => ({ ...kernelTrial(new Add(a, b, c), c.length, 'gpu', c), warmUp: SHORT_CALLS_WARM_UP_MS }),
    },
    targets: [
      within('gpu', 'WGSL', 1.3),
      within('auto', 'loop', 3),
      figure('auto', 'copies of Dawn loaded', { atMost: 0, unit: '' }),
    ],
  });
}

/** The floor for plain arrays: the host must copy two inputs out and one result back. */
function threeCopies({ a, b, c }: Vectors) {
  const product = a.map((x, i) => x * b[i]);
  const slot = new Float32Array(2 ** 18);
  const run = () => {
    for (const input of [a, b]) {
      for (let start = 0; start < input.length; start += slot.length)
        slot.set(input.subarray(start, start + slot.length));
    }
    c.set(product);
  };
  return { run, result: () => c };
}

function multiplyRow(length: number): Row {
  return row<Vectors, ArrayLike<number>>({
    name: `multiply ${count(length)}`,
    data: () => randomVectors(length),
    check: (result, data) => checkElementwise('multiply', result, data),
    contenders: {
      WGSL: (data) => handWritten('*', data),
      '3 copies': threeCopies,
      ...elementwiseContenders('multiply', Multiply),
    },
    targets: [faster('gpu', GPU_PEERS, 3.5)],
  });
}

/** The inputs lie in [0, 1), where the peers' hardware `sin` is still good to three digits. */
function trigonometryRow(length: number): Row {
  return row<Vectors, ArrayLike<number>>({
    name: `trigonometry ${count(length)}`,
    data: () => randomVectors(length),
    check: (result, data) => checkElementwise('trigonometry', result, data, result === data.c ? 5e-7 : 1e-3),
    contenders: elementwiseContenders('trigonometry', Trigonometry),
    targets: [faster('gpu', ALL_PEERS, 3)],
  });
}

function matrixRow(n: number): Row {
  return row<Matrices, ArrayLike<number>>({
    name: `matrix product ${n}²`,
    data: () => randomMatrices(n),
    check: checkMatrixProduct,
    contenders: {
      gpu: ({ a, b, c }) => kernelTrial(new MatrixProduct(a, b, c, n), [n, n], 'gpu', c),
      'gpu, row first': ({ a, b, c }) => kernelTrial(new MatrixProductRowFirst(a, b, c, n), [n, n], 'gpu', c),
      'gpu.js': async (data) => (await gpuJs()).matrixProduct('webgpu', data),
      TypeGPU: async (data) => (await typeGpu()).matrixProduct(data),
      'jax-js': async (data) => (await jaxJs()).matrixProduct(data),
    },
    targets: [faster('gpu', GPU_PEERS, 3), faster('gpu, row first', GPU_PEERS, 3)],
  });
}

function memoryRow(length: number): Row {
  const name = 'peak memory over the idle process, against the arrays';
  return row({
    name: `host memory, multiply ${count(length)}`,
    isolated: true,
    data: () => length,
    check: (data: Vectors) => checkElementwise('multiply', data.c, data),
    contenders: {
      async gpu() {
        const one = randomVectors(1);
        await new Add(one.a, one.b, one.c).execute(1, { backend: 'gpu' });
        const idle = process.memoryUsage.rss();
        const data = randomVectors(length);
        return {
          ...kernelTrial(new Multiply(data.a, data.b, data.c), length, 'gpu', data),
          figures: () => ({ [name]: (process.resourceUsage().maxRSS * 1024 - idle) / (3 * data.c.byteLength) }),
        };
      },
    },
    targets: [figure('gpu', name, { atMost: 1.5 })],
  });
}

export default {
  title: 'Against the peers, with host arrays in and out',
  seconds: 45,
  rows: (small) => [
    addRow(),
    trigonometryRow(small ? 4_000 : 4_000_000),
    multiplyRow(small ? 14_447 : 14_447_777),
    matrixRow(small ? 64 : 4096),
    memoryRow(small ? 1_444_777 : 14_447_777),
  ],
} satisfies Suite;
