/**
 * Leaves only the jumps that WGSL has: `break` from the innermost loop or block, and `continue` of the
 * innermost loop. A longer jump sets a flag, which is tested after each construct that it crosses.
 * A loop's update ends as one assignment at most, and blocks that nothing leaves are dissolved.
 */
import { assign, declare, FALSE, read, TRUE, variable, when } from '../../../ir/build.js';
import type { Block, Jump, Label, Loop, Stmt, Variable } from '../../../ir/nodes.js';
import { isJump, jumpsTo, mapBlocks, rewriteStmts } from '../../../ir/walk.js';
import { leave } from './control.js';

interface Scope {
  readonly label: Label;
  readonly isLoop: boolean;
  readonly flags: Partial<Record<Jump['kind'], Variable>>;
  /** The longer jumps that pass through this construct, by their flags. */
  readonly passing: Map<Variable, Jump>;
}

export function legaliseJumps(body: Block): Block {
  const plain = rewriteStmts(body, (stmt) => {
    if (stmt.kind === 'loop') return withPlainUpdate(stmt);
    return stmt.kind === 'block' ? scoped(stmt.label, stmt.body) : stmt;
  });
  return shorten(plain, []);
}

function scoped(label: Label, source: Block): Block {
  const body = withoutFinalBreak(source, label);
  return jumpsTo(body, label) ? [{ kind: 'block', label, body }] : body;
}

function withoutFinalBreak(block: Block, label: Label): Block {
  const last = block.at(-1);
  if (last?.kind === 'break' && last.label === label) return block.slice(0, -1);
  if (last?.kind !== 'if') return block;
  return [...block.slice(0, -1), mapBlocks(last, (arm) => withoutFinalBreak(arm, label))];
}

function withPlainUpdate(loop: Loop): Stmt {
  const { update } = loop;
  if (update.length === 0 || (update.length === 1 && update[0].kind === 'assign')) return loop;
  const label = { name: 'iteration' };
  const body = rewriteStmts(loop.body, (s) => (s.kind === 'continue' && s.label === loop.label ? leave(label) : s));
  return { ...loop, body: [...scoped(label, body), ...update], update: [] };
}

function shorten(block: Block, scopes: readonly Scope[]): Block {
  return block.flatMap((stmt) => {
    if (isJump(stmt)) return jump(stmt, scopes, false);
    if (stmt.kind !== 'loop' && stmt.kind !== 'block') return mapBlocks(stmt, (inner) => shorten(inner, scopes));
    const scope: Scope = { label: stmt.label, isLoop: stmt.kind === 'loop', flags: {}, passing: new Map() };
    const body = shorten(stmt.body, [...scopes, scope]);
    const flags = Object.values(scope.flags).map((flag) => declare(flag, FALSE));
    const onward = [...scope.passing].map(([flag, passing]) => when(read(flag), jump(passing, scopes, true)));
    return [{ ...stmt, body: [...flags, ...body] }, ...onward];
  });
}

function jump(stmt: Jump, scopes: readonly Scope[], flagIsSet: boolean): Block {
  const target = scopes.findLast((scope) => scope.label === stmt.label)!;
  const reachable = scopes.findLast((scope) => stmt.kind === 'break' || scope.isLoop)!;
  if (reachable === target) return [stmt];
  const flag = (target.flags[stmt.kind] ??= variable(`${stmt.kind}_${stmt.label.name}`, 'bool', true));
  const innermost = scopes[scopes.length - 1];
  innermost.passing.set(flag, stmt);
  return [...(flagIsSet ? [] : [assign(flag, TRUE)]), leave(innermost.label)];
}
