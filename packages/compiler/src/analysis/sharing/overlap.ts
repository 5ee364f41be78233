/** Asks, with the numbers of one call, whether two items can reach one element through a pair of accesses. */
import { applyFormula, evaluateFormulas, type InputValue, type Launch } from '../../../../format/src/formula.js';
import { DIMENSIONS } from '../../ir/ids.js';
import type { IrArray } from '../../ir/nodes.js';
import { ELEMENT_BYTES } from '../../ir/types.js';
import { all, type Formula } from '../bounds/host.js';
import type { Fact, Knowledge } from '../bounds/knowledge.js';
import { just, type Linear, type Unknown } from '../bounds/linear.js';
import { fitted, type Value } from '../bounds/values.js';
import { EXACT, isFixed, linearAlgebra, type LinearForm } from '../linear.js';
import type { Proofs, Reached } from '../proofs.js';
import type { Elements } from './elements.js';
import { hasNoSolution, type Row } from './omega.js';
import type { Among, Separation } from './separation.js';

/** A bound beyond this only says that a number fits its type. */
const LARGEST_BOUND = 2 ** 31 - 2;
const MOST_VARIABLES = 48;

/** The values of formulas at one call. It notes the inputs that they depend on. */
export class Numbers {
  readonly consulted = new Set<number>();
  readonly #known = new Map<Formula, number>();

  constructor(
    readonly values: readonly InputValue[],
    readonly launch: Launch,
  ) {}

  of(formula: Formula): number {
    if (typeof formula === 'number') return formula;
    let value = this.#known.get(formula);
    if (value === undefined) {
      const { source, operands } = formula;
      const [a = 0, b = 0, c = 0] = operands.map((operand) => this.of(operand));
      if (source[0] === 'input') this.consulted.add(source[1] as number);
      value =
        typeof source === 'string'
          ? applyFormula(source, a, b, c)
          : evaluateFormulas([source], this.values, this.launch)[0];
      this.#known.set(formula, value);
    }
    return value;
  }
}

export interface Analyses {
  readonly proofs: Proofs;
  readonly elements: Elements;
  readonly separation: Separation;
  isWritten(array: IrArray): boolean;
}

/** Its terms are the solver's variables, numbered from 1. */
type Sum = LinearForm<Term>;
type Term = { readonly column: number; readonly coefficient: number };

const SUMS = linearAlgebra<Term>(EXACT, (a, b) => a.column - b.column);
const ONE = SUMS.fixed(1);

function sumOf(...parts: (readonly [Sum, number])[]): Sum {
  return parts.reduce((total, [sum, factor]) => SUMS.plus(total, SUMS.scale(sum, factor)), SUMS.fixed(0));
}

class Constraints {
  readonly equations: Sum[] = [];
  readonly inequalities: Sum[] = [];
  /** The unknowns that have one value for all items. */
  readonly shared = new Map<unknown, Sum>();
  count = 0;

  variable(low = -Infinity, high = Infinity): Sum {
    const sum: Sum = { constant: 0, terms: [{ column: ++this.count, coefficient: 1 }] };
    this.bound(sum, low, high);
    return sum;
  }

  bound(sum: Sum, low: number, high: number): void {
    if (Math.abs(low) <= LARGEST_BOUND) this.inequalities.push(sumOf([sum, 1], [ONE, -low]));
    if (Math.abs(high) <= LARGEST_BOUND) this.inequalities.push(sumOf([sum, -1], [ONE, high]));
  }

  equate(a: Sum, b: Sum): void {
    this.equations.push(sumOf([a, 1], [b, -1]));
  }

  excludes(equations: readonly Sum[], inequalities: readonly Sum[]): boolean {
    const toRow = ({ constant, terms }: Sum): Row => {
      const row = [constant, ...Array<number>(this.count).fill(0)];
      for (const { column, coefficient } of terms) row[column] = coefficient;
      return row;
    };
    return hasNoSolution({
      equations: [...this.equations, ...equations].map(toRow),
      inequalities: [...this.inequalities, ...inequalities].map(toRow),
    });
  }
}

