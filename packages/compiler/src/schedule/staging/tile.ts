/**
 * Stages a loop's shared loads, and the rows that it writes, through group memory. The threads of a group fetch each element once
 * between them, in the order in which memory holds them.
 */
import { ItemAnalysis } from '../../loops/item-analysis.js';
import type { Block, Stmt } from '../../ir/nodes.js';
import { rewriteStmts } from '../../ir/walk.js';
import type { GpuContext } from '../context.js';
import { listNames, type Outcome } from '../../loops/context.js';
import { constantTrips } from '../../ir/loops.js';
import { accessesTo, GLOBAL_BARRIER, RowStage } from './rows.js';
import { nameOf, type TileableLoop, tileableLoops } from './shared-loads.js';
import { Stage } from './stage.js';
import { StagedLoop, type Stages, type Tiling } from './staged-loop.js';

export const MIN_DEPTH = 4;
/** The most elements that one thread may hold for the next chunk. */
const MAX_FETCHED = 72;

const bytesOf = ({ stages, rows }: Stages): number => [...stages, ...rows].reduce((sum, { bytes }) => sum + bytes, 0);

/** The deepest stages, up to the schedule's depth, that fit in group memory and in registers. */
function fitStages(counted: TileableLoop, analysis: ItemAnalysis, tiling: Tiling): Stages | undefined {
  const { grid, roles, loop, room, stagesStores } = tiling;
  const loads = counted.loads.filter(({ dimension }) => dimension === undefined || grid.tile[dimension] % 4 === 0);
  const written = stagesStores ? counted.rows : [];
  for (let depth = loop.staged; depth >= MIN_DEPTH && loads.length + written.length > 0; depth /= 2) {
    if (depth > (constantTrips(counted) ?? Infinity)) continue;
    // A block takes 16 registers for each stage, however few the stage's elements are.
    for (const inBlocks of [true, false]) {
      const stages = loads.map((source) => new Stage(source, counted.counter, depth, grid, roles, analysis, inBlocks));
      const fitted = { stages, rows: written.map((row) => new RowStage(row, depth, grid)), depth };
      if (bytesOf(fitted) <= room && stages.flatMap(({ held }) => held).length <= MAX_FETCHED) return fitted;
    }
  }
  return undefined;
}

/** The body must have been through `speculate`, so that all threads reach its uniform loops. */
export function tile(body: Block, context: GpuContext, tiling: Tiling): Outcome {
  const analysis = new ItemAnalysis(body, context);
  const loops = tileableLoops(analysis, context);
  if (loops.length === 0) return 'no loop that all items run in step has loads that they share';

  const replacements = new Map<Stmt, Block>();
  const texts: string[] = [];
  let { room } = tiling;
  for (const counted of loops) {
    const fitted = fitStages(counted, analysis, { ...tiling, room });
    if (!fitted) continue;
    const bounds = { from: analysis.expand(counted.from), to: analysis.expand(counted.to) };
    const staged = new StagedLoop({ ...counted, ...bounds }, fitted, tiling).build();
    const written = fitted.rows.map(({ row }) => row.stores[0].array);
    // Other threads store an item's row, so its own accesses before and after must wait for them.
    const meets = written.some((array) => counted.outer.length > 0 || accessesTo(array, body, context).length > 1);
    replacements.set(counted.loop, meets ? [GLOBAL_BARRIER, ...staged, GLOBAL_BARRIER] : staged);
    room -= bytesOf(fitted);
    const loaded = listNames(fitted.stages.map(({ source }) => ({ name: nameOf(source) })));
    const names = [loaded, written.length > 0 && `the rows of ${listNames(written)}`].filter(Boolean).join(' and ');
    texts.push(`${names}, ${fitted.depth} iterations at a time`);
  }
  if (texts.length === 0) return 'the shared loads do not fit in group memory';
  const { isSplit, fetchers } = tiling.roles;
  if (isSplit) texts.push(`${fetchers} more threads only fetch`);
  const rewritten = rewriteStmts(body, (stmt) => replacements.get(stmt) ?? stmt);
  return { body: rewritten, text: `staged through group memory: ${texts.join('; ')}` };
}
