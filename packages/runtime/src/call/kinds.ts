import type { InputKind } from '../../../format/src/descriptor.js';
import type { Annotation } from '../../../format/src/tree/nodes.js';

export function kindOfNumber(value: number): InputKind {
  if ((value | 0) === value) return 'i32';
  return Number.isSafeInteger(value) ? 'i64' : 'f32';
}

export function fitsAnnotation(value: number, annotation: Annotation): boolean {
  if (annotation === 'i32') return (value | 0) === value;
  if (annotation === 'u32') return value >>> 0 === value;
  return annotation !== 'i64' || Number.isSafeInteger(value);
}

/** Finds one kind for all the numbers of a list. */
export class KindFinder {
  #hasFraction = false;
  #hasWide = false;
  #needsDoubles = false;

  add(value: number): void {
    const kind = kindOfNumber(value);
    if (kind === 'f32') this.#hasFraction = true;
    else if (kind === 'i64') this.#hasWide = true;
    if (Math.fround(value) !== value && Number.isInteger(value)) this.#needsDoubles = true;
  }

  kind(mayStoreFractions: boolean): InputKind {
    if (this.#needsDoubles && (this.#hasFraction || mayStoreFractions)) return 'f64';
    if (this.#hasFraction) return 'f32';
    return this.#hasWide ? 'i64' : 'i32';
  }
}
