/** Settles from a descriptor's formula, and without the compiler, that a call's items may run at once. Nearly all may. */
import { evaluateFormulas, type FormulaStep, type Launch } from '../../../format/src/formula.js';
import type { RuntimeCall } from '../call/call.js';
import { itemCount } from '../call/launch.js';
import { overlaps } from '../memory/arrays.js';
import type { NumberArray } from '../types.js';

/** The launch that last passed. A call's inputs stay one object for as long as the kernel's fields do not change. */
const passed = new WeakMap<RuntimeCall['inputs'], Launch>();

/** Whether each row starts where the one before has ended, or later. */
export function rowsAscend(bounds: NumberArray): boolean {
  for (let i = 0, end = 0; i < bounds.length; i += 2) {
    if (bounds[i + 1] > 0 && bounds[i] < end) return false;
    end = Math.max(end, bounds[i] + bounds[i + 1]);
  }
  return true;
}

/** `aligned` are the inputs that may be one array. */
function sharesWrittenMemory({ descriptor, values, swap }: RuntimeCall, aligned: readonly number[]): boolean {
  const { uses } = descriptor.summary;
  for (let input = 0; input < values.length; input++) {
    const [array, shape] = [values[input], descriptor.inputs[input]];
    if (typeof array === 'number') continue;
    if (shape.shape === 'rowBounds' && uses[shape.rows].written && !rowsAscend(array)) return true;
    if (!uses[input].written && !swap?.includes(array)) continue;
    for (let i = 0; i < values.length; i++) {
      const other = values[i];
      if (i === input || typeof other === 'number' || !overlaps(array, other)) continue;
      const isSame = array.byteOffset === other.byteOffset && array.BYTES_PER_ELEMENT === other.BYTES_PER_ELEMENT;
      if (!isSame || swap || shape.shape === 'rows' || !aligned.includes(input) || !aligned.includes(i)) return true;
    }
  }
  return false;
}

export function isIndependent(call: RuntimeCall): boolean {
  const { descriptor, values, kinds, launch, swap, inputs } = call;
  if (passed.get(inputs) === launch && !swap) return true;
  const { sharing, uses } = descriptor.summary;
  if (!sharing) return false;
  if (!sharing.hasTotals && itemCount(launch) === 1) return true;
  const likely = descriptor.js.likely.kinds;
  for (let input = 0; input < kinds.length; input++) {
    if (kinds[input] === likely[input] || !uses[input].used) continue;
    // The formula speaks of whole numbers.
    const isInFormula = (step: FormulaStep): boolean =>
      typeof step !== 'number' && step[0] === 'input' && step[1] === input;
    if (sharing.hasTotals || (typeof values[input] === 'number' && sharing.steps.some(isInFormula))) return false;
  }
  const done = evaluateFormulas(sharing.steps, values, launch);
  if (done[sharing.holds] !== 1 || sharesWrittenMemory(call, done[sharing.areAligned] === 1 ? sharing.aligned : []))
    return false;
  if (!swap) passed.set(inputs, launch);
  return true;
}
