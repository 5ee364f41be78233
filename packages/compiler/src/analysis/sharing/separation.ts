/**
 * A formula that shows that no two items reach one element. It reads an index as a number whose digits
 * include the item's ids, as `y * width + x` does, and so is quick to evaluate. `overlap.ts` proves more.
 */
import { DIMENSIONS } from '../../ir/ids.js';
import type { Dimension } from '../../ir/nodes.js';
import { add, all, any, le, max, min, mul, neg, sub, typical, type Formula } from '../bounds/host.js';
import { coefficientOf, just, minus, type Linear, type Range, type Unknown } from '../bounds/linear.js';
import { boundsOf, hull } from '../bounds/values.js';
import type { Proofs, Reached } from '../proofs.js';
import type { Elements } from './elements.js';

/** Who must not meet: any two items, items of different groups, or items of one group. */
export type Among = 'items' | 'groups' | 'neighbours';

interface Digit {
  readonly weight: Formula;
  readonly span: Formula;
  /** The id that it is, in every access. */
  readonly id?: Unknown;
}

const spanOf = ({ low, high }: Range): Formula => sub(high, low);

export class Separation {
  constructor(
    private readonly proofs: Proofs,
    private readonly elements: Elements,
  ) {}

  /** The unknowns of a dimension's global, group and local id. */
  idsOf(d: Dimension): [Unknown, Unknown, Unknown] {
    const { evaluator, ids } = this.proofs;
    return [ids[d], evaluator.builtin('groupId', d).self, evaluator.builtin('localId', d).self];
  }

  /** Holds where the ranges of two indexes do not meet. */
  apart(a: Reached, b: Reached): Formula {
    const [first, second] = [a, b].map(({ index, knowledge }) => boundsOf(index, knowledge));
    return any(
      a.knowledge.dead,
      b.knowledge.dead,
      le(add(first.high, 1), second.low),
      le(add(second.high, 1), first.low),
    );
  }

  /** Holds where an element's index determines the item, so that no two reach it through these accesses. */
  owned(accesses: readonly Reached[], among: Among): Formula {
    const subscripts = accesses.map((access) => this.elements.subscriptsOf(access));
    const count = subscripts.every(({ length }) => length === subscripts[0].length) ? subscripts[0].length : 0;
    const rangeOf = (form: (i: number) => Linear): Range =>
      accesses.map(({ knowledge }, i) => knowledge.range(form(i))).reduce(hull);
    const readings = Array.from({ length: count }, (_, s) => {
      const digits = this.#digits(
        subscripts.map((each) => each[s].form),
        rangeOf,
      );
      const premise = all(...subscripts.flatMap((each) => [each[s].premise, each[s].fits]));
      return { digits, holds: all(premise, arePositional(digits)) };
    });
    const isKnown = (id: Unknown): Formula => {
      const told = readings.filter(({ digits }) => digits.some((digit) => digit.id === id)).map(({ holds }) => holds);
      const isSingle = le(spanOf(rangeOf(() => just(id))), 0);
      return any(isSingle, ...told);
    };
    const isUsed = (id: Unknown): boolean => subscripts.flat().some(({ form }) => coefficientOf(form, id) !== 0);
    return all(
      ...DIMENSIONS.map((d) => {
        const [global, group, local] = this.idsOf(d);
        if (among === 'groups') return any(isKnown(global), isKnown(group));
        if (among === 'neighbours') return any(isKnown(global), isKnown(local));
        return any(isKnown(global), isUsed(group) ? all(isKnown(group), isKnown(local)) : 0);
      }),
    );
  }

  /** Terms of one weight make one digit. What differs between the constants joins the lowest. */
  #digits(forms: readonly Linear[], rangeOf: (form: (i: number) => Linear) => Range): Digit[] {
    const ids = DIMENSIONS.flatMap((d) => this.idsOf(d)).filter((id) => {
      const weight = coefficientOf(forms[0], id);
      return weight !== 0 && forms.every((form) => coefficientOf(form, id) === weight);
    });
    const rests = forms.map((form) => ids.reduce((rest, id) => minus(rest, just(id, coefficientOf(form, id))), form));
    const weights = new Set([1, ...rests.flatMap(({ terms }) => terms.map(({ coefficient }) => coefficient))]);
    const part = (weight: Formula, { constant, terms }: Linear): Linear => ({
      constant: weight === 1 ? sub(constant, forms[0].constant) : 0,
      terms: terms
        .filter(({ coefficient }) => coefficient === weight)
        .map(({ unknown }) => ({ unknown, coefficient: 1 })),
    });
    const digits: Digit[] = [
      ...[...weights].map((weight) => ({ weight, span: spanOf(rangeOf((i) => part(weight, rests[i]))) })),
      ...ids.map((id) => ({ weight: coefficientOf(forms[0], id), span: spanOf(rangeOf(() => just(id))), id })),
    ];
    return digits
      .filter(({ span, id }) => span !== 0 || id)
      .map((digit) => ({ ...digit, weight: max(digit.weight, neg(digit.weight)) }))
      .sort((a, b) => typical(a.weight) - typical(b.weight));
  }
}

/** Each digit outweighs all those below it, or never changes. */
function arePositional(digits: readonly Digit[]): Formula {
  let below: Formula = 0;
  let holds: Formula = 1;
  for (const { weight, span } of digits) {
    holds = min(holds, any(le(add(below, 1), weight), le(span, 0)));
    below = add(below, mul(weight, max(span, 0)));
  }
  return holds;
}
