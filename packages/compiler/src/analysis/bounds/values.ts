/** What the analysis knows of one integer. */
import type { Type } from '../../ir/nodes.js';
import { rangeOf } from '../../ir/types.js';
import { all, le, max, min, select, typical, type Formula } from './host.js';
import type { Fact, Knowledge } from './knowledge.js';
import { coefficientOf, fixed, just, minus, plus, type Linear, type Range, type Unknown } from './linear.js';

/** At a dispatch where the premise holds, a number equals the form. */
export interface Exact {
  readonly form: Linear;
  readonly premise: Formula;
}

/** The same, but a 32-bit value equals its form only modulo 2^32, until `exactly` has shown that it fits. */
export interface Value extends Exact {
  readonly type: Type;
  /** Stands for the value itself. Values that are computed alike share it. */
  readonly self: Unknown;
  /** Set where paths have met: the value is one of these. */
  choices?: readonly Choice[];
  /** Set on a `min` or a `max`, perhaps with an offset: the operands, each of which bounds it. */
  readonly limits?: { readonly op: 'min' | 'max'; readonly operands: readonly Exact[] };
}

export interface Choice<T = Value> {
  readonly value: T;
  readonly knowledge: Knowledge;
}

export function typeRange(type: Type): Range {
  const [low, high] = rangeOf(type);
  return { low, high };
}

export function liesIn({ low, high }: Range, limits: Range): Formula {
  return all(le(limits.low, low), le(high, limits.high));
}

/** The range where `premise` holds, and otherwise all of the type. */
export function rangeIf(premise: Formula, { low, high }: Range, type: Type): Range {
  const whole = typeRange(type);
  return { low: select(premise, low, whole.low), high: select(premise, high, whole.high) };
}

export function hull(a: Range, b: Range): Range {
  return { low: min(a.low, b.low), high: max(a.high, b.high) };
}

export function opaque(type: Type, self: Unknown): Value {
  return { type, self, form: just(self), premise: 1 };
}

/** Once a guard has tested `self`, the known facts are about that unknown and not about the form. */
export function current(value: Value, knowledge: Knowledge): Exact {
  return knowledge.isNoted(value.self) ? { form: just(value.self), premise: 1 } : value;
}

export function fitted(value: Value, knowledge: Knowledge): Exact {
  const { form, premise } = current(value, knowledge);
  if (coefficientOf(form, value.self) === 1) return { form, premise };
  return { form, premise: all(premise, liesIn(knowledge.range(form), typeRange(value.type))) };
}

/** Bounds that hold at every dispatch. */
export function boundsOf(value: Value, knowledge: Knowledge): Range {
  const { form, premise } = fitted(value, knowledge);
  return rangeIf(premise, knowledge.range(form), value.type);
}

/** The value's form if it usually fits, and otherwise the value as an unknown of its own. */
export function exactly(value: Value, knowledge: Knowledge): Exact {
  const exact = fitted(value, knowledge);
  if (typical(exact.premise)) return exact;
  knowledge.note(value.self, value.self.range);
  return current(value, knowledge);
}

/** `a + gap <= b`. */
export function atMost(a: Exact, b: Exact, gap = 0): Fact {
  return { form: minus(b.form, plus(a.form, fixed(gap))), premise: all(a.premise, b.premise) };
}

export const known = (formula: Formula): Exact => ({ form: fixed(formula), premise: 1 });

/** Makes the unknowns of one kernel. */
export class Unknowns {
  #count = 0;
  readonly #numbered = new Map<string, Unknown>();

  fresh(range: Range, loose: boolean): Unknown {
    return { id: this.#count++, range, loose };
  }

  /** A value that nothing else is known to equal. */
  anyOf(type: Type, range = typeRange(type), loose = true): Value {
    return opaque(type, this.fresh(range, loose));
  }

  /** A value that the host knows. Those of one name are one value. */
  fixed(name: string, type: Type, formula: Formula): Value {
    return { type, self: this.numbered(name, type), ...known(formula) };
  }

  /** The same unknown for the same pure operation on the same values. */
  numbered(operation: string, type: Type, operands: readonly Value[] = [], scatters = false): Unknown {
    const key = `${operation} ${type} ${operands.map(({ self }) => self.id).join()}`;
    let unknown = this.#numbered.get(key);
    if (!unknown) {
      const loose = scatters || operands.some(({ self }) => self.loose);
      this.#numbered.set(key, (unknown = this.fresh(typeRange(type), loose)));
    }
    return unknown;
  }

  /** The value where paths meet. */
  merge(choices: readonly Choice[]): Value {
    const { value: first } = choices[0];
    if (choices.every(({ value }) => value === first)) return first;
    const { type } = first;
    const whole = typeRange(type);
    const ranges = choices.map(({ value, knowledge }) => {
      const { low, high } = boundsOf(value, knowledge);
      return { low: select(knowledge.dead, whole.high, low), high: select(knowledge.dead, whole.low, high) };
    });
    const range = ranges.reduce(hull);
    const loose = choices.some(({ value }) => value.self.loose);
    const merged = { ...this.anyOf(type, range, loose), choices };
    if (typical(range.low) > typical(whole.low) && typical(range.high) < typical(whole.high)) return merged;

    // Where there are no bounds to keep, keep what the paths share: after `if (c) n++`, the old `n` plus 0 or 1.
    const terms = first.form.terms.filter(({ unknown, coefficient }) =>
      choices.every(({ value }) => coefficientOf(value.form, unknown) === coefficient),
    );
    if (terms.length === 0) return merged;
    const shared = { constant: 0, terms };
    const rest = choices.map(({ value, knowledge }) => knowledge.range(minus(value.form, shared))).reduce(hull);
    const premise = all(...choices.map(({ value }) => value.premise));
    return { ...merged, form: plus(shared, just(this.fresh(rest, true))), premise };
  }
}
