/** Takes from an item's loops what only seems to tie their iterations together. It changes no value. */
import { isReorderable, reductionsOf } from '../../analysis/reductions.js';
import { assign, declare, int, isConstant, isRead, named, op, read } from '../../ir/build.js';
import { cloneBlock } from '../../ir/clone.js';
import { carriedBy, definedIn, runsToEnd } from '../../ir/loops.js';
import type { Block, Expr, Loop, Stmt, Variable } from '../../ir/nodes.js';
import { isWord } from '../../ir/types.js';
import { assignedIn, exprsOf, jumpsTo, mapOperands, rewriteExprs, rewriteStmts } from '../../ir/walk.js';
import { simplifyBlock } from '../../simplify/index.js';
import { assignmentsIn, countReads } from '../../simplify/shared.js';
import type { Memory } from '../context.js';
import { withSafeLoads } from '../item-analysis.js';
import { type Counted, rewriteCounted } from '../iterations.js';
import { substituteInductions } from '../straighten.js';
import { recount } from './recount.js';

/** The most nodes that are worth computing twice. */
const MAX_DELAYED = 32;

/** The simplifier leaves `e < start[row + 1]` uncounted in a loop that stores, since it cannot tell arrays apart. */
function withFixedBound(loop: Loop, memory: Memory): Block {
  const defined = definedIn([loop]);
  const isFixed = (root: Expr): boolean => memory.isInvariant(root, defined);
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

/** Has each iteration work out for itself what `previous = x[k]` carries to it, where that follows from the counter alone. */
function withoutDelays(counted: Counted, memory: Memory): Block {
  const { loop, counter, from, step } = counted;
  const before: Stmt[] = [];
  if (!runsToEnd(loop) || jumpsTo(loop.body, loop.label)) return [loop];
  const constants = new Map(
    loop.body.flatMap((stmt) => (stmt.kind === 'let' && !stmt.variable.mutable ? [[stmt.variable, stmt.value]] : [])),
  );
  const [carried, defined] = [carriedBy(loop.body), definedIn([loop])];
  const body = loop.body.reduce((block, stmt) => {
    if (stmt.kind !== 'assign' || !carried.includes(stmt.variable)) return block;
    const { variable: outer } = stmt;
    if (assignmentsIn(block).get(outer)!.length > 1 || !countReads(block).has(outer)) return block;
    let room = MAX_DELAYED;
    const earlier = (expr: Expr): Expr => {
      if (isRead(expr, counter)) return op('sub', expr, int(step));
      const isOwn = expr.kind === 'variable' && defined.has(expr.variable);
      const definition = isOwn && constants.get(expr.variable);
      room -= (expr.kind === 'load' ? memory.isFixed(expr.array) : !isOwn || definition) ? 1 : Infinity;
      return room < 0 ? expr : definition ? earlier(definition) : mapOperands(expr, earlier);
    };
    const value = withSafeLoads(earlier(stmt.value));
    if (room < 0) return block;
    const [first, old, next] = [0, 1, 2].map(() => ({ ...outer, mutable: false }));
    before.push(declare(first, read(outer)));
    const reading = (own: Variable, part: Block): Block =>
      rewriteExprs(part, (expr) => (isRead(expr, outer) ? read(own) : expr));
    const at = block.findIndex((each) => each.kind === 'assign' && each.variable === outer);
    return [
      declare(old, op('select', op('eq', read(counter), from), read(first), value)),
      ...reading(old, block.slice(0, at)),
      declare(next, stmt.value),
      assign(outer, read(next)),
      ...reading(next, block.slice(at + 1)),
    ];
  }, loop.body);
  return [...before, { ...loop, body }];
}

/** Counts loops that end at an element, makes walking offsets functions of the counter, and moves temporaries inside. */
export function exposeLoops(item: Block, memory: Memory): Block {
  const bounded = rewriteStmts(item, (stmt) =>
    stmt.kind === 'loop' && !stmt.count ? withFixedBound(stmt, memory) : stmt,
  );
  const narrowed = recount(bounded === item ? item : simplifyBlock(bounded), memory);
  const closed = rewriteCounted(narrowed === item ? item : simplifyBlock(narrowed), (counted) =>
    substituteInductions(
      counted,
      (each) => isWord(each.type) && !reductionsOf(counted.loop, [each]).some(isReorderable),
    ),
  );
  return simplifyBlock(
    rewriteCounted(closed, (counted) => withoutDelays({ ...counted, loop: withOwnTemporaries(counted.loop) }, memory)),
  );
}
