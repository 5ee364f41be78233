/** The optimising schedule: prepares a kernel, ranks the schedules that suit it, and applies one. See `docs/passes.md`. */
import type { Optimisation, Schedule, ScheduleRequest } from '../../../format/src/contracts/schedule.js';
import { guarded, int } from '../ir/build.js';
import { needsUserGroups, normaliseIds, replaceBuiltins } from '../ir/ids.js';
import { hasLoops } from '../ir/loops.js';
import type { Block, IrKernel } from '../ir/nodes.js';
import { Memory } from '../loops/context.js';
import { straighten } from '../loops/straighten.js';
import { simplifyBlock } from '../simplify/index.js';
import { applySchedule, improveThread } from './apply.js';
import type { GpuContext } from './context.js';
import { assemble, layoutNote, oneItemEach } from './direct.js';
import { Grid } from './grid.js';
import { improveItem } from './item.js';
import { PassLog } from './pass-log.js';
import { type Ranges, rangesFor } from './range.js';
import { type Candidate, over, type Scheduled } from './scheduled.js';
import { schedulesFor } from './search/index.js';
import { subjectOf } from './subject.js';

export async function optimisedSchedule(
  kernel: IrKernel,
  { device, shape, scratchBytes }: ScheduleRequest,
  options: Optimisation,
): Promise<Scheduled> {
  const passes = new PassLog(
    kernel.keepsLoops ? [...options.disabled, 'unroll', 'scalarise', 'fuse', 'lengthen'] : options.disabled,
  );
  const userGroups = needsUserGroups(kernel.body);
  const context: GpuContext = {
    device,
    shape,
    axes: [0, 1, 2],
    memory: new Memory(kernel.body, options.arrays),
    userGroups,
    scratchBytes,
    enabled: passes.enabled,
    eager: options.eager === true,
    splits: options.splits,
    fastMath: kernel.options.fastMath === true,
  };
  const source = simplifyBlock(
    replaceBuiltins(normaliseIds(kernel.body, shape, userGroups), { globalSize: shape.size?.map(int) }),
  );
  const straight = simplifyBlock(passes.run('straighten', source, straighten));
  if (userGroups) return withUserGroups(kernel, straight, context, passes);

  const candidates = await candidatesFor(kernel, rangesFor(source, straight, context, passes), passes);
  const { schedule, apply } = pick(candidates, options.variant);
  // Tuning compiles what the guess interprets.
  const others = candidates.slice(kernel.mayBeInterpreted ? 0 : 1);
  return { ...apply(schedule), alternatives: others.map((each) => each.schedule) };
}

/** The likeliest winner first. */
async function candidatesFor(kernel: IrKernel, { alone, shared }: Ranges, passes: PassLog): Promise<Candidate[]> {
  const { item, context, launch } = alone;
  const subject = subjectOf(kernel, item, context, passes);
  const schedules = schedulesFor(subject.work.traits, subject.targets, context);
  const split = hasLoops((shared ?? alone).item) ? await import('./split/candidates.js') : undefined;
  const { candidates: inTeams, whyNot } = (shared && split?.inTeams(shared, subject, passes)) ?? {
    candidates: [],
    whyNot: shared ? 'there are no loops' : 'the items fill the device',
  };

  function apply(schedule: Schedule): Scheduled {
    for (const pass of ['split', 'balance'] as const)
      passes.note(pass, false, whyNot ?? 'a thread for each item was faster');
    return over(launch, applySchedule(schedule, subject, passes));
  }

  const inThreads = schedules.map((schedule) => ({ schedule, apply }));
  const ranked =
    whyNot === undefined ? [...inTeams, ...inThreads.slice(0, context.splits ? 0 : 1)] : [...inThreads, ...inTeams];
  return [...(split?.inRuns(alone, subject, passes) ?? []), ...ranked];
}

function withUserGroups(kernel: IrKernel, item: Block, context: GpuContext, passes: PassLog): Scheduled {
  const { shape } = context;
  const grid = new Grid(shape, context.axes, shape.localSize);
  const { position, exists } = grid.ownTile();
  const thread = guarded(exists, oneItemEach(improveItem(item, context, passes), grid, position, true));
  const body = improveThread(thread, context, passes);
  const notes = passes.notes('the kernel arranges its own groups');
  return assemble(kernel, body, grid, [layoutNote(grid, shape, true), ...notes]);
}

function pick(candidates: readonly Candidate[], wanted: Optimisation['variant']): Candidate {
  if (typeof wanted === 'number') return candidates[wanted % candidates.length] ?? candidates[0];
  return candidates.find(({ schedule }) => JSON.stringify(schedule) === JSON.stringify(wanted)) ?? candidates[0];
}
