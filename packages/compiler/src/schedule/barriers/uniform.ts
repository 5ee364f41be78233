/**
 * Makes every item of a group take the same path to each barrier, as WGSL demands and as splitting for
 * the CPU assumes. Where that is not provable the items vote, so a kernel faults with
 * `divergent-barrier` exactly when some items of a group reach a barrier and others do not.
 *
 * Afterwards each `if` and loop that holds a barrier has a uniform condition. A jump to a label that
 * holds one is uniform too, and crosses no label that holds none.
 */
import { analyseUniformity, type Uniformity } from '../../analysis/uniformity.js';
import { assign, constant, declare, int, op, read, TRUE, variable, when } from '../../ir/build.js';
import { uncounted } from '../../ir/loops.js';
import type { Block, Expr, IrArray, IrKernel, Loop, Site, Stmt, Variable } from '../../ir/nodes.js';
import { hasLoads, mapBlocks, orUnchanged, someStmt } from '../../ir/walk.js';
import { flagStrayJumps, hasBarrier, whileActive } from './jumps.js';

export function uniformBarriers(kernel: IrKernel): IrKernel {
  if (!hasBarrier(kernel.body)) return kernel;
  const poll = new Poll();
  const direct = repeat(kernel.body, flagStrayJumps);
  const body = repeat([poll.declaration, ...direct], (block, uniformity) => settle(block, uniformity, poll));
  return { ...kernel, body: poll.used ? body : body.slice(1) };
}

/** A step can make values uniform that were not, so each one gets a fresh analysis. */
function repeat(body: Block, step: (body: Block, uniformity: Uniformity) => Block): Block {
  const next = step(body, analyseUniformity(body));
  return next === body ? body : repeat(next, step);
}

/** Rewrites the outermost statements that hold a barrier under a condition that is not uniform. */
function settle(block: Block, uniformity: Uniformity, poll: Poll): Block {
  const settled = block.flatMap((stmt): Stmt | Block => {
    if (!hasBarrier([stmt])) return stmt;
    if ((stmt.kind !== 'if' && stmt.kind !== 'loop') || uniformity.isUniform(stmt.condition)) {
      return mapBlocks(stmt, (inner) => settle(inner, uniformity, poll));
    }
    if (stmt.kind === 'loop') return settleLoop(stmt, poll);
    const taken = variable('taken', 'bool');
    return [
      declare(taken, stmt.condition),
      ...guard(read(taken), stmt.then),
      ...guard(op('not', read(taken)), stmt.else),
    ];
  });
  return orUnchanged(block, settled);
}

/** Where a barrier stands that every item that enters the block must reach. No stray jumps are left to avoid it. */
function certainBarrier(block: Block): Site | undefined {
  for (const stmt of block) {
    const site = stmt.kind === 'barrier' ? stmt.at : stmt.kind === 'block' ? certainBarrier(stmt.body) : undefined;
    if (site) return site;
  }
  return undefined;
}

/** Runs a block for the items that are `active`, while the whole group passes through it. */
function guard(active: Expr, block: Block): Block {
  if (!hasBarrier(block)) return block.length > 0 ? [when(active, block)] : [];
  const at = certainBarrier(block);
  if (!at) {
    const end = block.findLastIndex((stmt) => hasBarrier([stmt])) + 1;
    return [...block.slice(0, end).flatMap((stmt) => guardStatement(active, stmt)), ...guard(active, block.slice(end))];
  }
  const all = variable('all', 'bool');
  return [{ kind: 'vote', value: active, result: all, at }, when(read(all), block)];
}

function guardStatement(active: Expr, stmt: Stmt): Block {
  /** Declares `target` for every item, from a value that only the active ones compute. */
  function declareGuarded(target: Variable, compute: Block, value: Expr): Block {
    const held = variable(target.name, target.type, true);
    const guarded = when(active, [...compute, assign(held, value)]);
    return [declare(held, constant(target.type, 0)), guarded, declare(target, read(held))];
  }

  if (stmt.kind === 'allocate') return [stmt];
  if (stmt.kind === 'let') {
    return hasLoads(stmt.value) ? declareGuarded(stmt.variable, [], stmt.value) : [stmt];
  }
  if (stmt.kind === 'atomic' && stmt.result) {
    const result = { ...stmt.result };
    return declareGuarded(stmt.result, [{ ...stmt, result }], read(result));
  }
  if (!hasBarrier([stmt])) return [when(active, [stmt])];
  if (stmt.kind === 'loop') return whileActive(stmt, active);
  if (stmt.kind !== 'if') return [mapBlocks(stmt, (inner) => guard(active, inner))];
  const taken = variable('taken', 'bool');
  return [
    ...declareGuarded(taken, [], stmt.condition),
    ...guard(read(taken), stmt.then),
    ...guard(op('and', active, op('not', read(taken))), stmt.else),
  ];
}

function settleLoop(loop: Loop, poll: Poll): Block {
  const again = variable('again', 'bool');
  const exit = when(op('not', read(again)), [{ kind: 'break', label: loop.label }]);
  const at = certainBarrier(loop.body);
  if (at) {
    const vote: Stmt = { kind: 'vote', value: loop.condition, result: again, at };
    return [{ ...uncounted(loop), condition: TRUE, body: [vote, exit, ...loop.body] }];
  }
  // Items may stop at different times and still meet at the same barriers, so the group waits for the last.
  const going = variable('going', 'bool', true);
  const body = [...poll.any(read(going), again, firstBarrier(loop)), exit, when(read(going), loop.body)];
  const update = [when(read(going), [...loop.update, assign(going, loop.condition)])];
  return [declare(going, loop.condition), { ...uncounted(loop), condition: TRUE, body, update }];
}

function firstBarrier(loop: Loop): Site {
  let site: Site | undefined;
  someStmt([loop], (stmt) => stmt.kind === 'barrier' && (site = stmt.at) !== undefined);
  if (!site) throw new Error('A barrier has no site');
  return site;
}

/** Asks whether any item of the group says yes. Each question has a new number, so the cell is never cleared. */
class Poll {
  readonly #cell: IrArray = { name: 'poll', element: 'i32', space: 'group', length: int(1) };
  readonly #question = variable('question', 'i32', true);
  readonly declaration = declare(this.#question, int(0));
  used = false;

  any(value: Expr, result: Variable, at: Site): Block {
    this.used = true;
    const question = read(this.#question);
    const cell = { kind: 'atomic', array: this.#cell, index: int(0), inBounds: true } as const;
    const answered = variable('answered', 'i32');
    return [
      assign(this.#question, op('add', question, int(1))),
      when(value, [{ ...cell, op: 'store', operands: [question] }]),
      // It has no site, because it is not the user's: `debug` must not count it as ordering their accesses.
      { kind: 'barrier', scope: 'local' },
      { ...cell, op: 'load', operands: [], result: answered },
      // The items always agree. The vote shows WGSL that the answer is uniform.
      { kind: 'vote', value: op('eq', read(answered), question), result, at },
    ];
  }
}
