/**
 * Runs neighbouring items side by side through a loop that carries a float32. JavaScript rounds to float32
 * by converting down and up again, which makes each trip wait three times as long for the one before.
 */
import { Dependence } from '../../analysis/dependence.js';
import { weightOf } from '../../analysis/weight.js';
import { builtin, int, op } from '../../ir/build.js';
import { DIMENSIONS } from '../../ir/ids.js';
import type { Block, Dimension, IrArray, Stmt } from '../../ir/nodes.js';
import { assignedIn, hasExpr, someStmt, visitAccesses, writes } from '../../ir/walk.js';
import { jam } from '../../loops/jam.js';
import { simplifyBlock } from '../../simplify/index.js';

/** A longer body has enough to do while it waits, and its copies would swell every bundle. */
const MAX_WEIGHT = 60;
const ITEMS = 4;

export interface Interleaved {
  /** The work of `items` items along the dimension, from the one that `globalId` names. */
  readonly body: Block;
  readonly items: number;
}

/** Faults and logs name the one item that is running, and local ids would differ between the copies. */
function needsOneItem(body: Block): boolean {
  const usesGroups = hasExpr(body, (expr) => expr.kind === 'builtin' && ['localId', 'groupId'].includes(expr.name));
  return usesGroups || someStmt(body, ({ kind }) => kind === 'check' || kind === 'log');
}

export function interleaveItems(body: Block, along: Dimension): Interleaved | undefined {
  if (weightOf(body) > MAX_WEIGHT || needsOneItem(body)) return undefined;
  const [loaded, written] = [new Set<IrArray>(), new Set<IrArray>()];
  visitAccesses(body, (access) => (writes(access) ? written : loaded).add(access.array));
  // An update that races is a fault, but one thread need not make it show.
  if ([...loaded].some((array) => array.space === 'global' && written.has(array))) return undefined;
  const isFixed = (array: IrArray): boolean => array.space !== 'private' && !written.has(array);
  const dependence = new Dependence(body, 1 << along, isFixed);
  const gains = (stmt: Stmt): boolean =>
    stmt.kind === 'loop' && dependence.isShared(stmt) && [...assignedIn(stmt.body)].some(({ type }) => type === 'f32');
  if (!body.some(gains)) return undefined;

  const lanes = DIMENSIONS.map((d) =>
    Array.from({ length: d === along ? ITEMS : 1 }, (_, lane) => ({
      globalId: op('add', builtin('globalId', d), int(lane)),
      localId: builtin('localId', d),
    })),
  );
  return { body: simplifyBlock(jam(body, lanes, { isFixed })), items: ITEMS };
}
