/** Chooses a schedule for the CPU: how many items run together, in what shape, and in what order. */
import type { Schedule } from '../../../../../format/src/contracts/schedule.js';
import { PACK } from '../../../../../format/src/contracts/wasm.js';
import type { Triple } from '../../../../../format/src/formula.js';
import { FAR, type Axes } from '../../../analysis/axes.js';
import { areSums } from '../../../analysis/reductions.js';
import { carriedBy, definedIn, hasLoops } from '../../../ir/loops.js';
import type { Block, BuiltinName, Dimension, Expr, Loop, Stmt, Variable } from '../../../ir/nodes.js';
import { accessesIn, hasExpr, someExpr, someStmt, variablesUsedIn } from '../../../ir/walk.js';
import { isWide } from '../../../library/native.js';
import { Divergence } from './divergence.js';
import type { Layout } from './layout.js';
import { roleOf } from './loop-roles.js';
import { payoffOf } from './payoff.js';
import { isUniform, isVector } from './shapes.js';

/** The items that there are to make a gang of. */
export interface Room {
  readonly id: BuiltinName;
  /** Lanes lie along the first, and rows along the second. */
  readonly axes: Axes;
  readonly extent: Triple;
  /** A larger gang would leave threads idle, or take too much memory for its private arrays. */
  readonly mostItems: number;
  /** Of a gang whose rows share loads. */
  readonly rows?: number;
  /** Set for work that is large enough to be ordered for the cache: the range's size in the call at hand. */
  readonly likelySize?: Triple;
}

export interface Choice extends Pick<Layout, 'favourite'> {
  readonly schedule: Schedule;
}

const WORTHWHILE_SPEED_UP = 1.5;
const CERTAIN_SPEED_UP = 2;
/** With two vectors each, these rows keep eight sums in registers, and leave the other eight for operands. */
export const ROWS = 4;
/** A column of gangs has this many rows, or fewer where the threads would have too few columns to share. */
const MOST_COLUMN_ROWS = 64;
const FEWEST_COLUMNS = 128;
const MOST_CUTS = 4;
/** Of 16 registers. A second pack would spill what a round computes. */
const MANY_VECTORS = 7;
/** A gang's panels must stay in the second-level cache. */
const PANEL_VALUES = 2 ** 16;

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
export function rowsShareLoads(block: Block, divergence: Divergence): boolean {
  const isShared = (expr: Expr): boolean => {
    const shape = expr.kind === 'load' && divergence.ofExpr(expr);
    return shape && shape.stride !== 0 && !shape.byRow;
  };
  const loadsShared = someStmt(block, (stmt) => stmt.kind === 'loop' && hasExpr([stmt], isShared));
  return loadsShared && !hasDivergentLoop(block, divergence);
}

/** Whether some access is scattered across a gang but dense down a column, as in a transposition. */
function transposes(block: Block, acrossShapes: Divergence, { id, axes }: Room): boolean {
  const downShapes = new Divergence(block, { id, across: axes[1] });
  return accessesIn(block).some(({ array, index }) => {
    const isScattered = Math.abs(acrossShapes.ofExpr(index).stride ?? Infinity) >= FAR;
    return array.space === 'global' && isScattered && downShapes.ofExpr(index).stride === 1;
  });
}

/** Whether it is an atomic whose element all lanes share, and that has no register to stand in for it. */
export function addsToOneElement(stmt: Stmt, divergence: Divergence): boolean {
  return (
    stmt.kind === 'atomic' &&
    !stmt.result &&
    isUniform(divergence.ofExpr(stmt.index)) &&
    someExpr(stmt.index, ({ kind }) => kind === 'variable')
  );
}

/** Summing the lanes costs a wide gang no more than a narrow one. */
export function sumsLanesInLoop(block: Block, divergence: Divergence): boolean {
  return someStmt(
    block,
    (stmt) => stmt.kind === 'loop' && someStmt(stmt.body, (each) => addsToOneElement(each, divergence)),
  );
}

