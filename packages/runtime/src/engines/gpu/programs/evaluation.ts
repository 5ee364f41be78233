/** Evaluates a kernel's formulas, which may have thousands of steps, once for calls with the same numbers. */
import type { Outline } from '../../../../../format/src/contracts/wgsl.js';
import type { ConvertedDescriptor } from '../../../../../format/src/descriptor.js';
import { outcomesOf, type Launch } from '../../../../../format/src/formula.js';
import { countsOf, operationsOn } from '../../../call/counts.js';
import { isSameTriple } from '../../../call/launch.js';
import type { Call } from '../../engine.js';
import type { Footprints } from '../memory/regions.js';
import { numberOf } from './constants.js';

const KEPT = 16;

export interface Evaluation {
  readonly launch: Launch;
  readonly numbers: readonly number[];
  /** For one item in one pass. */
  readonly operations: number;
  readonly proven: string;
  /** Once they have been needed. */
  footprints?: Footprints;
}

export function sameLaunch(a: Launch, b: Launch): boolean {
  if (a === b) return true;
  const sameRange = isSameTriple(a.size, b.size) && isSameTriple(a.localSize, b.localSize);
  return sameRange && a.passes === b.passes && isSameTriple(a.start, b.start) && isSameTriple(a.end, b.end);
}

export class Evaluator {
  /** Those whose values or lengths the formulas use. */
  readonly #inputs: readonly number[];
  readonly #recent: Evaluation[] = [];

  constructor(
    { summary }: ConvertedDescriptor,
    private readonly outline: Outline,
  ) {
    const { conditions, footprints } = outline;
    const steps = [...conditions.steps, ...footprints.steps, ...summary.cost.steps];
    const named = steps.flatMap((step) => (typeof step !== 'number' && step[0] === 'input' ? step[1] : []));
    this.#inputs = [...new Set([...named, ...footprints.touches.map(([input]) => input)])];
  }

  holds(evaluation: Evaluation, { values, launch }: Call): boolean {
    const inputs = this.#inputs;
    for (let i = 0; i < inputs.length; i++) if (numberOf(values[inputs[i]]) !== evaluation.numbers[i]) return false;
    return sameLaunch(launch, evaluation.launch);
  }

  evaluate(call: Call, likely?: Evaluation): Evaluation {
    if (likely && this.holds(likely, call)) return likely;
    const known = this.#recent.find((each) => this.holds(each, call));
    if (known) return known;
    const { descriptor, values, launch } = call;
    const evaluation = {
      launch,
      numbers: this.#inputs.map((input) => numberOf(values[input])),
      operations: operationsOn('gpu', countsOf(descriptor, values, launch)),
      proven: outcomesOf(this.outline.conditions, values, launch),
    };
    if (this.#recent.unshift(evaluation) > KEPT) this.#recent.pop();
    return evaluation;
  }
}
