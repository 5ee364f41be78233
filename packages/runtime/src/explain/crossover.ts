/** The size from which the GPU beats the CPU. */
import type { Triple } from '../../../format/src/formula.js';
import type { RuntimeCall } from '../call/call.js';
import { itemCount } from '../call/launch.js';
import type { NumberArray } from '../types.js';
import { arraysOf, workOf, type ArrayUse, type Work } from '../choice/work.js';
import type { Finding } from './findings.js';

const MOST_ITEMS = 2 ** 32;
const STEP = 2 ** (1 / 4);

/**
 * The same call with `factor` times the items. A number or a length that equals a side of the range is
 * taken to be that side, as in a matrix product, and an array with an element an item grows with the items.
 */
function scaledWork(call: RuntimeCall, arrays: readonly ArrayUse[], factor: number): Work {
  const { launch } = call;
  const sides = launch.size.filter((side) => side > 1);
  const stretch = factor ** (1 / Math.max(1, sides.length));
  const growth = (amount: number): number => {
    if (sides.includes(amount)) return stretch;
    return amount >= itemCount(launch) / 2 ? factor : 1;
  };
  const resized = ({ length, byteLength, BYTES_PER_ELEMENT }: NumberArray): NumberArray =>
    ({ length: length * growth(length), byteLength: byteLength * growth(length), BYTES_PER_ELEMENT }) as NumberArray;
  const values = call.values.map((value) => {
    if (typeof value !== 'number') return resized(value);
    return sides.includes(value) || value === itemCount(launch) ? value * growth(value) : value;
  });
  const size = launch.size.map((side, d) =>
    side > 1 || (d === 0 && sides.length === 0) ? side * stretch : side,
  ) as unknown as Triple;
  const scaled = { ...call, values, launch: { ...launch, size, end: size } };
  return workOf(
    scaled,
    false,
    arrays.map((use) => ({ ...use, array: resized(use.array) })),
  );
}

/** The fewest items from which the GPU wins at every larger size, or `undefined` if it never does. */
export function crossoverOf(
  call: RuntimeCall,
  gpu: Finding,
  cpus: readonly Finding[],
  arrays = arraysOf(call),
): number | undefined {
  const items = itemCount(call.launch);
  const wins = (factor: number): boolean => {
    const work = scaledWork(call, arrays, factor);
    return cpus.every((cpu) => gpu.timeOf(work) < cpu.timeOf(work));
  };
  let factor = 1;
  while (!wins(factor)) {
    factor *= STEP;
    if (factor * items > MOST_ITEMS) return undefined;
  }
  while (factor * items > STEP && wins(factor / STEP)) factor /= STEP;
  return Number((factor * items).toPrecision(2));
}
