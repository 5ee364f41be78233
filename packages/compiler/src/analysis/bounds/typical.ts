/** Made-up inputs, to guess which formulas a real call will meet. */
import type { FormulaStep } from '../../../../format/src/formula.js';
import { TYPICAL_LENGTH, TYPICAL_SCALAR } from './host.js';

/** Long enough for whatever the other sizes call for. */
const AMPLE_LENGTH = 2 ** 28;

export function inputsOf(steps: readonly FormulaStep[], valueOf: (input: number) => number): number[] {
  const values: number[] = [];
  for (const step of steps) if (typeof step !== 'number' && step[0] === 'input') values[step[1]] = valueOf(step[1]);
  return values;
}

/** The inputs of an ordinary call, in which some of the `arrays` are `ample`: people size an array to suit its indexes. */
export function typicalInputs(
  steps: readonly FormulaStep[],
  arrays: readonly number[],
  ample: readonly number[],
): number[] {
  return inputsOf(steps, (input) =>
    ample.includes(input) ? AMPLE_LENGTH : arrays.includes(input) ? TYPICAL_LENGTH : TYPICAL_SCALAR,
  );
}
