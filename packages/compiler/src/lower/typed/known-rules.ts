/** Numbers in a body for known kinds of input, where each cell has one type. */
import { packedElement } from '../../../../format/src/contracts/packing.js';
import type { ElementType } from '../../../../format/src/tree/nodes.js';
import { constant, convert, int, op, read } from '../../ir/build.js';
import type { Expr, Fault, Type } from '../../ir/nodes.js';
import { isFloat } from '../../ir/types.js';
import { isLiteral, isPowerOfTwo, type Cell, type FlatArray } from '../flat.js';
import { Demand } from '../kinds/demands.js';
import type { Typing } from '../kinds/index.js';
import { usesOf } from '../kinds/inputs.js';
import { isTypeless } from '../kinds/origins.js';
import { FLOAT_EXACT, typeHolding } from '../kinds/ranges.js';
import { elementOf } from '../kinds/sorts.js';
import { computePredicate } from './comparisons.js';
import { Division, type Operand } from './division.js';
import { recomputeIfLarge } from './large-integers.js';
import { computeInteger, powerOfTwo } from './integers.js';
import { operationOf, type NumberRules } from './rules.js';
import { Totals } from './totals.js';
import { cellValue, leafOfType } from './values.js';
import { LOST_DIGITS, overflow, within, type Writer } from './writer.js';

export class KnownRules implements NumberRules {
  readonly totals: Totals = new Totals(this);

  constructor(
    readonly writer: Writer,
    readonly typing: Typing,
  ) {}

  typeOf(cell: Cell): Type {
    return this.typing.type(cell);
  }

  elementsOf(array: FlatArray): readonly ElementType[] {
    return [elementOf(array, this.typing.kinds)];
  }

  listElement(input: number): ElementType {
    return packedElement(usesOf(this.typing.graph)[input], this.typing.kinds, input);
  }

  leaf(cell: Cell, type = this.typeOf(cell)): Expr {
    return leafOfType(this.writer, cell, type);
  }

  value(cell: Cell): Expr {
    return cellValue(this.writer, this, cell);
  }

  float(cell: Cell, type: Type): Expr {
    if (isTypeless(cell)) return this.leaf(cell, type);
    return recomputeIfLarge(this, [cell], convert(this.value(cell), type), (double) => convert(double, type));
  }

  declare(variable: Cell): void {
    this.totals.declare(variable);
  }

  draw(cell: Cell, ofType: (type: Type) => Expr): Expr {
    return ofType(this.typeOf(cell));
  }

  /** A number as an operand of integer arithmetic. */
  operand(cell: Cell): Operand {
    const range = this.typing.widths.range(cell);
    return { value: this.typing.isInteger(cell) ? this.value(cell) : this.whole(cell, typeHolding(range)), range };
  }

  division({ args: [dividend, divisor] }: Cell): Division {
    return new Division(this.writer, this.operand(dividend), this.operand(divisor));
  }

  compute(cell: Cell): Expr {
    if (cell.boolean) return computePredicate(this, cell);
    return this.typing.isInteger(cell) ? computeInteger(this, cell) : this.computeFloat(cell, this.typeOf(cell));
  }

  hold(cell: Cell, holder: Cell): Expr {
    const type = this.typeOf(holder);
    const { typing, writer } = this;
    if (isFloat(type)) {
      this.guardContender(cell, holder);
      if (this.losesDigits(cell, holder)) writer.check(within(this.value(cell), FLOAT_EXACT), LOST_DIGITS);
      return this.float(cell, type);
    }
    const wraps = writer.program.library && holder.annotation && type !== 'i64';
    if (wraps) return convert(typing.isInteger(cell) ? this.value(cell) : this.cut(cell), type);
    if (this.totals.has(holder)) this.totals.update(holder, [cell]);
    if (typing.isInteger(cell) && typing.widths.isCutAsAssigned(holder)) return convert(this.cut(cell), type);
    const sameBits =
      typing.isInteger(cell) && (typing.widths.wraps(holder) || (holder.op === 'copy' && !holder.annotation));
    return sameBits ? convert(this.value(cell), type) : this.whole(cell, type);
  }

  loaded(element: Expr, cell: Cell): Expr {
    return convert(element, this.typeOf(cell));
  }

  cut(cell: Cell): Expr {
    if (isLiteral(cell)) return constant('i32', cell.value);
    this.totals.check(cell);
    if (this.typing.isInteger(cell))
      return recomputeIfLarge(this, [cell], convert(this.value(cell), 'i32'), (double) => op('cut', double));
    if (this.typing.sorts.isQuotient(cell)) {
      const division = this.division(cell);
      return convert(division.orZero(division.quotient('trunc')), 'i32');
    }
    this.guardDigits(cell);
    return op('cut', this.value(cell));
  }

