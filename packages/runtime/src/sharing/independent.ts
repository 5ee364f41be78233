/** Settles from a descriptor's formula, and without the compiler, that a call's items may run at once. Nearly all may. */
import { evaluateFormulas, type Launch } from '../../../format/src/formula.js';
import type { RuntimeCall } from '../call/call.js';
import { itemCount } from '../call/launch.js';
import { overlaps } from '../memory/arrays.js';
import type { NumberArray } from '../types.js';

/** The last call that passed. Its values stay one object for as long as the kernel's fields do not change. */
const passed = new WeakMap<RuntimeCall['values'], Launch>();

/** Whether each row starts where the one before has ended, or later. */
export function rowsAscend(bounds: NumberArray): boolean {
  for (let i = 0, end = 0; i < bounds.length; i += 2) {
    if (bounds[i + 1] > 0 && bounds[i] < end) return false;
    end = Math.max(end, bounds[i] + bounds[i + 1]);
  }
  return true;
}

function sharesWrittenMemory({ descriptor, values, swap }: RuntimeCall): boolean {
  const { uses, sharing } = descriptor.summary;
  return values.some((array, input) => {
    if (typeof array === 'number') return false;
    const shape = descriptor.inputs[input];
    if (shape.shape === 'rowBounds') return uses[shape.rows].written && !rowsAscend(array);
    if (!uses[input].written && !swap?.includes(array)) return false;
    return values.some((other, i) => {
      if (i === input || typeof other === 'number' || !overlaps(array, other)) return false;
      const isSame = array.byteOffset === other.byteOffset && array.BYTES_PER_ELEMENT === other.BYTES_PER_ELEMENT;
      return !isSame || swap !== undefined || !sharing!.aligned.includes(input) || !sharing!.aligned.includes(i);
    });
  });
}

export function isIndependent(call: RuntimeCall): boolean {
  const { descriptor, values, kinds, launch, swap } = call;
  if (passed.get(values) === launch && !swap) return true;
  const { sharing, uses } = descriptor.summary;
  if (!sharing) return false;
  const likely = descriptor.js.likely.kinds;
  const isLikely = (input: number): boolean => kinds[input] === likely[input] || !uses[input].used;
  if (sharing.hasTotals) {
    if (!kinds.every((_, input) => isLikely(input))) return false;
  } else if (itemCount(launch) === 1) {
    return true;
  }
  // The formula speaks of whole numbers.
  const isWhole = sharing.steps.every((step) => typeof step === 'number' || step[0] !== 'input' || isLikely(step[1]));
  if (!isWhole || evaluateFormulas(sharing.steps, values, launch)[sharing.holds] !== 1 || sharesWrittenMemory(call))
    return false;
  if (!swap) passed.set(values, launch);
  return true;
}
