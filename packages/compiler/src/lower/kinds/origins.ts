/**
 * The rule for the precision of fractions. By default a value is
 * - a double, if it is computed from integers, literals, constant tables and scalar fields alone;
 * - a double that makes doubles of all that it meets, if it comes from a list, a `Float64Array` or an `f64`;
 * - otherwise a float32, since it comes from a `Float32Array` or an `f32`.
 *
 * `precision: 'f32'` puts the first group and the lists into the third, and `precision: 'f64'` all into the second.
 */
import { isBeyondFloat32 } from '../../../../format/src/float32.js';
import { isBitwise, type Cell, type FlatProgram } from '../flat.js';
import type { Graph } from './graph.js';

/** Tests of the inputs' kinds, one bit each, of which any may hold. */
export type Tests = bigint;
export const ALWAYS: Tests = -1n;
export const NEVER: Tests = 0n;

export type InputIs = (input: number, kind: 'f32' | 'f64') => Tests;

/** The built-in library says where it wants doubles. */
export function precisionOf({ library, options }: FlatProgram): 'f32' | 'f64' | 'default' {
  return library ? 'f32' : (options.precision ?? 'default');
}

/** Literals and scalar inputs take the type of each use. */
export function isTypeless(cell: Cell): boolean {
  return cell.op === 'literal' || (cell.op === 'input' && !cell.array && !cell.annotation);
}

/** Its kind is fixed, whatever it is made from. */
export function hasOwnKind(cell: Cell): boolean {
  const { annotation, op } = cell;
  return annotation !== undefined || isBitwise(cell) || op === 'index' || op === 'offset' || op === 'fromBoolean';
}

const when = (holds: boolean): Tests => (holds ? ALWAYS : NEVER);

export class Origins {
  /** By default, and in a kernel that may have float32s: the literals and scalar inputs that multiply or divide. */
  readonly factors: ReadonlySet<Cell> = new Set();
  private readonly singles: Tests[];
  private readonly doubles: Tests[];

  constructor(
    graph: Graph,
    readonly inputIs: InputIs,
  ) {
    const precision = precisionOf(graph.program);
    const { cells } = graph.program;
    if (precision === 'default') {
      this.singles = cells.map((cell) => this.own(cell, 'f32'));
      if (cells.some(mayBeFloat32)) this.factors = findFactors(graph);
      this.doubles = cells.map((cell) => this.own(cell, 'f64') | this.beyondFloat32(cell) | when(isList(cell)));
      spread(graph, this.singles, (cell) => !hasOwnKind(cell));
      spread(graph, this.doubles, (cell) => !hasOwnKind(cell) && cell.op !== 'fround');
      return;
    }
    this.singles = cells.map(() => ALWAYS);
    // Where the user asked for float32, only a factor counts: a sentinel or an epsilon does its job when rounded.
    const ofFactors = ({ op, args }: Cell): Tests =>
      op === '*' || op === '/' ? this.beyondFloat32(args[0]) | this.beyondFloat32(args[1]) : NEVER;
    this.doubles = cells.map((cell) => (graph.program.library ? NEVER : ofFactors(cell) | when(precision === 'f64')));
  }

  /** When the cell comes from a float32. */
  singleIf(cell: Cell): Tests {
    return this.singles[cell.id];
  }

  /** When it makes doubles of the fractions that it meets. */
  doubleIf(cell: Cell): Tests {
    return this.doubles[cell.id];
  }

  /** It comes from neither, so as a fraction it is a double, and is rounded where it meets a float32. */
  isPlain(cell: Cell): boolean {
    return (this.singleIf(cell) | this.doubleIf(cell)) === NEVER;
  }

  isSingle(cell: Cell): boolean {
    return this.singleIf(cell) !== NEVER && this.doubleIf(cell) === NEVER;
  }

  /** When a literal or a scalar input lies outside float32's normal range. */
  beyondFloat32(cell: Cell): Tests {
    if (!isTypeless(cell) || cell.boolean) return NEVER;
    return cell.input === undefined
      ? when(isBeyondFloat32(cell.value!, this.factors.has(cell)))
      : this.inputIs(cell.input, 'f64');
  }

  private own({ annotation, op, array }: Cell, kind: 'f32' | 'f64'): Tests {
    if (op !== 'element') return when(annotation === kind);
    const { elements, input } = array!;
    return elements.length === 1 ? when(elements[0] === kind) : this.inputIs(input!, kind);
  }
}

const mayBeFloat32 = ({ op, annotation, array }: Cell): boolean =>
  op === 'element' ? array!.elements.includes('f32') : annotation === 'f32' && op !== 'random';

function findFactors(graph: Graph): Set<Cell> {
  const operands = graph.order.flatMap(({ op, args }) => (op === '*' || op === '/' || op === '**' ? args : []));
  const passes = ({ op, array }: Cell): boolean => op === 'copy' || op === 'neg' || array?.space === 'constant';
  return new Set([...graph.upstream(operands, passes)].filter(isTypeless));
}

const isList = ({ op, array, annotation, boolean }: Cell): boolean =>
  op === 'input' && array !== undefined && !annotation && !boolean;

/** Adds to each cell's tests those of its arguments. */
export function spread(graph: Graph, tests: Tests[], passes: (cell: Cell) => boolean): void {
  graph.forward((cell) => {
    const known = tests[cell.id];
    if (known === ALWAYS || !passes(cell)) return false;
    for (const arg of cell.args) if (!arg.boolean) tests[cell.id] |= tests[arg.id];
    return tests[cell.id] !== known;
  });
}
