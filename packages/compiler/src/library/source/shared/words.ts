/** Unsigned 64-bit integers as two words. Arithmetic wraps. */
import { mulHigh, type f32 } from '../../intrinsics.js';

export type Words = readonly [high: number, low: number];

export const SIGN = 0x80000000;

export function add([aHigh, aLow]: Words, [bHigh, bLow]: Words): Words {
  const low = (aLow + bLow) >>> 0;
  return [(aHigh + bHigh + (low < aLow ? 1 : 0)) >>> 0, low];
}

export function subtract([aHigh, aLow]: Words, [bHigh, bLow]: Words): Words {
  return [(aHigh - bHigh - (aLow < bLow ? 1 : 0)) >>> 0, (aLow - bLow) >>> 0];
}

export function multiply([aHigh, aLow]: Words, [bHigh, bLow]: Words): Words {
  return [(mulHigh(aLow, bLow) + Math.imul(aHigh, bLow) + Math.imul(aLow, bHigh)) >>> 0, Math.imul(aLow, bLow) >>> 0];
}

/** Complements where the mask is −1, and changes nothing where it is 0. */
export function flip([high, low]: Words, mask: number): Words {
  return [(high ^ mask) >>> 0, (low ^ mask) >>> 0];
}

/** Negates where the mask is −1, and changes nothing where it is 0. */
export function negateWhere([high, low]: Words, mask: number): Words {
  return [((high ^ mask) - (low === 0 ? mask : 0)) >>> 0, ((low ^ mask) - mask) >>> 0];
}

export function choose(condition: boolean, a: Words, b: Words): Words {
  return [condition ? a[0] : b[0], condition ? a[1] : b[1]];
}

export function isZero([high, low]: Words): boolean {
  return (high | low) === 0;
}

export function isBelow([aHigh, aLow]: Words, [bHigh, bLow]: Words): boolean {
  return aHigh < bHigh || (aHigh === bHigh && aLow < bLow);
}

/** As `isBelow`, in two's complement. */
export function isLess([aHigh, aLow]: Words, [bHigh, bLow]: Words): boolean {
  return isBelow([aHigh | 0, aLow], [bHigh | 0, bLow]);
}

export function leadingZeros([high, low]: Words): number {
  return high === 0 ? 32 + Math.clz32(low) : Math.clz32(high);
}

/** Shifts by 0 to 31. */
export function nudgeLeft([high, low]: Words, count: number): Words {
  return [((high << count) | ((low >>> 1) >>> (31 - count))) >>> 0, (low << count) >>> 0];
}

/** Shifts by 0 to 63. */
export function shiftLeft(words: Words, count: number): Words {
  const moved = nudgeLeft(words, count & 31);
  return choose(count < 32, moved, [moved[1], 0]);
}

/** Shifts by 0 to 63, and also gives a word that is zero only if no ones were lost. */
export function shiftRight([high, low]: Words, count: number): [Words, lost: number] {
  // Multiplying by this shifts left by 32 − count, which a GPU does on an otherwise idle unit.
  const spill = 2 << ~count;
  const top = high >>> count;
  const middle = ((low >>> count) + Math.imul(high, spill)) >>> 0;
  const near = count < 32;
  return [choose(near, [top, middle], [0, top]), (Math.imul(low, spill) | (near ? 0 : middle)) >>> 0];
}

/** Sets the lowest bit if `lost` is not zero: all that rounding needs to know of bits further down. */
export function withSticky([high, low]: Words, lost: number): Words {
  return [high, (low | Math.min(lost >>> 0, 1)) >>> 0];
}

/** Within two float steps. */
export function approximate([high, low]: Words): f32 {
  return Math.fround(high) * 2 ** 32 + Math.fround(low);
}

/** Makes a float estimate of a quotient certain to fall short, whatever the hardware's rounding. */
export const JUST_UNDER_ONE = 1 - 2 ** -20;
