/** Inputs for small pieces of IR. */
import type { Expr, IrArray, Stmt } from '../../packages/compiler/src/ir/nodes.js';

export const n: Expr = { kind: 'param', type: 'i32', input: 0, name: 'n' };
export const m: Expr = { kind: 'param', type: 'i32', input: 1, name: 'm' };
export const x: Expr = { kind: 'param', type: 'f32', input: 2, name: 'x' };
export const a: IrArray = { name: 'a', element: 'i32', space: 'global', input: 3 };
export const out: IrArray = { name: 'out', element: 'i32', space: 'global', input: 4 };

export function check(condition: Expr): Stmt {
  const at = { file: 'test.ts', line: 1, column: 1, function: 'run' };
  return { kind: 'check', condition, fault: { code: 'overflow', what: 'it does not fit' }, at };
}
