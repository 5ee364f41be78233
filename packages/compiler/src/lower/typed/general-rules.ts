/**
 * Numbers in the general body, which serves every kind of input. They are JavaScript's doubles, so whole
 * numbers need no overflow checks. Tests of the inputs' kinds decide which operations round to float32.
 */
import type { ElementType } from '../../../../format/src/tree/nodes.js';
import { constant, convert, declare, FALSE, op, read, TRUE, variable } from '../../ir/build.js';
import type { Expr, Fault, Type } from '../../ir/nodes.js';
import { isChoice, isComparison, isLiteral, isRingOp, isRounding, type Cell, type FlatArray } from '../flat.js';
import { TESTS, type Conditions, type Tests } from '../kinds/conditions.js';
import { isTypeless } from '../kinds/doubles.js';
import { Need } from '../kinds/needs.js';
import { Sort } from '../kinds/sorts.js';
import { testFloat } from './comparisons.js';
import { operationOf, type NumberRules } from './rules.js';
import { cellValue, leafOfType } from './values.js';
import type { Writer } from './writer.js';

const double = (value: Expr): Expr => convert(value, 'f64');
const single = (value: Expr): Expr => convert(value, 'f32');
const not = (a: Expr): Expr => (a === TRUE ? FALSE : a === FALSE ? TRUE : op('not', a));
const both = (a: Expr, b: Expr): Expr =>
  a === FALSE || b === TRUE ? a : b === FALSE || a === TRUE ? b : op('and', a, b);
const either = (a: Expr, b: Expr): Expr =>
  a === TRUE || b === FALSE ? a : b === TRUE || a === FALSE ? b : op('or', a, b);

function choose(condition: Expr, then: () => Expr, otherwise: () => Expr): Expr {
  if (condition === TRUE) return then();
  return condition === FALSE ? otherwise() : op('select', condition, double(then()), double(otherwise()));
}

export class GeneralRules implements NumberRules {
  private readonly flags = new Map<Tests, Expr>([[0n, FALSE]]);

  constructor(
    private readonly writer: Writer,
    private readonly conditions: Conditions,
  ) {}

  typeOf(cell: Cell): Type {
    return cell.boolean ? 'bool' : (cell.annotation ?? 'f64');
  }

  elementsOf(array: FlatArray): readonly ElementType[] {
    return array.elements;
  }

  listElement(): ElementType {
    return 'f64';
  }

  leaf(cell: Cell, type?: Type): Expr {
    if (type) return leafOfType(this.writer, cell, type);
    return this.operand(cell, cell);
  }

  compute(cell: Cell): Expr {
    const { op: name, args } = cell;
    if (name === 'fround') return single(this.raw(args[0]));
    if (isComparison(cell)) {
      const divides = args.some((arg) => this.conditions.base.sorts.of(arg) <= Sort.ratio);
      const [a, b] = args.map((arg, i) => (divides ? this.exact(arg, cell, args[1 - i]) : this.operand(arg, cell)));
      return a.type === b.type ? op(operationOf(cell), a, b) : op(operationOf(cell), double(a), double(b));
    }
    if (cell.boolean) return testFloat(cell, this.writer.keep(double(this.exact(args[0], cell))));
    const operands = (): Expr[] =>
      args.map((arg) => double(isRounding(cell) ? this.exact(arg, cell) : this.taken(arg, cell)));
    const keepsDigits =
      isChoice(cell) || isRounding(cell) || name === '%' || name === 'neg' || name === 'abs' || name === 'sign';
    const inDoubles = (): Expr => this.asInteger(cell, operands());
    return keepsDigits ? inDoubles() : choose(this.rounds(cell), () => this.inFloats(cell), inDoubles);
  }

  hold(cell: Cell, holder: Cell): Expr {
    const { annotation } = holder;
    if (annotation === 'i32' || annotation === 'u32') return this.whole(cell, annotation);
    if (annotation) return convert(this.raw(cell), annotation);
    const value = this.taken(cell, holder);
    return holder.op === 'copy' ? value : double(value);
  }

  loaded(element: Expr, cell: Cell, array: FlatArray): Expr {
    if (array.space === 'private') return element;
    const value = this.writer.keep(element);
    const isFraction = op('ne', op('trunc', double(value)), double(value));
    return choose(
      both(this.rounds(cell), isFraction),
      () => single(value),
      () => value,
    );
  }

  cut(cell: Cell): Expr {
    if (isLiteral(cell)) return constant('i32', cell.value);
    const value = this.wanted(cell);
    return value.type === 'i32' || value.type === 'u32' ? convert(value, 'i32') : op('cut', value);
  }

  whole(cell: Cell, type: Type, fault?: Fault): Expr {
    return this.writer.toInteger(this.wanted(cell), type, undefined, fault);
  }

