/** Sums and products that are integers while they stay within 2^53, and are computed again as doubles when they do not. */
import { assign, convert, op, read, when } from '../../ir/build.js';
import type { Expr } from '../../ir/nodes.js';
import type { Cell } from '../flat.js';
import type { KnownRules } from './known-rules.js';
import { operationOf } from './rules.js';

export class GreatIntegers {
  /** Whether a cell's integer is its value. A proof at dispatch often settles it, and the doubles then go. */
  private readonly exact = new Map<Cell, Expr>();

  constructor(private readonly rules: KnownRules) {}

  has(cell: Cell): boolean {
    return this.rules.typing.recomputable.has(cell);
  }

  /** Call it where the cell is computed. */
  define(cell: Cell, fits?: Expr): void {
    const conditions = [...cell.args.map((arg) => this.exact.get(arg)), fits].filter((each) => each !== undefined);
    if (conditions.length > 0)
      this.exact.set(cell, this.rules.writer.keep(conditions.reduce((a, b) => op('and', a, b))));
  }

  /** What a use makes of the cell: `usual`, or else what `fromDouble` gives. */
  use(cell: Cell, usual: Expr, fromDouble: (double: Expr) => Expr): Expr {
    const exact = this.exact.get(cell);
    if (!exact) return usual;
    const { writer } = this.rules;
    const result = writer.declare('', usual, true);
    const again = writer.nested(() => writer.emit(assign(result, fromDouble(this.double(cell, new Map())))));
    writer.emit(when(op('not', exact), again));
    return read(result);
  }

  private double(cell: Cell, done: Map<Cell, Expr>): Expr {
    if (!this.exact.has(cell)) return convert(this.rules.value(cell), 'f64');
    if (!done.has(cell)) {
      const operands = cell.args.map((arg) => this.double(arg, done));
      done.set(cell, this.rules.writer.keep(op(operationOf(cell), ...operands)));
    }
    return done.get(cell)!;
  }
}
