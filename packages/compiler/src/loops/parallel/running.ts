/**
 * Loops that use a total as it grows: offsets from counts, a filter that packs a row, the highest price so far, and appends
 * through an atomic counter. Each part takes one run of the iterations. It first counts what that run adds, and so learns
 * from the earlier parts where its totals start. Only totals that are exact in any order qualify.
 */
import { dependentsOf, readsAny, type Reduction, reductionsOf } from '../../analysis/reductions.js';
import { allOf, assign, constant, declare, op, read, TRUE, variable, when } from '../../ir/build.js';
import { cloneBlock } from '../../ir/clone.js';
import { bodyWithoutContinue, carriedBy, definedIn, hasLoops, runsToEnd } from '../../ir/loops.js';
import type { Atomic, Block, IrArray, Loop, Stmt, Variable } from '../../ir/nodes.js';
import { isInteger } from '../../ir/types.js';
import { accessesIn, arraysOf, rewriteStmts, someStmt, writes } from '../../ir/walk.js';
import { removeDeadCode } from '../../simplify/dead-code.js';
import { countReads } from '../../simplify/shared.js';
import type { Memory } from '../context.js';
import { withSafeExprs } from '../item-analysis.js';
import type { Counted } from '../iterations.js';
import { type Carried, Carrying, innerLoopsEnd, type Total } from './carrying.js';
import { followsCursor, orderedArrayOf, staysApart, withoutOverflowChecks } from './independence.js';
import { keepsOrder, type Parallelised, takeCarried } from './index.js';
import { isMergeable } from './totals.js';

/** A loop that only works out what another adds to its running totals. `opening` declares what else it carries. */
export interface Counting {
  readonly opening: Block;
  readonly counted: Counted;
  readonly carried: Carried;
}

const withBody = (counted: Counted, body: Block): Counted => ({ ...counted, loop: { ...counted.loop, body } });

export function countingOf(source: Counted, running: readonly Total[]): Counting {
  const carrying = new Carrying(source);
  const carried = carriedBy(carrying.body);
  const dependents = new Set(carried.flatMap((each) => [...dependentsOf(each, carrying.body)]));
  const dropped = carried.filter((each) => !running.some((total) => total.variable === each));
  // Bad bounds could make the loop very long. The source's fails by then, so the count may stop there.
  const doubting = carrying.body.map((stmt) =>
    stmt.kind === 'check' && stmt.fault.code === 'out-of-bounds' && !readsAny(stmt.condition, dependents)
      ? carrying.doubtIf(op('not', stmt.condition))
      : stmt,
  );
  const bare = rewriteStmts(withSafeExprs(doubting), (stmt) =>
    stmt.kind === 'check' || 'array' in stmt || (stmt.kind === 'assign' && dropped.includes(stmt.variable)) ? [] : stmt,
  );
  const body = cloneBlock(removeDeadCode(bare));
  const { before, totals, doubt } = carrying;
  return {
    opening: before,
    counted: { ...source, loop: { ...source.loop, label: { ...source.loop.label }, body } },
    carried: { totals: [...running, ...totals], selections: [], doubt },
  };
}

/** Whether the count sees what the loop will: nothing that the loop carries or an atomic gives, and no element that changes. */
function canCount(source: Counted, running: readonly Total[], memory: Memory): boolean {
  const { loop } = countingOf(source, running).counted;
  const variables = running.map((total) => total.variable);
  const reads = countReads(loop.body);
  const isSteady = (array: IrArray): boolean => {
    const touching = accessesIn(source.loop.body).filter((access) => memory.mayOverlap(access.array, array));
    const firstWrite = touching.findIndex(writes);
    if (firstWrite < 0) return memory.isFixed(array) || array.space === 'private';
    // No other item touches an element that this one reads and then overwrites.
    const readsFirst = !hasLoops(source.loop.body) && touching.slice(firstWrite).every(({ kind }) => kind === 'store');
    return readsFirst && staysApart(source, array, memory);
  };
  return (
    reductionsOf(loop, variables).filter(isMergeable).length === variables.length &&
    [...definedIn(source.loop.body)].every((each) => variables.includes(each) || !reads.has(each)) &&
    arraysOf(loop.body).every(isSteady)
  );
}

