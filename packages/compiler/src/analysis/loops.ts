import { constant, isRead, op } from '../ir/build.js';
import { MIRRORED } from '../ir/comparisons.js';
import { changedIn, dependsOn, type Place } from '../ir/effects.js';
import type { Block, Expr, Stmt, Variable } from '../ir/nodes.js';
import { fitsType, isInteger } from '../ir/types.js';

/**
 * `for (counter = from; counter < to; counter += step)`, or `counter > to` for a negative step. The body
 * may still break. `from` and `to` have the same value just before the loop and all through it.
 */
export interface CountedLoop {
  readonly counter: Variable;
  readonly from: Expr;
  readonly to: Expr;
  readonly step: number;
}

function stepOf({ variable, value }: Extract<Stmt, { kind: 'assign' }>): number {
  if (value.kind !== 'op' || (value.op !== 'add' && value.op !== 'sub')) return 0;
  const [left, right] = value.args;
  if (!isRead(left, variable) || right.kind !== 'const') return 0;
  return value.op === 'add' ? right.value : -right.value;
}

function boundOf(condition: Expr, counter: Variable, step: number): Expr | undefined {
  if (condition.kind !== 'op' || !MIRRORED[condition.op]) return undefined;
  const [left, right] = condition.args;
  if (!isRead(left, counter) && !isRead(right, counter)) return undefined;
  const [test, bound] = isRead(left, counter) ? [condition.op, right] : [MIRRORED[condition.op], left];
  if (test === (step > 0 ? 'lt' : 'gt')) return bound;
  if (test !== (step > 0 ? 'le' : 'ge')) return undefined;
  if (bound.kind !== 'const') return op(step > 0 ? 'add' : 'sub', bound, constant(bound.type, 1));
  const past = bound.value + Math.sign(step);
  return fitsType(past, bound.type) ? constant(bound.type, past) : undefined;
}

/** The last value given to the counter before `position`, if nothing that it reads changes from there on. */
function startOf(block: Block, position: number, counter: Variable, inLoop: ReadonlySet<Place>): Expr | undefined {
  for (let i = position - 1; i >= 0; i--) {
    const stmt = block[i];
    if ((stmt.kind !== 'let' && stmt.kind !== 'assign') || stmt.variable !== counter) continue;
    const between = changedIn(block.slice(i + 1, position));
    return between.has(counter) || dependsOn(stmt.value, between) || dependsOn(stmt.value, inLoop)
      ? undefined
      : stmt.value;
  }
  return undefined;
}

/** Recognises a loop whose update is the step of an integer counter and nothing else: not even a check. */
export function countedLoop(block: Block, position: number): CountedLoop | undefined {
  const loop = block[position];
  if (loop.kind !== 'loop' || loop.update.length !== 1) return undefined;
  const [update] = loop.update;
  if (update.kind !== 'assign' || !isInteger(update.variable.type)) return undefined;
  const [counter, step] = [update.variable, stepOf(update)];
  const to = step !== 0 && boundOf(loop.condition, counter, step);
  if (!to) return undefined;

  const changed = changedIn(loop.body);
  if (changed.has(counter) || dependsOn(to, changed.add(counter))) return undefined;
  const from = startOf(block, position, counter, changed);
  return from && { counter, from, to, step };
}
