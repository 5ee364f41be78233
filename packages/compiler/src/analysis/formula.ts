/**
 * Formulas over what the host knows at dispatch: scalars, lengths and the range. Bounds proofs,
 * footprints and costs are formulas. Descriptors store them, so small work needs no compiler.
 */

export type Triple = readonly [number, number, number];

/** The shape of one dispatch. Unused dimensions have size 1. */
export interface Launch {
  readonly size: Triple;
  readonly localSize: Triple;
  /** The items that run: `start[d] <= id < end[d]`. Whole groups, for a kernel that needs them. */
  readonly start: Triple;
  readonly end: Triple;
  readonly passes: number;
}

/** Operands are indexes of earlier steps. Comparisons give 0 or 1, so `min` is also "and". */
export type FormulaStep =
  | number
  /** A scalar input's value, or an array input's length. */
  | readonly ['input', number]
  | readonly ['size' | 'localSize' | 'start' | 'end', dimension: number]
  | readonly ['passes']
  | readonly ['floor', number]
  | readonly ['add' | 'sub' | 'mul' | 'div' | 'min' | 'max' | 'le', number, number]
  | readonly ['select', number, number, number];

/** An input's value at a call: a number (0 or 1 for a boolean) or an array. Unused inputs are 0. */
export type InputValue = number | { readonly length: number };

function evaluateStep(
  step: FormulaStep,
  done: readonly number[],
  values: readonly InputValue[],
  launch: Launch,
): number {
  if (typeof step === 'number') return step;
  switch (step[0]) {
    case 'input': {
      const value = values[step[1]];
      return typeof value === 'number' ? value : value.length;
    }
    case 'passes':
      return launch.passes;
    case 'floor':
      return Math.floor(done[step[1]]);
    case 'add':
      return done[step[1]] + done[step[2]];
    case 'sub':
      return done[step[1]] - done[step[2]];
    case 'mul':
      return done[step[1]] * done[step[2]];
    case 'div':
      return done[step[1]] / done[step[2]];
    case 'min':
      return Math.min(done[step[1]], done[step[2]]);
    case 'max':
      return Math.max(done[step[1]], done[step[2]]);
    case 'le':
      return done[step[1]] <= done[step[2]] ? 1 : 0;
    case 'select':
      return done[step[1]] ? done[step[2]] : done[step[3]];
    default:
      return launch[step[0]][step[1]];
  }
}

/** The value of every step. */
export function evaluateFormulas(
  steps: readonly FormulaStep[],
  values: readonly InputValue[],
  launch: Launch,
): number[] {
  const done: number[] = [];
  for (const step of steps) done.push(evaluateStep(step, done, values, launch));
  return done;
}
