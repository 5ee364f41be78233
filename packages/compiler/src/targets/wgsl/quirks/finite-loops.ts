/**
 * Dawn adds a 64-bit counter to each loop that it cannot prove finite. Its proof needs the counter to be
 * declared in the `for`, and the bound to be a constant or a `let`. This pass wraps each such loop with its
 * counter in a block of two statements, which the emitter prints as one `for`.
 *
 * Any other counted loop also gets a name for a bound that it loads. SwiftShader would reuse the test's load after the
 * loop, where it gives 0 to the threads that have left early.
 */
import { declare, isRead, read, variable } from '../../../ir/build.js';
import type { Block, Expr, Stmt, Variable } from '../../../ir/nodes.js';
import { assignedIn, countFrom, mapBlocks, mapOperands, someExpr, visitExprs } from '../../../ir/walk.js';

export function shapeLoops(block: Block): Block {
  const out: Stmt[] = [];
  let lastUses: Map<Variable, number> | undefined;
  block.forEach((source, position) => {
    const stmt = mapBlocks(source, shapeLoops);
    const counted = source.kind === 'loop' && source.count;
    const start = out.at(-1);
    const declaresCounter = counted && start?.kind === 'let' && start.variable === counted.counter;
    const isWrapped = declaresCounter && (lastUses ??= lastUsesIn(block)).get(counted.counter)! <= position;
    if (stmt.kind !== 'loop' || !counted || !(isWrapped || someExpr(counted.to, ({ kind }) => kind === 'load')))
      return void out.push(stmt);
    if (isWrapped) out.pop();
    const condition = mapOperands(stmt.condition, (operand) => {
      if (isFixed(operand) || isRead(operand, counted.counter)) return operand;
      const bound = variable(`${counted.counter.name}_end`, operand.type);
      out.push(declare(bound, operand));
      return read(bound);
    });
    const loop = { ...stmt, condition, count: countFrom({ condition }, counted.from, counted.step) };
    out.push(isWrapped ? { kind: 'block', label: { name: 'for' }, body: [start, loop] } : loop);
  });
  return out;
}

const isFixed = (expr: Expr): boolean => expr.kind === 'const' || (expr.kind === 'variable' && !expr.variable.mutable);

/** The position of the last statement that reads or assigns each variable. */
function lastUsesIn(block: Block): Map<Variable, number> {
  const positions = new Map<Variable, number>();
  block.forEach((stmt, position) => {
    for (const assigned of assignedIn([stmt])) positions.set(assigned, position);
    visitExprs([stmt], (expr) => void (expr.kind === 'variable' && positions.set(expr.variable, position)));
  });
  return positions;
}
