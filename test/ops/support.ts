import { get, put, release } from 'runwide';
import { gpuFacts } from '../../packages/runtime/src/choice/availability.js';
import { backends, hasGpu, randomFloats, randomIntegers } from '../support/index.js';

export { backends, expectClose, randomFloats, randomIntegers } from '../support/index.js';

// Once a software adapter is known for one, it gets the quick forms of scans and sorts. gpu-forms.test.ts has the others.
if (hasGpu) await gpuFacts();

/** `auto` too, since an operation may split its steps among back ends. */
export const choices = [...backends, 'auto'];

export const INTEGER_TYPES = [
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
];

/** Values that float32 cannot hold. */
export function randomDoubles(length, seed) {
  return Float64Array.from(randomFloats(length, seed, -1, 1), (value) => value * Math.PI);
}

/** Values from all of an integer type's range. */
export function randomOf(Type, length, seed) {
  const words = randomIntegers(length, seed, -(2 ** 31), 2 ** 31);
  return new Type(Type === Uint8ClampedArray ? new Uint8Array(words) : words);
}

/** The same contents, as a view at an odd offset of a larger buffer. */
export function atOddOffset(array) {
  const view = new array.constructor(array.length + 5).subarray(3, -2);
  view.set(array);
  return view;
}

/** Runs `work` while the arrays are resident, and brings them back. */
export async function whileResident(arrays, work) {
  arrays.forEach(put);
  const result = await work();
  await Promise.all(arrays.map(get));
  arrays.forEach(release);
  return result;
}
