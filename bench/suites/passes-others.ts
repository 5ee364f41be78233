/** Many ways to write a loop, with the optimising passes and without. */
import type { Suite } from '../harness/suite.js';
import { others } from '../workloads/plain/index.js';
import { environments, plainRow } from '../workloads/plain/rows.js';

export default {
  title: 'Other plain loops on the GPU',
  note: 'Arrays are resident and the default checks are on. The sources are in `bench/workloads/plain/`.',
  seconds: 130,
  keepsGpuBusy: true,
  environments,
  rows: (small) => others.map((workload) => plainRow(workload, small)),
} satisfies Suite;
