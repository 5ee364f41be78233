/** Small facts about typed arrays that the whole runtime needs. */
import type { ElementType } from '../../../format/src/tree/nodes.js';
import { describe } from '../describe.js';
import { KernelError } from '../errors.js';
import type { NumberArray } from '../types.js';

export interface ArrayType {
  new (length: number): NumberArray;
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): NumberArray;
  readonly name: string;
  readonly BYTES_PER_ELEMENT: number;
}

export const ARRAY_TYPES: Readonly<Record<ElementType, ArrayType>> = {
  f32: Float32Array,
  i32: Int32Array,
  u32: Uint32Array,
  f64: Float64Array,
  u8: Uint8Array,
  u8c: Uint8ClampedArray,
  i8: Int8Array,
  i16: Int16Array,
  u16: Uint16Array,
};

const ELEMENTS_BY_TAG = new Map(
  Object.entries(ARRAY_TYPES).map(([element, type]) => [type.name, element as ElementType]),
);

/** `undefined` for anything but a `NumberArray`. Subclasses such as `Buffer`, and other realms' arrays, count. */
export function elementOf(value: unknown): ElementType | undefined {
  return ArrayBuffer.isView(value) ? ELEMENTS_BY_TAG.get((value as NumberArray)[Symbol.toStringTag]) : undefined;
}

const ENCODINGS: Partial<Record<string, ArrayType>> = {
  Float16Array: Uint16Array,
  BigInt64Array: Uint32Array,
  BigUint64Array: Uint32Array,
};
const storedViews = new WeakMap<object, NumberArray>();

/** What engines and residency see of an array of float16s or BigInts: its bits, always as one view. Any other value stays. */
export function storedView(value: unknown): NumberArray {
  const array = value as NumberArray;
  const Type = ArrayBuffer.isView(value) && ENCODINGS[array[Symbol.toStringTag]];
  if (!Type) return array;
  const length = array.byteLength / Type.BYTES_PER_ELEMENT;
  if (storedViews.get(array)?.length !== length)
    storedViews.set(array, length > 0 ? new Type(array.buffer, array.byteOffset, length) : new Type(0));
  return storedViews.get(array)!;
}

/** Checks the arguments of a function that makes an array. Throws `bad-option`. */
export function checkNewArray(caller: string, type: unknown, length: number): ArrayType {
  const encoded =
    caller === 'localArray' ? [] : Object.keys(ENCODINGS).map((name) => Reflect.get(globalThis, name) as ArrayType);
  const Type = [...Object.values(ARRAY_TYPES), ...encoded].find((each) => each === type);
  if (!Type)
    throw new KernelError('bad-option', `${caller}() takes a type such as Float32Array, not ${describe(type)}.`);
  if (Number.isSafeInteger(length) && length >= 0) return Type;
  throw new KernelError('bad-option', `${caller}() takes a whole length from 0 up, not ${describe(length)}.`);
}

export function isDetached(array: NumberArray): boolean {
  if (array.length > 0) return false;
  try {
    array.fill(0);
    return false;
  } catch {
    return true;
  }
}

export function bytesOf(array: ArrayBufferView): Uint8Array {
  return new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
}

export type Extent = Pick<ArrayBufferView, 'byteOffset' | 'byteLength'>;

export function endOf({ byteOffset, byteLength }: Extent): number {
  return byteOffset + byteLength;
}

/** For parts of one buffer. */
export function covers(outer: Extent, inner: Extent): boolean {
  return outer.byteOffset <= inner.byteOffset && endOf(outer) >= endOf(inner);
}

/** For views of one buffer. */
export function isSameView(a: NumberArray, b: NumberArray): boolean {
  return a.byteOffset === b.byteOffset && a.byteLength === b.byteLength && elementOf(a) === elementOf(b);
}

export function overlaps(a: ArrayBufferView, b: ArrayBufferView): boolean {
  return a.buffer === b.buffer && Math.max(a.byteOffset, b.byteOffset) < Math.min(endOf(a), endOf(b));
}
