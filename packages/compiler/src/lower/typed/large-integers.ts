/** Sums and products that are integers while they stay within 2^53, and are computed again as doubles when they may not. */
import { assign, constant, convert, FALSE, op, read, TRUE, when } from '../../ir/build.js';
import type { Expr } from '../../ir/nodes.js';
import { contains, INTEGER_RANGES, type Interval } from '../../ir/types.js';
import { isRingOp, type Cell } from '../flat.js';
import { clamp, rangeOfOperation } from '../kinds/ranges.js';
import type { KnownRules } from './known-rules.js';
import { operationOf } from './rules.js';
import { within } from './writer.js';

class Formula {
  /** Its operations and its leaves, each after its operands. */
  private readonly cells: Cell[];

  constructor(
    private readonly rules: KnownRules,
    root: Cell,
    private readonly isLeaf = (cell: Cell): boolean => !rules.typing.recomputable.has(cell),
  ) {
    const [all, ordered] = [rules.typing.graph.upstream([root], (cell) => !this.isLeaf(cell)), new Set<Cell>()];
    const add = (cell: Cell): void => {
      if (!ordered.has(cell) && !this.isLeaf(cell)) cell.args.forEach(add);
      ordered.add(cell);
    };
    [...all].sort((a, b) => a.id - b.id).forEach(add);
    this.cells = [...ordered];
  }

  private fold<T>(ofLeaf: (cell: Cell) => T, ofOperation: (cell: Cell, operands: T[]) => T): T {
    const values = new Map<Cell, T>();
    for (const cell of this.cells) {
      const operands = (): T[] => cell.args.map((arg) => values.get(arg)!);
      values.set(cell, this.isLeaf(cell) ? ofLeaf(cell) : ofOperation(cell, operands()));
    }
    return values.get(this.cells[this.cells.length - 1])!;
  }

  /** A test that the leaves are small enough for it to be exact. A proof at dispatch often settles it. */
  hasSmallLeaves(): Expr {
    const { rules } = this;
    const rangeOf = (leaf: Cell): Interval => rules.typing.widths.range(leaf);
    const isFixed = (leaf: Cell): boolean => rangeOf(leaf)[0] === rangeOf(leaf)[1];
    for (let limit = 2 ** 52; limit >= 1; limit /= 2) {
      const small: Interval = [-limit, limit];
      let fits = true;
      this.fold(
        (leaf) => (isFixed(leaf) ? rangeOf(leaf) : clamp(rangeOf(leaf), small)),
        (cell, operands) => {
          const range = rangeOfOperation(cell.op, operands);
          fits &&= contains(INTEGER_RANGES.i64, range);
          return range;
        },
      );
      if (!fits) continue;
      const open = this.cells.filter((cell) => this.isLeaf(cell) && !isFixed(cell) && !contains(small, rangeOf(cell)));
      return open.map((leaf) => within(rules.operand(leaf).value, small)).reduce((a, b) => op('and', a, b), TRUE);
    }
    return FALSE;
  }

  /** A float32 that its size does not exceed, but for rounding. A step that a factor of 0 then drops does no harm. */
  size(): Expr {
    const { rules } = this;
    return this.fold(
      (leaf) => rules.writer.keep(op('abs', rules.float(leaf, 'f32'))),
      (cell, [a, b]) => (b ? rules.writer.keep(op(cell.op === '*' ? 'mul' : 'add', a, b)) : a),
    );
  }

  inDoubles(): Expr {
    const { rules } = this;
    return this.fold(
      (leaf) => rules.writer.keep(convert(rules.value(leaf), 'f64')),
      (cell, operands) => rules.writer.keep(op(operationOf(cell), ...operands)),
    );
  }
}

/** With a margin for the rounding of a size. */
export const isBelowSafeLimit = (size: Expr): Expr => op('lt', size, constant('f32', 2 ** 53 * (1 - 2 ** -10)));

/** It is taken from the operands, so that only the low word of a wide product has to be computed. */
export function sizeOf(rules: KnownRules, cell: Cell): Expr {
  const isWide = (each: Cell): boolean => isRingOp(each) && rules.typeOf(each) === 'i64';
  return new Formula(rules, cell, (each) => !isWide(each) && !rules.typing.recomputable.has(each)).size();
}

/** What a use makes of its operands: `usual`, or what `fromDoubles` gives where one's integer may be wrong. */
export function recomputeIfLarge(
  rules: KnownRules,
  operands: readonly Cell[],
  usual: Expr,
  fromDoubles: (...doubles: Expr[]) => Expr,
): Expr {
  if (!operands.some((cell) => rules.typing.recomputable.has(cell))) return usual;
  const { writer } = rules;
  const formulas = operands.map((cell) => new Formula(rules, cell));
  const large = formulas.filter((_, i) => rules.typing.recomputable.has(operands[i]));
  const result = writer.declare('', usual, true);
  function unlessAll(holds: (formula: Formula) => Expr, body: () => void): void {
    const all = large.map(holds).reduce((a, b) => op('and', a, b));
    writer.emit(when(op('not', all), writer.nested(body)));
  }
  const again = (): void => writer.emit(assign(result, fromDoubles(...formulas.map((each) => each.inDoubles()))));
  unlessAll(
    (each) => each.hasSmallLeaves(),
    () => unlessAll((each) => isBelowSafeLimit(each.size()), again),
  );
  return read(result);
}
