/** GPU scheduling: from the work of one item to the work of one thread. `format/src/contracts/schedule.ts` has the terms. */
import type { ScheduleRequest } from '../../../format/src/contracts/schedule.js';
import { chooseAxes } from '../analysis/axes.js';
import { guarded } from '../ir/build.js';
import { needsUserGroups, normaliseIds } from '../ir/ids.js';
import type { IrKernel } from '../ir/nodes.js';
import { assemble, DEFAULT_THREADS, layoutNote, oneItemEach, spreadThreads } from './direct.js';
import { Grid } from './grid.js';
import type { Scheduled } from './scheduled.js';

/** The kernel's barriers must be uniform already. */
export async function schedule(kernel: IrKernel, request: ScheduleRequest): Promise<Scheduled> {
  const scheduled = request.optimise
    ? await (await import('./optimise.js')).optimisedSchedule(kernel, request, request.optimise)
    : directSchedule(kernel, request);
  if (!kernel.hasLongSums) return scheduled;
  const { stabiliseSums } = await import('../loops/long-sums.js');
  const stabilised = (each: Scheduled): Scheduled => ({
    ...each,
    kernel: { ...each.kernel, body: stabiliseSums(each.kernel.body, { avoidsBranches: true }) },
    followers: each.followers?.map(stabilised),
  });
  return stabilised(scheduled);
}

function directSchedule(kernel: IrKernel, { device, shape }: ScheduleRequest): Scheduled {
  const userGroups = needsUserGroups(kernel.body);
  const item = normaliseIds(kernel.body, shape, userGroups);
  const axes = userGroups ? ([0, 1, 2] as const) : chooseAxes(item, shape);
  const total = Math.min(DEFAULT_THREADS, device.maxThreads);
  const grid = new Grid(shape, axes, userGroups ? shape.localSize : spreadThreads(total, 32, axes, shape.extent));
  const { position, exists } = grid.ownTile();
  const body = guarded(exists, oneItemEach(item, grid, position, userGroups));
  return assemble(kernel, body, grid, [layoutNote(grid, shape, userGroups)]);
}
