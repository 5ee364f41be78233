/** Rough sizes of code, for the emitter's choices between branches, calls and straight code. */
import type { Block, Expr, IrFunction } from '../../../ir/nodes.js';
import { functionBlock, hasExpr, visitExprs } from '../../../ir/walk.js';

/** About what it costs to test a mask and mispredict now and then. */
const CHEAPER_THAN_A_BRANCH = 12;
/** A call saves every live vector, so it pays only for a body much longer than that. */
const CHEAPER_THAN_A_CALL = 48;

function operationCount(block: Block): number {
  let count = 0;
  visitExprs(block, (expr) => {
    if (expr.kind === 'op' || expr.kind === 'load') count++;
    else if (expr.kind === 'call') count += callWeight(expr.callee);
  });
  return count;
}

/** Whether a block is short, and harmless for items that do not take part in it. */
export function isCheaperThanBranch(block: Block): boolean {
  const reachesOut = (expr: Expr): boolean => expr.kind === 'load' || expr.kind === 'call';
  const isStraight = block.every(({ kind }) => kind === 'let' || kind === 'assign');
  return isStraight && !hasExpr(block, reachesOut) && operationCount(block) <= CHEAPER_THAN_A_BRANCH;
}

export function callWeight(callee: IrFunction): number {
  return operationCount(functionBlock(callee));
}

export function isWorthInlining(callee: IrFunction): boolean {
  return callWeight(callee) <= CHEAPER_THAN_A_CALL;
}
