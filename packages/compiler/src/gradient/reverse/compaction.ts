/**
 * A long loop may overwrite the same few elements without being steady, as a recursion does with its stack. Between two
 * checkpoints only an element's oldest entry matters, so the others can leave the log.
 */
import { assign, declare, int, op, read, variable, when } from '../../ir/build.js';
import type { Block, IrArray, Loop, Stmt, Variable } from '../../ir/nodes.js';
import { rewriteStmts } from '../../ir/walk.js';
import type { Facts, Indexes } from '../indexes.js';
import { loadedBy, writtenBy } from '../places.js';
import { withLabel } from './jumps.js';
import { isSteady } from './steady.js';
import { undoStmt } from './undo.js';

/** The most iterations from one compaction to the next. It is a multiple of any distance between a loop's last checkpoints. */
export const PERIOD = 2 ** 14;

/** An item needs a bit for each element of the arrays. */
const LONGEST = { aloneOnCpu: 2 ** 16, otherwise: 2 ** 10 };

/** For a loop that compacts: the length of the longest array that it overwrites. */
export const spanOf = ({ label }: Loop): number | undefined => (label as { span?: number }).span;

/** Marks the loops that compact. Their copies keep the mark. */
export function withCompactingLoops(body: Block, indexes: Indexes, facts: Facts, isOnCpu: boolean): Block {
  const longest = isOnCpu && indexes.ids.size === 0 ? LONGEST.aloneOnCpu : LONGEST.otherwise;
  const lengthOf = ({ length, input }: IrArray): number | undefined =>
    length ? indexes.numberOf(length) : facts(input!);
  const loaded = loadedBy(body);
  return rewriteStmts(body, (stmt) => {
    if (stmt.kind !== 'loop' || isSteady(stmt)) return stmt;
    const arrays = [...writtenBy([stmt])].filter((array) => loaded.has(array));
    if (arrays.length === 0 || indexes.meanTrips(stmt) <= PERIOD) return stmt;
    const span = Math.max(...arrays.map((array) => lengthOf(array) ?? Infinity));
    return span > 0 && span <= longest ? withLabel(stmt, { span }) : stmt;
  });
}

/** Has a loop run `action` once in each period, as an iteration starts. `first` is the value of `height` before the loop. */
export function eachPeriod(loop: Loop, height: Variable, action: (first: Variable) => Block): Block {
  const [first, phase] = [variable('first', 'i32'), variable('phase', 'i32', true)];
  const head = [
    when(op('eq', read(phase), int(PERIOD)), [...action(first), assign(phase, int(0))]),
    assign(phase, op('add', read(phase), int(1))),
  ];
  return [declare(first, read(height)), declare(phase, int(0)), { ...loop, body: [...head, ...loop.body] }];
}

/** For a loop that compacts: the statement that does so above a height. */
export function compactionOf(loop: Loop): ((from: Variable) => Stmt) | undefined {
  const span = spanOf(loop);
  return span ? (from) => undoStmt({ is: 'compact', from, arrays: [...writtenBy([loop])], span }) : undefined;
}
