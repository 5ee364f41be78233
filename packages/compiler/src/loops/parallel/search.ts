/**
 * Takes the exits out of a loop. A probe looks at every iteration for the first that would leave or fault. What the earlier
 * ones do besides goes in a loop without exits, and the source's loop then resumes at the one that was found.
 */
import { analyseUniformity } from '../../analysis/uniformity.js';
import { assign, declare, int, named, op, read, variable, when } from '../../ir/build.js';
import { cloneBlock } from '../../ir/clone.js';
import { bodyWithoutContinue, carriedBy, counterAt, jumpsOutOf, tripCount } from '../../ir/loops.js';
import type { Block, Expr, Label, Loop, Stmt } from '../../ir/nodes.js';
import { isJump, mapBlocks, rewriteStmts, someStmt, writes } from '../../ir/walk.js';
import { alwaysJumps } from '../../simplify/shared.js';
import type { Memory } from '../context.js';
import { withSafeExprs } from '../item-analysis.js';
import { type Counted, iteration } from '../iterations.js';
import { innerLoopsEnd } from './carrying.js';
import { outerAccesses } from './independence.js';

/** In the order in which they run. */
export interface Search {
  readonly probe: Block;
  /** It has no loop if the iterations before the exit do nothing. */
  readonly before: Block;
  readonly rest: Block;
}

/** A loop with the same start and step. */
function countedLike({ step, from, loop }: Counted, to: Expr, body: (counter: Expr) => Block): Block {
  const counter = { ...loop.count!.counter };
  const condition = op(step > 0 ? 'lt' : 'gt', read(counter), to);
  const update = [assign(counter, op(step > 0 ? 'add' : 'sub', read(counter), int(Math.abs(step))))];
  const count = { counter, from, to, step };
  return [
    declare(counter, from),
    { kind: 'loop', label: { ...loop.label }, condition, body: body(read(counter)), update, count },
  ];
}

/** A copy of a loop, for the few iterations or items that cannot do without it. */
export function rarely(source: Loop): Stmt {
  const [loop] = cloneBlock([source]) as Loop[];
  const label: Label = { ...loop.label, isRare: true };
  const body = rewriteStmts(loop.body, (stmt) =>
    isJump(stmt) && stmt.label === loop.label ? { ...stmt, label } : stmt,
  );
  return { ...loop, label, body };
}

/** Gives the reason, if it cannot. */
export function searchOf(counted: Counted, memory: Memory): Search | string {
  const { loop, counter, step } = counted;
  const source = bodyWithoutContinue(loop);
  const exits = new Set<Stmt>(jumpsOutOf(source));
  // What an iteration does on its way out is left to the source's loop.
  const cut = (block: Block): Block =>
    block !== source && alwaysJumps(block) && jumpsOutOf(block).every((jump) => exits.has(jump))
      ? [jumpsOutOf(block)[0]]
      : block.map((stmt) => mapBlocks(stmt, cut));
  const body = cut(source);

  const carried = carriedBy(body);
  const effects = outerAccesses(body).filter(writes);
  const free = analyseUniformity(body, (expr) =>
    expr.kind === 'load'
      ? (expr.array.space === 'private' &&
          someStmt(body, (stmt) => stmt.kind === 'store' && stmt.array === expr.array)) ||
        effects.some(({ array }) => memory.mayOverlap(array, expr.array))
      : expr.kind === 'variable' && carried.includes(expr.variable),
  );
  if (someStmt(body, (stmt) => exits.has(stmt) && !free.isUniformControl(stmt)))
    return 'what ends it depends on earlier iterations';
  // The probe runs iterations that the source's loop never reaches.
  if (!innerLoopsEnd({ ...loop, body })) return 'it may end early, and holds a loop of unknown length';
  if (effects.some((access) => access.kind === 'atomic' && access.result)) return 'it uses the result of an atomic';

  const head: Stmt[] = [];
  const fixed = { ...counted, from: named('first', counted.from, head), to: named('end', counted.to, head) };
  const stop = variable('stop', 'i32', true);
  head.push(declare(stop, counterAt(fixed, tripCount(fixed))));
  const isProbed = (stmt: Stmt): boolean =>
    stmt.kind === 'check' && free.isUniformControl(stmt) && free.isUniform(stmt.condition);
  /** Top down, since the analysis knows statements by identity. */
  const replace = (block: Block, map: (stmt: Stmt) => Block | undefined): Block =>
    block.flatMap((stmt) => map(stmt) ?? mapBlocks(stmt, (inner) => replace(inner, map)));

  const next: Label = { name: 'next' };
  const found: Block = [
    assign(stop, op(step > 0 ? 'min' : 'max', read(stop), read(counter))),
    { kind: 'break', label: next },
  ];
  const tests = replace(body, (stmt) => {
    if (exits.has(stmt)) return found;
    if (stmt.kind === 'check') return isProbed(stmt) ? [when(op('not', stmt.condition), found)] : [];
    const lasts = stmt.kind === 'assign' ? carried.includes(stmt.variable) : effects.some((each) => each === stmt);
    return lasts ? [] : undefined;
  });
  const probe = countedLike(fixed, fixed.to, (at) =>
    iteration([{ kind: 'block', label: next, body: withSafeExprs(tests) }], counter, at),
  );

  const end = variable('stop', 'i32');
  const work = replace(body, (stmt) => (exits.has(stmt) || isProbed(stmt) ? [] : undefined));
  const isIdle = carried.length === 0 && effects.length === 0;
  return {
    probe: [...head, ...probe],
    before: [
      declare(end, read(stop)),
      ...(isIdle ? [] : countedLike(fixed, read(end), (at) => iteration(work, counter, at))),
    ],
    rest: [assign(counter, read(end)), rarely({ ...loop, count: { ...loop.count!, from: read(end) } })],
  };
}
