import type { ElementType, Type } from './nodes.js';

export type Interval = readonly [low: number, high: number];

export const contains = ([low, high]: Interval, inner: Interval): boolean => low <= inner[0] && inner[1] <= high;
export const hull = (a: Interval, b: Interval): Interval => [Math.min(a[0], b[0]), Math.max(a[1], b[1])];

export const INTEGER_RANGES = {
  bool: [0, 1],
  i8: [-128, 127],
  u8: [0, 255],
  u8c: [0, 255],
  i16: [-32768, 32767],
  u16: [0, 65535],
  i32: [-(2 ** 31), 2 ** 31 - 1],
  u32: [0, 2 ** 32 - 1],
  i64: [-Number.MAX_SAFE_INTEGER, Number.MAX_SAFE_INTEGER],
} as const satisfies Record<string, Interval>;

export const ELEMENT_BYTES: Readonly<Record<ElementType, number>> = {
  i8: 1,
  u8: 1,
  u8c: 1,
  i16: 2,
  u16: 2,
  i32: 4,
  u32: 4,
  f32: 4,
  f64: 8,
};

export function isInteger(type: Type): type is 'i32' | 'u32' | 'i64' {
  return type === 'i32' || type === 'u32' || type === 'i64';
}

export function isWord(type: Type): type is 'i32' | 'u32' {
  return type === 'i32' || type === 'u32';
}

export function isFloat(type: Type | ElementType): type is 'f32' | 'f64' {
  return type === 'f32' || type === 'f64';
}

/** The values that a type or an element can hold. */
export function rangeOf(type: Type | ElementType): Interval {
  return isFloat(type) ? [-Infinity, Infinity] : INTEGER_RANGES[type];
}

export function fitsType(value: number, type: Type): boolean {
  const [low, high] = rangeOf(type);
  return value >= low && value <= high;
}

/** The type in which an element is loaded and stored. */
export function valueType(element: ElementType): Type {
  return element === 'u32' || isFloat(element) ? element : 'i32';
}

/** Wraps or rounds a number into a type. */
export function toType(value: number, type: Type): number {
  switch (type) {
    case 'bool':
      return value ? 1 : 0;
    case 'i32':
      return value | 0;
    case 'u32':
      return value >>> 0;
    case 'i64':
      return Number.isSafeInteger(value) ? value + 0 : 0;
    case 'f32':
      return Math.fround(value);
    case 'f64':
      return value;
  }
}

/** The element in which an array keeps a value of each type. */
export const CARRIERS: Readonly<Record<Type, ElementType>> = {
  bool: 'i32',
  i32: 'i32',
  u32: 'u32',
  i64: 'f64',
  f32: 'f32',
  f64: 'f64',
};
