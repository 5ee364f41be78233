/** Between an `i64` and its words. */
import { wideFromWords, wideHigh, wideLow, type i64 } from '../../intrinsics.js';
import { negateWhere, type Words } from './words.js';

export const wordsOfWide = (x: i64): Words => [wideHigh(x), wideLow(x)];
export const wide = ([high, low]: Words): i64 => wideFromWords(high, low);

/** −1 for a negative number, else 0. */
export const signMask = (x: i64): number => wideHigh(x) >> 31;

export const magnitudeOfWide = (x: i64): Words => negateWhere(wordsOfWide(x), signMask(x));
export const signedWide = (size: Words, mask: number): i64 => wide(negateWhere(size, mask));
