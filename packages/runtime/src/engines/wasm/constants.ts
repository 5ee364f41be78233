/** Decides which of a kernel's strides, divisors and loop bounds are compiled in. */
import { RANGE_SIZE } from '../../../../format/src/contracts/wasm.js';
import type { Triple } from '../../../../format/src/formula.js';
import type { Call } from '../engine.js';

/** After its first values, a kernel may bring this many more. Then each new one needs calls that together dwarf a compilation. */
const FREE_CHANGES = 2;
const WORTH_COMPILING_MS = 100;
const MOST_VALUES = 16;

export interface Constants {
  readonly scalars: [input: number, value: number][];
  readonly size?: Triple;
}

export class ConstantChooser {
  /** By input: the values that have been compiled in. */
  readonly #seen: ReadonlyMap<number, Set<string>>;
  #changes = 0;
  /** The predicted time of the calls that have done without a constant since the last change. */
  #generalMs = 0;

  constructor(inputs: readonly number[]) {
    this.#seen = new Map(inputs.map((input) => [input, new Set()]));
  }

  /** `ms` is the call's predicted time on one thread. */
  choose({ values, launch }: Call, ms: number): Constants {
    const mayChange = this.#changes < FREE_CHANGES || this.#generalMs + ms >= WORTH_COMPILING_MS;
    let hasChanged = false;
    const measures = values.map((value) => (typeof value === 'number' ? value : value.length));
    const chosen = [...this.#seen].flatMap(([input, seen]) => {
      const value = String(input === RANGE_SIZE ? launch.size : measures[input]);
      if (!seen.has(value) && (seen.size === 0 || (mayChange && seen.size < MOST_VALUES))) {
        hasChanged ||= seen.size > 0;
        seen.add(value);
      }
      return seen.has(value) ? [input] : [];
    });
    if (hasChanged) [this.#changes, this.#generalMs] = [this.#changes + 1, 0];
    else if (chosen.length < this.#seen.size) this.#generalMs += ms;
    return {
      scalars: chosen.filter((input) => input !== RANGE_SIZE).map((input) => [input, measures[input]]),
      size: chosen.includes(RANGE_SIZE) ? launch.size : undefined,
    };
  }
}
