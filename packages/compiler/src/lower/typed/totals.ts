/**
 * Running totals of wide terms, of which only 32 bits are wanted: an integer matrix product, say. They wrap, and
 * a float32 beside each adds up the sizes of its terms. Where the total is used, that must be below 2^53.
 */
import { assign, constant, op, read } from '../../ir/build.js';
import type { Expr, Variable } from '../../ir/nodes.js';
import type { Cell } from '../flat.js';
import { isBelowSafeLimit, sizeOf } from './great-integers.js';
import type { KnownRules } from './known-rules.js';
import { overflow } from './writer.js';

const ZERO = constant('f32', 0);

export class Totals {
  private readonly sizes = new Map<Cell, Variable>();
  private variables?: ReadonlySet<Cell>;

  constructor(private readonly rules: KnownRules) {}

  has(cell: Cell): boolean {
    return this.rules.typing.widths.isWrappingTotal(cell);
  }

  /** The lifetimes of a variable share one size. */
  declare(variable: Cell): void {
    const { writer } = this.rules;
    this.variables ??= new Set(
      writer.program.cells.filter((cell) => this.has(cell)).map((cell) => cell.variable ?? cell),
    );
    if (!variable.variable && this.variables.has(variable))
      this.sizes.set(variable, writer.declare('size', ZERO, true));
  }

  /** Call it where a total takes its value from these cells. */
  update(total: Cell, terms: readonly Cell[]): void {
    const { writer } = this.rules;
    const sizes = terms.map((term) => this.size(term)).filter((size) => size !== ZERO);
    const size = sizes.length > 0 ? sizes.reduce((a, b) => op('add', a, b)) : ZERO;
    if (total.op === 'merge') writer.emit(assign(this.sizes.get(total.variable ?? total)!, size));
    else this.sizes.set(total, writer.declare('', size));
  }

  check(cell: Cell): void {
    if (this.has(cell))
      this.rules.writer.check(isBelowSafeLimit(this.size(cell)), overflow('a sum may not fit in 53 bits'));
  }

  private size(cell: Cell): Expr {
    if (this.has(cell)) return read(this.sizes.get(cell.variable ?? cell)!);
    return this.rules.typing.widths.isSmallTerm(cell) ? ZERO : sizeOf(this.rules, cell);
  }
}
