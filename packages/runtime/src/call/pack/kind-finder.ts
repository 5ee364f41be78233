import type { InputKind } from '../../../../format/src/descriptor.js';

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
