import type { InputKind, InputUse } from '../../../format/src/descriptor.js';
import { defeatsFloatLoop, isBeyondFloat32 } from '../../../format/src/float32.js';
import type { Annotation } from '../../../format/src/tree/nodes.js';

export function kindOfNumber(value: number, { isFactor, loopRole }: InputUse): InputKind {
  if (defeatsFloatLoop(value, loopRole)) return 'f64';
  if ((value | 0) === value) return 'i32';
  return Number.isSafeInteger(value) ? 'i64' : isBeyondFloat32(value, isFactor) ? 'f64' : 'f32';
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

  /** `holdsDoubles` is the default, where no `precision` is given. */
  constructor(private readonly holdsDoubles: boolean) {}

  add(value: number): void {
    if (!Number.isSafeInteger(value) || (this.holdsDoubles && Object.is(value, -0))) this.#hasFraction = true;
    else if ((value | 0) !== value) this.#hasWide = true;
    if (Math.fround(value) !== value && Number.isInteger(value)) this.#needsDoubles = true;
  }

  addAll(values: Float64Array): void {
    for (let i = 0; i < values.length; i++) {
      const value = values[i];
      // Small whole numbers change nothing, and after a double nothing does.
      if ((value << 8) >> 8 === value && value !== 0) continue;
      this.add(value);
      if (this.#hasFraction && this.holdsDoubles) return;
    }
  }

  kind(mayStoreFractions: boolean): InputKind {
    if (this.#hasFraction) return this.holdsDoubles || this.#needsDoubles ? 'f64' : 'f32';
    if (this.#needsDoubles && mayStoreFractions) return 'f64';
    return this.#hasWide ? 'i64' : 'i32';
  }
}
