/**
 * Counts a loop whose counter or bound may not fit an `i32`, as those from data often may not: `e < start + count`,
 * `e <= last`, `t + lag < n`, or offsets in a `Uint32Array`. A new counter numbers the iterations, and the old one follows it.
 *
 * The loop must walk along an array. It then faults long before the new counter could run out.
 */
import { AffineAnalysis, constantOf, linearIn } from '../../analysis/affine.js';
import { assign, constant, convert, countUp, declare, int, isRead, named, op, read } from '../../ir/build.js';
import { MIRRORED } from '../../ir/comparisons.js';
import { bodyWithoutContinue, carriedBy, constantTrips, jumpsOutOf, runsToEnd } from '../../ir/loops.js';
import type { Block, Expr, IrArray, Loop, Stmt, Variable } from '../../ir/nodes.js';
import { isInteger } from '../../ir/types.js';
import { accessesIn, declaredBy, mapBlocks, orUnchanged, rewriteExprs, rewriteStmts } from '../../ir/walk.js';
import { incrementOf, isInvariant } from '../../simplify/induction.js';
import { argsOf } from '../../simplify/rules/rule.js';
import { countReads } from '../../simplify/shared.js';
import type { Memory } from '../context.js';
import { asCounted, countedLoops } from '../iterations.js';
import { variationIn } from './independence.js';

/** Of the arrays that a loop may walk, and of its steps. Together they are as far as the new counter goes. */
const [MAX_LENGTH, MAX_STEP] = [2 ** 30, 2 ** 10];

const wide = (expr: Expr): Expr => convert(expr, 'i64');

/** Whether the expression is the counter, plus or minus what the loop does not change. */
function follows(expr: Expr, counter: Variable, loop: Loop): boolean {
  if (expr.kind !== 'op' || !isInteger(expr.type)) return isRead(expr, counter);
  const [a, b] = expr.args;
  if (expr.op === 'convert') return follows(a, counter, loop);
  if (expr.op === 'add' && follows(b, counter, loop)) return isInvariant(a, loop, true);
  return (expr.op === 'add' || expr.op === 'sub') && follows(a, counter, loop) && isInvariant(b, loop, true);
}

/** The indexes that each run of a block checks, or is proven to keep within their arrays. */
function certainIndexes(block: Block): { array: IrArray; index: Expr }[] {
  const end = block.findIndex((stmt) => jumpsOutOf([stmt]).some(({ kind }) => kind === 'continue'));
  return block.slice(0, end < 0 ? undefined : end + 1).flatMap((stmt) => {
    if (stmt.kind === 'loop')
      return stmt.count && constantTrips(stmt.count) && runsToEnd(stmt) ? certainIndexes(stmt.body) : [];
    const [index, length] = (stmt.kind === 'check' && argsOf(stmt.condition, 'below')) || [];
    if (length?.kind === 'length') return [{ array: length.array, index }];
    const head: Stmt = stmt.kind === 'if' ? { ...stmt, then: [], else: [] } : stmt;
    return head.kind === 'block' ? [] : accessesIn([head]).filter(({ inBounds }) => inBounds);
  });
}

function walksArray(loop: Loop, memory: Memory): boolean {
  const affine = new AffineAnalysis([loop], memory.isFixed);
  const changes = variationIn(loop, affine, memory);
  // One iteration of an inner loop is enough.
  const inner = [...countedLoops(loop.body).values()].filter((each) => constantTrips(each));
  const varies = (expr: Expr): boolean => changes(expr) && !inner.some(({ counter }) => isRead(expr, counter));
  return certainIndexes(loop.body).some(({ array, index }) => {
    const line = linearIn(affine.formOf(index), (expr) => isRead(expr, loop.count!.counter), varies);
    const stride = Math.abs((line && constantOf(line.coefficient)) ?? 0);
    return stride > 0 && stride <= MAX_LENGTH / MAX_STEP && memory.capacityOf(array) <= MAX_LENGTH;
  });
}

/** An iteration in which constants stand for the counter. With `isKept`, a jump out of it brings the counter up to date. */
function iterationAt(loop: Loop, counter: Variable, value: Expr, isKept: boolean): Block {
  const out: Stmt[] = [];
  let current = named(counter.name, value, out);
  for (const source of [...bodyWithoutContinue(loop), ...loop.update]) {
    const [stmt] = rewriteExprs([source], (expr) => (isRead(expr, counter) ? current : expr));
    if (stmt.kind === 'assign' && stmt.variable === counter) current = named(counter.name, stmt.value, out);
    else {
      const exits = new Set<Stmt>(isKept ? jumpsOutOf([stmt]) : []);
      out.push(...rewriteStmts([stmt], (each) => (exits.has(each) ? [assign(counter, current), each] : each)));
    }
  }
  return out;
}

function countedBy(counter: Variable, loop: Loop, isKept: boolean, memory: Memory): Block | undefined {
  const { condition, label } = loop;
  if (condition.kind !== 'op' || !MIRRORED[condition.op] || !isInteger(counter.type)) return undefined;
  const isMirrored = !follows(condition.args[0], counter, loop);
  const [tested, bound] = isMirrored ? condition.args.toReversed() : condition.args;
  const relation = isMirrored ? MIRRORED[condition.op]! : condition.op;
  if (!follows(tested, counter, loop) || !isInvariant(bound, loop, true)) return undefined;
  const step = incrementOf(loop, counter);
  const [towards, nearest] = relation.startsWith('l') ? (['add', 'min'] as const) : (['sub', 'max'] as const);
  const stride = step?.kind === 'const' ? (towards === 'add' ? step.value : -step.value) : 0;
  if (stride < 1 || stride > MAX_STEP) return undefined;

  const head: Stmt[] = [];
  const first = { ...counter, mutable: false };
  const from = named('', wide(tested), head);
  const end = op(nearest, wide(bound), op(towards, from, constant('i64', MAX_LENGTH + MAX_STEP)));
  const distance = towards === 'add' ? op('sub', end, from) : op('sub', from, end);
  const isEntered = op(relation, from, wide(bound));
  const reach = op('add', convert(distance, 'i32'), int(Number(relation.endsWith('e'))));
  const span = named('span', op('select', isEntered, reach, int(0)), head);

  const at = (done: Expr): Expr => op(towards, read(first), convert(done, counter.type));
  const each = (done: Expr): Block => iterationAt(loop, counter, at(done), isKept);
  const [start, counted] = countUp(counter.name, int(0), span, each, int(stride)) as [Stmt, Loop];
  if (!walksArray(counted, memory)) return undefined;
  const last = isKept ? [assign(counter, at(read(counted.count!.counter)))] : [];
  return [declare(first, read(counter)), ...head, { kind: 'block', label, body: [start, counted, ...last] }];
}

export function recount(block: Block, memory: Memory): Block {
  const rewritten = block.flatMap((source, position) => {
    const stmt = mapBlocks(source, (inner) => recount(inner, memory));
    if (stmt.kind !== 'loop' || asCounted(stmt)) return stmt;
    const later = countReads(block.slice(position + 1));
    for (const counter of carriedBy([stmt])) {
      const isKept = later.has(counter) || !block.some((other) => declaredBy(other).includes(counter));
      const counted = countedBy(counter, stmt, isKept, memory);
      if (counted) return counted;
    }
    return stmt;
  });
  return orUnchanged(block, rewritten);
}
