/** Takes from an item's loops what only seems to tie their iterations together. It changes no value. */
import { isReorderable, reductionsOf } from '../../analysis/reductions.js';
import { assign, declare, isConstant, named, read } from '../../ir/build.js';
import { cloneBlock } from '../../ir/clone.js';
import { carriedBy, definedIn } from '../../ir/loops.js';
import type { Block, Expr, Loop, Stmt } from '../../ir/nodes.js';
import { isWord } from '../../ir/types.js';
import { assignedIn, exprsOf, mapOperands, rewriteStmts, someExpr } from '../../ir/walk.js';
import { simplifyBlock } from '../../simplify/index.js';
import { countReads } from '../../simplify/shared.js';
import type { Memory } from '../context.js';
import { rewriteCounted } from '../iterations.js';
import { substituteInductions } from '../straighten.js';

/** The simplifier leaves `e < start[row + 1]` uncounted in a loop that stores, since it cannot tell arrays apart. */
function withFixedBound(loop: Loop, memory: Memory): Block {
  const defined = definedIn([loop]);
  const isFixed = (root: Expr): boolean =>
    !someExpr(root, (expr) =>
      expr.kind === 'load' ? !memory.isFixed(expr.array) : expr.kind === 'variable' && defined.has(expr.variable),
    );
  const before: Stmt[] = [];
  for (const stmt of isConstant(loop.condition, 1) ? loop.body : []) {
    const isConstantValue = stmt.kind === 'let' && !stmt.variable.mutable;
    if (!(isConstantValue || stmt.kind === 'check') || !exprsOf(stmt).every(isFixed)) break;
    if (isConstantValue) defined.delete(stmt.variable);
    before.push(stmt);
  }
  const body = loop.body.slice(before.length);
  const hoisted = (expr: Expr): Expr =>
    expr.kind === 'load' && isFixed(expr) ? named('end', expr, before) : mapOperands(expr, hoisted);
  const condition = hoisted(loop.condition);
  return before.length > 0 ? [...before, { ...loop, condition, body }] : [loop];
}

/** Gives each iteration its own copy of a variable that it sets before it reads. The outer one follows, and goes if none reads it. */
function withOwnTemporaries(source: Loop): Loop {
  return carriedBy(source.body).reduce((loop, outer) => {
    const { body } = loop;
    const at = body.findIndex((stmt) => assignedIn([stmt]).has(outer) || countReads([stmt]).has(outer));
    const [first, rest] = [body[at], body.slice(at + 1)];
    if (first.kind !== 'assign' || first.variable !== outer || countReads([first]).has(outer)) return loop;
    if (!countReads(rest).has(outer)) return loop;

    const own = { ...outer };
    const kept = [assign(outer, read(own))];
    const renamed = rewriteStmts(cloneBlock(rest, undefined, new Map([[outer, own]])), (stmt) =>
      stmt.kind === 'assign' && stmt.variable === own ? [stmt, ...kept] : stmt,
    );
    return { ...loop, body: [...body.slice(0, at), declare(own, first.value), ...kept, ...renamed] };
  }, source);
}

/** Counts loops that end at an element, makes walking offsets functions of the counter, and moves temporaries inside. */
export function exposeLoops(item: Block, memory: Memory): Block {
  const bounded = rewriteStmts(item, (stmt) =>
    stmt.kind === 'loop' && !stmt.count ? withFixedBound(stmt, memory) : stmt,
  );
  const closed = rewriteCounted(bounded === item ? item : simplifyBlock(bounded), (counted) =>
    substituteInductions(
      counted,
      (each) => isWord(each.type) && !reductionsOf(counted.loop, [each]).some(isReorderable),
    ),
  );
  return simplifyBlock(rewriteCounted(closed, ({ loop }) => [withOwnTemporaries(loop)]));
}
