/** GPU scheduling: from the work of one item to the work of one thread. `contract.ts` has the terms. */
import type { IrKernel } from '../../ir/nodes.js';
import { chooseAxes } from './axes.js';
import type { Schedule, ScheduleRequest } from './contract.js';
import { assemble, DEFAULT_THREADS, guarded, layoutNote, oneItemEach, spreadThreads } from './direct.js';
import { Grid } from './grid.js';
import { needsUserGroups, normaliseIds } from './ids.js';

/** The kernel's barriers must be uniform already. */
export async function schedule(kernel: IrKernel, request: ScheduleRequest): Promise<Schedule> {
  if (!request.optimise) return directSchedule(kernel, request);
  const { optimisedSchedule } = await import('./optimise/index.js');
  return optimisedSchedule(kernel, request, request.optimise);
}

function directSchedule(kernel: IrKernel, { device, shape }: ScheduleRequest): Schedule {
  const userGroups = needsUserGroups(kernel.body);
  const item = normaliseIds(kernel.body, shape, userGroups);
  const axes = userGroups ? ([0, 1, 2] as const) : chooseAxes(item, shape);
  const total = Math.min(DEFAULT_THREADS, device.maxThreads);
  const grid = new Grid(shape, axes, userGroups ? shape.localSize : spreadThreads(total, 32, axes, shape.extent));
  const { position, exists } = grid.ownTile();
  const body = guarded(exists, oneItemEach(item, grid, position, userGroups));
  return assemble(kernel, body, grid, [layoutNote(grid, shape, userGroups)]);
}
