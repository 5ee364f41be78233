/**
 * Gives a group's meaning to one thread: each stretch between barriers becomes an `eachItem`, and the
 * control flow around the barriers runs once. It needs the output of `uniformBarriers`.
 *
 * An `eachItem` never assigns an outer variable and never jumps out. Votes become checks, and barriers
 * stay only as marks. Arrays that carry values between stretches have a constant length if `localSize` is given.
 */
import type { Triple } from '../../../../format/src/formula.js';
import { declare, isRead, op, read, TRUE, variable } from '../../ir/build.js';
import { jumpsOut, uncounted } from '../../ir/loops.js';
import type { Block, Expr, IrKernel, Stmt, StmtOf, Variable } from '../../ir/nodes.js';
import { blocksOf, hasExpr, mapBlocks, someExpr, visitStmts } from '../../ir/walk.js';
import { hasBarrier } from './jumps.js';
import { carryLiveValues } from './live-values.js';

export function splitAtBarriers(kernel: IrKernel, localSize?: Triple): IrKernel {
  if (!hasBarrier(kernel.body)) return { ...kernel, body: [{ kind: 'eachItem', body: kernel.body }] };
  return { ...kernel, body: carryLiveValues(split(kernel.body, groupVariables(kernel.body)), localSize) };
}

/** Whether the group runs this statement as one. */
function isShared(stmt: Stmt): boolean {
  return hasBarrier([stmt]) || jumpsOut([stmt]);
}

function needsItem(root: Expr, shared: ReadonlySet<Variable>): boolean {
  return someExpr(root, (expr) => {
    if (expr.kind === 'builtin') return expr.name === 'globalId' || expr.name === 'localId';
    return expr.kind === 'variable' ? !shared.has(expr.variable) : expr.kind === 'load';
  });
}

/** The variables that can be computed once for the group, such as the counter of a loop with barriers. */
function groupVariables(body: Block): Set<Variable> {
  const shared = new Set<Variable>();
  const definitions: StmtOf<'let' | 'assign'>[] = [];
  function visit(block: Block): void {
    for (const stmt of block) {
      if (stmt.kind === 'let') shared.add(stmt.variable);
      if (stmt.kind === 'vote') shared.add(stmt.result);
      if (stmt.kind === 'let' || stmt.kind === 'assign') definitions.push(stmt);
      else if (isShared(stmt)) blocksOf(stmt).forEach(visit);
      else visitStmts([stmt], (inner) => inner.kind === 'assign' && shared.delete(inner.variable));
    }
  }
  visit(body);
  for (let size = -1; size !== shared.size;) {
    size = shared.size;
    for (const stmt of definitions) if (needsItem(stmt.value, shared)) shared.delete(stmt.variable);
  }
  return shared;
}

/**
 * The result is not yet well scoped: an `eachItem` may use an earlier one's variables, and what stands
 * outside may read them, meaning the first item's value.
 */
function split(block: Block, shared: ReadonlySet<Variable>): Block {
  const result: Stmt[] = [];
  let stretch: Stmt[] = [];

  function endStretch(): void {
    if (stretch.length > 0) result.push({ kind: 'eachItem', body: stretch });
    stretch = [];
  }

  function computeInItems(value: Expr, { at }: Stmt): Expr {
    const held = variable('', value.type);
    stretch.push({ ...declare(held, value), at });
    return read(held);
  }

  function add(stmt: Stmt): void {
    if ((stmt.kind === 'let' || stmt.kind === 'assign') && shared.has(stmt.variable)) {
      // It moves ahead of the open stretch, unless that needs the old value.
      if (stmt.kind === 'assign' && hasExpr(stretch, (expr) => isRead(expr, stmt.variable))) endStretch();
      result.push(stmt);
    } else if (!isShared(stmt)) {
      stretch.push(stmt);
    } else if (stmt.kind === 'vote') {
      const said = computeInItems(stmt.value, stmt);
      endStretch();
      result.push(declare(stmt.result, said));
      const condition = op('eq', said, read(stmt.result));
      stretch.push({ kind: 'check', condition, fault: { code: 'divergent-barrier' }, at: stmt.at });
    } else if (stmt.kind === 'loop' && needsItem(stmt.condition, shared)) {
      const exit: Stmt = {
        kind: 'if',
        condition: op('not', stmt.condition),
        then: [{ kind: 'break', label: stmt.label }],
        else: [],
        at: stmt.at,
      };
      add({ ...uncounted(stmt), condition: TRUE, body: [exit, ...stmt.body] });
    } else {
      const asksItems = stmt.kind === 'if' && needsItem(stmt.condition, shared);
      const header = asksItems ? { ...stmt, condition: computeInItems(stmt.condition, stmt) } : stmt;
      endStretch();
      result.push(mapBlocks(header, (inner) => split(inner, shared)));
    }
  }

  block.forEach(add);
  endStretch();
  return result;
}
