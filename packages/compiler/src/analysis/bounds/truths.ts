/** What the analysis knows of one boolean. */
import type { Type } from '../../ir/nodes.js';
import type { Operation } from '../../ir/operations.js';
import { isFixed } from '../linear.js';
import { all, any, le, type Formula } from './host.js';
import { productOf } from './intervals.js';
import type { Fact, Knowledge } from './knowledge.js';
import { fixed, isLoose, minus, plus, scale, shift } from './linear.js';
import { atMost, boundsOf, exactly, known, liesIn, typeRange, type Choice, type Exact, type Value } from './values.js';

/** One of a boolean's two outcomes. */
export interface Outcome {
  /** What follows from it. The list's identity also tells that the outcome has been assumed. */
  readonly facts: readonly Fact[];
  /** Holds at a dispatch where this is always the outcome. */
  readonly proof: (knowledge: Knowledge) => Formula;
}

export interface Truth {
  readonly yes: Outcome;
  readonly no: Outcome;
  /** It depends on data. */
  readonly loose: boolean;
}

const unproven = (facts: readonly Fact[] = []): Outcome => ({ facts, proof: () => 0 });
const CERTAIN: Outcome = { facts: [], proof: () => 1 };
const IMPOSSIBLE = unproven([{ form: fixed(-1), premise: 1 }]);

export const unknownTruth = (): Truth => ({ yes: unproven(), no: unproven(), loose: true });
export const not = ({ yes, no, loose }: Truth): Truth => ({ yes: no, no: yes, loose });

export function constantTruth(value: boolean): Truth {
  const truth = { yes: CERTAIN, no: IMPOSSIBLE, loose: false };
  return value ? truth : not(truth);
}

/** An outcome that is the same as all of these facts. */
function sameAs(...facts: Fact[]): Outcome {
  return { facts, proof: (knowledge) => all(...facts.map((fact) => knowledge.proves(fact))) };
}

const denied = ({ form, premise }: Fact): Fact => ({ form: shift(scale(form, -1), -1), premise });

function inequality(fact: Fact): Truth {
  return { yes: sameAs(fact), no: sameAs(denied(fact)), loose: isLoose(fact.form) };
}

/** The operand at `left`, plus `gap`, is at most the other. `k < min(a, b)` also gives `k < a` and `k < b`, which shortens proofs. */
function ordering(values: readonly Value[], exact: readonly Exact[], left: number, gap: number): Truth {
  const limitsOf = (side: number, op: Operation): readonly Exact[] =>
    values[side].limits?.op === op ? values[side].limits.operands : [];
  const widened = (outcome: Outcome, low: number, by: number): Outcome => ({
    ...outcome,
    facts: [
      ...outcome.facts,
      ...limitsOf(1 - low, 'min').map((limit) => atMost(exact[low], limit, by)),
      ...limitsOf(low, 'max').map((limit) => atMost(limit, exact[1 - low], by)),
    ],
  });
  const { yes, no, loose } = inequality(atMost(exact[left], exact[1 - left], gap));
  return { yes: widened(yes, left, gap), no: widened(no, 1 - left, 1 - gap), loose };
}

export function and(a: Truth, b: Truth): Truth {
  const yes: Outcome = {
    facts: [...a.yes.facts, ...b.yes.facts].slice(0, MAX_FACTS),
    proof: memoised((knowledge) => all(a.yes.proof(knowledge), b.yes.proof(knowledge))),
  };
  const no: Outcome = { facts: [], proof: memoised((knowledge) => any(a.no.proof(knowledge), b.no.proof(knowledge))) };
  return { yes, no, loose: a.loose || b.loose };
}

export const or = (a: Truth, b: Truth): Truth => not(and(not(a), not(b)));

export function same(a: Truth, b: Truth): Truth {
  return or(and(a, b), and(not(a), not(b)));
}

/** A boolean may be built from itself many times over. */
const MAX_FACTS = 32;

