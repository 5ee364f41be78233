/**
 * Numbers in the general body, which serves every kind of input. They are JavaScript's doubles, so whole
 * numbers need no overflow checks. Tests of the inputs' kinds decide which operations round to float32.
 */
import type { ElementType } from '../../../../format/src/tree/nodes.js';
import { constant, convert, declare, FALSE, op, read, TRUE, variable } from '../../ir/build.js';
import type { Expr, Fault, Type } from '../../ir/nodes.js';
import { isChoice, isComparison, isLiteral, isRingOp, isRounding, type Cell, type FlatArray } from '../flat.js';
import { TESTS, type Conditions } from '../kinds/conditions.js';
import { Need } from '../kinds/needs.js';
import { ALWAYS, isTypeless, NEVER, precisionOf, type Tests } from '../kinds/origins.js';
import { Sort } from '../kinds/sorts.js';
import { wideningsOf } from '../kinds/widened.js';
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
  private readonly flags = new Map<Tests, Expr>([
    [NEVER, FALSE],
    [ALWAYS, TRUE],
  ]);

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

  float(cell: Cell, type: Type): Expr {
    return isTypeless(cell) ? this.leaf(cell, type) : convert(this.raw(cell), type);
  }

  draw(cell: Cell, ofType: (type: Type) => Expr): Expr {
    const { base } = this.conditions;
    if (cell.annotation || base.type(cell) === 'f64') return ofType(base.type(cell));
    return choose(
      this.flag(this.conditions.anyDoublesIf),
      () => ofType('f64'),
      () => ofType('f32'),
    );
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
    if (this.conditions.inexact.isRemainder(cell)) this.guardDigits(args[0], this.raw(args[0]));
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

  private flag(tests: Tests): Expr {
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
    const { conditions } = this;
    const [singleIf, doubleIf] = [conditions.origins.singleIf(cell), conditions.doubleIf(cell)];
    return singleIf === NEVER || doubleIf === ALWAYS ? FALSE : both(this.flag(singleIf), not(this.flag(doubleIf)));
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
    if (!conditions.base.mayCancel(cell) && !conditions.inexact.mayCancel(cell)) return result;
    const sum = writer.keep(result);
    writer.guardCancellation(operands[0], sum, not(this.isSingle(cell)));
    return sum;
  }

  /** With all the digits that the host or the source gave. */
  private raw(cell: Cell): Expr {
    if (!isTypeless(cell)) return cellValue(this.writer, this, cell);
    return leafOfType(this.writer, cell, isLiteral(cell) && Object.is(cell.value, cell.value | 0) ? 'i32' : 'f64');
  }

  /** A float32 is rounded where it is computed, but a literal, an input or a plain double where it meets one. */
  private operand(cell: Cell, user: Cell): Expr {
    const value = this.raw(cell);
    const { base, origins } = this.conditions;
    const isAlike = origins.singleIf(cell) === origins.singleIf(user) && !wideningsOf(base.graph).has(cell);
    if (isAlike && !isTypeless(cell)) return value;
    const userType = user.boolean ? base.operandFloatType(user) : base.type(user);
    const isRounded = base.sorts.of(cell) > Sort.whole && userType === 'f32';
    return choose(
      both(this.isSingle(user), isRounded ? TRUE : this.isFraction(cell)),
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
    const { base, inexact } = this.conditions;
    if (!base.isInteger(user)) return this.operand(cell, user);
    // A rounded float enters integer arithmetic.
    const enters = inexact.has(cell) && !inexact.has(user) && inexact.isBoundForInteger(user);
    return enters || base.inexact.has(cell) ? this.wanted(cell) : this.exact(cell, user);
  }

  /** A number on its way to becoming an integer. */
  private wanted(cell: Cell): Expr {
    const value = this.writer.keep(this.exact(cell, cell));
    this.guardDigits(cell, value);
    return value;
  }

  guardDigits(cell: Cell, value: Expr): void {
    const { conditions } = this;
    if (conditions.approximateIf(cell) === NEVER) return;
    // A quotient of whole numbers has been taken again.
    const tests = conditions.base.sorts.isQuotient(cell) ? conditions.fractionIf(cell) : conditions.approximateIf(cell);
    const isApproximate = both(this.flag(tests), this.isSingle(cell));
    if (isApproximate !== FALSE) this.writer.guardDigits(value, not(isApproximate));
  }

  /** Where the cell is an integer, it has no −0. With `precision: 'f32'` it keeps its low bits if it is only ever cut. */
  private asInteger(cell: Cell, operands: Expr[]): Expr {
    const { base } = this.conditions;
    const plain = op(operationOf(cell), ...operands);
    const precision = precisionOf(this.writer.program);
    if (!base.isInteger(cell) || precision === 'f64') return plain;
    const need = base.widths.need(cell);
    if (precision === 'f32' && need <= Need.cut && isRingOp(cell)) {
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
    const hasFraction = cell.args.map((arg) => this.isFraction(arg)).reduce(either);
    return choose(
      precision === 'f32' ? hasFraction : this.flag(this.conditions.fromFractionIf(cell)),
      () => value,
      () => op('add', value, constant('f64', 0)),
    );
  }
}
