/** Chooses how many items run together, and in what shape. */
import { PACK } from '../../../../../format/src/contracts/wasm.js';
import type { Triple } from '../../../../../format/src/formula.js';
import type { Axes } from '../../../analysis/axes.js';
import type { Block, BuiltinName, Dimension, Expr } from '../../../ir/nodes.js';
import { hasExpr, someStmt } from '../../../ir/walk.js';
import { isWide } from '../../../library/native.js';
import { Divergence } from './divergence.js';
import { ALONE, lanesOf, type GangShape } from './gang-shape.js';
import type { Layout } from './layout.js';
import { roleOf } from './loop-roles.js';
import { payoffOf } from './payoff.js';

/** The items that there are to make a gang of. */
export interface Room {
  readonly id: BuiltinName;
  readonly across: Dimension;
  readonly down: Dimension;
  readonly width: number;
  readonly height: number;
  /** A larger gang would leave threads idle, or take too much memory for its private arrays. */
  readonly mostItems: number;
}

export interface Choice extends Pick<Layout, 'favourite'> {
  /** From the largest down to `ALONE`. Each takes the items that the one before leaves over. */
  readonly gangShapes: readonly GangShape[];
}

const WORTHWHILE_SPEED_UP = 1.5;
const CERTAIN_SPEED_UP = 2;
/** With two packs each, these rows keep eight sums in registers, and leave the other eight for operands. */
const ROWS = 4;

/** Moves the dimensions that are too short to fill a pack to the end. */
export function longAxesFirst([x, y, z]: Axes, extent: Triple): Axes {
  const isShort = (d: Dimension): number => Number(extent[d] < Math.min(PACK, Math.max(...extent)));
  const axes: [Dimension, Dimension, Dimension] = [x, y, z];
  return axes.sort((a, b) => isShort(a) - isShort(b));
}

function hasDivergentLoop(block: Block, divergence: Divergence): boolean {
  return someStmt(
    block,
    (stmt) => stmt.kind === 'loop' && !roleOf(stmt.label) && divergence.hasDivergentExit(stmt.label),
  );
}

/** Whether a loop loads vectors that all rows can share, as a matrix product does. */
function rowsShareLoads(block: Block, gangShape: GangShape): boolean {
  const divergence = new Divergence(block, gangShape);
  const isShared = (expr: Expr): boolean => {
    const shape = expr.kind === 'load' && divergence.ofExpr(expr);
    return shape && shape.stride !== 0 && !shape.byRow;
  };
  const loadsShared = someStmt(block, (stmt) => stmt.kind === 'loop' && hasExpr([stmt], isShared));
  return loadsShared && !hasDivergentLoop(block, divergence);
}

/** More packs hide more latency, until their values no longer fit in registers or their items diverge too much. */
function packsFor(block: Block, divergence: Divergence): number {
  const isWideVector = (expr: Expr): boolean => isWide(expr.type) && divergence.ofExpr(expr).stride !== 0;
  return hasDivergentLoop(block, divergence) || hasExpr(block, isWideVector) ? 2 : 4;
}

export function chooseGangs(block: Block, { id, across, down, width, height, mostItems }: Room): Choice {
  const single: GangShape = { id, across, packs: 1, rows: 1 };
  const mostPacks = Math.floor(Math.min(width, mostItems) / PACK);
  if (mostPacks === 0) return { gangShapes: [ALONE] };
  const divergence = new Divergence(block, single);
  const packs = Math.min(packsFor(block, divergence), mostPacks);
  const tall: GangShape = { id, across, down, packs: Math.min(packs, 2), rows: ROWS };
  if (height >= ROWS && lanesOf(tall) * ROWS <= mostItems && rowsShareLoads(block, tall))
    return { gangShapes: [tall, single, ALONE] };

  const { speedUp, isUneven } = payoffOf(block, divergence);
  // With few items, a doubtful gain is not worth leaving threads idle.
  if (mostItems <= PACK && speedUp < WORTHWHILE_SPEED_UP) return { gangShapes: [ALONE] };
  if (speedUp < 1) return { gangShapes: [single, ALONE], favourite: 'alone' };
  const gangShapes = packs > 1 ? [{ ...single, packs }, single, ALONE] : [single, ALONE];
  return { gangShapes, favourite: isUneven || speedUp < CERTAIN_SPEED_UP ? 'gangs' : undefined };
}
