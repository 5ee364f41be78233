/** Gradients of work from other fields. */
import { ratioRow, type Backend } from '../harness/gradient-rows.js';
import type { Row, Suite } from '../harness/suite.js';
import { OTHER_MODELS } from '../workloads/other-gradients.js';

/** The greatest of GradBench's medians for Enzyme, Futhark and JAX. */
const MOST = 7;

/** How many times each model's least size. */
const SCALES = { small: 1, wasm: 64, gpu: 1024 };

function rowsOn(backend: Backend, small: boolean): Row[] {
  const scale = SCALES[small ? 'small' : backend];
  return Object.entries(OTHER_MODELS).map(([name, modelOf]) => ratioRow(name, backend, MOST, () => modelOf(scale)));
}

export default {
  title: 'Other gradients',
  note: 'They are timed as in the suite `gradient`. The GPU has 16 times as much work.',
  seconds: 220,
  rows: (small) => (['gpu', 'wasm'] as const).flatMap((backend) => rowsOn(backend, small)),
} satisfies Suite;
