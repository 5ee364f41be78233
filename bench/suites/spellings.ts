/** Speed must not depend on how a loop is written. */
import { row, type Row, type Suite, type SuiteResults, type Target, type Trial } from '../harness/suite.js';
import { figure, timeOf } from '../harness/targets.js';
import { checkMatrixProduct, randomMatrices, type Matrices } from '../workloads/matrix-product.js';
import { onGpu } from '../workloads/plain/rows.js';
import { spellings } from '../workloads/spellings.js';

const SIDES = { wasm: 1024, gpu: 2048 } as const;
const SMALL_SIDE = 72;
const NAMES = Object.keys(spellings);
/** Enough for about twenty rounds, of which the later half count. */
const ROUNDS_MS = 3000;

const ON_WASM = `each in turn, ${SIDES.wasm}² on wasm`;
const onGpuName = (spelling: string): string => `${spelling}, ${SIDES.gpu}² on gpu`;
const median = (values: readonly number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1];

/** A shared processor's speed drifts from second to second, so the spellings take turns, one call at a time. */
function inTurns({ a, b, n }: Matrices): Trial<Float32Array[]> {
  const kernels = NAMES.map((spelling) => new spellings[spelling](a, b, new Float32Array(n * n), n));
  const times = NAMES.map((): number[] => []);
  const options = { backend: 'wasm' } as const;
  return {
    repeats: kernels.length,
    warmUp: ROUNDS_MS,
    async run() {
      for (const [i, kernel] of kernels.entries()) {
        const start = performance.now();
        await kernel.execute([n, n], options);
        times[i].push(performance.now() - start);
      }
    },
    figures: () => Object.fromEntries(times.map((own, i) => [NAMES[i], median(own.slice(own.length >> 1))])),
    result: () => kernels.map(({ c }) => c),
  };
}

function wasmRow(n: number): Row {
  return row<Matrices, Float32Array[]>({
    name: ON_WASM,
    data: () => randomMatrices(n),
    check: (results, data) => results.forEach((result) => checkMatrixProduct(result, data)),
    contenders: { runwide: inTurns },
    targets: NAMES.map((spelling) => figure('runwide', spelling, { unit: ' ms' })),
  });
}

function gpuRow(spelling: string, n: number): Row {
  return row<Matrices, ArrayLike<number>>({
    name: onGpuName(spelling),
    data: () => randomMatrices(n),
    check: checkMatrixProduct,
    contenders: {
      runwide: ({ a, b, c }) => onGpu({ kernel: new spellings[spelling](a, b, c, n), range: [n, n], output: c }),
    },
  });
}

function spreadOn(backend: string, msOf: (results: SuiteResults, spelling: string) => number): Target<SuiteResults> {
  return {
    label: `time of the slowest spelling over the fastest, on ${backend}`,
    value(results) {
      const times = NAMES.map((spelling) => msOf(results, spelling));
      return Math.max(...times) / Math.min(...times);
    },
    atMost: 1.2,
  };
}

export default {
  title: 'Spellings of one loop',
  note: 'All are the same matrix product. The sources are in `bench/workloads/spellings.ts`.',
  seconds: 40,
  keepsGpuBusy: true,
  rows: (small) => [
    wasmRow(small ? SMALL_SIDE : SIDES.wasm),
    ...NAMES.map((spelling) => gpuRow(spelling, small ? SMALL_SIDE : SIDES.gpu)),
  ],
  targets: [
    spreadOn('wasm', (results, spelling) => results[ON_WASM]?.runwide?.figures[spelling] ?? NaN),
    spreadOn('gpu', (results, spelling) => timeOf(results[onGpuName(spelling)], 'runwide')),
  ],
} satisfies Suite;
