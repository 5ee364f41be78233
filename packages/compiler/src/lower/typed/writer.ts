/** Collects the statements of a typed body, and holds the value of each cell. */
import { constant, convert, declare, FALSE, op, read, variable } from '../../ir/build.js';
import type { Block, Expr, Fault, Site, Stmt, Type, Variable } from '../../ir/nodes.js';
import { contains, isFloat, rangeOf, type Interval } from '../../ir/types.js';
import type { Cell, FlatArray, FlatProgram } from '../flat.js';

export const overflow = (what: string): Fault => ({ code: 'overflow', what });

export function within(value: Expr, [low, high]: Interval): Expr {
  const [least, most] = rangeOf(value.type);
  return op('within', value, constant(value.type, Math.max(low, least)), constant(value.type, Math.min(high, most)));
}

export function bitsOf(type: Type): string {
  return type === 'i64' ? '53 bits' : type === 'u32' ? '32 unsigned bits' : '32 bits';
}

/** Given a float32, and the test that it has kept its units, gives a weaker test that will do. */
export type Leniency = (value: Expr, isExact: Expr) => Expr;

export const isSmallerThan = (value: Expr, limit: number): Expr =>
  op('lt', op('abs', value), constant(value.type, limit));

export class Writer {
  /** Runs before the body. */
  readonly prologue: Stmt[] = [];
  readonly variables = new Map<Cell, Variable>();
  at!: Site;
  private statements: Stmt[] = [];
  private readonly checks: boolean;
  private readonly guardsDigits: boolean;
  private leniency?: Leniency;

  constructor(
    readonly program: FlatProgram,
    readonly lengthOf: (array: FlatArray) => Expr,
  ) {
    this.checks = !program.library && !program.options.unchecked;
    this.guardsDigits = !program.options.cutsRoundedFloats;
  }

  emit(stmt: Stmt): void {
    this.statements.push({ ...stmt, at: this.at });
  }

  nested(body: () => void): Block {
    const [outer, at] = [this.statements, this.at];
    const inner: Stmt[] = (this.statements = []);
    body();
    [this.statements, this.at] = [outer, at];
    return inner;
  }

  declare(name: string, value: Expr, mutable = false): Variable {
    const target = variable(name, value.type, mutable);
    this.emit(declare(target, value));
    return target;
  }

  /** A value that can be used many times. */
  keep(value: Expr): Expr {
    return value.kind === 'op' || value.kind === 'load' || value.kind === 'call'
      ? read(this.declare('', value))
      : value;
  }

  check(condition: Expr, fault: Fault, index?: Expr): void {
    if (this.checks) this.emit({ kind: 'check', condition, fault, index, at: this.at });
  }

  /** Converts any number to an integer type, and faults unless that keeps its value. `range` is an integer's. */
  toInteger(source: Expr, type: Type, range = rangeOf(source.type), fault?: Fault): Expr {
    const value = this.keep(source);
    const index = fault?.code === 'out-of-bounds' ? value : undefined;
    if (!isFloat(value.type)) {
      const fits = contains(rangeOf(type), range) || contains(rangeOf(type), rangeOf(value.type));
      if (!fits)
        this.check(within(value, rangeOf(type)), fault ?? overflow(`a value does not fit in ${bitsOf(type)}`), index);
      return convert(value, type);
    }
    const whole = this.keep(convert(value, type));
    // A conversion may saturate, and the greatest integer may round back up to the float.
    const belowTop = op('lt', value, constant(value.type, rangeOf(type)[1] + 1));
    const aboveBottom = op('gt', value, constant(value.type, -(2 ** 53)));
    const same = op(
      'and',
      op('eq', convert(whole, value.type), value),
      type === 'i64' ? op('and', belowTop, aboveBottom) : belowTop,
    );
    this.check(same, fault ?? overflow(`a value is not a whole number that fits in ${bitsOf(type)}`), index);
    return whole;
  }

  /** Past 2^24 an exponent's float32 is always even, and the power of a negative base would lose its sign. */
  signedPower(power: Expr, base: Expr, isLargeAndOdd: Expr): Expr {
    const size = this.keep(power);
    const flips = op('and', isLargeAndOdd, op('lt', base, constant(base.type, 0)));
    return op('select', flips, op('neg', size), size);
  }

  /** Faults where two float32s that have lost digits cancel, and leave a sum that looks small enough to be exact. */
  guardCancellation(term: Expr, sum: Expr, exempt: Expr = FALSE): void {
    const isLarge = (value: Expr): Expr => op('ge', op('abs', value), constant(value.type, 2 ** 24));
    const cancels = op('and', isLarge(term), op('lt', op('abs', sum), constant(sum.type, 2 ** 24)));
    if (this.guardsDigits) this.check(op('or', exempt, op('not', cancels)), LOST_DIGITS);
  }

  /** Faults where a computed float32 has grown too large to have kept its units. */
  guardDigits(value: Expr, exempt?: Expr): void {
    if (!this.guardsDigits) return;
    const harmless = op('or', isSmallerThan(value, 2 ** 24), op('not', op('isFinite', value)));
    const isExact = exempt ? op('or', exempt, harmless) : harmless;
    this.check(this.leniency?.(value, isExact) ?? isExact, LOST_DIGITS);
  }

  /** Weakens each `guardDigits` in `body`. */
  leniently<T>(leniency: Leniency, body: () => T): T {
    this.leniency = leniency;
    const result = body();
    this.leniency = undefined;
    return result;
  }
}

export const LOST_DIGITS = overflow(
  'a float32 past 2^24 has lost digits that an integer needs. Annotate it as `f64`, or work with integers.',
);
