/** The lengths of private arrays: numbers that the host can work out before any item runs. */
import { int, op } from '../ir/build.js';
import type { Expr } from '../ir/nodes.js';
import type { Cell, FlatOp } from './flat.js';
import { LIMITS } from './limits.js';
import { operationOf } from './typed/rules.js';

const COMPUTED: readonly FlatOp[] = ['+', '-', '*', '/', '%', '<<', '>>', '>>>', '&', '|', 'min', 'max', 'abs', 'neg'];
const TRANSPARENT: readonly FlatOp[] = ['copy', 'floor', 'trunc', 'ceil'];

export function isHostSize(cell: Cell, depth = 0): boolean {
  if (cell.op === 'literal') return depth === 0 || Number.isInteger(cell.value);
  if (cell.op === 'input' || cell.op === 'length') return true;
  const computable = COMPUTED.includes(cell.op) || TRANSPARENT.includes(cell.op);
  return computable && depth < 8 && cell.args.every((arg) => isHostSize(arg, depth + 1));
}

/** The size that a private array's own length stands for. */
const sourceOf = (cell: Cell): Cell =>
  cell.op === 'length' && cell.array!.length ? sourceOf(cell.array!.length) : cell;

export function sameHostSize(first: Cell, second: Cell): boolean {
  const [a, b] = [sourceOf(first), sourceOf(second)];
  const alike = a.op === b.op && a.value === b.value && a.input === b.input && a.array === b.array;
  return alike && a.args.every((arg, i) => sameHostSize(arg, b.args[i]));
}

function sizeExpr(cell: Cell, leaf: (cell: Cell) => Expr): Expr {
  if (cell.op === 'literal') return int(cell.value!);
  if (cell.args.length === 0) return leaf(cell);
  const [first] = cell.args;
  if (cell.op === 'ceil' && first.op === '/') {
    const [dividend, divisor] = first.args.map((arg) => sizeExpr(arg, leaf));
    return op('div', op('add', dividend, op('sub', divisor, int(1))), divisor);
  }
  if (TRANSPARENT.includes(cell.op)) return sizeExpr(first, leaf);
  return op(operationOf(cell), ...cell.args.map((arg) => sizeExpr(arg, leaf)));
}

/** The length in 32-bit arithmetic. The kernel checks that it equals the source's own value. */
export function hostSize(cell: Cell, leaf: (cell: Cell) => Expr): Expr {
  const size = sizeExpr(cell, leaf);
  return size.kind === 'const' ? size : op('max', op('min', size, int(LIMITS.privateArrayLength)), int(0));
}
