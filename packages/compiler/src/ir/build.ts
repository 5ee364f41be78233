/** Constructors for IR nodes. They work out types, and leave folding to `simplify/`. */
import type {
  Access,
  AtomicOperation,
  Block,
  BuiltinName,
  Dimension,
  Expr,
  IrArray,
  Label,
  Stmt,
  StmtOf,
  Type,
  Variable,
} from './nodes.js';
import { resultType, type Operation } from './operations.js';
import { toType, valueType } from './types.js';

export function constant(type: Type, value: number): Expr {
  return { kind: 'const', type, value: toType(value, type) };
}

export const int = (value: number): Expr => constant('i32', value);
export const TRUE = constant('bool', 1);
export const FALSE = constant('bool', 0);
export const BARRIER: Stmt = { kind: 'barrier', scope: 'local' };

export function variable(name: string, type: Type, mutable = false): Variable {
  return { name, type, mutable };
}

export function read(source: Variable): Expr {
  return { kind: 'variable', type: source.type, variable: source };
}

export function builtin(name: BuiltinName, dimension: Dimension = 0): Expr {
  return { kind: 'builtin', type: name === 'seed' ? 'u32' : 'i32', name, dimension };
}

export function lengthOf(array: IrArray): Expr {
  return array.length ?? { kind: 'length', type: 'i32', array };
}

/** Infinity unless it is a constant. */
export function fixedLengthOf({ length }: IrArray): number {
  return length?.kind === 'const' ? length.value : Infinity;
}

export function load(array: IrArray, index: Expr, inBounds = false): Expr {
  return { kind: 'load', type: valueType(array.element), array, index, inBounds };
}

/** For operations whose operands settle the result's type. */
export function op(name: Operation, ...args: Expr[]): Expr {
  const type = resultType(
    name,
    args.map((arg) => arg.type),
  );
  if (!type) throw new Error(`${name} needs a result type`);
  return { kind: 'op', type, op: name, args };
}

/** For `convert`, `bitcast` and `fromWords`. */
export function typedOp(name: Operation, type: Type, ...args: Expr[]): Expr {
  return { kind: 'op', type, op: name, args };
}

export function convert(value: Expr, type: Type): Expr {
  return value.type === type ? value : typedOp('convert', type, value);
}

export function declare(target: Variable, value: Expr): StmtOf<'let'> {
  return { kind: 'let', variable: target, value };
}

export function assign(target: Variable, value: Expr): StmtOf<'assign'> {
  return { kind: 'assign', variable: target, value };
}

export function store(array: IrArray, index: Expr, value: Expr, inBounds = false): Stmt {
  return { kind: 'store', array, index, value, inBounds };
}

export function atomic(name: AtomicOperation, access: Access, operands: readonly Expr[], result?: Variable): Stmt {
  const { array, index, inBounds } = access;
  return { kind: 'atomic', op: name, array, index, inBounds, operands, result };
}

/** Adds to an element that is known to exist, and gives its old value in a variable of this name. */
export function fetchAdd(name: string, array: IrArray, index: Expr, amount: Expr, into: Stmt[]): Expr {
  const old = variable(name, amount.type);
  into.push(atomic('add', { array, index, inBounds: true }, [amount], old));
  return read(old);
}

export function when(condition: Expr, then: Block, otherwise: Block = []): Stmt {
  return { kind: 'if', condition, then, else: otherwise };
}

/** `for (let name = from; name < to; name += step) body`. The body must not change what the bounds read. */
export function countUp(
  called: string | Label,
  from: Expr,
  to: Expr,
  body: (counter: Expr) => Block,
  step = int(1),
): Stmt[] {
  const label = typeof called === 'string' ? { name: called } : called;
  const counter = variable(label.name, 'i32', true);
  const value = read(counter);
  const update = [assign(counter, op('add', value, step))];
  const head: Stmt[] = [];
  const first = named('', from, head);
  const count = step.kind === 'const' ? { counter, from: first, to, step: step.value } : undefined;
  const condition = op('lt', value, to);
  return [...head, declare(counter, first), { kind: 'loop', label, condition, body: body(value), update, count }];
}

export function isRead(expr: Expr, target: Variable): boolean {
  return expr.kind === 'variable' && expr.variable === target;
}

export function isConstant(expr: Expr, value: number): boolean {
  return expr.kind === 'const' && expr.value === value;
}

export function plus(a: Expr, b: Expr): Expr {
  if (isConstant(a, 0)) return b;
  return isConstant(b, 0) ? a : op('add', a, b);
}

export function times(a: Expr, factor: number): Expr {
  return factor === 1 || isConstant(a, 0) ? a : op('mul', a, int(factor));
}

/** Unsigned, which is cheaper on a GPU and right for an index that has passed 2^31. */
export function unsigned(name: 'div' | 'rem', a: Expr, b: Expr): Expr {
  if (isConstant(b, 1)) return name === 'div' ? a : int(0);
  return convert(op(name, convert(a, 'u32'), convert(b, 'u32')), 'i32');
}

export function allOf(conditions: readonly Expr[]): Expr {
  const open = conditions.filter((condition) => !isConstant(condition, 1));
  // Walks recurse, so thousands in one chain would overflow the stack.
  const half = open.length >> 1;
  if (half > 32) return op('and', allOf(open.slice(0, half)), allOf(open.slice(half)));
  return open.length === 0 ? TRUE : open.reduce((a, b) => op('and', a, b));
}

/** `resolve` gives what a name stands for. */
export function conjunctsOf(test: Expr, resolve = (expr: Expr): Expr => expr): Expr[] {
  const value = resolve(test);
  return value.kind === 'op' && value.op === 'and' ? value.args.flatMap((arg) => conjunctsOf(arg, resolve)) : [test];
}

/** Declares a variable for an expression that is more than a name or a number. */
export function named(name: string, value: Expr, into: Stmt[]): Expr {
  if (value.kind === 'const' || value.kind === 'variable') return value;
  const target = variable(name, value.type);
  into.push(declare(target, value));
  return read(target);
}

export function guarded(condition: Expr, body: Block): Block {
  return isConstant(condition, 1) ? body : [when(condition, body)];
}
