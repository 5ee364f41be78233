/** Rewrites the builtins that users see in terms of one another, and then in terms of threads. */
import type { RangeShape } from '../../../format/src/contracts/schedule.js';
import { builtin, int, op, unsigned } from './build.js';
import type { Block, BuiltinName, Expr } from './nodes.js';
import { arraysOf, rewriteExprs, rewriteStmts, someStmt } from './walk.js';

/** Whether a workgroup must be exactly one of the user's groups. */
export function needsUserGroups(block: Block): boolean {
  return cooperates(block) || arraysOf(block).some((array) => array.space === 'group');
}

/** Replaces each builtin that has an entry by the entry's expression for its dimension. */
export function replaceBuiltins(block: Block, values: Partial<Record<BuiltinName, readonly Expr[]>>): Block {
  return rewriteExprs(block, (expr) => (expr.kind === 'builtin' && values[expr.name]?.[expr.dimension]) || expr);
}

export const DIMENSIONS = [0, 1, 2] as const;

/**
 * Names each check's and log's item, and leaves the ids as the only builtins that tell items apart:
 * `globalId`, and with user groups `localId` and `groupId` too.
 */
export function normaliseIds(block: Block, shape: Pick<RangeShape, 'localSize'>, userGroups: boolean): Block {
  const item = DIMENSIONS.map((d) => builtin('globalId', d));
  const localSize = shape.localSize.map(int);
  const lastId = DIMENSIONS.map((d) => op('sub', builtin('globalSize', d), int(1)));
  const named = rewriteStmts(block, (stmt) =>
    stmt.kind === 'check' || stmt.kind === 'log' ? { ...stmt, item } : stmt,
  );
  return replaceBuiltins(named, {
    localSize,
    numGroups: DIMENSIONS.map((d) => op('add', unsigned('div', lastId[d], localSize[d]), int(1))),
    localId: userGroups ? undefined : DIMENSIONS.map((d) => unsigned('rem', item[d], localSize[d])),
    groupId: userGroups ? undefined : DIMENSIONS.map((d) => unsigned('div', item[d], localSize[d])),
  });
}

/** Whether the block has a statement that other threads must reach too. */
export function cooperates(block: Block): boolean {
  return someStmt(block, ({ kind }) => kind === 'barrier' || kind === 'vote' || kind === 'subgroup');
}
