/** The operations' options, and checks of their arguments. Each check names the arguments as the docs do. */
import { checkOptions, type Options } from '../call/options.js';
import { memoryIn } from '../call/refused-call.js';
import { describe, withArticle } from '../describe.js';
import { KernelError } from '../errors.js';
import { ARRAY_TYPES, elementOf, isDetached, isSameView, overlaps, type ArrayType } from '../memory/arrays.js';
import { findResident, whyNotOwned } from '../memory/registry.js';
import type { Profile } from '../profile/profile.js';
import { submitRefusal } from '../queue/queue.js';
import type { ExecuteOptions, NumberArray } from '../types.js';
import { Lists } from './lists.js';
import { runSteps, type Steps } from './steps.js';

export type FloatArray = Float32Array | Float64Array;
export type WordArray = Float32Array | Int32Array | Uint32Array;

/** What an operation can write, and what it can read. A list counts as doubles. */
export type Output = NumberArray | number[];
export type Input = NumberArray | readonly number[];
export type FloatOutput = FloatArray | number[];
export type FloatInput = FloatArray | readonly number[];
export type Typed<X extends Input> = X extends NumberArray ? X : Float64Array;

/** A new output never loses digits: it holds doubles unless every input array holds float32s. */
export type DefaultOutput<Given> = [Given] extends [Float32Array | number] ? Float32Array : Float64Array;

export interface OperationOptions extends Pick<ExecuteOptions, 'backend' | 'ordered' | 'signal'> {
  /** Gets the steps of each kernel that the operation runs. */
  profile?: Profile;
}

export interface OutputOptions<Out> extends OperationOptions {
  /** Where the result goes. Without it the operation makes a plain array. */
  out?: Out;
}

/** The class of an array, and for a `Buffer`, `Uint8Array`. */
export function typeOf<T extends NumberArray>(array: T): new (length: number) => T {
  return ARRAY_TYPES[elementOf(array)!] as unknown as new (length: number) => T;
}

export function floatTypeFor(...arrays: readonly NumberArray[]): new (length: number) => FloatArray {
  return arrays.every((array) => elementOf(array) === 'f32') ? Float32Array : Float64Array;
}

/** A type that holds the array's values and that a GPU stores without packing. */
export function wordOrWider(array: NumberArray): new (length: number) => NumberArray {
  return array.BYTES_PER_ELEMENT < 4 ? Int32Array : typeOf(array);
}

export function isFloatArray(array: NumberArray): array is FloatArray {
  return elementOf(array) === 'f32' || elementOf(array) === 'f64';
}

export function isWordArray(array: NumberArray): array is WordArray {
  return array.BYTES_PER_ELEMENT === 4;
}

type Arrays = Readonly<Record<string, NumberArray>>;
type Inputs = Readonly<Record<string, Input>>;
type AllTyped<Given extends Inputs> = { [Name in keyof Given]: Typed<Given[Name]> };

export const FLOAT_TYPES: readonly ArrayType[] = [Float32Array, Float64Array];

const isArray = (value: unknown): boolean => ArrayBuffer.isView(value) || Array.isArray(value);

function checkOperationOptions(operation: string, options: object, own: readonly string[]): Options {
  if (typeof options !== 'object' || options === null || isArray(options)) {
    const hint = own.includes('out') ? ' Give an output as { out }.' : '';
    throw new KernelError('bad-option', `${operation}: the options are ${describe(options)}, not an object.${hint}`);
  }
  const known = [...own, 'backend', 'ordered', 'signal', 'profile'];
  const unknown = Object.keys(options).find((key) => !known.includes(key));
  if (unknown !== undefined) {
    throw new KernelError('bad-option', `${operation} has no option "${unknown}". It has ${known.join(', ')}.`);
  }
  const { profile, backend, ordered, signal } = options as OperationOptions;
  if (profile !== undefined && typeof profile?.add !== 'function') {
    throw new KernelError('bad-option', `${operation}: profile is ${describe(profile)}, not a Profile.`);
  }
  return checkOptions({ backend, ordered, signal });
}

/** The checks for one call of an operation. */
export class Checks {
  readonly #outputs: readonly unknown[];
  readonly #ofCalls: Options;
  #lists: Lists | undefined;

  /** `own` are the options that the operation has beyond `OperationOptions`, and `changed` what it writes besides `out`. */
  constructor(
    private readonly operation: string,
    private readonly options: OperationOptions,
    own: readonly string[],
    changed: readonly unknown[] = [],
  ) {
    const out = isArray(options) ? options : (options as OutputOptions<unknown> | null)?.out;
    const parts = typeof out === 'object' && out && !isArray(out) ? Object.values(out) : [out];
    this.#outputs = [...changed, ...(parts as unknown[])];
    try {
      this.#ofCalls = checkOperationOptions(operation, options, own);
    } catch (error) {
      this.#refuse(error);
    }
  }

