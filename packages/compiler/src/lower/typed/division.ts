/** Exact division of integers, with each of JavaScript's roundings. */
import { constant, convert, op } from '../../ir/build.js';
import type { Expr } from '../../ir/nodes.js';
import { hull, rangeOf, type Interval } from '../../ir/types.js';
import { isPowerOfTwo, type Rounding } from '../flat.js';
import { includes, typeHolding } from '../kinds/ranges.js';
import { overflow, within, type Writer } from './writer.js';

const DIVIDED_BY_ZERO = overflow(
  "a whole number is divided by zero. Test the divisor first, or set `static options = { precision: 'f64' }`.",
);

export interface Operand {
  readonly value: Expr;
  readonly range: Interval;
}

export class Division {
  private readonly dividend: Expr;
  private readonly divisor: Expr;
  private readonly signed: boolean;
  /** Absent where the divisor cannot be zero. */
  readonly nonZero: Expr | undefined;
  readonly mayOutgrow: boolean;

  constructor(
    private readonly writer: Writer,
    dividend: Operand,
    divisor: Operand,
  ) {
    const type = typeHolding(hull(dividend.range, divisor.range));
    this.dividend = writer.keep(convert(dividend.value, type));
    this.divisor = writer.keep(convert(divisor.value, type));
    this.signed = dividend.range[0] < 0 || divisor.range[0] < 0;
    this.nonZero = includes(divisor.range, 0) ? op('ne', this.divisor, this.number(0)) : undefined;
    this.mayOutgrow = type === 'i32' && dividend.range[0] === rangeOf(type)[0] && includes(divisor.range, -1);
  }

  private number(value: number): Expr {
    return constant(this.dividend.type, value);
  }

  remainder(): Expr {
    return op('rem', this.dividend, this.divisor);
  }

  isExact(): Expr {
    const exact = op('eq', this.remainder(), this.number(0));
    return this.nonZero ? op('and', this.nonZero, exact) : exact;
  }

  quotient(rounding: Rounding): Expr {
    const { dividend, divisor, signed } = this;
    const shifts = dividend.type !== 'i64' && divisor.kind === 'const' && isPowerOfTwo(divisor.value);
    if (shifts && signed && rounding === 'floor') return op('shr', dividend, this.number(Math.log2(divisor.value)));
    const truncated = op('div', dividend, divisor);
    if (rounding === 'trunc' || (rounding === 'floor' && !signed)) return truncated;

    const quotient = this.writer.keep(truncated);
    const remainder = this.writer.keep(this.remainder());
    const inexact = op('ne', remainder, this.number(0));
    const [rest, whole] = signed ? [op('abs', remainder), op('abs', divisor)] : [remainder, divisor];
    const step = (direction: 'add' | 'sub', half: 'ge' | 'gt'): Expr => {
      const moves = rounding === 'round' ? op('and', inexact, op(half, rest, op('sub', whole, rest))) : inexact;
      return op(direction, quotient, op('select', moves, this.number(1), this.number(0)));
    };
    const positive = rounding === 'floor' ? quotient : step('add', 'ge');
    if (!signed) return positive;
    const negative = rounding === 'ceil' ? quotient : step('sub', 'gt');
    // Written with `within`, so that a proof at dispatch leaves only the positive case.
    const [a, b] = [dividend, divisor].map((operand) => within(operand, [0, Infinity]));
    return op('select', op('eq', a, b), positive, negative);
  }

  /** As a cut sees a result: NaN and Infinity become 0. */
  orZero(result: Expr): Expr {
    return this.nonZero ? op('select', this.nonZero, result, constant(result.type, 0)) : result;
  }

  checkDivisor(): void {
    if (this.nonZero) this.writer.check(this.nonZero, DIVIDED_BY_ZERO);
  }

  /** From 2^52 on, JavaScript's quotient may be rounded to a half before `Math.round` sees it. */
  checkHalves(): void {
    if (this.dividend.type !== 'i64') return;
    this.writer.check(within(this.dividend, [-(2 ** 52), 2 ** 52]), overflow('a dividend does not fit in 52 bits'));
  }

  checkQuotient(): void {
    if (!this.mayOutgrow) return;
    const safe = op('or', within(this.dividend, [-(2 ** 31) + 1, Infinity]), op('ne', this.divisor, this.number(-1)));
    this.writer.check(safe, overflow('a quotient does not fit in 32 bits'));
  }
}
