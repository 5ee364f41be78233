import type { Outline } from '../../../../format/src/contracts/wgsl.js';
import type { InputKind } from '../../../../format/src/descriptor.js';
import type { Input } from '../../../../format/src/tree/nodes.js';
import type { Plan } from '../../analysis/plan.js';
import { proofsOf } from '../../analysis/proofs.js';
import type { Expr, IrKernel, Stmt } from '../../ir/nodes.js';
import { arraysOf, exprsOf, someExpr, someStmt, visitExpr, visitStmts } from '../../ir/walk.js';

function inputsIn(root: Expr, found: Set<number>): void {
  visitExpr(root, (expr) => {
    if (expr.kind === 'param') found.add(expr.input);
    else if (expr.kind === 'length' && expr.array.input !== undefined) found.add(expr.array.input);
  });
}

function givesShape(stmt: Stmt): boolean {
  const splits = (expr: Expr): boolean =>
    expr.kind === 'op' && expr.type === 'i32' && ['div', 'rem', 'shr'].includes(expr.op);
  return stmt.kind === 'loop' || stmt.kind === 'if' || exprsOf(stmt).some((root) => someExpr(root, splits));
}

function addsToFloatTotal(stmt: Stmt): boolean {
  return stmt.kind === 'atomic' && stmt.op === 'add' && stmt.array.element === 'f32' && stmt.array.space === 'global';
}

function loopsOnData(kernel: IrKernel): boolean {
  const { body, trips } = proofsOf(kernel);
  return someStmt(body, (stmt) => {
    if (stmt.kind !== 'loop' || stmt.count) return false;
    const found = trips.get(stmt);
    return found?.most === undefined || found.loose;
  });
}

export function outlineOf(
  kernel: IrKernel,
  plan: Plan,
  inputs: readonly Input[],
  kinds: readonly InputKind[],
): Outline {
  const { body } = kernel;
  const required = new Set(inputs.flatMap(({ shape }, input) => (shape === 'local' ? input : [])));
  const mentioned = new Set<number>();
  for (const { length } of arraysOf(body)) if (length) inputsIn(length, required);
  visitStmts(body, (stmt) => {
    if (stmt.kind === 'allocate' && stmt.array.length) inputsIn(stmt.array.length, required);
    if (stmt.kind !== 'check') for (const expr of exprsOf(stmt)) inputsIn(expr, mentioned);
  });
  // Knowing a fraction shortens no loop and aligns no index.
  const helps = (input: number): boolean =>
    inputs[input].shape !== 'number' || kinds[input] === 'i32' || kinds[input] === 'u32';
  return {
    conditions: plan.conditions,
    footprints: plan.footprintFormulas,
    required: [...required],
    helpful: [...mentioned].filter((input) => helps(input) && !inputs[input].isChanging && !required.has(input)),
    hasShape: someStmt(body, givesShape),
    hasOpenLoops: someStmt(body, (stmt) => stmt.kind === 'loop' && !stmt.count),
    loopsOnData: loopsOnData(kernel),
    hasFloatTotals: someStmt(body, addsToFloatTotal),
  };
}