/** One item at one access: a variable for each of its unknowns, and what is known of them. */
class Item {
  readonly #variables = new Map<Unknown, Sum>();
  readonly #facts: Set<Fact>;
  readonly #knowledge: Knowledge;
  /** The fields of bits that each number has been split into. */
  readonly #fields = new Map<string, Sum>();

  constructor(
    private readonly analyses: Analyses,
    private readonly numbers: Numbers,
    private readonly constraints: Constraints,
    { knowledge }: Reached,
  ) {
    this.#knowledge = knowledge;
    this.#facts = new Set(knowledge.since(undefined).flat());
  }

  sum({ constant, terms }: Linear): Sum {
    const { numbers } = this;
    return sumOf(
      [ONE, numbers.of(constant)],
      ...terms.map(({ unknown, coefficient: weight }) => [this.variable(unknown), numbers.of(weight)] as const),
    );
  }

  variable(unknown: Unknown): Sum {
    let sum = this.#variables.get(unknown);
    if (sum) return sum;
    const { constraints, numbers } = this;
    const key = this.#sharedKey(unknown);
    sum = constraints.shared.get(key) ?? constraints.variable();
    if (key !== undefined) constraints.shared.set(key, sum);
    this.#variables.set(unknown, sum);
    const { low, high } = this.#knowledge.range(just(unknown));
    constraints.bound(sum, numbers.of(low), numbers.of(high));
    for (const fact of this.#knowledge.definitionOf(unknown)) this.#facts.add(fact);
    if (constraints.count < MOST_VARIABLES) this.#define(unknown, sum);
    return sum;
  }

  /** Adds the facts that bear on its variables, and those that bear on theirs. */
  assumeFacts(): void {
    const bears = ({ form }: Fact): boolean =>
      form.terms.some(({ unknown }) => this.#reaches(unknown)) && this.constraints.count < MOST_VARIABLES;
    for (let fact: Fact | undefined; (fact = [...this.#facts].find(bears));) {
      this.#facts.delete(fact);
      const isNeeded = fact.form.terms.length > 1 || !this.#variables.has(fact.form.terms[0].unknown);
      if (isNeeded && this.numbers.of(fact.premise) === 1) this.constraints.inequalities.push(this.sum(fact.form));
    }
  }

  /** Whether an unknown has a variable, or was computed from one that has. */
  #reaches(unknown: Unknown, depth = 4): boolean {
    if (this.#variables.has(unknown)) return true;
    const operands = depth > 0 ? this.analyses.proofs.derivations.get(unknown)?.operands : undefined;
    return !!operands?.some(
      (operand) => 'form' in operand && operand.form.terms.some(({ unknown: each }) => this.#reaches(each, depth - 1)),
    );
  }

  #sharedKey(unknown: Unknown): unknown {
    const { evaluator } = this.analyses.proofs;
    if (unknown === evaluator.builtin('passId', 0).self) return unknown;
    const load = evaluator.loads.get(unknown);
    const isFixedElement =
      load?.array.space === 'global' && !this.analyses.isWritten(load.array) && isFixed(load.index.form);
    return isFixedElement && this.numbers.of(load.index.premise) === 1
      ? `${load.array.input} ${this.numbers.of(load.index.form.constant)}`
      : undefined;
  }

  #exact(value: Value): Sum | undefined {
    const { form, premise } = fitted(value, this.#knowledge);
    return this.numbers.of(premise) === 1 ? this.sum(form) : undefined;
  }

  /** What the bounds analysis cannot say without numbers: the ids' relation, and operations with a mask of one field of bits. */
  #define(unknown: Unknown, result: Sum): void {
    const { constraints, numbers, analyses } = this;
    for (const d of DIMENSIONS) {
      const [global, group, local] = analyses.separation.idsOf(d);
      if (unknown === local) this.variable(group);
      if (unknown !== group) continue;
      constraints.equate(
        this.variable(global),
        sumOf([result, numbers.launch.localSize[d]], [this.variable(local), 1]),
      );
    }
    const usual = analyses.elements.usualValue(unknown, this.#knowledge);
    if (usual && numbers.of(usual.premise) === 1) constraints.equate(result, this.sum(usual.form));
    const { op, operands } = analyses.proofs.derivations.get(unknown) ?? {};
    if (op !== 'and' && op !== 'or' && op !== 'xor') return;
    const [value, mask] = (operands as Value[]).toSorted((a, b) => Number(isFixed(a.form)) - Number(isFixed(b.form)));
    const bits = isFixed(mask.form) && numbers.of(mask.premise) === 1 ? numbers.of(mask.form.constant) : NaN;
    const isInverse = op === 'and' && bits < 0;
    const field = isInverse ? ~bits : bits;
    const lowest = field & -field;
    const whole = field >= 0 && field < 2 ** 30 && ((field + lowest) & field) === 0 ? this.#exact(value) : undefined;
    if (!whole) return;
    const masked = field === 0 ? sumOf() : this.#field(whole, value.self, field, lowest);
    if (op === 'and') constraints.equate(result, isInverse ? sumOf([whole, 1], [masked, -1]) : masked);
    else constraints.equate(result, sumOf([whole, 1], [ONE, field], [masked, op === 'or' ? -1 : -2]));
  }

  /** `whole & mask`. */
  #field(whole: Sum, { id }: Unknown, mask: number, lowest: number): Sum {
    const { constraints } = this;
    const key = `${id} ${mask}`;
    if (!this.#fields.has(key)) {
      const field = sumOf([constraints.variable(0, mask / lowest), lowest]);
      constraints.equate(
        whole,
        sumOf([constraints.variable(), mask + lowest], [field, 1], [constraints.variable(0, lowest - 1), 1]),
      );
      this.#fields.set(key, field);
    }
    return this.#fields.get(key)!;
  }
}

export interface Question {
  readonly among: Among;
  /** How many bytes after the first access's array the second's starts. */
  readonly offset: number;
  /** Whether the subscripts say all: no two rows share memory. */
  readonly rowsAreDistinct: boolean;
  /** Whether to trust that no index wraps, as in `sums[3 * key + 1]`. */
  readonly ignoresWrapping: boolean;
}

/** True only if it is proven. */
export function neverMeet(analyses: Analyses, numbers: Numbers, a: Reached, b: Reached, question: Question): boolean {
  if (numbers.of(a.knowledge.dead) === 1 || numbers.of(b.knowledge.dead) === 1) return true;
  const [left, right] = [a, b].map((access) => analyses.elements.subscriptsOf(access));
  const isComparable =
    left.length === 1
      ? right.length === 1
      : right.length === 2 && question.rowsAreDistinct && a.node.array.input === b.node.array.input;
  const constraints = new Constraints();
  const items = [a, b].map((access) => new Item(analyses, numbers, constraints, access));
  const [firstSize, secondSize] = [a, b].map(({ node }) => ELEMENT_BYTES[node.array.element]);
  left.forEach((subscript, s) => {
    if (!isComparable || numbers.of(all(subscript.premise, right[s].premise)) !== 1) return;
    const [first, second] = [subscript, right[s]].map(({ form, fits }, i) => {
      const isExact = question.ignoresWrapping || numbers.of(fits) === 1;
      return sumOf([items[i].sum(form), 1], [isExact ? sumOf() : constraints.variable(), 2 ** 32]);
    });
    const gap = sumOf([second, secondSize], [ONE, question.offset], [first, -firstSize]);
    constraints.inequalities.push(sumOf([gap, 1], [ONE, secondSize - 1]), sumOf([gap, -1], [ONE, firstSize - 1]));
  });

  const { start, end } = numbers.launch;
  const differences = (which: number): Sum[] =>
    DIMENSIONS.filter((d) => end[d] - start[d] > 1).map((d) => {
      const id = analyses.separation.idsOf(d)[which];
      return sumOf([items[0].variable(id), 1], [items[1].variable(id), -1]);
    });
  if (question.among === 'neighbours') constraints.equations.push(...differences(1));
  const gaps = differences(question.among === 'groups' ? 1 : 0);
  for (const item of items) item.assumeFacts();
  // The two differ first in one of their ids, one way or the other.
  return gaps.every((gap, d) =>
    (a === b && question.offset === 0 ? [1] : [1, -1]).every((sign) =>
      constraints.excludes(gaps.slice(d + 1), [sumOf([gap, sign], [ONE, -1])]),
    ),
  );
}
