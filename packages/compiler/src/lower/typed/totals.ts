/**
 * Running totals of which only 32 bits are wanted: a checksum, or an integer matrix product. They wrap, and a few
 * numbers beside each bound the sum of the sizes of its terms. Where the total is used, that must be below 2^53.
 */
import { assign, constant, int, op, read } from '../../ir/build.js';
import type { Expr, Variable } from '../../ir/nodes.js';
import { contains } from '../../ir/types.js';
import { isLiteral, isRingOp, type Cell } from '../flat.js';
import { SMALL_TERM } from '../kinds/large-integers.js';
import { magnitude } from '../kinds/ranges.js';
import { sourceOf } from '../kinds/widths.js';
import { isBelowSafeLimit, sizeOf } from './large-integers.js';
import type { KnownRules } from './known-rules.js';
import { overflow } from './writer.js';

/**
 * What is added up beside a total.
 * - `count`: its terms. Where a dispatch proves that they are few, the check and all the parts go.
 * - `sizes`: the sizes of those that are not products.
 * - `left`, `right`: the squares of the products' factors, which bound the products by Cauchy and Schwarz. In a
 *   matrix product, unlike the products' own sizes, a whole row or column of items shares each.
 */
const PARTS = ['count', 'sizes', 'left', 'right'] as const;
type Part = (typeof PARTS)[number];

const FEW_TERMS = 2 ** 53 / SMALL_TERM[1];

const zeroOf = (part: Part): Expr => (part === 'count' ? int(0) : constant('f32', 0));
const sum = (terms: readonly Expr[]): Expr => terms.reduce((a, b) => op('add', a, b));
const isProduct = ({ op, args }: Cell): boolean => op === '*' && !args.some(isLiteral);

export class Totals {
  private readonly holders = new Map<Cell, Map<Part, Variable>>();
  private readonly parts = new Map<Cell, readonly Part[]>();
  private variables?: ReadonlySet<Cell>;

  constructor(private readonly rules: KnownRules) {}

  has(cell: Cell): boolean {
    return this.rules.typing.widths.isWrappingTotal(cell);
  }

  /** The lifetimes of a variable share their parts. */
  declare(variable: Cell): void {
    const { writer } = this.rules;
    this.variables ??= new Set(
      writer.program.cells.filter((cell) => this.has(cell)).map((cell) => cell.variable ?? cell),
    );
    if (!variable.variable && this.variables.has(variable))
      this.holders.set(variable, new Map(PARTS.map((part) => [part, writer.declare(part, zeroOf(part), true)])));
  }

  /** Call it where a total takes its value from these cells. */
  update(total: Cell, terms: readonly Cell[]): void {
    const { writer } = this.rules;
    if (total.op !== 'merge') this.holders.set(total, new Map());
    const holders = this.holders.get(total.variable ?? total)!;
    for (const part of this.partsOf(total)) {
      const shares = terms.filter((term) => this.partsOf(term).includes(part)).map((term) => this.share(term, part));
      const value = shares.length > 0 ? sum(shares) : zeroOf(part);
      if (total.op === 'merge') writer.emit(assign(holders.get(part)!, value));
      else holders.set(part, writer.declare('', value));
    }
  }

  check(cell: Cell): void {
    const parts = this.has(cell) ? this.partsOf(cell) : [];
    if (parts.length === 0) return;
    const of = (part: Part): Expr => this.share(cell, part);
    const sizes = [
      ...(parts.includes('sizes') ? [of('sizes')] : []),
      ...(parts.includes('left') ? [op('mul', op('sqrt', of('left')), op('sqrt', of('right')))] : []),
    ];
    const isSafe = isBelowSafeLimit(sum(sizes));
    this.rules.writer.check(
      this.isCountable(cell) ? op('or', op('below', of('count'), int(FEW_TERMS)), isSafe) : isSafe,
      overflow('a sum may not fit in 53 bits'),
    );
  }

  /** A total, the totals that it is made from, and their terms. */
  private upstream(cells: readonly Cell[]): Cell[] {
    return [...this.rules.typing.graph.upstream(cells, (cell) => this.has(cell))];
  }

  private partsOf(cell: Cell): readonly Part[] {
    if (!this.has(cell))
      return cell.value === 0 ? [] : isProduct(cell) ? ['count', 'left', 'right'] : ['count', 'sizes'];
    if (!this.parts.has(cell)) {
      const terms = this.upstream([cell]).filter((each) => !this.has(each));
      this.parts.set(cell, [...new Set(terms.flatMap((term) => this.partsOf(term)))]);
    }
    return this.parts.get(cell)!;
  }

  /** Its terms are small, and it is no total of totals, whose count might itself wrap. */
  private isCountable(total: Cell): boolean {
    const addsTotals = (cell: Cell): boolean =>
      (cell.op === '+' || cell.op === '-') &&
      cell.args.every((arg) => this.has(arg)) &&
      this.upstream(cell.args).includes(cell);
    return this.upstream([total]).every((cell) =>
      this.has(cell) ? !addsTotals(cell) : contains(SMALL_TERM, this.rules.typing.widths.range(cell)),
    );
  }

  private share(term: Cell, part: Part): Expr {
    if (this.has(term)) return read(this.holders.get(term.variable ?? term)!.get(part)!);
    if (part === 'count') return int(1);
    if (part === 'sizes') return this.size(term);
    const size = this.rules.writer.keep(this.size(term.args[part === 'left' ? 0 : 1]));
    return op('mul', size, size);
  }

  /** A term that wraps no longer shows its size. */
  private size(term: Cell): Expr {
    const { typing } = this.rules;
    const source = sourceOf(term);
    if (!typing.isInteger(source) || !typing.widths.wraps(source)) return sizeOf(this.rules, term);
    if (!isRingOp(source)) {
      // Wide terms do not wrap, so one that wraps without a close bound only counts, in steps too small to matter.
      const range = typing.widths.range(source);
      return contains(SMALL_TERM, range) ? constant('f32', magnitude(range)) : sizeOf(this.rules, term);
    }
    return source.args.map((arg) => this.size(arg)).reduce((a, b) => op(source.op === '*' ? 'mul' : 'add', a, b));
  }
}
