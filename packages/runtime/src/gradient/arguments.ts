/** Checks the arguments of `gradient`. */
import { describe } from '../describe.js';
import { KernelError } from '../errors.js';
import { elementOf, isDetached, overlaps } from '../memory/arrays.js';
import { findResident, whyNotOwned } from '../memory/registry.js';

export type Floats = Float32Array | Float64Array | number[];

export interface GradientOptions<Results extends readonly Floats[] = readonly Floats[]> {
  /** An array for each input's result. Without it, the results are new arrays. */
  out?: Results;
  /** A factor for each element of the loss. Without it, the loss is the first element. */
  weights?: Floats;
}

export const ASYNC_CALLBACK =
  "gradient: the callback must queue its calls and return, without await or then. The host's own arithmetic cannot be followed.";

function fail(code: 'bad-field' | 'bad-option', problem: string): never {
  throw new KernelError(code, `gradient: ${problem}.`);
}

function checkFloats(name: string, value: unknown): void {
  if (Array.isArray(value)) {
    const odd = value.findIndex((each) => typeof each !== 'number');
    return odd < 0 ? undefined : fail('bad-field', `${name}[${odd}] is ${describe(value[odd])}, not a number`);
  }
  if (elementOf(value) !== 'f32' && elementOf(value) !== 'f64')
    fail('bad-field', `${name} is ${describe(value)}, not a Float32Array, a Float64Array or a number[]`);
  const array = value as Float32Array;
  if (isDetached(array)) fail('bad-field', `the buffer of ${name} is detached`);
  const problem = whyNotOwned(array) ?? (findResident(array) === 'partly' && 'is resident only in part');
  if (problem) fail('bad-field', `${name} ${problem}`);
}

function checkLike(name: string, value: Floats, otherName: string, other: Floats): void {
  checkFloats(name, value);
  if (value.length !== other.length)
    fail('bad-field', `${name} has length ${value.length} but ${otherName} has length ${other.length}`);
}

function checkOut(out: readonly Floats[], inputs: readonly Floats[]): void {
  if (!Array.isArray(out) || out.length !== inputs.length)
    fail('bad-option', 'out must be a list with an array for each input');
  out.forEach((own: Floats, i) => {
    checkLike(`out[${i}]`, own, `inputs[${i}]`, inputs[i]);
    const other = out.findIndex(
      (each: Floats) => each === own || (!Array.isArray(each) && !Array.isArray(own) && overlaps(each, own)),
    );
    if (other >= 0 && other < i) fail('bad-field', `out[${i}] overlaps out[${other}]`);
  });
}

export function checkArguments(
  loss: Floats,
  inputs: readonly Floats[],
  calls: unknown,
  options: GradientOptions,
): void {
  checkFloats('the loss', loss);
  if (loss.length === 0) fail('bad-field', 'the loss is empty');
  if (!Array.isArray(inputs)) fail('bad-field', `the inputs are ${describe(inputs)}, not a list of arrays`);
  for (let i = 0; i < inputs.length; i++) checkFloats(`inputs[${i}]`, inputs[i]);
  if (typeof calls !== 'function') fail('bad-option', `the calls are ${describe(calls)}, not a function`);
  if (/Async|Generator/.test(Object.prototype.toString.call(calls)))
    throw new KernelError('bad-option', ASYNC_CALLBACK);
  if (typeof options !== 'object' || options === null || ArrayBuffer.isView(options) || Array.isArray(options))
    fail('bad-option', `the options are ${describe(options)}, not an object`);
  const unknown = Object.keys(options).find((key) => key !== 'out' && key !== 'weights');
  if (unknown !== undefined) fail('bad-option', `there is no option "${unknown}". The options are out and weights`);
  if (options.weights !== undefined) checkLike('weights', options.weights, 'the loss', loss);
  if (options.out !== undefined) checkOut(options.out, inputs);
}
