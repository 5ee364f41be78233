/** The second stage of lowering: the type of every cell, for given kinds of input. */
import type { InputKind } from '../../../../format/src/descriptor.js';
import type { Type } from '../../ir/nodes.js';
import { contains } from '../../ir/types.js';
import { isArithmetic, isChoice, isLiteral, isPowerOfTwo, isRingOp, isRounding, type Cell } from '../flat.js';
import { Demand, Demands } from './demands.js';
import { doubleRoots, findFamilies } from './doubles.js';
import { raise, type Graph, type Sink } from './graph.js';
import { findLargeVariables, findRecomputable } from './large-integers.js';
import { findGrowingProducts } from './running-products.js';
import { Inexact } from './inexact.js';
import { Need } from './needs.js';
import { isTypeless, NEVER, precisionOf, type Origins } from './origins.js';
import { FLOAT_EXACT, includes } from './ranges.js';
import { findRoundedEarly } from './rounded-early.js';
import { elementOf, givenKind, Sort, Sorts } from './sorts.js';
import { widenedIf } from './widened.js';
import { Widths } from './widths.js';

const Form = { float: 0, double: 1, integer: 2 } as const;

/** Why a fraction has its precision, where the source does not say. */
export type Cause = 'option' | 'plain' | 'floats' | 'doubles' | 'widened' | 'roundedEarly';

export class Typing {
  readonly sinks: readonly Sink[];
  readonly sorts: Sorts;
  readonly demands: Demands;
  readonly widths: Widths;
  readonly inexact: Inexact;
  /** See `findRecomputable`. */
  readonly recomputable: ReadonlySet<Cell>;
  private readonly origins: Origins;
  private readonly roots: readonly Cell[];
  private readonly inDoubles: (cell: Cell) => boolean;
  private readonly forms: Uint8Array;
  private readonly roundedIntegers: Uint8Array;

  constructor(
    readonly graph: Graph,
    readonly kinds: readonly InputKind[],
    readonly unbounded: ReadonlySet<Cell>,
    /** Doubles that, unlike the `unbounded`, pass no precision on to the fractions that they meet. */
    private readonly growing: ReadonlySet<Cell> = new Set(),
  ) {
    this.sinks = graph.sinks((array) => elementOf(array, kinds));
    const sorts = (this.sorts = new Sorts(graph, kinds, [...unbounded, ...growing]));
    this.demands = new Demands(graph, sorts, this.sinks);

    const origins = (this.origins = sorts.origins);
    const families = findFamilies(graph, kinds, origins, (cell) => sorts.of(cell) > Sort.whole);
    this.roots = [...doubleRoots(graph, kinds, origins, this.sinks), ...unbounded];
    const doubles = new Set(this.roots.filter((cell) => !isTypeless(cell)).map((cell) => families.find(cell)));
    const all = precisionOf(graph.program) === 'f64';
    this.inDoubles = (cell) => all || doubles.has(families.find(cell));

    this.forms = new Uint8Array(graph.order.length);
    graph.forward((cell) => raise(this.forms, cell, this.formOf(cell)));
    for (const cell of this.findRoundedEarly()) this.forms[cell.id] = Form.float;
    const isFloat = (cell: Cell): boolean => this.forms[cell.id] === Form.float;
    this.inexact = new Inexact(graph, this.sinks, isFloat, (cell) => sorts.of(cell) > Sort.extended);
    const isInexact = (cell: Cell): boolean => this.inexact.has(cell) && !sorts.isQuotient(cell);
    const isInteger = (cell: Cell): boolean => this.isInteger(cell);
    this.widths = new Widths({
      graph,
      kinds,
      sinks: this.sinks,
      isInteger,
      isInexact,
      floatType: (cell) => this.type(cell),
    });

    this.roundedIntegers = new Uint8Array(graph.order.length);
    graph.forward((cell) => raise(this.roundedIntegers, cell, Number(this.roundsIntegers(cell))));
    this.recomputable = precisionOf(graph.program) === 'default' ? findRecomputable(this) : new Set();
  }

  isInteger(cell: Cell): boolean {
    return this.forms[cell.id] === Form.integer;
  }

