/**
 * Replaces a short loop by copies of its body.
 *
 * It takes a loop whose counter starts at a constant and is stepped and tested by constants alone, as in
 * `k++` or `stride >>= 1`. A loop that can leave early or holds another is taken only if it indexes a
 * private array, since constant indexes let `scalarise` put that array in registers.
 */
import { dependentsOf, readsAny } from '../analysis/reductions.js';
import { weightOf } from '../analysis/weight.js';
import { assign, constant, isRead } from '../ir/build.js';
import { evaluateWith } from '../ir/evaluate.js';
import type { Block, Expr, IrArray, Loop, Variable } from '../ir/nodes.js';
import { isFloat } from '../ir/types.js';
import { accessesIn, assignedIn, jumpsTo, mapBlocks, someStmt, visitStmts } from '../ir/walk.js';
import { simplifyBlock } from '../simplify/index.js';
import { bodyWithoutContinue, carriedBy, hasLoops, runsToEnd } from '../ir/loops.js';
import { iteration } from './iterations.js';

export interface UnrollLimits {
  readonly trips: number;
  /** The most that the copies of one loop may weigh. */
  readonly weight: number;
  /** Loops that a later pass makes better use of. */
  readonly keep?: (loop: Loop) => boolean;
  /** Loops that a later pass gains so much from, once they are written out, that they may weigh more. */
  readonly favour?: (loop: Loop) => boolean;
}

/** Unrolling an outer loop can make the bounds of an inner one constant, or the outer one innermost. */
const ROUNDS = 4;
/** How much more a favoured loop may weigh, or one that indexes a private array. */
const BONUS = 4;
/** A driver's time and memory can grow far faster than the number of branches in a row. */
export const MOST_BRANCHES = 96;

export function initialValue(before: Block, counter: Variable): number | undefined {
  const last = before.findLast(
    (stmt) => (stmt.kind === 'let' && stmt.variable === counter) || assignedIn([stmt]).has(counter),
  );
  return (last?.kind === 'let' || last?.kind === 'assign') && last.value.kind === 'const'
    ? last.value.value
    : undefined;
}

/** The counter's value in each iteration, and then after the loop. */
function counterValues(loop: Loop, counter: Variable, next: Expr, first: number, most: number): number[] | undefined {
  const values = [first];
  while (values.length <= most + 1) {
    const leaf = (expr: Expr): number | undefined => (isRead(expr, counter) ? values.at(-1) : undefined);
    const goesOn = evaluateWith(loop.condition, leaf);
    if (goesOn === 0) return values;
    const value = evaluateWith(next, leaf);
    if (goesOn === undefined || value === undefined) return undefined;
    values.push(value);
  }
  return undefined;
}

type Freeable = (array: IrArray) => boolean;

const isPrivate: Freeable = ({ space }) => space === 'private';

const restoresFromLog = (loop: Loop): boolean =>
  someStmt([loop], (stmt) => stmt.kind === 'loop' && !!stmt.label.restores);

/** The loops around one that restores from a log are never written out, so what they index themselves stays in memory. */
export function freeableIn(block: Block): Freeable {
  const indexed = new Set<IrArray>();
  visitStmts(block, (stmt) => {
    const own = stmt.kind === 'loop' && restoresFromLog(stmt) ? stmt.body.filter(({ kind }) => kind !== 'loop') : [];
    for (const { array, index } of accessesIn(own)) if (index.kind !== 'const') indexed.add(array);
  });
  return (array) => isPrivate(array) && !indexed.has(array);
}

function indexesPrivateArray(block: Block, isFreeable = isPrivate): boolean {
  return accessesIn(block).some(({ array, index }) => isFreeable(array) && index.kind !== 'const');
}

/** Whether the loop's own variables reach an index of a private array, or the end of a loop that has one. */
function movesPrivateIndex(loop: Loop, isFreeable: Freeable): boolean {
  const stepped = carriedBy([loop]).filter(({ type }) => !isFloat(type));
  const moving = new Set(stepped.flatMap((each) => [...dependentsOf(each, loop.body)]));
  return (
    accessesIn(loop.body).some(({ array, index }) => isFreeable(array) && readsAny(index, moving)) ||
    someStmt(
      loop.body,
      (stmt) => stmt.kind === 'loop' && readsAny(stmt.condition, moving) && indexesPrivateArray(stmt.body, isFreeable),
    )
  );
}

/** Branches that index a private array on both sides, as where a variable may hold one of several. */
export function choicesOfArray(block: Block): number {
  let count = 0;
  visitStmts(block, (stmt) => {
    if (stmt.kind === 'if' && indexesPrivateArray(stmt.then) && indexesPrivateArray(stmt.else)) count++;
  });
  return count;
}

/** A copy of the loop's body for each iteration, if there are no more than `most`. It follows the statements `before`. */
export function copiesOf(loop: Loop, before: Block, most: number): Block | undefined {
  if (loop.label.isRare || restoresFromLog(loop)) return undefined;
  const [step] = loop.update;
  if (loop.update.length !== 1 || step.kind !== 'assign' || assignedIn(loop.body).has(step.variable)) return undefined;
  const counter = step.variable;
  const first = initialValue(before, counter);
  if (first === undefined) return undefined;
  const values = counterValues(loop, counter, step.value, first, most);
  if (!values) return undefined;

  const body = bodyWithoutContinue(loop);
  // The counter is kept up to date for code after the loop, which may be reached by a jump.
  const copies = values.flatMap((value, i) => {
    const current = constant(counter.type, value);
    return [assign(counter, current), ...(i + 1 < values.length ? iteration(body, counter, current) : [])];
  });
  return jumpsTo(body, loop.label) ? [{ kind: 'block', label: loop.label, body: copies }] : copies;
}

type Unrolling = (loop: Loop, before: Block) => Block | undefined;

/** Gives the new block, simplified, and how many loops it replaced. */
export function unroll(block: Block, limits: UnrollLimits): { body: Block; count: number } {
  const isFreeable = freeableIn(block);
  return unrollWith(block, () => (loop, before) => {
    const freesArray = hasLoops(loop.body)
      ? movesPrivateIndex(loop, isFreeable)
      : indexesPrivateArray(loop.body, isFreeable);
    if (!freesArray && (hasLoops(loop.body) || !runsToEnd(loop) || limits.keep?.(loop))) return undefined;
    const budget = limits.weight * (freesArray || loop.label.hasBounds || limits.favour?.(loop) ? BONUS : 1);
    return copiesOf(
      loop,
      before,
      Math.min(limits.trips, budget / weightOf(loop.body), MOST_BRANCHES / choicesOfArray(loop.body)),
    );
  });
}

/** As `unroll`, from the innermost loops out. `forRound` sees the code as each round finds it. */
export function unrollWith(block: Block, forRound: (body: Block) => Unrolling): { body: Block; count: number } {
  let count = 0;

  function visit(stmts: Block, unrolling: Unrolling): Block {
    return stmts.flatMap((source, position) => {
      const before = count;
      const stmt = mapBlocks(source, (inner) => visit(inner, unrolling));
      // A body that has just grown is weighed again once it is simplified.
      if (stmt.kind !== 'loop' || count > before) return stmt;
      const copies = unrolling(stmt, stmts.slice(0, position));
      if (copies) count++;
      return copies ?? stmt;
    });
  }

  let body = block;
  for (let round = 0; round < ROUNDS; round++) {
    const before = count;
    const next = visit(body, forRound(body));
    if (count === before) break;
    body = simplifyBlock(next);
  }
  return { body, count };
}
