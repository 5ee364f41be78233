import { findResident } from '../memory/registry.js';
import type { NumberArray } from '../types.js';
import { isWordArray, typeOf } from './arguments.js';
import { Copy } from './elementwise/map.js';
import type { Steps } from './steps.js';

const bitViews = /* @__PURE__ */ new WeakMap<NumberArray, Int32Array>();

export function bitsOf(array: NumberArray): Int32Array {
  const { buffer, byteOffset, byteLength } = array;
  if (bitViews.get(array)?.byteLength !== byteLength)
    bitViews.set(array, new Int32Array(buffer, byteOffset, byteLength / 4));
  return bitViews.get(array)!;
}

/** A view through which the elements move with all their bits, even a NaN's or a subnormal's. */
export function movable(array: NumberArray): NumberArray {
  return isWordArray(array) ? bitsOf(array) : array;
}

/** Adds a step that copies between arrays of one type, unless they are the same. */
export function moveStep(steps: Steps, from: NumberArray, to: NumberArray): void {
  if (from !== to) steps.run(to.length, Copy, movable(from), movable(to));
}

/** The array if it is resident, or else a resident copy: a plain array would go to the GPU for every step. */
export function residentCopy<X extends NumberArray>(steps: Steps, x: X): X {
  const resident = findResident(x) ? x : steps.scratch(typeOf(x), x.length);
  moveStep(steps, x, resident);
  return resident;
}
