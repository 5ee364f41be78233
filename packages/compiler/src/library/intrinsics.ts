/**
 * Private bit-level functions for the built-in library. The compiler turns a call
 * into one IR operation; the bodies here give the same value in plain JavaScript.
 */
import { INTRINSICS, type IntrinsicName } from '../ir/intrinsics.js';
import type { Type } from '../ir/nodes.js';
import { evaluate } from '../ir/operations.js';

export type i32 = number & { readonly __i32?: never };
export type u32 = number & { readonly __u32?: never };
export type i64 = number & { readonly __i64?: never };
export type f32 = number & { readonly __f32?: never };
export type f64 = number & { readonly __f64?: never };

function intrinsic(name: IntrinsicName): (...args: number[]) => number {
  return (...args) => {
    const [op, from, type]: readonly [Parameters<typeof evaluate>[0], Type, Type] = INTRINSICS[name];
    const operands = args.map((arg) => evaluate('convert', [arg], from, 'f64') ?? NaN);
    return evaluate(op, operands, type, from) ?? NaN;
  };
}

export const floatBits: (x: f32) => u32 = /* @__PURE__ */ intrinsic('floatBits');
export const floatFromBits: (bits: u32) => f32 = /* @__PURE__ */ intrinsic('floatFromBits');
export const doubleHigh: (x: f64) => u32 = /* @__PURE__ */ intrinsic('doubleHigh');
export const doubleLow: (x: f64) => u32 = /* @__PURE__ */ intrinsic('doubleLow');
export const doubleFromWords: (high: u32, low: u32) => f64 = /* @__PURE__ */ intrinsic('doubleFromWords');
export const wideHigh: (x: i64) => u32 = /* @__PURE__ */ intrinsic('wideHigh');
export const wideLow: (x: i64) => u32 = /* @__PURE__ */ intrinsic('wideLow');
export const wideFromWords: (high: u32, low: u32) => i64 = /* @__PURE__ */ intrinsic('wideFromWords');
export const mulHigh: (a: u32, b: u32) => u32 = /* @__PURE__ */ intrinsic('mulHigh');
/** Truncates a float that is known to fit, without the wrapping of `| 0`. */
export const floatToInt: (x: f32) => i32 = /* @__PURE__ */ intrinsic('floatToInt');
export const fma: (a: f32, b: f32, c: f32) => f32 = /* @__PURE__ */ intrinsic('fma');
export const roundToEven: (x: f32) => f32 = /* @__PURE__ */ intrinsic('roundToEven');
export const nativeSqrt: (x: f32) => f32 = /* @__PURE__ */ intrinsic('nativeSqrt');
export const nativeInverseSqrt: (x: f32) => f32 = /* @__PURE__ */ intrinsic('nativeInverseSqrt');
export const nativeMin: (a: f32, b: f32) => f32 = /* @__PURE__ */ intrinsic('nativeMin');
export const nativeMax: (a: f32, b: f32) => f32 = /* @__PURE__ */ intrinsic('nativeMax');
export const opaque: (x: f32) => f32 = /* @__PURE__ */ intrinsic('opaque');
