/**
 * A steady loop stores to the same elements in every iteration, as one that steps through time does. Undoing one of its
 * iterations so also undoes all that came after, and their entries can leave the log.
 */
import { assign, declare, int, op, read, variable, when } from '../../ir/build.js';
import type { Block, Expr, IrArray, Loop, Stmt, Variable } from '../../ir/nodes.js';
import { rewriteStmts, someExpr } from '../../ir/walk.js';
import { addReads, changedBy, loadedBy, writtenBy, type Place } from '../places.js';
import { exitOf, withLabel } from './jumps.js';

export const isSteady = ({ label }: Loop): boolean => 'isSteady' in label;

function storesAlike(loop: Loop, arrays: ReadonlySet<IrArray>): boolean {
  const varying = new Set<Place>(changedBy([loop]));
  const varies = (root: Expr | undefined): boolean =>
    !!root &&
    someExpr(root, (expr) =>
      expr.kind === 'variable' ? varying.has(expr.variable) : expr.kind === 'load' && varying.has(expr.array),
    );

  // What differs only in the last iteration does not matter: its entries stay.
  const exits = new Set<Place>();
  const exit = exitOf(loop);
  if (exit) addReads(exit, exits);
  const raisesExit = (stmt: Stmt): boolean => stmt.kind === 'assign' && exits.has(stmt.variable);
  const onlyTestsExits = (test: Expr): boolean =>
    !someExpr(test, (expr) => expr.kind !== 'op' && !(expr.kind === 'variable' && exits.has(expr.variable)));

  let areAlike = true;
  function visit(block: Block, isControlled: boolean): void {
    for (const stmt of block) {
      if (stmt.kind === 'let' || stmt.kind === 'assign') {
        if (varies(stmt.value) || (isControlled && stmt.kind === 'assign')) varying.add(stmt.variable);
      } else if (stmt.kind === 'store') {
        const moves = isControlled || varies(stmt.index);
        if (moves || varies(stmt.value)) varying.add(stmt.array);
        areAlike &&= !(moves && arrays.has(stmt.array));
      } else if (stmt.kind === 'if') {
        const sides = [stmt.then, stmt.else];
        const onlyEnds = onlyTestsExits(stmt.condition) || sides.some((side) => side.some(raisesExit));
        for (const side of sides) visit(side, isControlled || (!onlyEnds && varies(stmt.condition)));
      } else if (stmt.kind === 'loop') {
        visit([...stmt.body, ...stmt.update], isControlled || varies(stmt.condition) || varies(exitOf(stmt)));
      }
    }
  }
  for (let known = -1; areAlike && known < varying.size; visit(loop.body, false)) known = varying.size;
  return areAlike;
}

/** Marks the steady loops of structured code. Their copies keep the mark. */
export function withSteadyLoops(body: Block): Block {
  const loaded = loadedBy(body);
  return rewriteStmts(body, (stmt) => {
    if (stmt.kind !== 'loop') return stmt;
    const arrays = new Set([...writtenBy([stmt])].filter((array) => loaded.has(array)));
    return arrays.size > 0 && storesAlike(stmt, arrays) ? withLabel(stmt, { isSteady: true }) : stmt;
  });
}

/** Has a loop give `height` back its value from after the first `kept` iterations, whenever a later one starts. */
export function keepingFirst(loop: Loop, height: Variable, kept: number): Block {
  const [started, held] = [variable('started', 'i32', true), variable('held', 'i32', true)];
  const early = [assign(held, read(height)), assign(started, op('add', read(started), int(1)))];
  const head = when(op('le', read(started), int(kept)), early, [assign(height, read(held))]);
  return [declare(started, int(0)), declare(held, int(0)), { ...loop, body: [head, ...loop.body] }];
}
