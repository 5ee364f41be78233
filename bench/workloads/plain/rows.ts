/** Benchmark rows that run a plain kernel with the passes and without. */
import { get, put, type NumberArray } from 'runwide';
import { row, type Contender, type Row, type RowResults, type Target } from '../../harness/suite.js';
import { within } from '../../harness/targets.js';
import { inBatches, residentTrial } from '../../harness/trials.js';
import { checkWorkload } from './check.js';
import { arraysIn, type Instance, type Workload } from './workload.js';

export const DIRECT = 'passes off';
export const environments = { [DIRECT]: { RUNWIDE_PASSES: 'off' } };

/** The result is that of one call from the output's first contents, which it puts back. */
export async function onGpu({ kernel, range, output, seed }: Instance) {
  const first = output.slice();
  // Any option beside the back end, even an undefined one, is checked afresh at each call.
  const options = seed === undefined ? ({ backend: 'gpu' } as const) : ({ backend: 'gpu', seed } as const);
  const call = () => kernel.execute(range, options);
  async function result() {
    put(output);
    await call();
    const got = (await get(output)).slice();
    output.set(first);
    return got;
  }
  const trial = residentTrial({ arrays: arraysIn(kernel), call, result });
  return { ...trial, ...(await inBatches(call)) };
}

export interface RowOptions<K extends Instance['kernel']> {
  readonly rivals?: Readonly<Record<string, Contender<Instance<K>, ArrayLike<number>>>>;
  readonly targets?: readonly Target<RowResults>[];
  /** Leaves out the run without the passes. */
  readonly optimisedOnly?: boolean;
}

export function plainRow<K extends Instance['kernel']>(
  workload: Workload<K>,
  small: boolean,
  { rivals, targets = [], optimisedOnly }: RowOptions<K> = {},
): Row {
  return row<Instance<K>, ArrayLike<number>>({
    name: workload.name,
    data: () => workload.create(small ? 'even' : 'large'),
    check: (result, instance) => checkWorkload(result as NumberArray, instance, workload),
    contenders: { runwide: onGpu, ...(optimisedOnly ? {} : { [DIRECT]: onGpu }), ...rivals },
    targets: optimisedOnly ? targets : [...targets, within('runwide', DIRECT, 1.05)],
  });
}
