/** The optimising schedule. `docs/passes.md` describes each pass; this file is their order. */
import {
  type Optimisation,
  PASS_NAMES,
  type PassName,
  type Schedule,
  type ScheduleRequest,
  shapeOf,
} from '../../../format/src/contracts/schedule.js';
import type { Launch } from '../../../format/src/formula.js';
import { chooseAxes } from '../analysis/axes.js';
import { guarded, int } from '../ir/build.js';
import { checkpoint } from '../ir/checkpoint.js';
import { needsUserGroups, normaliseIds, replaceBuiltins } from '../ir/ids.js';
import { hasLoops } from '../ir/loops.js';
import type { Block, IrKernel } from '../ir/nodes.js';
import { align } from '../loops/align.js';
import { Memory } from '../loops/context.js';
import { assumeInterior } from '../loops/interior.js';
import { itemOfWalker, lift } from '../loops/lift.js';
import { regroup, type Reshaped } from '../loops/regroup.js';
import { straighten } from '../loops/straighten.js';
import { simplifyBlock } from '../simplify/index.js';
import { applySchedule, improveThread, type Subject } from './apply.js';
import { findTargets } from './atomics/reducible.js';
import type { GpuContext } from './context.js';
import { assemble, layoutNote, oneItemEach } from './direct.js';
import { Grid } from './grid.js';
import { improveItem } from './item.js';
import { launchOver } from './launch.js';
import { PassLog } from './pass-log.js';
import type { Scheduled } from './scheduled.js';
import { schedulesFor } from './search/index.js';
import { traitsOf } from './search/traits.js';
import type { CutSum } from './split/index.js';
import { pad } from './staging/padding.js';
import type { Work } from './thread.js';

export async function optimisedSchedule(
  kernel: IrKernel,
  { device, shape, scratchBytes }: ScheduleRequest,
  options: Optimisation,
): Promise<Scheduled> {
  const passes = new PassLog(options.disabled);
  const userGroups = needsUserGroups(kernel.body);
  const memory = new Memory(kernel.body, options.arrays);
  const { enabled } = passes;
  const switches = {
    enabled,
    eager: options.eager === true,
    splits: options.splits,
    fastMath: kernel.options.fastMath === true,
  };
  let context: GpuContext = { device, shape, axes: [0, 1, 2], memory, userGroups, scratchBytes, ...switches };

  let source = simplifyBlock(
    replaceBuiltins(normaliseIds(kernel.body, shape, userGroups), { globalSize: shape.size?.map(int) }),
  );
  let item = simplifyBlock(passes.run('straighten', source, straighten));
  if (userGroups) return withUserGroups(kernel, item, context, passes);

  let launch: Launch | undefined;
  const reshape = (pass: PassName, rewrite: (body: Block, context: GpuContext) => Reshaped | string): boolean => {
    let isOrdered = false;
    item = passes.run(pass, item, (body) => {
      const outcome = rewrite(body, context);
      if (typeof outcome === 'string') return outcome;
      launch = launchOver(outcome.size);
      context = { ...context, shape: shapeOf(launch, true) };
      ({ isOrdered } = outcome);
      return outcome;
    });
    return isOrdered;
  };
  const isLiftedToTiles = reshape('lift', lift);
  const walkers = isLiftedToTiles ? undefined : launch;
  if (walkers) [source, context] = [item, { ...context, itemOf: itemOfWalker }];
  const ofSource = { ...context, axes: chooseAxes(source, context.shape) };
  if (!isLiftedToTiles && !reshape('unflatten', regroup))
    context = { ...context, axes: chooseAxes(item, context.shape) };
  item = improveItem(item, context, passes);
  // Beside a long loop, the stores do not count.
  if (!hasLoops(item)) reshape('align', align);
  const subject = subjectOf(kernel, item, context, passes);
  const alone = schedulesFor(subject.work.traits, subject.targets, context);

  const split = hasLoops(source) ? await import('./split/index.js') : undefined;
  const proposal = isLiftedToTiles ? undefined : split?.proposeTeams(source, subject.work.traits, ofSource);
  const {
    survey,
    schedules: inTeams,
    whyNot,
  } = proposal ?? {
    schedules: [] as Schedule[],
    whyNot: isLiftedToTiles ? 'the items fill the device' : 'there are no loops',
  };
  const cut =
    subject.work.traits.tiles === 'line' && enabled('split') && !options.splits && split?.cutSum(item, context);
  const inRuns = cut ? proposeRuns(kernel, cut, passes) : undefined;
  const others =
    whyNot === undefined ? [...inTeams, ...alone.slice(0, options.splits ? 0 : 1)] : [...alone, ...inTeams];
  const schedules = [...(inRuns?.schedules ?? []), ...others];
  const chosen = pick(schedules, options.variant);
  const alternatives = schedules.slice(1);
  if (inRuns && chosen.loop.runs) return { ...inRuns.apply(chosen), alternatives };
  if (split && survey && inTeams.includes(chosen)) {
    const own = passes.only('lift');
    const inOwnThreads = (body: Block, schedule: Schedule, rest: GpuContext): Scheduled =>
      applySchedule(schedule, subjectOf(kernel, improveItem(simplifyBlock(body), rest, own), rest, own), own);
    const shared = split.applySplit(chosen, { kernel, survey, context: ofSource, inOwnThreads }, own);
    return { ...shared, tiling: { ...shared.tiling, launch: shared.tiling.launch ?? walkers }, alternatives };
  }

  for (const pass of ['split', 'balance'] as const)
    passes.note(pass, false, whyNot ?? 'a thread for each item was faster');
  const scheduled = applySchedule(chosen, subject, passes);
  return { ...scheduled, tiling: { ...scheduled.tiling, launch }, alternatives };
}