  private flag(tests: Tests | true): Expr {
    if (tests === true) return TRUE;
    const known = this.flags.get(tests);
    if (known) return known;
    const bits = [...tests.toString(2)].reverse().flatMap((digit, bit) => (digit === '1' ? [bit] : []));
    const any = bits
      .map((bit): Expr => ({
        kind: 'inputIs',
        type: 'bool',
        input: Math.floor(bit / TESTS.length),
        kinds: TESTS[bit % TESTS.length],
      }))
      .reduce(either);
    const holder = variable('', 'bool');
    this.writer.prologue.push(declare(holder, any));
    this.flags.set(tests, read(holder));
    return read(holder);
  }

  private isFraction(cell: Cell): Expr {
    const { base } = this.conditions;
    return base.sorts.of(cell) === Sort.fraction ? TRUE : this.flag(this.conditions.fractionIf(cell));
  }

  private isSingle(cell: Cell): Expr {
    return not(this.flag(this.conditions.doubleIf(cell)));
  }

  private rounds(cell: Cell): Expr {
    return both(this.isSingle(cell), this.conditions.base.type(cell) === 'f32' ? TRUE : this.isFraction(cell));
  }

  private inFloats(cell: Cell): Expr {
    const { writer, conditions } = this;
    const operands = cell.args.map((arg) => single(this.raw(arg)));
    const result = op(operationOf(cell), ...operands);
    if (conditions.base.mayLoseSign(cell)) {
      const exponent = op('abs', double(this.raw(cell.args[1])));
      const isOdd = op('eq', op('rem', exponent, constant('f64', 2)), constant('f64', 1));
      return writer.signedPower(result, operands[0], op('and', op('gt', exponent, constant('f64', 2 ** 24)), isOdd));
    }
    if (!conditions.base.mayCancel(cell)) return result;
    const sum = writer.keep(result);
    writer.guardCancellation(operands[0], sum, either(not(this.isSingle(cell)), this.isFraction(cell)));
    return sum;
  }

  /** With all the digits that the host or the source gave. */
  private raw(cell: Cell): Expr {
    if (!isTypeless(cell)) return cellValue(this.writer, this, cell);
    return leafOfType(this.writer, cell, isLiteral(cell) && Object.is(cell.value, cell.value | 0) ? 'i32' : 'f64');
  }

  /** Other cells are rounded where they are computed, but a literal or an input only where it is used. */
  private operand(cell: Cell, user: Cell): Expr {
    const value = this.raw(cell);
    if (!isTypeless(cell)) return value;
    const { base } = this.conditions;
    const userType = user.boolean ? base.operandFloatType(user) : base.type(user);
    const huge = base.sorts.of(cell) === Sort.extended && userType === 'f32';
    return choose(
      both(this.isSingle(user), huge ? TRUE : this.isFraction(cell)),
      () => single(value),
      () => value,
    );
  }

  /** A quotient of whole numbers is taken again without rounding, unless it is compared with a fraction. */
  private exact(cell: Cell, user: Cell, other?: Cell): Expr {
    const { sorts } = this.conditions.base;
    if (!sorts.isQuotient(cell) || (other && sorts.of(other) !== Sort.whole)) return this.operand(cell, user);
    const rounded = either(this.isFraction(cell), other ? this.isFraction(other) : FALSE);
    return choose(
      rounded,
      () => this.raw(cell),
      () => op('div', ...cell.args.map((arg) => double(this.raw(arg)))),
    );
  }

  private taken(cell: Cell, user: Cell): Expr {
    return this.conditions.base.isInteger(user) ? this.exact(cell, user) : this.operand(cell, user);
  }

  /** A number on its way to becoming an integer. */
  private wanted(cell: Cell): Expr {
    const { base } = this.conditions;
    const value = this.writer.keep(this.exact(cell, cell));
    if (base.isApproximate(cell) && !base.sorts.isQuotient(cell)) {
      const source = isRounding(cell) ? cell.args[0] : cell;
      this.writer.guardDigits(value, either(not(this.isSingle(source)), this.isFraction(source)));
    }
    return value;
  }

  /** Where the cell is an integer, it has no −0, and keeps its low bits if it is only ever cut. */
  private asInteger(cell: Cell, operands: Expr[]): Expr {
    const { base } = this.conditions;
    const plain = op(operationOf(cell), ...operands);
    if (!base.isInteger(cell) || this.writer.program.options.precision === 'f64') return plain;
    const need = base.widths.need(cell);
    if (need <= Need.cut && isRingOp(cell)) {
      const value = this.writer.keep(plain);
      const inexact = op('and', op('ge', op('abs', value), constant('f64', 2 ** 53)), op('isFinite', value));
      const wraps = both(not(this.flag(this.conditions.unwrappedIf(cell))), inexact);
      return choose(
        wraps,
        () => op(operationOf(cell), ...operands.map((operand) => op('cut', operand))),
        () => value,
      );
    }
    if (need < Need.wide || cell.op === '+' || cell.op === '-' || isChoice(cell)) return plain;
    const value = this.writer.keep(plain);
    const isFraction = cell.args.map((arg) => this.isFraction(arg)).reduce(either);
    return choose(
      isFraction,
      () => value,
      () => op('add', value, constant('f64', 0)),
    );
  }
}