/** A float32 sum is among them only if it serves as a bound for overflow checks, which allow for its roundings. */
function observedIn(loop: Loop): Reduction[] {
  const unseen = reductionsOf({ ...loop, body: withoutOverflowChecks(loop.body) }).filter(isMergeable);
  return reductionsOf(loop).filter((reduction) => {
    const { variable: total, op: name, isObserved } = reduction;
    const isExact = isInteger(total.type) || name === 'min' || name === 'max';
    const isBound = unseen.some((each) => each.variable === total);
    return isObserved && isMergeable({ ...reduction, isObserved: false }) && (isExact || isBound);
  });
}

/** The atomics that take the next few numbers from a counter which the loop touches in no other way. */
function appendsIn({ loop }: Counted, memory: Memory): Atomic[] {
  const [accesses, defined] = [accessesIn(loop.body), definedIn([loop])];
  return accesses.filter((access): access is Atomic => {
    if (access.kind !== 'atomic' || access.op !== 'add' || !access.result) return false;
    const { array, index, operands } = access;
    return (
      (array.element === 'i32' || array.element === 'u32') &&
      operands[0].kind === 'const' &&
      operands[0].value > 0 &&
      memory.isInvariant(index, defined) &&
      accesses.every((other) => other === access || !memory.mayMeet(access, other))
    );
  });
}

/** An item that takes all its numbers at once gets what it would if no other item came between. */
function reserving(main: Counted, cursors: ReadonlyMap<Atomic, Total>): Parallelised {
  const { opening, counted, carried } = countingOf(main, [...cursors.values()]);
  const isSound = carried.doubt ? op('not', read(carried.doubt)) : TRUE;
  const reservations = [...cursors].flatMap(([atomic, { variable: cursor }]): Block => {
    const [zero, count, first] = [constant(cursor.type, 0), variable('count', cursor.type), { ...atomic.result! }];
    const [taking] = withSafeExprs([{ ...atomic, operands: [read(count)], result: first, inBounds: false }]);
    return [
      declare(count, read(cursor)),
      assign(cursor, zero),
      when(allOf([isSound, op('ne', read(count), zero)]), [taking, assign(cursor, read(first))]),
    ];
  });
  return {
    code: [
      ...[...cursors.values()].map(({ variable: cursor }) => declare(cursor, constant(cursor.type, 0))),
      ...opening,
      counted.loop,
      assign(main.counter, main.from),
      ...reservations,
    ],
    loops: new Map([[counted.loop.label, carried]]),
  };
}

/** As `parallelise`, for a loop that has running totals. */
export function withRunningTotals(source: Counted, memory: Memory): Parallelised | undefined {
  const { loop } = source;
  const allocates = someStmt(loop.body, ({ kind }) => kind === 'allocate');
  if (keepsOrder(loop) || allocates || !runsToEnd(loop) || !innerLoopsEnd(loop)) return undefined;
  const cursors = new Map<Atomic, Total>(
    appendsIn(source, memory).map((each) => [each, { variable: variable('next', each.result!.type, true), op: 'add' }]),
  );
  const numbered = rewriteStmts(loop.body, (stmt): Stmt | Block => {
    const cursor = stmt.kind === 'atomic' && cursors.get(stmt)?.variable;
    if (!cursor) return stmt;
    return [declare(stmt.result!, read(cursor)), assign(cursor, op('add', read(cursor), stmt.operands[0]))];
  });
  // Each part works on its own copy of a total. The source's ends as the last iteration leaves that.
  const observed = observedIn(loop);
  const copies = new Map<Variable, Variable>(observed.map(({ variable: each }) => [each, { ...each }]));
  const running = [
    ...cursors.values(),
    ...observed.map((each) => ({ variable: copies.get(each.variable)!, op: each.op })),
  ];
  const main = withBody(source, [
    ...cloneBlock(bodyWithoutContinue({ ...loop, body: numbered }), undefined, new Map(copies)),
    ...[...copies].map(([each, copy]) => assign(each, read(copy))),
  ]);
  const isPacked = (array: IrArray): boolean =>
    running.some((each) => followsCursor(main, each.variable, array, memory));
  if (running.length === 0 || orderedArrayOf(main, memory, isPacked) || !canCount(main, running, memory))
    return undefined;

  const taken = takeCarried(main, memory, running);
  if (typeof taken === 'string') return undefined;
  const reserved = cursors.size > 0 ? reserving(main, cursors) : { code: [], loops: [] };
  return {
    code: [...[...copies].map(([each, copy]) => declare(copy, read(each))), ...reserved.code, ...taken.code],
    loops: new Map([...reserved.loops, ...taken.loops]),
  };
}
