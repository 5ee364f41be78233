/**
 * The flat program: a tree with its calls inlined and its objects taken apart, in which every number
 * is a cell and still a plain JavaScript number. It does not depend on the inputs' kinds.
 */
import type { Expectation } from '../../../format/src/descriptor.js';
import type { FRACTION_FUNCTIONS, ROUNDING_FUNCTIONS } from '../../../format/src/tree/builtins.js';
import type { Annotation, BinaryOperator, ElementType, Input, TreeOptions } from '../../../format/src/tree/nodes.js';
import { INTRINSICS, type IntrinsicName } from '../ir/intrinsics.js';
import type { AtomicOperation, BuiltinName, Dimension, IrFunction, Label, Site, Type } from '../ir/nodes.js';
import type { Problem } from './problems.js';

export type Rounding = (typeof ROUNDING_FUNCTIONS)[number];

export type FlatOp =
  | BinaryOperator
  | Rounding
  | (typeof FRACTION_FUNCTIONS)[number]
  | 'neg'
  | '~'
  | 'abs'
  | 'sign'
  | 'min'
  | 'max'
  | 'imul'
  | 'clz32'
  | 'fround'
  | 'random'
  | 'isNaN'
  | 'isFinite'
  | 'isInteger'
  | 'truthy'
  | 'fromBoolean'
  | '!'
  | 'and'
  | 'or'
  | 'copy'
  // A mutable cell. Its `args` are all that is ever assigned to it.
  | 'merge'
  // The first argument, checked to be an index below the second.
  | 'index'
  // A view's offset plus a checked index.
  | 'offset'
  // `input` also stands for the contents of a list, and `element` is a typed array's.
  | 'literal'
  | 'input'
  | 'builtin'
  | 'length'
  | 'element'
  | 'parameter'
  | 'intrinsic'
  | 'call';

export interface Cell {
  readonly id: number;
  readonly op: FlatOp;
  readonly args: Cell[];
  readonly boolean: boolean;
  readonly at: Site;
  name: string;
  readonly annotation?: Annotation;
  /** For a `merge` that is a later lifetime of a variable: the first, which is the one that a step defines. */
  readonly variable?: Cell;
  readonly value?: number;
  readonly input?: number;
  readonly array?: FlatArray;
  /** For an `index`: the array's name in a fault. */
  readonly arrayName?: string;
  readonly builtin?: readonly [BuiltinName, Dimension];
  readonly intrinsic?: IntrinsicName;
  readonly callee?: IrFunction;
}

export interface FlatArray {
  /** Tells it from others in a variable that may hold several. */
  readonly tag: number;
  name: string;
  readonly space: 'global' | 'group' | 'private' | 'constant';
  readonly input?: number;
  /** The types that it may have. Empty for an array of plain numbers, whose kind is inferred. */
  readonly elements: readonly ElementType[];
  /** Its `u16` elements are the bits of float16s. */
  readonly isHalf?: boolean;
  /** For the bounds of a private table: the length of every row. */
  rowLength?: Cell;
  /** For plain numbers: a `merge` of all that it holds. */
  content?: Cell;
  /** For a private or constant array. */
  length?: Cell;
  values?: readonly number[];
  /** For `new Array(n)`: whether each element has been given a value. */
  filled?: FlatArray;
  /** For arrays that share a buffer: the words that hold their elements, and the array that made it. No step names them. */
  words?: FlatArray;
  owner?: FlatArray;
}

