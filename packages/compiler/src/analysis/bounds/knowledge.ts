/** What the guards on the way to a place say about its unknowns, and the bounds that follow. */
import {
  add,
  all,
  any,
  floorDiv,
  keyOf,
  le,
  max,
  maxKnown,
  minKnown,
  mul,
  neg,
  select,
  typical,
  type Formula,
} from './host.js';
import { coefficientOf, plus, scale, termsKey, type Linear, type Range, type Unknown } from './linear.js';

/** `form >= 0`, at a dispatch where the premise holds. */
export interface Fact {
  readonly form: Linear;
  readonly premise: Formula;
}

interface Note extends Range {
  /** How the unknown relates to those that it was computed from, as `min(a, b) <= a`. */
  readonly definition: readonly Fact[];
}

/** These keep the formulas short, and the analysis linear in the size of a kernel. */
const RELATIONS_KEPT = 24;
const COMBINATIONS_TRIED = 16;

export class Knowledge {
  readonly parent: Knowledge | undefined;
  /** The facts that this adds to its parent. */
  readonly assumed: readonly Fact[];
  readonly depth: number;
  /** Holds at a dispatch where no item gets here. */
  readonly dead: Formula;
  /** The facts about several unknowns, the latest first. A fact about one narrows its note. */
  readonly #relations: readonly Fact[];
  readonly #notes = new Map<Unknown, Note | undefined>();
  readonly #uppers = new Map<string, Formula>();

  constructor(parent?: Knowledge, assumed: readonly Fact[] = [], dead: Formula = 0) {
    this.parent = parent;
    this.assumed = assumed;
    this.depth = parent ? parent.depth + 1 : 0;
    this.dead = any(parent?.dead ?? 0, dead);
    for (const { form, premise } of assumed) {
      this.dead = any(this.dead, all(premise, le(add(this.#intervalUpper(form), form.constant), -1)));
      if (form.terms.length === 1) this.#narrowBy(form, premise);
    }
    // A guard on `i % width` tells about `i` too, so the definitions of its unknowns come into play.
    const definitions = assumed.flatMap(({ form }) =>
      form.terms.flatMap(({ unknown: each }) => this.#noteOf(each)?.definition ?? []),
    );
    // The search takes these from the end, and the guards must come before its budget runs out.
    const relations = [...definitions, ...assumed].filter(
      ({ form, premise }) => form.terms.length > 1 && premise !== 0,
    );
    const inherited = parent ? parent.#relations : [];
    this.#relations =
      relations.length > 0 ? [...new Set([...relations.reverse(), ...inherited])].slice(0, RELATIONS_KEPT) : inherited;
  }

  assume(facts: readonly Fact[], dead: Formula = 0): Knowledge {
    return new Knowledge(this, facts, dead);
  }

  /** What was assumed since an ancestor, the earliest first. */
  since(ancestor: Knowledge | undefined): (readonly Fact[])[] {
    const steps = [];
    // eslint-disable-next-line @typescript-eslint/no-this-alias
    for (let each: Knowledge | undefined = this; each && each !== ancestor; each = each.parent)
      steps.push(each.assumed);
    return steps.reverse();
  }

  /** Records a range that follows from what is known here. */
  note(unknown: Unknown, { low, high }: Range, definition: readonly Fact[] = []): void {
    const known = this.#noteOf(unknown);
    const before = known ?? unknown.range;
    this.#notes.set(unknown, {
      low: maxKnown(before.low, low),
      high: minKnown(before.high, high),
      definition: known?.definition.length ? known.definition : definition,
    });
  }

  /** How an unknown relates to those that it was computed from. */
  definitionOf(unknown: Unknown): readonly Fact[] {
    return this.#noteOf(unknown)?.definition ?? [];
  }

  isNoted(unknown: Unknown): boolean {
    return this.#noteOf(unknown) !== undefined;
  }

  upper(form: Linear): Formula {
    if (form.terms.length === 0) return form.constant;
    const key = termsKey(form);
    let bound = this.#uppers.get(key);
    if (bound === undefined) {
      bound = this.#search({ constant: 0, terms: form.terms }, [], new Set());
      this.#uppers.set(key, bound);
    }
    return add(bound, form.constant);
  }

  lower(form: Linear): Formula {
    return neg(this.upper(scale(form, -1)));
  }

  /** Either end is NaN at a dispatch where it is too large to be exact. */
  range(form: Linear): Range {
    return { low: this.lower(form), high: this.upper(form) };
  }

  /** Holds at a dispatch where the fact is true here. */
  proves({ form, premise }: Fact): Formula {
    return premise === 0 ? 0 : all(premise, le(0, this.lower(form)));
  }

  #noteOf(unknown: Unknown): Note | undefined {
    // eslint-disable-next-line @typescript-eslint/no-this-alias
    let holder: Knowledge | undefined = this;
    while (holder && !holder.#notes.has(unknown)) holder = holder.parent;
    const note = holder && holder.#notes.get(unknown);
    if (holder !== this) this.#notes.set(unknown, note);
    return note;
  }

  #narrowBy({ constant, terms: [{ unknown, coefficient }] }: Linear, premise: Formula): void {
    const { low, high } = this.#noteOf(unknown) ?? unknown.range;
    const rises = typical(coefficient) > 0;
    const size = rises ? coefficient : neg(coefficient);
    const applies = all(premise, le(1, size));
    const limit = floorDiv(constant, size);
    this.#notes.set(unknown, {
      low: rises ? select(applies, maxKnown(low, neg(limit)), low) : low,
      high: rises ? high : select(applies, minKnown(high, limit), high),
      definition: this.#noteOf(unknown)?.definition ?? [],
    });
  }

