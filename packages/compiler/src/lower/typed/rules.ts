import type { ElementType } from '../../../../format/src/tree/nodes.js';
import type { Expr, Fault, Type } from '../../ir/nodes.js';
import type { Operation } from '../../ir/operations.js';
import type { Cell, FlatArray, FlatOp } from '../flat.js';

/** How a body represents numbers: for known kinds of input, or for any. */
export interface NumberRules {
  /** The type of a variable, or of the contents of an array of plain numbers. */
  typeOf(cell: Cell): Type;
  /** The types that a typed array may have in this body. */
  elementsOf(array: FlatArray): readonly ElementType[];
  /** The type in which this body sees a list from the host. */
  listElement(input: number): ElementType;
  /** A literal or a scalar input, in its own type or in a float type. */
  leaf(cell: Cell, type?: Type): Expr;
  /** A variable comes into scope. */
  declare?(variable: Cell): void;
  /** A number in a float type. */
  float(cell: Cell, type: Type): Expr;
  /** A random number, given how to draw one of either float type. */
  draw(cell: Cell, ofType: (type: Type) => Expr): Expr;
  /** Arithmetic, `Math` functions, comparisons and tests of numbers. */
  compute(cell: Cell): Expr;
  /** A number as `holder` holds it: a variable, a copy or an array's contents. */
  hold(cell: Cell, holder: Cell): Expr;
  /** The value of a cell that is loaded from an array of plain numbers. */
  loaded(element: Expr, cell: Cell, array: FlatArray): Expr;
  /** Faults where the cell's value is a float32 that has lost its units. `cut` and `whole` do so themselves. */
  guardDigits(cell: Cell, value: Expr): void;
  /** A number as `x | 0` gives it. */
  cut(cell: Cell): Expr;
  /** A number as an integer, with a fault unless that is exact. */
  whole(cell: Cell, type: Type, fault?: Fault): Expr;
}

const OPERATIONS: Partial<Record<FlatOp, Operation>> = {
  '+': 'add',
  '-': 'sub',
  '*': 'mul',
  '/': 'div',
  '%': 'rem',
  '**': 'pow',
  '&': 'and',
  '|': 'or',
  '^': 'xor',
  '<<': 'shl',
  '>>': 'shr',
  '>>>': 'shr',
  '~': 'not',
  '!': 'not',
  '<': 'lt',
  '<=': 'le',
  '>': 'gt',
  '>=': 'ge',
  '===': 'eq',
  '!==': 'ne',
  imul: 'mul',
  clz32: 'clz',
};

/** The IR's name for a cell's operation. `Math` functions keep theirs. */
export function operationOf({ op }: Cell): Operation {
  return OPERATIONS[op] ?? (op as Operation);
}
