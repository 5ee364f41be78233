/** Compares kernels with their own source, run as plain JavaScript. */
import type { Backend, ExecuteOptions, Kernel } from 'runwide';
import { expect } from 'vitest';
import { backends as allBackends } from './backends.js';

type Size = number | readonly [width: number, height?: number, depth?: number];

/**
 * Compares numbers, and arrays and objects of them to any depth. The tolerance is relative above 1 and
 * absolute below. NaN equals NaN, and without a tolerance −0 differs from 0.
 */
export function expectClose(got: unknown, want: unknown, tolerance = 0, path = 'value'): void {
  if (typeof got === 'number' && typeof want === 'number') {
    const allowed = tolerance * Math.max(1, Math.abs(want));
    const close = tolerance > 0 && Number.isFinite(want) && Math.abs(got - want) <= allowed;
    if (!close && !Object.is(got, want)) expect(got, path).toBe(want);
  } else if (Array.isArray(want) || ArrayBuffer.isView(want)) {
    const [gotItems, wantItems] = [got, want] as ArrayLike<unknown>[];
    expect(gotItems.length, `${path}.length`).toBe(wantItems.length);
    for (let i = 0; i < wantItems.length; i++) {
      if (!Object.is(gotItems[i], wantItems[i])) expectClose(gotItems[i], wantItems[i], tolerance, `${path}[${i}]`);
    }
  } else if (typeof want === 'object' && want !== null) {
    for (const [key, value] of Object.entries(want)) {
      expectClose((got as Record<string, unknown>)[key], value, tolerance, `${path}.${key}`);
    }
  } else if (typeof want !== 'function') {
    expect(got, path).toBe(want);
  }
}

function atomic(combine: (old: number, value: number) => number) {
  return (array: number[], index: number, value: number) => {
    const old = array[index];
    array[index] = combine(old, value);
    return old;
  };
}

/** Calls `run()` for each item in turn, in doubles, with no part of runwide involved. It has no groups. */
export function runAsJavaScript<K extends Kernel>(kernel: K, range: Size, passes = 1): K {
  const [width, height = 1, depth = 1] = typeof range === 'number' ? [range] : range;
  let id = [0, 0, 0];
  let pass = 0;
  const methods = {
    getGlobalId: (dimension = 0) => id[dimension],
    getGlobalSize: (dimension = 0) => [width, height, depth][dimension],
    getPassId: () => pass,
    atomicAdd: atomic((old, value) => old + value),
    atomicMin: atomic(Math.min),
    atomicMax: atomic(Math.max),
  };
  for (const [name, value] of Object.entries(methods)) Object.defineProperty(kernel, name, { value });
  for (; pass < passes; pass++) {
    for (let item = 0; item < width * height * depth; item++) {
      id = [item % width, Math.floor(item / width) % height, Math.floor(item / (width * height))];
      kernel.run();
    }
  }
  return kernel;
}

export interface MatchOptions extends Pick<ExecuteOptions, 'passes'> {
  readonly tolerance?: number;
  readonly backends?: readonly Backend[];
}

/** Runs a fresh kernel from `create` on each back end, and expects all its fields to end as plain JavaScript leaves them. */
export async function expectToMatchJavaScript(
  create: () => Kernel,
  range: Size,
  { tolerance = 0, backends = allBackends, passes }: MatchOptions = {},
): Promise<void> {
  const want = runAsJavaScript(create(), range, passes);
  for (const backend of backends) {
    const kernel = create();
    const report = await kernel.execute(range, { backend, passes });
    expect(report.backend).toBe(backend);
    expectClose(kernel, want, tolerance, `on ${backend}, this`);
    kernel.dispose();
  }
}
