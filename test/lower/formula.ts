/** Kernels that are one formula, run on every pair of a few awkward numbers. */
import { KernelError, type Kernel, type NumberArray } from 'runwide';
import { expect } from 'vitest';
import { backends, expectClose, runAsJavaScript } from '../support/index.js';

export const INTEGERS = [
  0,
  1,
  -1,
  2,
  -2,
  3,
  7,
  -7,
  10,
  41,
  46341,
  2 ** 24 + 1,
  -(2 ** 24) - 3,
  2 ** 31 - 1,
  -(2 ** 31),
];
export const UNSIGNED = [0, 1, 5, 2 ** 24 + 1, 2 ** 31, 2 ** 32 - 1];
export const FLOATS = [0, 0.5, -0.5, 2.5, -7.25, 41, 2 ** 24, 2 ** 31, -(2 ** 31), 3e9, 1e20, Infinity, -Infinity, NaN];

export interface Expectation {
  /** Where a fault may stand for JavaScript's value. Without it, none may. */
  mayOverflow?: (a: number, b: number) => boolean;
  tolerance?: number;
}

type Operands = { a: NumberArray; b: NumberArray; out: NumberArray | number[] };

/** Gives each item one pair, and runs alone the pairs that may fault. */
export async function expectFormula(
  create: () => Kernel & Operands,
  [firsts, seconds]: [number[], number[]],
  { mayOverflow = () => false, tolerance = 0 }: Expectation = {},
) {
  const pairs = firsts.flatMap((a) => seconds.map((b) => [a, b] as const));
  const batches = [
    pairs.filter((pair) => !mayOverflow(...pair)),
    ...pairs.filter((pair) => mayOverflow(...pair)).map((pair) => [pair]),
  ];
  const fill = (kernel: Kernel & Operands, batch: (readonly number[])[]) => {
    const like = (array: Operands['out'], values: number[]) => (array.constructor as ArrayConstructor).from(values);
    const columns = { a: batch.map(([a]) => a), b: batch.map(([, b]) => b), out: batch.map(() => 0) };
    for (const key of ['a', 'b', 'out'] as const) Object.assign(kernel, { [key]: like(kernel[key], columns[key]) });
    return kernel;
  };
  for (const backend of backends) {
    const kernel = create();
    for (const batch of batches) {
      const want = runAsJavaScript(fill(create(), batch), batch.length).out;
      const error: unknown = await fill(kernel, batch)
        .execute(batch.length, { backend })
        .then(
          () => undefined,
          (thrown: unknown) => thrown,
        );
      if (error instanceof KernelError && error.code === 'overflow' && batch !== batches[0]) {
        expect(error.line).toBeGreaterThan(0);
        continue;
      }
      expect(error, `on ${backend}`).toBeUndefined();
      // Integers have no −0.
      batch.forEach((pair, i) =>
        expectClose(kernel.out[i] + 0, want[i] + 0, tolerance, `on ${backend}, f(${pair.join(', ')})`),
      );
    }
    kernel.dispose();
  }
}
