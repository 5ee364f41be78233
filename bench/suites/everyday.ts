/** Everyday kernels beside CUDA. */
import { get, type NumberArray } from 'runwide';
import { hasCuda, onCuda } from '../cuda/index.js';
import { row, type Contender, type Row, type Suite, type SuiteResults } from '../harness/suite.js';
import { timeOf, within } from '../harness/targets.js';
import { inBatches } from '../harness/trials.js';
import { everyday } from '../workloads/everyday/everyday.js';
import { heldOut } from '../workloads/everyday/held-out.js';
import { libraryFft } from '../workloads/everyday/spectrum.js';
import type { Options, Work } from '../workloads/everyday/work.js';

/** The most that `gpu` may take, over CUDA's time. */
const FACTORS: Readonly<Partial<Record<string, number>>> = {
  softmax: 1.3,
  longrows: 1.3,
  append: 1.3,
  groupby: 1.5,
  editdistance: 1.5,
  convlayer: 2,
  spmv: 2.5,
  heat64: 3,
  fft: 9,
  'ops.fft': 2.5,
  ...Object.fromEntries(Object.keys(heldOut).map((name) => [name, 3])),
};
/** The most that `wasm` may take on 16 cores. */
const WASM_MS: Readonly<Partial<Record<string, number>>> = { append: 40, convlayer: 30 };

/** Some works change their own inputs, so the result is that of the first call. */
function on(backend: Options['backend']): Contender<Work, NumberArray> {
  const options = { backend };
  return async ({ call, out }) => {
    await call(options);
    const first = (await get(out)).slice();
    return { ...(await inBatches(() => call(options))), result: () => first };
  };
}

function workRow(name: string, create: (small: boolean) => Work, small: boolean, withCuda: boolean): Row {
  const [factor, wasmMs] = small ? [] : [FACTORS[name], WASM_MS[name]];
  return row<Work, NumberArray>({
    name,
    data: () => create(small),
    check: (got, work) => work.check(got),
    contenders: { gpu: on('gpu'), ...(withCuda && { CUDA: onCuda(name) }), wasm: on('wasm') },
    targets: [
      { ...within('gpu', 'CUDA', Infinity), atMost: factor },
      ...(wasmMs
        ? [
            {
              label: 'time of wasm',
              value: (results: SuiteResults[string]) => timeOf(results, 'wasm'),
              atMost: wasmMs,
              unit: ' ms',
            },
          ]
        : []),
    ],
  });
}

function meanOverCuda(results: SuiteResults): number {
  const ratios = Object.keys(everyday).map((name) => timeOf(results[name], 'gpu') / timeOf(results[name], 'CUDA'));
  return ratios.reduce((product, ratio) => product * ratio) ** (1 / ratios.length);
}

export default {
  title: 'Everyday kernels, beside CUDA',
  note:
    "Arrays are resident, and `gpu` runs the compiler's first guess, with no tuning. CUDA is the vendor's library in " +
    'float32 without TF32, or a direct kernel, timed on the device in the same run. The sources are in ' +
    '`bench/workloads/everyday/` and `bench/cuda/`.',
  seconds: 130,
  keepsGpuBusy: true,
  environments: { gpu: { RUNWIDE_PASSES: '-tune' } },
  rows(small) {
    const withCuda = !small && hasCuda();
    const works = Object.entries({ ...everyday, 'ops.fft': libraryFft, ...heldOut });
    return works.map(([name, create]) => workRow(name, create, small, withCuda));
  },
  targets: [{ label: 'time of gpu over CUDA, geometric mean of the first twelve', value: meanOverCuda, atMost: 2.2 }],
} satisfies Suite;
