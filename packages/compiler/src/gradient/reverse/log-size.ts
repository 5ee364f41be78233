/** The kernel that finds how many entries an item's undo log can need. At any time the log holds some of the item's own stores. */
import { assign, declare, int, op, read, variable } from '../../ir/build.js';
import { evaluateWith } from '../../ir/evaluate.js';
import type { Block, Expr, IrArray, Label, Loop, Stmt, Variable } from '../../ir/nodes.js';
import { hasExpr, rewriteStmts } from '../../ir/walk.js';
import { factOf, type Facts } from '../indexes.js';
import { prune } from '../liveness.js';
import { loadedBy, writtenBy } from '../places.js';
import { eachPeriod, spanOf } from './compaction.js';
import { isSteady, keepingFirst } from './steady.js';
import { FEW_ENTRIES } from './undo.js';

/** A count stops here, far past what any memory holds. */
const MOST_COUNTED = 2 ** 30 - 1;

/** Of its loops, where the compiler runs that kernel itself. */
const MOST_ROUNDS = 2 ** 15;

const cappedSum = (a: Expr, b: Expr): Expr => op('min', op('add', a, b), int(MOST_COUNTED));

/** Lowers the count of one array's entries as the loop lowers the log. It has `kept` checkpoints. */
function trimming(loop: Loop, height: Variable, kept: number): Block {
  if (isSteady(loop)) return keepingFirst(loop, height, kept);
  const span = spanOf(loop);
  if (!span) return [loop];
  const most = int(Math.min(MOST_COUNTED, kept * Math.max(span, FEW_ENTRIES)));
  return eachPeriod(loop, height, (first) => [assign(height, op('min', read(height), cappedSum(read(first), most)))]);
}

/** `body` is the structured code that was reversed. The greatest size goes to `result[0]`. */
export function logSizeOf(
  body: Block,
  logged: readonly IrArray[],
  slotCounts: ReadonlyMap<Label, number>,
  result: IrArray,
): Block {
  const counts = new Map(
    logged.map((array) => [array, [variable('height', 'i32', true), variable('peak', 'i32', true)]]),
  );
  const counting = rewriteStmts(body, (stmt): Block => {
    if (stmt.kind === 'loop') {
      const heights = [...writtenBy([stmt])].flatMap((array) => counts.get(array)?.[0] ?? []);
      const kept = slotCounts.get(stmt.label) ?? 1;
      return heights.reduce<Block>(
        (block, height) => [...block.slice(0, -1), ...trimming(block.at(-1) as Loop, height, kept)],
        [stmt],
      );
    }
    const own = (stmt.kind === 'store' || stmt.kind === 'allocate') && counts.get(stmt.array);
    if (!own) return [stmt];
    const [height, peak] = own;
    if (stmt.kind === 'allocate') return [stmt, assign(height, int(0))];
    return [stmt, assign(height, cappedSum(read(height), int(1))), assign(peak, op('max', read(peak), read(height)))];
  });
  const size = [...counts.values()].map(([, peak]) => read(peak)).reduce(cappedSum);
  const report: Stmt = { kind: 'atomic', op: 'max', array: result, index: int(0), operands: [size], inBounds: true };
  const head = [...counts.values()].flat().map((counter) => declare(counter, int(0)));
  return prune([...head, ...counting, report], [result]).body;
}

/** What the code from `logSizeOf` finds, if that follows from the call's numbers in a few steps. */
export function knownLogSize(code: Block, facts: Facts): number | undefined {
  if (loadedBy(code).size > 0 || hasExpr(code, ({ kind }) => kind === 'builtin')) return undefined;
  const values = new Map<Variable, number>();
  let [size, rounds, isKnown] = [0, 0, true];
  const leafOf = (leaf: Expr): number | undefined =>
    leaf.kind === 'variable' ? values.get(leaf.variable) : factOf(leaf, facts);
  function valueOf(expr: Expr): number {
    const value = evaluateWith(expr, leafOf);
    isKnown &&= value !== undefined;
    return value ?? 0;
  }
  function run(block: Block): void {
    for (const stmt of block) {
      if (stmt.kind === 'let' || stmt.kind === 'assign') values.set(stmt.variable, valueOf(stmt.value));
      else if (stmt.kind === 'atomic') size = valueOf(stmt.operands[0]);
      else if (stmt.kind === 'if') run(valueOf(stmt.condition) ? stmt.then : stmt.else);
      else if (stmt.kind !== 'loop') isKnown = false;
      else while ((isKnown &&= ++rounds < MOST_ROUNDS) && valueOf(stmt.condition)) run([...stmt.body, ...stmt.update]);
    }
  }
  run(code);
  return isKnown ? size : undefined;
}
