/** Speed must not depend on how a loop is written. */
import { row, type Row, type Suite, type SuiteResults, type Target } from '../harness/suite.js';
import { timeOf } from '../harness/targets.js';
import { kernelTrial } from '../harness/trials.js';
import { checkMatrixProduct, randomMatrices, type Matrices } from '../workloads/matrix-product.js';
import { onGpu } from '../workloads/plain/rows.js';
import { spellings } from '../workloads/spellings.js';

const SIDES = { wasm: 1024, gpu: 2048 } as const;
const BACKENDS = ['wasm', 'gpu'] as const;
type Backend = (typeof BACKENDS)[number];

const nameOf = (spelling: string, backend: Backend): string => `${spelling}, ${SIDES[backend]}² on ${backend}`;

function rowFor(spelling: string, backend: Backend, n: number): Row {
  return row<Matrices, ArrayLike<number>>({
    name: nameOf(spelling, backend),
    data: () => randomMatrices(n),
    check: checkMatrixProduct,
    contenders: {
      runwide({ a, b, c }) {
        const kernel = new spellings[spelling](a, b, c, n);
        if (backend === 'gpu') return onGpu({ kernel, range: [n, n], output: c });
        return { ...kernelTrial(kernel, [n, n], backend, c), warmUp: 200 };
      },
    },
  });
}

function spreadOn(backend: Backend): Target<SuiteResults> {
  return {
    label: `time of the slowest spelling over the fastest, on ${backend}`,
    value(results) {
      const times = Object.keys(spellings).map((spelling) => timeOf(results[nameOf(spelling, backend)], 'runwide'));
      return Math.max(...times) / Math.min(...times);
    },
    atMost: 1.2,
  };
}

export default {
  title: 'Spellings of one loop',
  note: 'Each row is the same matrix product. The sources are in `bench/workloads/spellings.ts`.',
  seconds: 40,
  keepsGpuBusy: true,
  rows: (small) =>
    BACKENDS.flatMap((backend) =>
      Object.keys(spellings).map((spelling) => rowFor(spelling, backend, small ? 72 : SIDES[backend])),
    ),
  targets: BACKENDS.map(spreadOn),
} satisfies Suite;