function memoised(proof: Outcome['proof']): Outcome['proof'] {
  let last: readonly [Knowledge, Formula] | undefined;
  return (knowledge) => (last?.[0] === knowledge ? last : (last = [knowledge, proof(knowledge)]))[1];
}

export const isPositive = (value: Exact): Truth => inequality(atMost(known(1), value));

function equality(a: Exact, b: Exact, knowledge: Knowledge): Truth {
  const sides = [atMost(a, b), atMost(b, a)];
  const { yes, no, loose } = and(inequality(sides[0]), inequality(sides[1]));
  // A number that is not one end of its range lies inside it.
  const facts = sides.map((side) => ({ form: shift(side.form, -1), premise: knowledge.proves(side) }));
  return { yes, no: { ...no, facts }, loose };
}

function between(value: Exact, low: Exact, high: Exact, gap: number): Truth {
  return and(inequality(atMost(low, value)), inequality(atMost(value, high, gap)));
}

function fits(op: 'addFits' | 'subFits' | 'mulFits', values: readonly Value[], knowledge: Knowledge): Truth {
  const [a, b] = values.map((value) => exactly(value, knowledge));
  const limits = typeRange(values[0].type as Type);
  let proof: Formula;
  if (op === 'mulFits' && !isFixed(a.form) && !isFixed(b.form)) {
    proof = liesIn(productOf(boundsOf(values[0], knowledge), boundsOf(values[1], knowledge)), limits);
  } else {
    const product = isFixed(b.form) ? () => scale(a.form, b.form.constant) : () => scale(b.form, a.form.constant);
    const form = op === 'mulFits' ? product() : (op === 'addFits' ? plus : minus)(a.form, b.form);
    proof = all(a.premise, b.premise, liesIn(knowledge.range(form), limits));
  }
  return { yes: { facts: [], proof: () => proof }, no: unproven(), loose: isLoose(a.form) || isLoose(b.form) };
}

/** For a predicate whose operands are integers. */
export function compare(op: Operation, values: readonly Value[], knowledge: Knowledge): Truth {
  if (op === 'addFits' || op === 'subFits' || op === 'mulFits') return fits(op, values, knowledge);
  const [a, b, c] = values.map((value) => exactly(value, knowledge));
  switch (op) {
    case 'lt':
    case 'le':
      return ordering(values, [a, b], 0, Number(op === 'lt'));
    case 'gt':
    case 'ge':
      return ordering(values, [a, b], 1, Number(op === 'gt'));
    case 'eq':
      return equality(a, b, knowledge);
    case 'ne':
      return not(equality(a, b, knowledge));
    case 'below': {
      // Back ends compare without signs, which says nothing if the length is negative.
      const length = { form: b.form, premise: all(b.premise, le(0, knowledge.lower(b.form))) };
      return between(a, known(0), length, 1);
    }
    case 'within':
      return between(a, b, c, 0);
    default:
      return unknownTruth();
  }
}

/** The boolean where paths meet. Where only one path can give an outcome, all that is known on it follows. */
export function mergeTruths(choices: readonly Choice<Truth>[], shared: Knowledge): Truth {
  const { value: first } = choices[0];
  if (choices.every(({ value }) => value === first)) return first;
  const outcome = (side: 'yes' | 'no', opposite: 'yes' | 'no'): Outcome => {
    const paths = choices.map(({ value, knowledge }) => ({ value, steps: knowledge.since(shared) }));
    const possible = paths.filter(
      ({ value, steps }) => value[side] !== IMPOSSIBLE && !steps.includes(value[opposite].facts),
    );
    const [only] = possible;
    const facts = possible.length === 1 ? [...only.steps.flat(), ...only.value[side].facts].slice(-MAX_FACTS) : [];
    const proofs = (): Formula[] =>
      choices.map(({ value, knowledge }) => any(knowledge.dead, value[side].proof(knowledge)));
    let proof: Formula | undefined;
    return { facts, proof: () => (proof ??= all(...proofs())) };
  };
  return { yes: outcome('yes', 'no'), no: outcome('no', 'yes'), loose: choices.some(({ value }) => value.loose) };
}
