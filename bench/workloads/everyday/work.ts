/** Everyday work, each as the plainest kernel that a newcomer would write. `bench/cuda/everyday.py` has the same for CUDA. */
import { put, type ExecuteOptions, type Kernel, type NumberArray } from 'runwide';
import { checkClose, randomFloats } from '../../harness/data.js';
import { randomBelow } from '../plain/workload.js';

export type Options = Pick<ExecuteOptions, 'backend'>;

/** Its arrays are resident. */
export interface Work {
  readonly out: NumberArray;
  call(options: Options): Promise<unknown>;
  /** Takes a copy of `out` after one call. It may overwrite `out`. */
  check(got: NumberArray): void;
}

/** `small` asks for sizes that a software adapter finishes in a moment. */
export type Works = Readonly<Record<string, (small: boolean) => Work>>;

export function floats(length: number, seed: number, low = 0, high = 1): Float32Array {
  const values = randomFloats(length, seed);
  for (let i = 0; i < length; i++) values[i] = low + (high - low) * values[i];
  return put(values);
}

export const zeros = (length: number): Float32Array => put(new Float32Array(length));
export const integers = (length: number, seed: number, below: number): Int32Array =>
  put(randomBelow(length, seed, below));

/** Where each of `rows` rows starts, when their lengths fall off as in a web graph: a few have thousands of entries. */
export function unevenRows(rows: number, shortest: number, longest: number): Int32Array {
  const start = new Int32Array(rows + 1);
  for (let r = 0; r < rows; r++) start[r + 1] = start[r] + shortest + Math.floor(longest / (1 + ((r * 7919) % rows)));
  return put(start);
}

const SAMPLED_SHARES = [0, 0.31, 0.5, 0.77, 0.9999];

/** One call of a kernel whose items store outputs of their own. Some of them are checked against the plain source. */
export function sampled(out: NumberArray, range: readonly [number, number?, number?], kernel: Kernel): Work {
  function check(got: NumberArray): void {
    out.set(got);
    for (const share of SAMPLED_SHARES) {
      const getGlobalId = (d = 0): number => Math.floor(share * range[d]!);
      Object.assign(Object.create(kernel) as Kernel, { getGlobalId }).run();
    }
    let scale = 0;
    for (let i = 0; i < out.length; i++) scale = Math.max(scale, Math.abs(out[i]));
    if (!(scale > 0)) throw new Error(`the greatest output is ${scale}`);
    const tolerance = out instanceof Float32Array ? 2e-4 : 0;
    for (let i = 0; i < out.length; i++) {
      if (got[i] !== out[i]) checkClose(got[i] / scale, out[i] / scale, tolerance, `element ${i} over the greatest`);
    }
  }
  return { out, check, call: (options) => kernel.execute(range, options) };
}