  /** Without the constant. */
  #intervalUpper({ terms }: Linear): Formula {
    return terms.reduce<Formula>((sum, { unknown, coefficient }) => {
      const { low, high } = this.#noteOf(unknown) ?? unknown.range;
      if (le(0, coefficient) === 1) return add(sum, mul(coefficient, high));
      if (le(coefficient, 0) === 1) return add(sum, mul(coefficient, low));
      return add(sum, max(mul(coefficient, low), mul(coefficient, high)));
    }, 0);
  }

  /** Adds multiples of facts to the form, each of which cancels an unknown, and keeps the least bound. */
  #search(form: Linear, used: readonly Fact[], tried: Set<string>): Formula {
    let best = add(this.#intervalUpper(form), form.constant);
    for (const fact of this.#factsAbout(form)) {
      if (tried.size >= COMBINATIONS_TRIED) break;
      const pivot = fact.form.terms.find(
        ({ unknown, coefficient: own }) => typical(own) * typical(coefficientOf(form, unknown)) < 0,
      );
      if (!pivot || used.includes(fact)) continue;
      const sign = Math.sign(typical(pivot.coefficient));
      let [own, multiple] = [mul(pivot.coefficient, sign), mul(coefficientOf(form, pivot.unknown), -sign)];
      if (own === multiple) own = multiple = 1;
      const sum = plus(scale(form, own), scale(fact.form, multiple));
      const key = `${termsKey(sum)} ${keyOf(sum.constant)} ${keyOf(fact.premise)}`;
      if (tried.has(key)) continue;
      const bound = floorDiv(this.#search(sum, [...used, fact], tried.add(key)), own);
      best = select(all(fact.premise, le(1, own), le(0, multiple)), minKnown(best, bound), best);
    }
    return best;
  }

  #factsAbout(form: Linear): readonly Fact[] {
    // A definition adds to an unknown's range only where the form has another of its unknowns.
    const definitions = form.terms.flatMap(({ unknown }) =>
      (this.#noteOf(unknown)?.definition ?? []).filter((fact) =>
        fact.form.terms.some(({ unknown: other }) => other !== unknown && coefficientOf(form, other) !== 0),
      ),
    );
    return definitions.length > 0 ? [...this.#relations, ...definitions] : this.#relations;
  }
}

export function commonAncestor(first: Knowledge, second: Knowledge): Knowledge {
  let [a, b] = [first, second];
  while (a !== b) {
    if (a.depth >= b.depth) a = a.parent!;
    else b = b.parent!;
  }
  return a;
}
