/** What every optimising pass is given, and what it gives back. */
import type { ArrayFacts, Optimisation, RangeShape } from '../../../format/src/contracts/schedule.js';
import type { Triple } from '../../../format/src/formula.js';
import type { Axes } from '../analysis/axes.js';
import type { Access, Block, Expr, IrArray, Variable } from '../ir/nodes.js';
import { someExpr, visitAccesses, writes } from '../ir/walk.js';

/** Any other global array is scratch memory, which a schedule adds. */
const isInput = ({ space, input }: IrArray): boolean => space === 'global' && input !== undefined;

/** What is known of the arrays of one kernel. */
export class Memory {
  readonly #facts: Optimisation['arrays'];
  readonly #written: IrArray[] = [];

  constructor(block: Block, facts: Optimisation['arrays']) {
    this.#facts = facts;
    visitAccesses(block, (access) => {
      if (writes(access) && !this.#written.includes(access.array)) this.#written.push(access.array);
    });
  }

  factsOf(array: IrArray): ArrayFacts | undefined {
    return array.space === 'global' && array.input !== undefined ? this.#facts[array.input] : undefined;
  }

  /** The most elements that the array may have. */
  capacityOf(array: IrArray): number {
    return this.factsOf(array)?.capacity ?? Infinity;
  }

  mayOverlap(a: IrArray, b: IrArray): boolean {
    if (a === b) return true;
    if (!isInput(a) || !isInput(b)) return false;
    const [first, second] = [this.factsOf(a), this.factsOf(b)];
    return !first || !second || first.memory === second.memory;
  }

  /** Two constant indexes tell the elements of one array apart. */
  mayMeet({ array, index }: Access, other: Access): boolean {
    const areApart = index.kind === 'const' && other.index.kind === 'const' && index.value !== other.index.value;
    return this.mayOverlap(array, other.array) && !(array === other.array && areApart);
  }

  /** Whether no item writes it, under any name, so that a load from it may move anywhere. */
  readonly isFixed = (array: IrArray): boolean =>
    array.space === 'constant' || (isInput(array) && !this.#written.some((other) => this.mayOverlap(array, other)));

  /** Whether the expression keeps its value while only these variables change. */
  isInvariant(root: Expr, changed: Pick<ReadonlySet<Variable>, 'has'>): boolean {
    return !someExpr(root, (expr) =>
      expr.kind === 'load' ? !this.isFixed(expr.array) : expr.kind === 'variable' && changed.has(expr.variable),
    );
  }
}

export interface Context {
  readonly shape: Pick<RangeShape, 'extent' | 'whole' | 'size'>;
  /** The range's size in the call at hand, where it is not compiled in. Only guesses may rest on it. */
  readonly likelySize?: Triple;
  readonly axes: Axes;
  readonly memory: Memory;
  /** Optimise as if the work were large. */
  readonly eager?: boolean;
  readonly fastMath?: boolean;
}

/** A pass that did nothing gives only the reason. */
export type Outcome = { readonly body: Block; readonly text: string } | string;

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function listNames(named: Iterable<{ readonly name: string }>): string {
  return [...new Set([...named].map(({ name }) => name))].join(', ');
}
