/**
 * How the types of cells depend on the inputs whose kinds are open: numbers, lists and unions of arrays.
 * It starts from the types for whole inputs. Each answer is a set of `Test`s, of which any may hold.
 */
import type { InputKind } from '../../../../format/src/descriptor.js';
import type { ElementType, Input } from '../../../../format/src/tree/nodes.js';
import { isFloat } from '../../ir/types.js';
import { isRounding, operandType, type Cell } from '../flat.js';
import { doubleRoots, findFamilies } from './doubles.js';
import type { Graph } from './graph.js';
import { Inexact } from './inexact.js';
import { inferTypes, type Typing } from './index.js';
import { fixedKind } from './inputs.js';
import { Need } from './needs.js';
import { ALWAYS, hasOwnKind, isTypeless, NEVER, Origins, precisionOf, spread, type Tests } from './origins.js';
import { Sort } from './sorts.js';
import { widenedIf } from './widened.js';

/** What can be asked of an input. */
export const TESTS: readonly (readonly ElementType[])[] = [['f32', 'f64'], ['f64'], ['u8c'], ['f32']];
const Test = { fraction: 0, double: 1, clamped: 2, single: 3 } as const;

function possibleKinds(input: Input): readonly InputKind[] {
  const fixed = fixedKind(input);
  if (fixed) return [fixed];
  if ('elements' in input && input.elements) return input.elements;
  return ['i32', 'f32', 'f64'];
}

export class Conditions {
  readonly base: Typing;
  readonly origins: Origins;
  /** For any kinds. */
  readonly inexact: Inexact;
  /** When a typed array whose type is open holds doubles. */
  readonly anyDoublesIf: Tests;
  private readonly possible: readonly (readonly InputKind[])[];
  private readonly fractions: Tests[];
  private readonly fractionsUpstream: Tests[];
  private readonly unwrapped: Tests[];
  private readonly doubleFamilies = new Map<Cell, Tests>();
  private readonly family: (cell: Cell) => Cell;

  constructor(private readonly graph: Graph) {
    this.possible = graph.program.inputs.map(possibleKinds);
    const kinds = this.possible.map((each) => (each.length === 1 ? each[0] : each.every(isFloat) ? 'f32' : 'i32'));
    this.base = inferTypes(graph, kinds);

    const origins = (this.origins = new Origins(graph, (input, kind) =>
      this.test(input, kind === 'f32' ? Test.single : Test.double),
    ));

    this.anyDoublesIf = graph.program.inputs.reduce(
      (tests, input, id) => ('elements' in input ? tests | this.test(id, Test.double) : tests),
      NEVER,
    );

    const inherits = (cell: Cell): boolean => !cell.boolean && !hasOwnKind(cell) && !operandType(cell, 0);
    this.fractions = graph.program.cells.map((cell) =>
      inherits(cell) && (cell.op === 'input' || cell.op === 'element')
        ? this.test(cell.input ?? cell.array!.input, Test.fraction)
        : NEVER,
    );
    this.fractionsUpstream = [...this.fractions];
    spread(graph, this.fractionsUpstream, inherits);
    // Whatever is rounded, the result is whole, and what is made of it keeps its digits.
    spread(graph, this.fractions, (cell) => inherits(cell) && !isRounding(cell) && cell.op !== 'sign');

    const widest = this.possible.map((each, input) => (each.includes('f64') ? 'f64' : kinds[input]));
    const families = findFamilies(
      graph,
      widest,
      origins,
      (cell) => this.fromFractionIf(cell) !== NEVER || this.base.sorts.of(cell) > Sort.whole,
    );
    this.family = (cell) => families.find(cell);
    for (const cell of graph.order) if (cell.array) this.markDouble(cell, this.test(cell.array.input, Test.double));
    for (const cell of graph.order) this.markDouble(cell, origins.doubleIf(cell));
    const typed = this.base.sinks.filter(({ role }) => role !== 'list');
    for (const { cell, array } of typed) this.markDouble(cell, this.test(array?.input, Test.double));
    for (const cell of [...doubleRoots(graph, kinds, origins, this.base.sinks), ...this.base.unbounded])
      this.markDouble(cell, ALWAYS);

    this.inexact = new Inexact(
      graph,
      this.base.sinks,
      (cell) => origins.singleIf(cell) !== NEVER && this.doubleIf(cell) !== ALWAYS,
      (cell) => this.base.inexact.has(cell) || this.fractionIf(cell) !== NEVER,
    );

    this.unwrapped = [...this.fractions];
    for (const { cell, array } of typed) {
      this.unwrapped[cell.id] |= this.test(array?.input, Test.fraction) | this.test(array?.input, Test.clamped);
    }
    graph.backward((cell) => this.spreadUnwrapped(cell));
  }

  /** When the cell is a fraction because an input is. */
  fractionIf(cell: Cell): Tests {
    return this.fractions[cell.id];
  }

  /** When it is made from such a fraction, though it may have been rounded since. */
  fromFractionIf(cell: Cell): Tests {
    return this.fractionsUpstream[cell.id];
  }

  /** When it is a double though it comes from a float32. */
  doubleIf(cell: Cell): Tests {
    if (precisionOf(this.graph.program) === 'f64') return ALWAYS;
    return widenedIf(this.graph, cell, this.origins.inputIs) | (this.doubleFamilies.get(this.family(cell)) ?? NEVER);
  }

  /** When, as a float32, it is one that was computed. */
  approximateIf(cell: Cell): Tests {
    return this.base.inexact.has(cell) ? ALWAYS : this.inexact.has(cell) ? this.fromFractionIf(cell) : NEVER;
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

  private markDouble(cell: Cell, tests: Tests): void {
    if (isTypeless(cell) || cell.op === 'length' || tests === 0n) return;
    const family = this.family(cell);
    this.doubleFamilies.set(family, (this.doubleFamilies.get(family) ?? NEVER) | tests);
  }

  private spreadUnwrapped(cell: Cell): boolean {
    if (hasOwnKind(cell) || this.base.widths.need(cell) > Need.cut) return false;
    let changed = false;
    for (const { id } of cell.args) {
      const tests = this.unwrapped[id] | this.unwrapped[cell.id];
      changed ||= tests !== this.unwrapped[id];
      this.unwrapped[id] = tests;
    }
    return changed;
  }
}
