/** One call in a fresh process, with all its set-up. */
import type { Backend } from 'runwide';
import { WORKLOADS, type Instance } from '../choice/workloads.js';
import { row, type Row, type Suite } from '../harness/suite.js';
import { timeOf } from '../harness/targets.js';

const ALLOWANCE_MS = 5;

/** `rivals` leaves out a back end that would take many seconds. */
function cold(name: string, power: number, rivals: readonly Backend[]): Row {
  const contender = (backend: Backend | 'auto') => (instance: Instance) => ({
    run: () => instance.kernel.execute(instance.range, { backend }),
    result: () => instance.finish(1),
    once: true,
  });
  return row({
    name: `${name}, 2^${power}`,
    isolated: true,
    data: () => WORKLOADS[name](2 ** power),
    // `finish` has thrown if the result is wrong.
    check() {},
    contenders: Object.fromEntries((['auto', ...rivals] as const).map((backend) => [backend, contender(backend)])),
    targets: [
      {
        label: `time of auto, less ${ALLOWANCE_MS} ms, over the best back end`,
        value: (results) => Math.max(0, timeOf(results, 'auto') - ALLOWANCE_MS) / timeOf(results, rivals),
        atMost: 1.5,
      },
    ],
  });
}

export default {
  title: 'One call in a fresh process',
  seconds: 20,
  note: 'The GPU is left out where its set-up alone takes several times as long as the CPU, and `js` where it takes seconds.',
  environments: { auto: { RUNWIDE_CACHE: 'off' } },
  rows(small) {
    if (small) return [cold('add', 8, ['js', 'wasm', 'gpu']), cold('Collatz steps', 12, ['js', 'wasm'])];
    return [
      cold('add', 8, ['js', 'wasm', 'gpu']),
      cold('add', 22, ['js', 'wasm']),
      cold('trigonometry', 16, ['js', 'wasm']),
      cold('trigonometry', 20, ['js', 'wasm']),
      cold('trigonometry', 24, ['wasm', 'gpu']),
      cold('Collatz steps', 14, ['js', 'wasm']),
      cold('Collatz steps', 22, ['wasm', 'gpu']),
      cold('matrix product, resident', 16, ['js', 'wasm']),
      cold('matrix product, resident', 20, ['wasm', 'gpu']),
      cold('matrix product, resident', 24, ['wasm', 'gpu']),
    ];
  },
} satisfies Suite;
