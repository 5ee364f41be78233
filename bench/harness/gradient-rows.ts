/** Rows for the time of a value and its gradient, against that of the value alone. */
import { get, put, release } from 'runwide';
import { gradient } from 'runwide/gradient';
import type { Model } from '../workloads/gradients.js';
import { row, type Row, type Trial } from './suite.js';
import { faster, within } from './targets.js';

export type Backend = 'gpu' | 'wasm';

/** A gradient, or for the value alone, the loss. */
type Result = { readonly loss: number } | { readonly gradients: readonly ArrayLike<number>[] };

/** Calls in one run on the GPU, so that the round trip does not count against the value alone. */
const QUEUED = 10;
const WARM_UP_MS = 3000;
/** The check moves the inputs so far that the loss should change by this share of itself. */
const CHANGE = 2e-3;

function onResidents(arrays: Model['arrays'], trial: Trial<Result>): Trial<Result> {
  for (const array of arrays) put(array);
  return { ...trial, warmUp: WARM_UP_MS, dispose: () => arrays.forEach((array) => release(array)) };
}

function value(
  { loss, arrays, calls }: Model,
  backend: Backend,
  repeats = backend === 'gpu' ? QUEUED : 1,
): Trial<Result> {
  return onResidents(arrays, {
    repeats,
    run: () => Promise.all(Array.from({ length: repeats }, () => calls({ backend }))),
    result: async () => ({ loss: (await get(loss))[0] }),
  });
}

/** The loss's change along the gradient, as a share of what the gradient predicts. */
async function agreement(
  { loss, inputs, calls }: Model,
  gradients: readonly ArrayLike<number>[],
  backend: Backend,
): Promise<number> {
  const originals = inputs.map((input) => input.slice());
  async function lossAt(step: number): Promise<number> {
    inputs.forEach((input, i) => {
      input.set(originals[i].map((each, at) => each + step * gradients[i][at]));
      put(input);
    });
    await calls({ backend });
    return (await get(loss))[0];
  }
  const squares = gradients.reduce((sum, each) => Array.from(each).reduce((own, slope) => own + slope * slope, sum), 0);
  const step = (CHANGE * Math.abs(await lossAt(0))) / squares;
  return ((await lossAt(step)) - (await lossAt(-step))) / (2 * step * squares);
}

function valueAndGradient(model: Model, backend: Backend): Trial<Result> {
  const { loss, inputs, arrays, calls } = model;
  const out = inputs.map((input) => new Float32Array(input.length));
  return onResidents([...arrays, ...out], {
    run: () => gradient(loss, inputs, () => void calls({ backend }), { out }),
    result: async () => ({ gradients: await Promise.all(out.map((each) => get(each))) }),
  });
}

/** It checks each gradient against differences of the value, which the trial must give before its arrays are released. */
function checked(trial: Trial<Result>, model: Model, backend: Backend): Trial<number> {
  async function result(): Promise<number> {
    const own = await trial.result();
    return 'loss' in own
      ? Number(Number.isFinite(own.loss) && own.loss !== 0)
      : agreement(model, own.gradients, backend);
  }
  return { ...trial, result };
}

export function ratioRow<Own extends Model>(
  name: string,
  backend: Backend,
  most: number,
  data: () => Own,
  peer?: (model: Own) => Promise<Trial<Result>>,
): Row {
  return row<Own, number>({
    name: `${name}, on ${backend}`,
    data,
    // Its two times are then taken one straight after the other, so that a change in the machine's load cannot pass for a ratio.
    isolated: true,
    check(share) {
      if (!(Math.abs(share - 1) < 0.02))
        throw new Error(`The loss changes by ${share} times what the gradient predicts`);
    },
    contenders: {
      value: (model) => checked(value(model, backend), model, backend),
      ...(backend === 'gpu' && { 'value awaited': (model: Own) => checked(value(model, backend, 1), model, backend) }),
      gradient: (model) => checked(valueAndGradient(model, backend), model, backend),
      ...(peer && { 'jax-js': async (model: Own) => checked(await peer(model), model, 'wasm') }),
    },
    targets: [within('gradient', 'value', most), ...(peer ? [faster('gradient', ['jax-js'], 1)] : [])],
  });
}