  type(cell: Cell): Type {
    if (cell.boolean) return 'bool';
    if (this.isInteger(cell)) return this.widths.type(cell);
    return this.forms[cell.id] === Form.double ? 'f64' : 'f32';
  }

  causeOf(cell: Cell): Cause | undefined {
    if (cell.annotation || cell.op === 'fround' || this.isInteger(cell)) return undefined;
    const precision = precisionOf(this.graph.program);
    const type = this.type(cell);
    if (precision !== 'default') return type === precision ? 'option' : undefined;
    if (this.origins.isPlain(cell)) return type === 'f64' ? 'plain' : 'roundedEarly';
    return type === 'f32' ? 'floats' : this.inDoubles(cell) || !this.origins.isSingle(cell) ? 'doubles' : 'widened';
  }

  /** The type in which a comparison or a test takes operands that are not all integers. */
  operandFloatType(cell: Cell): Type {
    const { origins } = this;
    const keepsDouble = (arg: Cell): boolean =>
      this.forms[arg.id] === Form.double && !origins.isPlain(arg) && origins.beyondFloat32(arg) === NEVER;
    const isDouble = this.inDoubles(cell) || origins.isPlain(cell) || this.isWidened(cell);
    return isDouble || cell.args.some(keepsDouble) ? 'f64' : 'f32';
  }

  /** An integer that a float32 may not hold. */
  outgrowsFloat(cell: Cell): boolean {
    if (!this.isInteger(cell)) return false;
    return isLiteral(cell) ? Math.fround(cell.value) !== cell.value : !contains(FLOAT_EXACT, this.widths.range(cell));
  }

  /** A float32 that may stand for such an integer, and should still equal it. */
  isRoundedInteger(cell: Cell): boolean {
    return this.roundedIntegers[cell.id] === 1;
  }

  /** A sum of computed float32s, whose digits are wanted. */
  mayCancel(cell: Cell): boolean {
    const ofWholes = (cell.op === '+' || cell.op === '-') && this.sorts.of(cell) === Sort.scaled;
    return ofWholes ? this.inexact.has(cell) && this.demands.reachesCut(cell) : this.inexact.mayCancel(cell);
  }

  /** A power of what may be negative, to a whole exponent that a float32 may not hold. */
  mayLoseSign({ op, args: [base, exponent] }: Cell): boolean {
    return op === '**' && !(isLiteral(base) && base.value >= 0) && this.outgrowsFloat(exponent);
  }

  private isWidened(cell: Cell): boolean {
    return widenedIf(this.graph, cell, this.origins.inputIs) !== NEVER;
  }

  private findRoundedEarly(): Set<Cell> {
    return findRoundedEarly({
      graph: this.graph,
      sinks: this.sinks,
      isPlainDouble: (cell) => this.forms[cell.id] === Form.double && this.origins.isPlain(cell),
      takesFloats: (user) =>
        user.boolean ? this.operandFloatType(user) === 'f32' : this.forms[user.id] === Form.float,
      storesFloats: ({ role, array }) => role === 'value' && !!array && elementOf(array, this.kinds) === 'f32',
    });
  }

  private roundsIntegers(cell: Cell): boolean {
    const isFloatChoice = isChoice(cell) && !cell.annotation && this.forms[cell.id] === Form.float;
    return isFloatChoice && cell.args.some((arg) => this.isRoundedInteger(arg) || this.outgrowsFloat(arg));
  }

  private formOf(cell: Cell): number {
    const sort = this.sorts.of(cell);
    if (sort === Sort.whole) return Form.integer;
    if (givenKind(cell, this.kinds) === 'f32' && (cell.op !== 'input' || cell.annotation)) return Form.float;
    if (this.inDoubles(cell) || this.growing.has(cell)) return Form.double;
    if (sort > Sort.rounded && this.isWidened(cell)) return Form.double;
    const isPlain = this.origins.isPlain(cell);
    if (isTypeless(cell) && (isPlain || this.origins.beyondFloat32(cell) !== NEVER)) return Form.double;
    if (isTypeless(cell) && sort !== Sort.extended) return Form.float;
    if (cell.op === 'copy' && !isTypeless(cell.args[0])) return this.forms[cell.args[0].id];
    const exact = this.demands.isExact(cell);
    if (isPlain) {
      // A double is always right, so an integer, which may overflow, needs a reason.
      const isQuicker = this.demands.of(cell) === Demand.digits || cell.args.every((arg) => this.isInteger(arg));
      return sort === Sort.rounded && exact && isQuicker && this.needsIntegers(cell) ? Form.integer : Form.double;
    }
    const hasDouble = cell.args.some((arg) => this.forms[arg.id] === Form.double);
    // What is already exact stays so on its last steps to a comparison or a store.
    if (sort > Sort.rounded) return exact || (hasDouble && this.demands.isWanted(cell)) ? Form.double : Form.float;
    if (exact && this.needsIntegers(cell)) return Form.integer;
    return (exact || isRounding(cell)) && hasDouble ? Form.double : Form.float;
  }

