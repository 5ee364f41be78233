/**
 * How the types of cells depend on the inputs whose kinds are open: numbers, lists and unions of arrays.
 * It starts from the types for whole inputs. Each answer is a set of `Test`s, of which any may hold.
 */
import type { InputKind } from '../../../../format/src/descriptor.js';
import type { ElementType, Input } from '../../../../format/src/tree/nodes.js';
import { isFloat } from '../../ir/types.js';
import { isBitwise, isRounding, operandType, type Cell } from '../flat.js';
import { doubleRoots, findFamilies, isTypeless } from './doubles.js';
import type { Graph } from './graph.js';
import { inferTypes, type Typing } from './index.js';
import { fixedKind } from './inputs.js';
import { Need } from './needs.js';
import { Sort } from './sorts.js';

/** What can be asked of an input. */
export const TESTS: readonly (readonly ElementType[])[] = [['f32', 'f64'], ['f64'], ['u8c']];
const Test = { fraction: 0, double: 1, clamped: 2 } as const;

/** One bit for each test of each input. */
export type Tests = bigint;

function possibleKinds(input: Input): readonly InputKind[] {
  const fixed = fixedKind(input);
  if (fixed) return [fixed];
  if ('elements' in input && input.elements) return input.elements;
  return input.shape === 'number' ? ['i32', 'f32'] : ['i32', 'f32', 'f64'];
}

const isWholeByNature = (cell: Cell): boolean =>
  cell.annotation !== undefined ||
  isBitwise(cell) ||
  cell.op === 'index' ||
  cell.op === 'offset' ||
  cell.op === 'fromBoolean';

export class Conditions {
  readonly base: Typing;
  private readonly possible: readonly (readonly InputKind[])[];
  private readonly fractions: Tests[];
  private readonly unwrapped: Tests[];
  private readonly doubleFamilies = new Map<Cell, Tests | true>();
  private readonly family: (cell: Cell) => Cell;

  constructor(private readonly graph: Graph) {
    this.possible = graph.program.inputs.map(possibleKinds);
    const kinds = this.possible.map((each) => (each.length === 1 ? each[0] : each.every(isFloat) ? 'f32' : 'i32'));
    this.base = inferTypes(graph, kinds);

    this.fractions = graph.order.map(() => 0n);
    const mayBeFraction = new Set<Cell>();
    graph.forward((cell) => this.spreadFractions(cell, mayBeFraction));

    const widest = this.possible.map((each, input) => (each.includes('f64') ? 'f64' : kinds[input]));
    const families = findFamilies(
      graph,
      widest,
      (cell) => mayBeFraction.has(cell) || this.base.sorts.of(cell) > Sort.whole,
    );
    this.family = (cell) => families.find(cell);
    for (const cell of graph.order) if (cell.array) this.markDouble(cell, this.test(cell.array.input, Test.double));
    for (const { cell, array } of this.base.sinks) this.markDouble(cell, this.test(array?.input, Test.double));
    for (const cell of [...doubleRoots(graph, kinds, this.base.sinks), ...this.base.unbounded])
      this.markDouble(cell, true);

    this.unwrapped = [...this.fractions];
    for (const { cell, array } of this.base.sinks) {
      this.unwrapped[cell.id] |= this.test(array?.input, Test.fraction) | this.test(array?.input, Test.clamped);
    }
    graph.backward((cell) => this.spreadUnwrapped(cell));
  }

  /** When the cell is a fraction because an input is. */
  fractionIf(cell: Cell): Tests {
    return this.fractions[cell.id];
  }

  /** When its family is doubles. */
  doubleIf(cell: Cell): Tests | true {
    return this.graph.program.options.precision === 'f64' || (this.doubleFamilies.get(this.family(cell)) ?? 0n);
  }

  /** When a cell that is only cut for whole inputs has another use. */
  unwrappedIf(cell: Cell): Tests {
    return this.unwrapped[cell.id];
  }

  private test(input: number | undefined, test: number): Tests {
    if (input === undefined) return 0n;
    const possible = this.possible[input];
    const holds = (kind: InputKind): boolean => TESTS[test].some((each) => each === kind);
    return possible.length > 1 && possible.some(holds) ? 1n << BigInt(TESTS.length * input + test) : 0n;
  }

  private markDouble(cell: Cell, tests: Tests | true): void {
    if (isTypeless(cell) || cell.op === 'length' || tests === 0n) return;
    const family = this.family(cell);
    const known = this.doubleFamilies.get(family) ?? 0n;
    this.doubleFamilies.set(family, known === true || tests === true || known | tests);
  }

  private spreadFractions(cell: Cell, mayBeFraction: Set<Cell>): boolean {
    if (cell.boolean || isWholeByNature(cell) || operandType(cell, 0)) return false;
    const own =
      cell.op === 'input' || cell.op === 'element' ? this.test(cell.input ?? cell.array!.input, Test.fraction) : 0n;
    const inherited = cell.args.reduce((all, arg) => all | this.fractions[arg.id], own);
    const known = mayBeFraction.size;
    if (inherited !== 0n || cell.args.some((arg) => mayBeFraction.has(arg))) mayBeFraction.add(cell);
    // Whatever is rounded, the result is whole, and what is made of it keeps its digits.
    const tests = isRounding(cell) || cell.op === 'sign' ? 0n : inherited;
    const changed = tests !== this.fractions[cell.id] || known !== mayBeFraction.size;
    this.fractions[cell.id] = tests;
    return changed;
  }

  private spreadUnwrapped(cell: Cell): boolean {
    if (isWholeByNature(cell) || this.base.widths.need(cell) > Need.cut) return false;
    let changed = false;
    for (const { id } of cell.args) {
      const tests = this.unwrapped[id] | this.unwrapped[cell.id];
      changed ||= tests !== this.unwrapped[id];
      this.unwrapped[id] = tests;
    }
    return changed;
  }
}