  whole(cell: Cell, type: Type, fault?: Fault): Expr {
    const { writer, typing } = this;
    if (!typing.sorts.isQuotient(cell)) {
      this.guardDigits(cell);
      return writer.toInteger(this.value(cell), type, typing.widths.range(cell), fault);
    }
    const division = this.division(cell);
    writer.check(
      division.isExact(),
      fault ?? overflow('a quotient that must be whole is not'),
      fault && this.value(cell),
    );
    division.checkQuotient();
    return writer.toInteger(division.quotient('trunc'), type, undefined, fault);
  }

  guardDigits(cell: Cell): void {
    if (this.typing.inexact.has(cell)) this.writer.guardDigits(this.value(cell));
  }

  /** As a total across items, `best[0] = Math.max(best[0], x * y)` keeps no check that needs the old value. */
  private guardContender(cell: Cell, choice: Cell): void {
    const { graph, inexact } = this.typing;
    if (!inexact.has(cell) || !inexact.isBoundForInteger(choice) || choice.op === 'copy') return;
    const isOld = (each: Cell): boolean =>
      each.op === 'element' &&
      each.array!.input !== undefined &&
      this.typing.isInteger(each) &&
      usesOf(graph)[each.array!.input].written;
    if ([...graph.upstream(choice.args, ({ op }) => op === 'copy')].some(isOld)) this.guardDigits(cell);
  }

  /** Whether a float32 would silently round an integer whose digits are wanted. */
  private losesDigits(cell: Cell, user: Cell): boolean {
    const wanted = user.op === '%' || (this.typing.demands.isGuarded(user) && !user.annotation);
    return wanted && this.typeOf(user) === 'f32' && !isLiteral(cell) && this.typing.outgrowsFloat(cell);
  }

  private computeFloat(cell: Cell, type: Type): Expr {
    const { writer } = this;
    const [base, exponent] = cell.args;
    if (cell.op === '**' && type === 'f64' && base.value === 2 && this.typeOf(exponent) === 'i32')
      return powerOfTwo(writer, this.operand(exponent));
    const [a, b] = cell.args.map((arg) => this.float(arg, type));
    if (cell.op === 'fround') return a;
    if (cell.op === '/') return this.divide(cell, a, b);
    const result = b ? op(operationOf(cell), a, b) : op(operationOf(cell), a);
    if (type === 'f32' && this.typing.mayLoseSign(cell)) {
      const isOdd = op('ne', op('and', this.cut(cell.args[1]), int(1)), int(0));
      return writer.signedPower(result, a, op('and', op('not', within(this.value(cell.args[1]), FLOAT_EXACT)), isOdd));
    }
    if (this.typing.mayCancel(cell)) {
      const sum = writer.keep(result);
      writer.guardCancellation(a, sum);
      return sum;
    }
    if (cell.op === 'min' || cell.op === 'max') for (const arg of cell.args) this.guardContender(arg, cell);
    if (this.typing.inexact.isRemainder(cell)) writer.guardDigits(a);
    const rounded = cell.args.filter((arg) => this.losesDigits(arg, cell));
    if (rounded.length === 0 || (cell.op !== '%' && cell.op !== 'min' && cell.op !== 'max')) return result;
    const kept = read(writer.declare('', result));
    for (const arg of rounded) {
      const small = within(this.value(arg), FLOAT_EXACT);
      // A minimum or a maximum loses nothing where it picks the other operand, nor a remainder by 2^40.
      const isHarmless =
        cell.op !== '%'
          ? op('ne', kept, this.float(arg, type))
          : isTypeless(arg) && op('eq', convert(this.leaf(arg, type), 'i64'), convert(this.value(arg), 'i64'));
      writer.check(isHarmless ? op('or', small, isHarmless) : small, LOST_DIGITS);
    }
    return kept;
  }

  private divide(cell: Cell, a: Expr, b: Expr): Expr {
    if (b.kind === 'const' && isPowerOfTwo(Math.abs(b.value)) && Math.abs(Math.log2(Math.abs(b.value))) < 126) {
      return op('mul', a, constant(b.type, 1 / b.value));
    }
    const { sorts, demands, graph } = this.typing;
    const ofWholes = sorts.isQuotient(cell) && cell.args[0].value !== 1;
    const corrected = a.type === 'f32' && !graph.program.library && (ofWholes || demands.of(cell) > Demand.none);
    return op(corrected ? 'divExact' : 'div', a, b);
  }
}
