/** The element that an access reaches, as linear forms that are as near to the ids as the bounds analysis allows. */
import type { Input } from '../../../../format/src/tree/nodes.js';
import type { IrArray } from '../../ir/nodes.js';
import { all, typical, type Formula } from '../bounds/host.js';
import type { Knowledge } from '../bounds/knowledge.js';
import { coefficientOf, just, minus, plus, ringForm, scale, type Linear, type Unknown } from '../bounds/linear.js';
import { atMost, fitted, liesIn, typeRange, type Choice, type Exact, type Value } from '../bounds/values.js';
import { isFixed } from '../linear.js';
import type { Proofs, Reached } from '../proofs.js';

export interface Subscript extends Exact {
  /** Without this, the form gives the subscript only modulo 2^32. */
  readonly fits: Formula;
}

const MOST_SUBSTITUTIONS = 12;

export class Elements {
  readonly #known = new Map<Reached, Subscript[]>();
  readonly #merges = new Map<Unknown, readonly Choice[]>();

  constructor(
    private readonly proofs: Proofs,
    private readonly inputs: readonly Input[],
  ) {
    const operands = [...proofs.derivations.values()].flatMap((each) => each.operands);
    for (const value of [...operands, ...proofs.accesses.map(({ index }) => index)])
      if ('choices' in value && value.choices) this.#merges.set(value.self, value.choices);
  }

  /** The index, or for an array of rows, the row and the column. */
  subscriptsOf(access: Reached): readonly Subscript[] {
    if (!this.#known.has(access)) {
      const { node, index, knowledge } = access;
      const row = index.form.terms.flatMap(({ unknown, coefficient }) => {
        const place = coefficient === 1 && this.#rowOf(unknown, node.array);
        return place ? [place, { form: minus(index.form, just(unknown)), premise: index.premise }] : [];
      });
      const forms = row.length === 2 ? row : [index];
      this.#known.set(
        access,
        forms.map((exact) => this.#subscript(exact, knowledge)),
      );
    }
    return this.#known.get(access)!;
  }

  /** The place among the bounds of an array's rows, if an unknown is the start of a row. */
  #rowOf(unknown: Unknown, array: IrArray): Value | undefined {
    const load = this.proofs.evaluator.loads.get(unknown);
    const bounds = load && this.inputs[load.array.input ?? -1];
    const isStart = ({ constant }: Linear): boolean => typeof constant !== 'number' || constant % 2 === 0;
    return bounds?.shape === 'rowBounds' && bounds.rows === array.input && isStart(load!.index.form)
      ? load!.index
      : undefined;
  }

  #subscript(index: Exact, knowledge: Knowledge): Subscript {
    let { form, premise } = index;
    const fitting = (each: Linear): Formula => liesIn(knowledge.range(each), typeRange('i32'));
    let fits = fitting(form);
    for (let round = 0; round < MOST_SUBSTITUTIONS; round++) {
      const exact = this.#substituted(form, knowledge);
      const next = exact ?? this.#expanded(form);
      if (!next) break;
      if (!exact) fits = fitting(next.form);
      [form, premise] = [next.form, all(premise, next.premise)];
    }
    return { form, premise, fits };
  }

  /** A sum that may wrap has become an unknown of its own. This writes it out again, modulo 2^32. */
  #expanded(form: Linear): Exact | undefined {
    for (const { unknown, coefficient } of form.terms) {
      const derivation = this.proofs.derivations.get(unknown);
      const operands = derivation?.operands.filter((operand) => 'form' in operand) ?? [];
      const sum =
        operands.length === derivation?.operands.length &&
        ringForm(
          derivation.op,
          operands.map((each) => each.form),
        );
      if (!sum) continue;
      const rest = minus(form, just(unknown, coefficient));
      return { form: plus(rest, scale(sum, coefficient)), premise: all(...operands.map(({ premise }) => premise)) };
    }
    return undefined;
  }

  #substituted(form: Linear, knowledge: Knowledge): Exact | undefined {
    for (const { unknown, coefficient } of form.terms) {
      const rest = minus(form, just(unknown, coefficient));
      const withValue = (value: Exact): Exact => ({ ...value, form: plus(rest, scale(value.form, coefficient)) });
      const operand = this.usualValue(unknown, knowledge);
      if (operand) return withValue(operand);
      // `(i / w) * w + i % w` is `i` again.
      const definition = this.#remainder(unknown, knowledge);
      if (definition && withValue(definition).form.terms.length < form.terms.length) return withValue(definition);
    }
    return undefined;
  }

  /** What a `min`, a `max` or a branch gives at an ordinary call, as when a `subarray` lies inside its array. */
  usualValue(unknown: Unknown, knowledge: Knowledge): Exact | undefined {
    const choices = this.#merges.get(unknown) ?? [];
    const live = choices.filter((choice) => !typical(choice.knowledge.dead));
    if (live.length === 1 && choices.length > 1) {
      const { form, premise } = fitted(live[0].value, live[0].knowledge);
      return {
        form,
        premise: all(premise, ...choices.filter((choice) => choice !== live[0]).map((choice) => choice.knowledge.dead)),
      };
    }
    const derivation = this.proofs.derivations.get(unknown);
    if (derivation?.op !== 'min' && derivation?.op !== 'max') return undefined;
    const operands = (derivation.operands as Value[]).map((value) => fitted(value, knowledge));
    for (const [chosen, other] of [operands, operands.toReversed()]) {
      const premise = knowledge.proves(derivation.op === 'min' ? atMost(chosen, other) : atMost(other, chosen));
      if (typical(premise) && !isFixed(chosen.form)) return { form: chosen.form, premise };
    }
    return undefined;
  }

  #remainder(unknown: Unknown, knowledge: Knowledge): Exact | undefined {
    const [first, second] = knowledge.definitionOf(unknown);
    const sum = first && second && plus(first.form, second.form);
    if (!sum || !isFixed(sum) || sum.constant !== 0 || coefficientOf(first.form, unknown) !== -1) return undefined;
    return { form: plus(first.form, just(unknown)), premise: all(first.premise, second.premise) };
  }
}
