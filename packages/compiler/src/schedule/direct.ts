/** The direct schedule: a thread runs one item. */
import type { PassNote, RangeShape } from '../../../format/src/contracts/schedule.js';
import type { Triple } from '../../../format/src/formula.js';
import type { Axes } from '../analysis/axes.js';
import { allOf, guarded, int, named, op, plus, times, TRUE, unsigned } from '../ir/build.js';
import { DIMENSIONS, replaceBuiltins } from '../ir/ids.js';
import type { Block, Expr, IrKernel, Stmt } from '../ir/nodes.js';
import { type Grid, product } from './grid.js';
import type { Scheduled } from './scheduled.js';

export const DEFAULT_THREADS = 256;

/** Shares out threads: `along` of them along the contiguous id, and more there if the other dimensions are short. */
export function spreadThreads(total: number, along: number, axes: Axes, extent: Triple): Triple {
  const threads: [number, number, number] = [1, 1, 1];
  threads[axes[0]] = Math.min(along, total, extent[axes[0]]);
  for (const d of [axes[1], axes[2], axes[0]]) {
    threads[d] = Math.min(extent[d], (threads[d] * total) / product(threads));
  }
  // Idle threads cost less than compiling again for each small size.
  threads[axes[0]] *= total / product(threads);
  return threads;
}

/** Runs the item at the thread's place in a tile, if the launch has one there. User groups are always whole. */
export function oneItemEach(body: Block, grid: Grid, tile: readonly Expr[], userGroups: boolean): Block {
  const head: Stmt[] = [];
  const thread = grid.threadPosition();
  const localId = userGroups ? thread.map((place, d) => named(`localId${d}`, place, head)) : thread;
  const offsets = DIMENSIONS.map((d) => named(`item${d}`, plus(times(tile[d], grid.tile[d]), localId[d]), head));
  const globalId = DIMENSIONS.map((d) => named(`id${d}`, plus(grid.start(d), offsets[d]), head));
  const groupId = DIMENSIONS.map((d) =>
    grid.shape.whole ? tile[d] : plus(unsigned('div', grid.start(d), int(grid.tile[d])), tile[d]),
  );
  const inRange = DIMENSIONS.map((d) =>
    !userGroups && grid.ragged(d) ? op('below', offsets[d], grid.extent(d)) : TRUE,
  );
  return [...head, ...guarded(allOf(inRange), replaceBuiltins(body, { globalId, localId, groupId }))];
}

export function layoutNote(grid: Grid, shape: RangeShape, userGroups: boolean): PassNote {
  const used = grid.axes.filter((d, axis) => axis === 0 || shape.extent[d] > 1);
  const threads = used.map((d) => grid.threads[d]).join(' x ');
  const reason = userGroups ? "the range's local size" : `neighbours differ in id ${grid.axes[0]}`;
  return { pass: 'layout', fired: true, text: `groups of ${threads} threads; ${reason}` };
}

export function assemble(kernel: IrKernel, body: Block, grid: Grid, notes: readonly PassNote[]): Scheduled {
  const comments = notes.map(({ pass, fired, text }): Stmt => ({
    kind: 'comment',
    text: `${pass}${fired ? '' : ' did not fire'}: ${text}`,
  }));
  return {
    kernel: { ...kernel, body: [...comments, ...body] },
    workgroupSize: [product(grid.threads), 1, 1],
    tiling: grid.tiling,
    notes,
    alternatives: [],
  };
}
