import type { Type } from './nodes.js';
import type { Operation } from './operations.js';

/** Each private intrinsic's IR operation, the type of its operands, and the type of its result. */
export const INTRINSICS = {
  floatBits: ['bitcast', 'f32', 'u32'],
  floatFromBits: ['bitcast', 'u32', 'f32'],
  doubleHigh: ['highWord', 'f64', 'u32'],
  doubleLow: ['lowWord', 'f64', 'u32'],
  doubleFromWords: ['fromWords', 'u32', 'f64'],
  wideHigh: ['highWord', 'i64', 'u32'],
  wideLow: ['lowWord', 'i64', 'u32'],
  wideFromWords: ['fromWords', 'u32', 'i64'],
  mulHigh: ['mulHigh', 'u32', 'u32'],
  countOnes: ['countOnes', 'u32', 'u32'],
  floatToInt: ['convert', 'f32', 'i32'],
  fma: ['fma', 'f32', 'f32'],
  roundToEven: ['roundToEven', 'f32', 'f32'],
  nativeSqrt: ['nativeSqrt', 'f32', 'f32'],
  nativeInverseSqrt: ['nativeInverseSqrt', 'f32', 'f32'],
  nativeMin: ['nativeMin', 'f32', 'f32'],
  nativeMax: ['nativeMax', 'f32', 'f32'],
  opaque: ['opaque', 'f32', 'f32'],
} as const satisfies Record<string, readonly [Operation, Type, Type]>;

export type IntrinsicName = keyof typeof INTRINSICS;
