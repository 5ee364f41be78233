import { defaultDevice, grad, init, jit, numpy as np } from '@jax-js/jax';
import type { Trial } from '../harness/suite.js';
import type { Formula, Vectors } from '../workloads/elementwise.js';
import type { Network } from '../workloads/gradients.js';
import type { Matrices } from '../workloads/matrix-product.js';
import { installNavigator } from './navigator.js';

type Numbers = Awaited<ReturnType<np.Array['data']>>;

async function useGpu(): Promise<void> {
  await installNavigator();
  if (!(await init('webgpu')).includes('webgpu')) throw new Error('jax-js found no WebGPU device.');
  defaultDevice('webgpu');
}

async function roundTrip(compute: () => np.Array): Promise<Trial<Numbers>> {
  await useGpu();
  let result: Numbers;
  return { run: async () => (result = await compute().data()), result: () => result };
}

/** Times a function of arrays that stay on the device. */
async function resident(
  upload: () => np.Array[],
  compute: (...inputs: np.Array[]) => np.Array,
  repeats: number,
): Promise<Trial<Numbers>> {
  await useGpu();
  const inputs = upload();
  const compiled = jit(compute);
  const call = () => compiled(...inputs.map((input) => input.ref));
  return {
    repeats,
    async run() {
      // A result that nobody waits for may never be computed.
      const results = await Promise.all(Array.from({ length: repeats }, () => call().blockUntilReady()));
      for (const result of results) result.dispose();
    },
    result: () => call().data(),
    dispose: () => inputs.forEach((input) => input.dispose()),
  };
}

const FORMULAS: Record<Formula, (a: np.Array, b: np.Array) => np.Array> = {
  add: (a, b) => a.add(b),
  multiply: (a, b) => a.mul(b),
  trigonometry: (a, b) => np.cos(np.sin(np.cos(np.sin(a.mul(b))))),
};

const square = (values: Float32Array, n: number) => np.array(values).reshape([n, n]);

export function elementwise(formula: Formula, { a, b }: Vectors) {
  const compiled = jit(FORMULAS[formula]);
  return roundTrip(() => compiled(np.array(a), np.array(b)));
}

export function matrixProduct({ a, b, n }: Matrices) {
  return roundTrip(() => np.matmul(square(a, n), square(b, n)));
}

export function residentMatrixProduct({ a, b, n }: Matrices) {
  return resident(
    () => [square(a, n), square(b, n)],
    (x, y) => np.matmul(x, y),
    10,
  );
}

/** The indexes that sort the keys. */
export function residentArgsort(keys: Float32Array) {
  return resident(
    () => [np.array(keys)],
    (x) => np.argsort(x),
    1,
  );
}

/** The gradient of the network's squared error by its weights and biases, which stay on the device. */
export async function networkGradient({ sizes: [batch, features, hidden, outputs], x, target, inputs }: Network) {
  await useGpu();
  const shapes = [[features, hidden], [hidden], [hidden, outputs], [outputs]];
  const parameters = inputs.map((input, i) => np.array(input).reshape(shapes[i]));
  const data = [np.array(x).reshape([batch, features]), np.array(target).reshape([batch, outputs])];
  const lossOf = ([w1, b1, w2, b2]: np.Array[], rows: np.Array, wanted: np.Array) =>
    np
      .square(
        np
          .matmul(np.tanh(np.matmul(rows, w1).add(b1)), w2)
          .add(b2)
          .sub(wanted),
      )
      .sum();
  const compiled = jit(grad(lossOf));
  const call = () =>
    compiled(
      parameters.map((each) => each.ref),
      data[0].ref,
      data[1].ref,
    ) as np.Array[];
  return {
    async run() {
      for (const result of await Promise.all(call().map((each) => each.blockUntilReady()))) result.dispose();
    },
    result: async () => ({ gradients: await Promise.all(call().map((each) => each.data())) }),
    dispose: () => [...parameters, ...data].forEach((each) => each.dispose()),
  };
}
