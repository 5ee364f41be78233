import type { ExecuteOptions, Kernel } from 'runwide';

/**
 * What becomes of a kernel's call.
 * - `free`: its code is as it was written.
 * - `atomic`: some stores are atomics, and nothing is checked.
 * - `checked`: it is checked as it runs, and passes.
 * - `clash`: it is checked as it runs, and fails.
 * - `ordered`: its items are known to depend on each other before it runs.
 */
export type Fate = 'free' | 'atomic' | 'checked' | 'clash' | 'ordered';

export interface Example {
  new (): Kernel;
  readonly name: string;
  readonly fate: Fate;
  readonly range?: number | readonly number[];
  readonly passes?: number;
  readonly tolerance?: number;
  /** It has a race that does no harm, which `debug` reports like any other. */
  readonly races?: boolean;
}

export const N = 3000;
export const ints = (length: number, value: (i: number) => number): Int32Array =>
  Int32Array.from({ length }, (_, i) => value(i));
export const floats = (length: number, value: (i: number) => number): Float32Array =>
  Float32Array.from({ length }, (_, i) => value(i));
export const hash = (i: number): number => (Math.imul(i + 1, 0x9e3779b1) >>> 9) % 1000;
export const keys = (bins: number): Int32Array => ints(N, (i) => hash(i) % bins);
export const permutation = (length = N): Int32Array => ints(length, (i) => (i * 7919) % length);

export function sizeOf({ range = N }: Pick<Example, 'range'>): [number, number, number] {
  const [x, y = 1, z = 1] = [range].flat();
  return [x, y, z];
}

/** Runs the items in order, as plain JavaScript. */
export function runInOrder(kernel: Kernel, size: readonly number[], passes = 1): Kernel {
  const ids = [0, 0, 0];
  let pass = 0;
  Object.assign(kernel, { getGlobalId: (d = 0) => ids[d], getGlobalSize: (d = 0) => size[d], getPassId: () => pass });
  for (; pass < passes; pass++) {
    for (ids[2] = 0; ids[2] < size[2]; ids[2]++)
      for (ids[1] = 0; ids[1] < size[1]; ids[1]++) for (ids[0] = 0; ids[0] < size[0]; ids[0]++) kernel.run();
  }
  return kernel;
}

function numbersIn(value: unknown, path: string): [string, number][] {
  if (typeof value === 'number') return [[path, value]];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, each]) => numbersIn(each, `${path}.${key}`));
}

/** The first number in which two kernels' fields differ. */
export function firstDifference(got: Kernel, wanted: Kernel, tolerance = 0): string | undefined {
  const actual = new Map(numbersIn({ ...got }, 'this'));
  for (const [path, value] of numbersIn({ ...wanted }, 'this')) {
    const found = actual.get(path)!;
    const isClose = Math.abs(found - value) <= tolerance * Math.max(1, Math.abs(value));
    if (!isClose && !Object.is(found, value)) return `${path} is ${found}, not ${value}`;
  }
  return undefined;
}

/** What is wrong with an example on a back end, if anything. */
export async function failureOf(
  Example: Example,
  backend: NonNullable<ExecuteOptions['backend']>,
): Promise<string | undefined> {
  const { fate, passes = 1, tolerance } = Example;
  const size = sizeOf(Example);
  const conflicts = fate === 'clash' || fate === 'ordered' || (backend === 'debug' && Example.races);
  const mustReject = conflicts && backend !== 'js' && backend !== 'auto';
  const kernel = new Example();
  try {
    const { reason } = await kernel.execute(size, { backend, passes });
    if (mustReject) return 'it did not reject';
    // On lists as they are, items always run in order.
    const isInPlace = backend === 'auto' && reason.includes('as they are');
    if (!isInPlace && (fate === 'ordered') !== /in order: item.* at \S+:\d+, and item.* at \S+:\d+/.test(reason))
      return `the reason is: ${reason}`;
  } catch (error) {
    const { code, line, message } = error as { code?: string; line?: number; message: string };
    return mustReject && code === 'race' && line ? undefined : message;
  }
  return firstDifference(kernel, runInOrder(new Example(), size, passes), tolerance);
}