  #refuse(error: unknown): never {
    submitRefusal(error, memoryIn(this.#outputs)).catch(() => {});
    throw error;
  }

  fail(problem: string): never {
    this.#refuse(new KernelError('bad-field', `${this.operation}: ${problem}.`));
  }

  /** Checks arrays that the operation reads, and gives what its kernels take for them. */
  arrays<Given extends Inputs>(arrays: Given, types?: readonly ArrayType[], areRead = true): AllTyped<Given> {
    const typed: Record<string, NumberArray> = {};
    for (const name in arrays) {
      const array: Input = arrays[name];
      const element = Array.isArray(array) ? 'f64' : elementOf(array);
      if (!element) this.fail(`${name} is ${describe(array)}, not a typed array or a list of numbers`);
      if (types && !types.includes(ARRAY_TYPES[element])) {
        this.fail(`${name} is ${describe(array)}, not ${types.map((type) => withArticle(type.name)).join(' or ')}`);
      }
      typed[name] = ArrayBuffer.isView(array) ? this.#typedArray(name, array) : this.#list(name, array, areRead);
    }
    return typed as AllTyped<Given>;
  }

  floats<Given extends Inputs>(arrays: Given): AllTyped<Given> {
    return this.arrays(arrays, FLOAT_TYPES);
  }

  /** The same for an `out` of which every element is overwritten. */
  output<Out extends Output>(out: Out, types?: readonly ArrayType[]): Typed<Out> {
    return this.arrays({ out }, types, false).out;
  }

  #typedArray(name: string, array: NumberArray): NumberArray {
    if (isDetached(array)) this.fail(`the buffer of ${name} is detached`);
    const problem = whyNotOwned(array);
    if (problem) this.fail(`${name} ${problem}`);
    if (findResident(array) === 'partly') this.fail(`${name} is resident only in part`);
    return array;
  }

  #list(name: string, list: readonly number[], isRead: boolean): Float64Array {
    // A call that is still queued may fill a hole.
    const at = list.findIndex((value) => typeof value !== 'number' && value !== undefined);
    if (at >= 0) this.fail(`${name}[${at}] is ${describe(list[at])}, not a number`);
    return (this.#lists ??= new Lists()).doublesFor(list, isRead);
  }

  /** Ends the checks, and runs the operation's steps between those that convert its lists. */
  run(plan: (steps: Steps) => void): Promise<void> {
    const planAll = (steps: Steps): void => {
      this.#lists?.read(steps);
      plan(steps);
      this.#lists?.write(steps, this.#outputs);
    };
    return runSteps(this.#ofCalls, planAll, this.options.profile);
  }

  booleans(values: Readonly<Record<string, boolean>>): void {
    for (const [name, value] of Object.entries(values)) {
      if (typeof value !== 'boolean') this.fail(`${name} is ${describe(value)}, not a boolean`);
    }
  }

  numbers(values: Readonly<Record<string, number>>): void {
    for (const [name, value] of Object.entries(values)) {
      if (typeof value !== 'number') this.fail(`${name} is ${describe(value)}, not a number`);
    }
  }

  counts(values: Readonly<Record<string, number>>, least = 0): void {
    for (const [name, value] of Object.entries(values)) {
      if (!Number.isSafeInteger(value) || value < least) {
        this.fail(`${name} is ${describe(value)}, not a whole number of ${least} or more`);
      }
    }
  }

  /** Floats of either width count as one type. */
  sameType(arrays: Arrays): void {
    const [[firstName, first], ...rest] = Object.entries(arrays);
    for (const [name, array] of rest) {
      if (elementOf(array) !== elementOf(first) && !(isFloatArray(array) && isFloatArray(first))) {
        this.fail(`${firstName} is ${describe(first)} but ${name} is ${describe(array)}`);
      }
    }
  }

  sameLength(arrays: Arrays): void {
    const [[firstName, first], ...rest] = Object.entries(arrays);
    for (const [name, { length }] of rest) {
      if (length !== first.length)
        this.fail(`${firstName} has length ${first.length} but ${name} has length ${length}`);
    }
  }

  /** Items run at the same time, so an output may not overlap what other items read. */
  apart(name: string, output: NumberArray, inputs: Arrays): void {
    for (const inputName in inputs) {
      if (overlaps(output, inputs[inputName])) this.fail(`${name} overlaps ${inputName}`);
    }
  }

  /** For an operation that can work in place. */
  apartOrSame(name: string, output: NumberArray, inputs: Arrays): void {
    for (const [inputName, input] of Object.entries(inputs)) {
      if (overlaps(output, input) && !isSameView(output, input)) {
        this.fail(`${name} overlaps ${inputName} without being the same array`);
      }
    }
  }
}
