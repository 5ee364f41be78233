import { outcomesOf } from '../../../../../format/src/formula.js';
import { countsOf, operationsOn } from '../../../call/counts.js';
import type { Call } from '../../engine.js';
import type { Footprints } from '../memory/regions.js';
import { numberOf } from './constants.js';
import type { Specialisation } from './specialisation.js';

/** What a kernel's formulas give for one call. */
export class Evaluation {
  /** For one item in one pass. */
  readonly operations: number;
  readonly proven: string;
  /** Once they have been needed. */
  footprints: Footprints | undefined;
  readonly #inputs: readonly number[];
  readonly #numbers: readonly number[];

  constructor({ outline, formulaInputs }: Specialisation, { descriptor, values, launch }: Call) {
    this.operations = operationsOn('gpu', countsOf(descriptor, values, launch));
    this.proven = outcomesOf(outline.conditions, values, launch);
    this.#inputs = formulaInputs;
    this.#numbers = formulaInputs.map((input) => numberOf(values[input]));
  }

  /** For a call of the same kernel and launch. */
  holdsFor({ values }: Call): boolean {
    const inputs = this.#inputs;
    for (let i = 0; i < inputs.length; i++) if (numberOf(values[inputs[i]]) !== this.#numbers[i]) return false;
    return true;
  }
}
