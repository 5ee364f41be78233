/** Turns jumps to the end of a block into `if` and `else`. */
import type { Block, Label, Stmt } from '../ir/nodes.js';
import { isJump, jumpsTo, rewriteStmts } from '../ir/walk.js';
import { branch } from './branches.js';
import { alwaysJumps } from './shared.js';

/** Each early exit adds a level, and drivers limit nesting. */
const MOST_LEVELS = 12;

/** The block without its jumps of this kind to this label, if they can all go with no code copied. */
export function withoutExits(block: Block, label: Label, kind: 'break' | 'continue', level = 0): Block | undefined {
  const position = block.findIndex((stmt) => jumpsTo([stmt], label, kind));
  if (position < 0) return block;
  if (level > MOST_LEVELS) return undefined;
  const [before, stmt, rest] = [block.slice(0, position), block[position], block.slice(position + 1)];
  const inner = (body: Block): Block | undefined => withoutExits(body, label, kind, level + 1);

  if (isJump(stmt)) return before;
  if (stmt.kind === 'if') {
    const [thenJumps, elseJumps] = [alwaysJumps(stmt.then), alwaysJumps(stmt.else)];
    if (rest.length > 0 && !thenJumps && !elseJumps) return undefined;
    const then = inner(thenJumps ? stmt.then : [...stmt.then, ...rest]);
    const otherwise = then && inner(elseJumps ? stmt.else : [...stmt.else, ...rest]);
    return otherwise && [...before, ...branch({ ...stmt, then, else: otherwise })];
  }
  if (rest.length > 0 || (stmt.kind !== 'loop' && stmt.kind !== 'block')) return undefined;
  // Nothing follows, so leaving this statement does as well.
  const retarget = (each: Stmt): Stmt =>
    each.kind === kind && each.label === label ? { ...each, kind: 'break', label: stmt.label } : each;
  return [...before, ...rewriteStmts([stmt], retarget)];
}
