/** The operations' options, and checks of their arguments. Each check names the arguments as the docs do. */
import { checkOptions } from '../call/options.js';
import { memoryIn } from '../call/refused-call.js';
import { describe, withArticle } from '../describe.js';
import { KernelError } from '../errors.js';
import { ARRAY_TYPES, elementOf, isDetached, overlaps, type ArrayType } from '../memory/arrays.js';
import { findResident, whyNotOwned } from '../memory/registry.js';
import type { Profile } from '../profile/profile.js';
import { submitRefusal } from '../queue/queue.js';
import type { ExecuteOptions, NumberArray } from '../types.js';

export type FloatArray = Float32Array | Float64Array;
export type WordArray = Float32Array | Int32Array | Uint32Array;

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

function isSameView(a: NumberArray, b: NumberArray): boolean {
  return a.byteOffset === b.byteOffset && a.byteLength === b.byteLength && elementOf(a) === elementOf(b);
}

type Arrays = Readonly<Record<string, NumberArray>>;

function checkOperationOptions(operation: string, options: object, own: readonly string[]): void {
  if (typeof options !== 'object' || options === null || ArrayBuffer.isView(options)) {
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
  checkOptions({ backend: backend ?? 'auto', ordered, signal });
}

/** The checks for one call of an operation. */
export class Checks {
  readonly #outputs: readonly unknown[];

  /** `own` are the options that the operation has beyond `OperationOptions`, and `changed` what it writes besides `out`. */
  constructor(
    private readonly operation: string,
    options: object,
    own: readonly string[] = [],
    changed: readonly unknown[] = [],
  ) {
    const out = ArrayBuffer.isView(options) ? options : (options as OutputOptions<unknown> | null)?.out;
    const parts = typeof out === 'object' && out && !ArrayBuffer.isView(out) ? Object.values(out) : [out];
    this.#outputs = [...changed, ...(parts as unknown[])];
    try {
      checkOperationOptions(operation, options, own);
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

  arrays(arrays: Arrays, types?: readonly ArrayType[]): void {
    for (const name in arrays) {
      const array = arrays[name];
      const element = elementOf(array);
      if (!element) this.fail(`${name} is ${describe(array)}, not a typed array of numbers`);
      if (types && !types.includes(ARRAY_TYPES[element])) {
        this.fail(`${name} is ${describe(array)}, not ${types.map((type) => withArticle(type.name)).join(' or ')}`);
      }
      if (isDetached(array)) this.fail(`the buffer of ${name} is detached`);
      const problem = whyNotOwned(array);
      if (problem) this.fail(`${name} ${problem}`);
      if (findResident(array) === 'partly') this.fail(`${name} is resident only in part`);
    }
  }

  /** Float arrays, all of one type. */
  floats(arrays: Arrays): void {
    this.arrays(arrays, [Float32Array, Float64Array]);
    this.sameType(arrays);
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

  sameType(arrays: Arrays): void {
    const [[firstName, first], ...rest] = Object.entries(arrays);
    for (const [name, array] of rest) {
      if (elementOf(array) !== elementOf(first)) {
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
