/** Checks a large run against the kernel's own source, run as plain JavaScript. */
import type { NumberArray } from 'runwide';
import { checkClose } from '../../harness/data.js';
import type { Instance, Workload } from './workload.js';

const SAMPLES = 100;

/** Runs items of a copy of the kernel that has another output. */
function itemRunner({ kernel, range: [width, height = 1], output }: Instance, standIn: object): (item: number) => void {
  let item = 0;
  const combine = (by: (old: number, value: number) => number) => (array: number[], index: number, value: number) =>
    (array[index] = by(array[index], value));
  const fields = Object.entries(kernel).map(([name, value]): [string, unknown] => [
    name,
    value === output ? standIn : value,
  ]);
  const copy = Object.assign(Object.create(kernel) as Instance['kernel'], Object.fromEntries(fields), {
    getGlobalId: (d = 0) =>
      d === 0 ? item % width : d === 1 ? Math.floor(item / width) % height : Math.floor(item / width / height),
    getGlobalSize: (d = 0) => (d === 0 ? width : height),
    atomicAdd: combine((old, value) => old + value),
    atomicMin: combine(Math.min),
    atomicMax: combine(Math.max),
  });
  return (next) => {
    item = next;
    copy.run();
  };
}

/** `instance.output` must be as it was before the run. */
export function checkWorkload(result: NumberArray, instance: Instance, { tolerance, fires }: Workload): void {
  const { output, range } = instance;
  const items = range.reduce<number>((count, size = 1) => count * size, 1);
  if (fires.includes('reduce')) {
    const totals = output instanceof Float32Array ? Float64Array.from(output) : output.slice();
    const run = itemRunner(instance, totals);
    for (let item = 0; item < items; item++) run(item);
    return totals.forEach((want, i) => checkClose(result[i], want, tolerance, `element ${i}`));
  }

  const stored = new Map<number, number>();
  const one = output.slice(0, 1);
  const recorder = new Proxy(output, {
    get: (_, key) => stored.get(Number(key)) ?? (Reflect.get(output, key) as unknown),
    set(_, key, value: number) {
      one[0] = value;
      stored.set(Number(key), one[0]);
      return true;
    },
  });
  const run = itemRunner(instance, recorder);
  const spread = Array.from({ length: SAMPLES }, (_, i) => Math.floor(((i * Math.SQRT2) % 1) * items));
  for (const item of new Set([...spread, items - 1])) run(item);
  if (stored.size === 0) throw new Error('no sampled item stores anything');
  for (const [i, want] of stored) checkClose(result[i], want, tolerance, `element ${i}`);
}
