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
import type { IrKernel, Loop } from '../ir/nodes.js';
import { arraysOf } from '../ir/walk.js';
import { simplify } from '../simplify/index.js';
import { applyProofs } from './apply-proofs.js';
import { assumedOf, type Assumed } from './assumptions.js';
import { all, le, toSteps, TYPICAL_LAUNCH, type Formula } from './bounds/host.js';
import { inputsOf, typicalInputs } from './bounds/typical.js';
import { floatSums, lengthOfSum, SHORT_SUM } from './float-sums.js';
import { footprintFormulas } from './footprint-formulas.js';
import { proofsOf, type Proofs, type Subject } from './proofs.js';

export type { Footprint };

/** Few sizes or scalars are greater. */
const GREAT = 2 ** 24;
const GREAT_LAUNCH: Launch = {
  ...TYPICAL_LAUNCH,
  size: [GREAT, GREAT, GREAT],
  end: [GREAT, GREAT, GREAT],
  passes: GREAT,
};

/** The kernel as it is written, or under assumptions. */
interface Version {
  readonly proofs: Proofs;
  /** Holds where the version may run. */
  readonly applies: Formula;
  /** The checks that `applies` proves. */
  readonly given?: ReadonlySet<Subject>;
  readonly hasShortSums: Formula;
}

function versionOf(proofs: Proofs, applies: Formula, given?: Version['given']): Version {
  const tripsOf = (loop: Loop): Formula => (proofs.trips.has(loop) ? (proofs.trips.get(loop)!.most ?? NaN) : 0);
  const lengths = floatSums(proofs.body).map((sum) => lengthOfSum(sum, tripsOf));
  return { proofs, applies, given, hasShortSums: all(...lengths.map((length) => le(length, SHORT_SUM))) };
}

export class Plan {
  readonly #kernel: IrKernel;
  readonly #assumed: Assumed | undefined;
  /** The first that applies runs. */
  readonly #versions: readonly Version[];
  /** The conditions that differ from one dispatch to another, and the place of each in a `proven` string. */
  readonly #conditions = new Map<Formula, number>();
  #formulas: Conditions | undefined;
  #footprints: FootprintFormulas | undefined;

  constructor(kernel: IrKernel) {
    this.#kernel = kernel;
    const assumed = (this.#assumed = assumedOf(kernel));
    this.#versions = [
      ...(assumed ? [versionOf(assumed.proofs, assumed.holds, assumed.checks)] : []),
      ...(assumed?.holds === 1 ? [] : [versionOf(proofsOf(kernel), 1)]),
    ];
    for (const { proofs, applies, hasShortSums } of this.#versions) {
      const obligations = [...proofs.obligations.values(), ...proofs.unsigned.values()];
      for (const holds of [applies, ...obligations.map((each) => each.holds), hasShortSums]) {
        if (typeof holds !== 'number' && !this.#conditions.has(holds))
          this.#conditions.set(holds, this.#conditions.size);
      }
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
    return (this.#footprints ??= footprintFormulas(proofsOf(this.#kernel), this.#assumed));
  }

  /** Which obligations hold for this dispatch, in all its passes and for any part of it. It serves as a cache key. */
  prove(values: readonly InputValue[], launch: Launch): string {
    return outcomesOf(this.conditions, values, launch);
  }

  /** The kernel without what is proven, and with the scalars and lengths in `constants` compiled in. */
  specialise(proven: string, constants?: ReadonlyMap<number, number>): IrKernel {
    const isMet = (holds: Formula = 0): boolean =>
      typeof holds === 'number' ? holds === 1 : proven[this.#conditions.get(holds)!] === '1';
    const { proofs, given, hasShortSums } = this.#versions.find(({ applies }) => isMet(applies))!;
    const verdicts = {
      isProven: (subject: Subject) => given?.has(subject) || isMet(proofs.obligations.get(subject)?.holds),
      isUnsigned: (subject: Subject) => isMet(proofs.unsigned.get(subject)?.holds),
    };
    const body = applyProofs(proofs.body, verdicts, constants);
    return { ...simplify({ ...this.#kernel, body }), hasLongSums: !isMet(hasShortSums) };
  }

  /** By input, for the items from `launch.start` to `launch.end`, in all passes. */
  footprints(values: readonly InputValue[], launch: Launch): (Footprint | undefined)[] {
    return footprintsAt(this.footprintFormulas, values, launch);
  }

  /** The obligations that a correct call can be expected to meet, and a step that gives 1 where it does. */
  likely(): { proven: string; steps: FormulaStep[]; holds: number } {
    const { proofs, applies } = this.#versions.at(this.#assumed?.isExpected ? 0 : -1)!;
    const obligations = [...proofs.obligations.values()].filter(({ holds }) => this.#conditions.has(holds));
    const { steps, indexOf } = toSteps(obligations.map(({ expected }) => expected));
    const arrays = arraysOf(proofs.body).flatMap(({ input }) => input ?? []);
    const ordinary = [[], ...arrays.map((ample) => [ample])].map((ample) =>
      evaluateFormulas(steps, typicalInputs(steps, arrays, ample), TYPICAL_LAUNCH),
    );
    const large = [
      evaluateFormulas(
        steps,
        inputsOf(steps, () => GREAT),
        GREAT_LAUNCH,
      ),
    ];
    const met = obligations.filter(({ expected, narrows }) =>
      (narrows ? large : ordinary).some((done) => done[indexOf(expected)] === 1),
    );
    const chosen = new Set([applies, ...met.map(({ holds }) => holds)]);
    const holds = [...chosen].reduce((a, b) => all(a, b), 1);
    const test = toSteps([holds]);
    const proven = [...this.#conditions.keys()].map((condition) => Number(chosen.has(condition))).join('');
    return { proven, steps: test.steps, holds: test.indexOf(holds) };
  }
}
