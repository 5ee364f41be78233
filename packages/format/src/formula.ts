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

/** NaN stands for a number that is not known, so that no proof rests on a rounded one. */
const exact = (value: number): number => (Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : NaN);

export type FormulaOperation =
  | 'add'
  | 'sub'
  | 'mul'
  | 'floorDiv'
  | 'min'
  | 'max'
  // The same, but they pass over an operand that is not known.
  | 'minKnown'
  | 'maxKnown'
  // Gives 0 or 1, so `min` is also "and". It is 0 if an operand is not known.
  | 'le'
  | 'select'
  | 'powerOfTwo'
  // A 32-bit number with every bit below its highest set too.
  | 'fillBits';

export function applyFormula(operation: FormulaOperation, a: number, b: number, c: number): number {
  switch (operation) {
    case 'add':
      return exact(a + b);
    case 'sub':
      return exact(a - b);
    case 'mul':
      return exact(a * b);
    case 'floorDiv':
      return exact(Math.floor(a / b));
    case 'min':
      return Math.min(a, b);
    case 'max':
      return Math.max(a, b);
    case 'minKnown':
      return b < a || Number.isNaN(a) ? b : a;
    case 'maxKnown':
      return b > a || Number.isNaN(a) ? b : a;
    case 'le':
      return a <= b ? 1 : 0;
    case 'select':
      return a ? b : c;
    case 'powerOfTwo':
      return exact(2 ** a);
    case 'fillBits':
      return Number.isNaN(a) ? a : 2 ** (32 - Math.clz32(a)) - 1;
  }
}

export type FormulaLeaf =
  /** A scalar input's value, or an array input's length. */
  | readonly ['input', number]
  | readonly ['size' | 'localSize' | 'start' | 'end', dimension: number]
  | readonly ['passes'];

/** Operands are indexes of earlier steps. */
export type FormulaStep = number | FormulaLeaf | readonly [FormulaOperation, number, number?, number?];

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
    case 'size':
    case 'localSize':
    case 'start':
    case 'end':
      return launch[step[0]][step[1]];
    default:
      return applyFormula(step[0], done[step[1]], done[step[2] ?? 0], done[step[3] ?? 0]);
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

/** Formulas that each give 0 or 1, at the steps in `results`. */
export interface Conditions {
  readonly steps: readonly FormulaStep[];
  readonly results: readonly number[];
}

/** A digit for each condition. */
export function outcomesOf({ steps, results }: Conditions, values: readonly InputValue[], launch: Launch): string {
  const done = evaluateFormulas(steps, values, launch);
  let outcomes = '';
  for (const step of results) outcomes += done[step];
  return outcomes;
}