export type Step = { readonly at: Site } &
  /** Computes a cell. A `merge` starts as zero. */
  (
    | { readonly kind: 'define'; readonly cell: Cell }
    | { readonly kind: 'assign'; cell: Cell; readonly from: Cell }
    | { readonly kind: 'allocate'; readonly array: FlatArray }
    | { readonly kind: 'load'; readonly cell: Cell; readonly array: FlatArray; readonly index: Cell }
    | { readonly kind: 'store'; readonly array: FlatArray; readonly index: Cell; readonly value: Cell }
    | {
        readonly kind: 'atomic';
        readonly op: AtomicOperation;
        readonly cell: Cell;
        readonly array: FlatArray;
        readonly index: Cell;
        readonly operands: readonly Cell[];
      }
    /** Faults with `overflow` unless the condition holds. */
    | { readonly kind: 'require'; readonly condition: Cell; readonly what: string }
    /** `what` is a `Thrown` as JSON text. */
    | { readonly kind: 'throw'; readonly what: string; readonly values: readonly Cell[] }
    | { readonly kind: 'if'; readonly condition: Cell; readonly then: Step[]; readonly else: Step[] }
    /** Repeats until a `break`. */
    | { readonly kind: 'loop'; readonly label: Label; readonly body: Step[]; readonly update: Step[] }
    | { readonly kind: 'block'; readonly label: Label; readonly body: Step[] }
    | { readonly kind: 'break' | 'continue'; readonly label: Label }
    | { readonly kind: 'barrier'; readonly scope: 'local' | 'global' }
    | { readonly kind: 'log'; readonly level: 'log' | 'assert'; readonly parts: readonly (string | Cell)[] }
    | { readonly kind: 'comment'; readonly text: string }
    | { readonly kind: 'debugger' }
  );

export interface FlatProgram {
  readonly inputs: readonly Input[];
  readonly options: TreeOptions;
  /** Library code has no checks, and its integer annotations wrap. */
  readonly library: boolean;
  readonly steps: readonly Step[];
  /** By id. An immutable cell comes after its arguments, unless a recursion restores one from its stack. */
  readonly cells: readonly Cell[];
  /** The cell of each of the tree's variables that holds a number, once for each inlined copy. */
  readonly bindings: readonly (readonly [variable: number, cell: Cell])[];
  readonly parameters: readonly Cell[];
  readonly result?: Cell;
  readonly problems: readonly Problem[];
  readonly expectations: readonly Expectation[];
  readonly throws: boolean;
  readonly mayOutgrow: boolean;
  /** It calls a function that is only known at the call, so its steps mean nothing yet. */
  readonly isOpen: boolean;
  /** The functions that any attempt has inlined. */
  readonly reached: ReadonlySet<number>;
}

export function visitSteps(steps: readonly Step[], visit: (step: Step) => void): void {
  for (const step of steps) {
    visit(step);
    if (step.kind === 'if') visitSteps([...step.then, ...step.else], visit);
    else if (step.kind === 'loop') visitSteps([...step.body, ...step.update], visit);
    else if (step.kind === 'block') visitSteps(step.body, visit);
  }
}

const among = (...ops: FlatOp[]): ((cell: Cell) => boolean) => {
  const set = new Set(ops);
  return (cell) => set.has(cell.op);
};

export const isRounding = among('floor', 'ceil', 'trunc', 'round');
export const isComparison = among('<', '<=', '>', '>=', '===', '!==');
export const isBitwise = among('&', '|', '^', '<<', '>>', '>>>', '~', 'imul', 'clz32');
/** Its low 32 bits depend only on its arguments' low 32 bits. */
export const isRingOp = among('+', '-', '*', 'neg');
/** Its value is one of its arguments. */
export const isChoice = among('copy', 'merge', 'min', 'max');

/** It keeps whole numbers whole, and fixes no kind. */
export const isArithmetic = (cell: Cell): boolean =>
  !cell.annotation && (isRingOp(cell) || isChoice(cell) || cell.op === 'abs');

export function isLiteral(cell: Cell): cell is Cell & { value: number } {
  return cell.op === 'literal';
}

/** The type that an intrinsic or a library function fixes for an operand. */
export function operandType({ intrinsic, callee }: Cell, position: number): Type | undefined {
  return intrinsic ? INTRINSICS[intrinsic][1] : callee?.parameters[position]?.type;
}

export const isPowerOfTwo = (value: number): boolean =>
  value > 0 && value < Infinity && 2 ** Math.round(Math.log2(value)) === value;
