/** The inputs that are compiled into a program: those that size its scratch space, and those that make it faster. */
import { RANGE_SIZE } from '../../../../../format/src/contracts/wasm.js';
import { AffineAnalysis } from '../../../analysis/affine.js';
import { evaluateWith } from '../../../ir/evaluate.js';
import type { Expr, IrArray, IrKernel, Variable } from '../../../ir/nodes.js';
import { isInteger, toType } from '../../../ir/types.js';
import { arraysOf, visitExpr, visitExprs, visitStmts } from '../../../ir/walk.js';

const SCALING: ReadonlySet<string> = new Set(['mul', 'div', 'rem', 'shl']);

/** The inputs on which the length of a private or group array depends. */
export function sizingInputs({ body }: IrKernel): number[] {
  const inputs = new Set<number>();
  function noteLength({ input, length }: IrArray): void {
    if (input !== undefined) inputs.add(input);
    else if (length) visitExpr(length, note);
  }
  function note(expr: Expr): void {
    if (expr.kind === 'param') inputs.add(expr.input);
    if (expr.kind === 'length') noteLength(expr.array);
  }
  const arrays = arraysOf(body);
  visitStmts(body, (stmt) => stmt.kind === 'allocate' && arrays.push(stmt.array));
  visitExprs(body, (expr) => expr.kind === 'length' && arrays.push(expr.array));
  arrays.filter((array) => array.space !== 'global').forEach(noteLength);
  return [...inputs];
}

/** `measures` has the value or the length of each of the `sizingInputs`. */
export function fixedLength(array: IrArray, measures: readonly number[]): number {
  if (array.input !== undefined) return measures[array.input];
  const length = evaluateWith(array.length!, (leaf) => {
    if (leaf.kind === 'param') return toType(measures[leaf.input], leaf.type);
    if (leaf.kind === 'length') return fixedLength(leaf.array, measures);
    throw new Error(`The length of ${array.name} is not known at the call`);
  });
  return Math.max(0, length!);
}

/** The whole numbers and the lengths that are strides, divisors or bounds of loops, where a constant gives better code. */
export function shapingInputs({ body }: IrKernel): number[] {
  const inputs = new Set<number>();
  const { definitions } = new AffineAnalysis(body);
  const followed = new Set<Variable>();
  function note(expr: Expr): void {
    if (expr.kind === 'param' && isInteger(expr.type)) inputs.add(expr.input);
    if (expr.kind === 'length' && expr.array.space === 'global') inputs.add(expr.array.input!);
    if (expr.kind === 'builtin' && expr.name === 'globalSize') inputs.add(RANGE_SIZE);
    if (expr.kind !== 'variable' || followed.has(expr.variable)) return;
    followed.add(expr.variable);
    const definition = definitions.get(expr.variable);
    if (definition) visitExpr(definition, note);
  }
  visitExprs(body, (expr) => {
    if (expr.kind === 'op' && isInteger(expr.type) && SCALING.has(expr.op)) visitExpr(expr, note);
  });
  visitStmts(body, (stmt) => stmt.kind === 'loop' && visitExpr(stmt.condition, note));
  return [...inputs];
}
