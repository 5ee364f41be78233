/** Orders, caps and prints the `console.log` and `console.assert` lines of one call, for every back end. */
import type { Triple } from '../../../format/src/formula.js';
import { idsInRange } from '../call/launch.js';
import { describeItem } from './faults.js';

/** The most lines that one call prints. */
export const LOG_LIMIT = 1000;

interface Line {
  readonly level: 'log' | 'assert';
  readonly pass: number;
  /** The item's position in the range, with x varying fastest. */
  readonly rank: number;
  readonly item: Triple;
  readonly text: string;
}

export class LogBook {
  readonly #size: Triple;
  readonly #lines: Line[] = [];
  #omitted = 0;
  /** No line that sorts after this one can be printed. */
  #cutoff: Line | undefined;

  /** `size` is that of the whole range. */
  constructor(size: Triple) {
    this.#size = size;
  }

  /** Items may come in any order, but one item's lines must come in its own. */
  add(level: 'log' | 'assert', pass: number, item: Triple, parts: readonly (string | number | boolean)[]): void {
    const rank = (item[2] * this.#size[1] + item[1]) * this.#size[0] + item[0];
    const cutoff = this.#cutoff;
    if (cutoff && (pass - cutoff.pass || rank - cutoff.rank) >= 0) this.#omitted++;
    else if (this.#lines.push({ level, pass, rank, item, text: parts.join('') }) === 2 * LOG_LIMIT) this.#trim();
  }

  /** Counts lines that the back end had no room to record. */
  omit(count: number): void {
    this.#omitted += count;
  }

  /** Call it once, when the call ends, even if it failed. */
  print(): void {
    this.#trim();
    for (const { level, item, text } of this.#lines) {
      if (level === 'log') console.log(text);
      else console.assert(false, `${text} (${describeItem(idsInRange(item, this.#size))})`.trimStart());
    }
    if (this.#omitted > 0) {
      console.warn(`runwide: ${this.#omitted} more lines were not printed. Log from fewer items to see them.`);
    }
  }

  #trim(): void {
    this.#lines.sort((a, b) => a.pass - b.pass || a.rank - b.rank);
    this.#omitted += this.#lines.splice(LOG_LIMIT).length;
    this.#cutoff = this.#lines[LOG_LIMIT - 1];
  }
}
