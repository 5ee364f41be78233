/** Analyses a kernel once, so that each dispatch can prove its checks and find its footprints in microseconds. */
import { footprintsAt, type Footprint, type FootprintFormulas } from '../../../format/src/footprint.js';
import {
  evaluateFormulas,
  outcomesOf,
  type Conditions,
  type FormulaStep,
  type InputValue,
  type Launch,
} from '../../../format/src/formula.js';
import type { IrKernel } from '../ir/nodes.js';
import { arraysOf } from '../ir/walk.js';
import { simplify } from '../simplify/index.js';
import { applyProofs } from './apply-proofs.js';
import { all, toSteps, TYPICAL_LAUNCH, TYPICAL_LENGTH, TYPICAL_SCALAR, type Formula } from './bounds/host.js';
import { footprintFormulas } from './footprint-formulas.js';
import { proofsOf, type Proofs, type Subject } from './proofs.js';

export type { Footprint };

/** Long enough for whatever the other sizes call for. */
const AMPLE_LENGTH = 2 ** 28;

/** Few sizes or scalars are greater. */
const GREAT = 2 ** 24;
const GREAT_LAUNCH: Launch = {
  ...TYPICAL_LAUNCH,
  size: [GREAT, GREAT, GREAT],
  end: [GREAT, GREAT, GREAT],
  passes: GREAT,
};

function inputsOf(steps: readonly FormulaStep[], valueOf: (input: number) => number): number[] {
  const values: number[] = [];
  for (const step of steps) if (typeof step !== 'number' && step[0] === 'input') values[step[1]] = valueOf(step[1]);
  return values;
}

export class Plan {
  readonly #kernel: IrKernel;
  readonly #proofs: Proofs;
  /** The conditions that differ from one dispatch to another, and the place of each in a `proven` string. */
  readonly #conditions = new Map<Formula, number>();
  #formulas: Conditions | undefined;
  #footprints: FootprintFormulas | undefined;

  constructor(kernel: IrKernel) {
    this.#kernel = kernel;
    this.#proofs = proofsOf(kernel);
    for (const { holds } of [...this.#proofs.obligations.values(), ...this.#proofs.unsigned.values()]) {
      if (typeof holds !== 'number' && !this.#conditions.has(holds)) this.#conditions.set(holds, this.#conditions.size);
    }
  }

  /** The formulas behind `prove`. */
  get conditions(): Conditions {
    if (this.#formulas) return this.#formulas;
    const conditions = [...this.#conditions.keys()];
    const { steps, indexOf } = toSteps(conditions);
    return (this.#formulas = { steps, results: conditions.map(indexOf) });
  }

  /** The formulas behind `footprints`. */
  get footprintFormulas(): FootprintFormulas {
    return (this.#footprints ??= footprintFormulas(this.#proofs));
  }

  /** Which obligations hold for this dispatch, in all its passes and for any part of it. It serves as a cache key. */
  prove(values: readonly InputValue[], launch: Launch): string {
    return outcomesOf(this.conditions, values, launch);
  }

  /** The kernel without what is proven, and with the scalar inputs in `constants` compiled in. */
  specialise(proven: string, constants?: ReadonlyMap<number, number>): IrKernel {
    const { body, obligations, unsigned } = this.#proofs;
    const among =
      (map: typeof obligations) =>
      (subject: Subject): boolean => {
        const holds = map.get(subject)?.holds ?? 0;
        return typeof holds === 'number' ? holds === 1 : proven[this.#conditions.get(holds)!] === '1';
      };
    const verdicts = { isProven: among(obligations), isUnsigned: among(unsigned) };
    return simplify({ ...this.#kernel, body: applyProofs(body, verdicts, constants) });
  }

  /** By input, for the items from `launch.start` to `launch.end`, in all passes. */
  footprints(values: readonly InputValue[], launch: Launch): (Footprint | undefined)[] {
    return footprintsAt(this.footprintFormulas, values, launch);
  }

  /** The obligations that a correct call can be expected to meet, and a step that gives 1 where it does. */
  likely(): { proven: string; steps: FormulaStep[]; holds: number } {
    const obligations = [...this.#proofs.obligations.values()].filter(({ holds }) => this.#conditions.has(holds));
    const { steps, indexOf } = toSteps(obligations.map(({ expected }) => expected));
    const ordinary = this.#typicalInputs(steps).map((values) => evaluateFormulas(steps, values, TYPICAL_LAUNCH));
    const great = [
      evaluateFormulas(
        steps,
        inputsOf(steps, () => GREAT),
        GREAT_LAUNCH,
      ),
    ];
    const met = obligations.filter(({ expected, narrows }) =>
      (narrows ? great : ordinary).some((done) => done[indexOf(expected)] === 1),
    );
    const chosen = new Set(met.map(({ holds }) => holds));
    const holds = [...chosen].reduce((a, b) => all(a, b), 1);
    const test = toSteps([holds]);
    const proven = [...this.#conditions.keys()].map((condition) => Number(chosen.has(condition))).join('');
    return { proven, steps: test.steps, holds: test.indexOf(holds) };
  }

  /** An ordinary call, and for each array the same with that one ample: people size an array to suit its indexes. */
  #typicalInputs(steps: readonly FormulaStep[]): InputValue[][] {
    const arrays = arraysOf(this.#proofs.body).flatMap(({ input }) => input ?? []);
    const ordinary = inputsOf(steps, (input) => (arrays.includes(input) ? TYPICAL_LENGTH : TYPICAL_SCALAR));
    return [
      ordinary,
      ...arrays.map((ample) => ordinary.map((value, input) => (input === ample ? AMPLE_LENGTH : value))),
    ];
  }
}