  /** A rounded float stays one while that is exact, so that a guard can still turn away NaN and huge values. */
  private needsIntegers(cell: Cell): boolean {
    const { op, args } = cell;
    const [first, second] = args;
    if (op === '**') return !(isLiteral(first) && isPowerOfTwo(first.value));
    if (op === '%') return this.isInteger(first) || !isLiteral(second) || Math.fround(second.value) !== second.value;
    if (op === '+' || op === '-' || op === '*') return true;
    if (op === 'merge' && this.graph.carried.has(cell))
      return args.some((arg) => this.isInteger(arg) && !isLiteral(arg));
    return args.every((arg) => this.isInteger(arg));
  }

  /** Integers that may fault, wrap or lose a −0, where the user has asked for JavaScript's own arithmetic. */
  findUnbounded(): Cell[] {
    const { graph } = this;
    const plain = graph.program.options.precision === 'f64';
    const meetsDoubles = graph.order.filter(
      (cell) => !cell.boolean && this.forms[cell.id] === Form.double && this.inDoubles(cell),
    );
    const passes = (cell: Cell): boolean =>
      isArithmetic(cell) || (this.forms[cell.id] === Form.double && this.origins.isPlain(cell));
    const candidates = plain
      ? graph.order
      : graph.upstream([...this.roots, ...meetsDoubles.flatMap(({ args }) => args)], passes);
    return [...candidates].filter(
      (cell) =>
        this.sorts.of(cell) === Sort.whole &&
        !cell.boolean &&
        !cell.annotation &&
        !graph.indexes.has(cell) &&
        (this.mayFault(cell) || (plain && this.mayBeNegativeZero(cell))),
    );
  }

  private divisionOperands(cell: Cell): readonly Cell[] | undefined {
    if (cell.op === '%') return cell.args;
    return isRounding(cell) && cell.args[0].op === '/' ? cell.args[0].args : undefined;
  }

  private mayFault(cell: Cell): boolean {
    const { widths } = this;
    const division = this.divisionOperands(cell);
    if (division) return includes(widths.range(division[1]), 0) && widths.need(cell) > Need.cutAtOnce;
    const counts = (cell.op === '+' || cell.op === '-') && cell.args[0].op === 'copy' && cell.args[1].value === 1;
    if (counts || !(isRingOp(cell) || cell.op === 'merge' || cell.op === 'abs')) return false;
    const natural = widths.naturalRange(cell);
    return (
      !contains(widths.range(cell), natural) || !contains([Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER], natural)
    );
  }

  private mayBeNegativeZero(cell: Cell): boolean {
    if (this.widths.need(cell) < Need.wide) return false;
    const operands = cell.op === '*' ? cell.args : this.divisionOperands(cell);
    return cell.op === 'neg' || (operands?.some((arg) => this.widths.range(arg)[0] < 0) ?? false);
  }
}

export function inferTypes(graph: Graph, kinds: readonly InputKind[]): Typing {
  let typing = new Typing(graph, kinds, new Set());
  if (graph.program.library) return typing;
  for (let found = typing.findUnbounded(); found.length > 0; found = typing.findUnbounded()) {
    typing = new Typing(graph, kinds, new Set([...typing.unbounded, ...found]));
  }
  const large = precisionOf(graph.program) === 'default' ? findLargeVariables(typing) : [];
  const growing = new Set([...findGrowingProducts(typing), ...large]);
  return growing.size > 0 ? new Typing(graph, kinds, typing.unbounded, growing) : typing;
}