function proposeRuns(
  kernel: IrKernel,
  { runs, first, follower }: CutSum,
  passes: PassLog,
): { schedules: Schedule[]; apply(schedule: Schedule): Scheduled } {
  const own = passes.only(...PASS_NAMES);
  const subject = subjectOf(kernel, first.item, first.context, own);
  const schedules = schedulesFor(subject.work.traits, subject.targets, first.context).slice(0, 2);
  const over = (launch: Launch, scheduled: Scheduled): Scheduled => ({
    ...scheduled,
    tiling: { ...scheduled.tiling, launch },
  });
  return {
    schedules: schedules.map((each) => ({ ...each, loop: { ...each.loop, runs } })),
    apply(schedule) {
      own.note('split', true, `the terms are summed in ${runs} runs, which a further dispatch adds up`);
      const later = passes.only();
      const finishing = applySchedule(
        follower.schedule,
        subjectOf(kernel, follower.item, follower.context, later),
        later,
      );
      return {
        ...over(first.launch, applySchedule(schedule, subject, own)),
        followers: [over(follower.launch, finishing)],
      };
    },
  };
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

function describeWork(item: Block, context: GpuContext, passes: PassLog): Work {
  const plain = { item, traits: traitsOf(item, context) };
  if (plain.traits.tiles === 'line') {
    const padded = context.enabled('pad') && context.enabled('tile') ? pad(item, context) : 'nothing is staged';
    if (typeof padded !== 'string') return { item, padded, traits: traitsOf(checkpoint(padded.body), context) };
    passes.note('pad', false, padded);
    return plain;
  }
  if (!context.enabled('interior')) return plain;
  const first = assumeInterior(item, context);
  const isFound = first.assumptions.length > 0;
  passes.note('interior', false, isFound ? 'a thread has one item' : 'no guard or clamp depends on the ids alone');
  if (!isFound) return plain;
  // Without clamps, more loops have a constant length, and their indexes show in turn.
  const { body, assumptions } = assumeInterior(improveItem(first.body, context, passes), context);
  const traits = traitsOf(body, context);
  // A thread at an edge would run its long loops once for each item, while the whole device waits.
  const onlyGuards = plain.traits.hasUniformLoops && !plain.traits.divergent && traits.work > plain.traits.work * 0.9;
  return onlyGuards ? plain : { item, interior: { body, assumptions: [...first.assumptions, ...assumptions] }, traits };
}

function pick(schedules: readonly Schedule[], wanted: Optimisation['variant']): Schedule {
  if (typeof wanted === 'number') return schedules[wanted % schedules.length] ?? schedules[0];
  return schedules.find((each) => JSON.stringify(each) === JSON.stringify(wanted)) ?? schedules[0];
}

function subjectOf(kernel: IrKernel, item: Block, context: GpuContext, passes: PassLog): Subject {
  const found = context.enabled('reduce') ? findTargets(item, context) : '';
  if (typeof found === 'string') passes.note('reduce', false, found);
  const { body, targets } = typeof found === 'string' ? { body: item, targets: [] } : found;
  return { kernel, work: describeWork(body, context, passes), targets, context };
}