/** Whether a loop only sums, so that its rounds overlap by themselves, and one pack's values take up the registers. */
function fillsRegisters(loop: Loop, divergence: Divergence): boolean {
  const isStraight = loop.body.every(({ kind }) => kind === 'let' || kind === 'assign');
  if (!isStraight || hasExpr(loop.body, ({ kind }) => kind === 'call')) return false;
  const defined = definedIn(loop.body);
  const isOwn = (each: Variable): boolean => isVector(divergence.shapeOfVariable(each));
  const carried = carriedBy(loop.body).filter(isOwn);
  const kept = [...variablesUsedIn(loop.body)].filter(
    (each) => isOwn(each) && (!defined.has(each) || carried.includes(each)),
  );
  return kept.length >= MANY_VECTORS && areSums(loop, carried);
}

/** More packs hide more latency, until their values no longer fit in registers or their items diverge too much. */
export function packsFor(block: Block, divergence: Divergence): number {
  const isWideVector = (expr: Expr): boolean => isWide(expr.type) && divergence.ofExpr(expr).stride !== 0;
  if (hasDivergentLoop(block, divergence)) return 2;
  const loops = block.filter((stmt) => hasLoops([stmt]));
  if (loops.length > 0 && loops.every((stmt) => stmt.kind === 'loop' && fillsRegisters(stmt, divergence))) return 1;
  return (sumsLanesInLoop(block, divergence) ? 8 : 4) / (hasExpr(block, isWideVector) ? 2 : 1);
}

function carriesWideValues(block: Block): boolean {
  return someStmt(block, (stmt) => stmt.kind === 'loop' && carriedBy(stmt.body).some(({ type }) => isWide(type)));
}

/** A thread takes one gang at a time, or with `inColumns` several down the second axis. */
export function scheduleOf(
  { axes, likelySize }: Pick<Room, 'axes' | 'likelySize'>,
  lanes = 1,
  rows = 1,
  inColumns = false,
): Schedule {
  const [width, height, depth] = axes.map((d) => likelySize?.[d] ?? 1);
  const cuts = Math.min(MOST_CUTS, Math.ceil((FEWEST_COLUMNS * lanes) / (width * depth)));
  const steps = inColumns ? Math.ceil(Math.min(MOST_COLUMN_ROWS, height / cuts) / rows) : 1;
  return {
    range: [
      { dimension: axes[0], threads: 1, steps: 1, lanes },
      { dimension: axes[1], threads: 1, steps, lanes: rows },
      { dimension: axes[2], threads: 1, steps: 1, lanes: 1 },
    ],
    loop: { unroll: 1, staged: likelySize && lanes > 1 ? PANEL_VALUES / lanes : 0 },
  };
}

export function chooseSchedule(block: Block, room: Room): Choice {
  const { id, axes, extent, mostItems, rows = ROWS, likelySize = extent } = room;
  const [across, down] = axes;
  const mostPacks = Math.floor(Math.min(extent[across], mostItems) / PACK);
  if (mostPacks === 0) return { schedule: scheduleOf(room) };
  const divergence = new Divergence(block, { id, across });
  const packs = Math.min(packsFor(block, divergence), mostPacks);
  // The last such gang of a row may be partial.
  const tallLanes = likelySize[across] > PACK && !carriesWideValues(block) ? 2 * PACK : PACK;
  const mayBeTall = extent[down] >= rows && tallLanes * rows <= mostItems;
  if (mayBeTall && rowsShareLoads(block, new Divergence(block, { id, across, down })))
    return { schedule: scheduleOf(room, tallLanes, rows, true) };

  const { speedUp, isUneven } = payoffOf(block, divergence);
  // With few items, a doubtful gain is not worth leaving threads idle.
  if (mostItems <= PACK && speedUp < WORTHWHILE_SPEED_UP) return { schedule: scheduleOf(room) };
  const inColumns = room.likelySize && likelySize[down] > 1 && transposes(block, divergence, room);
  if (speedUp < 1) return { schedule: scheduleOf(room, PACK, 1, inColumns), favourite: 'alone' };
  const favourite = isUneven || speedUp < CERTAIN_SPEED_UP ? 'gangs' : undefined;
  return { schedule: scheduleOf(room, packs * PACK, 1, inColumns), favourite };
}
