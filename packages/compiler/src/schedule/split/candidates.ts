/** The schedules in which an item is more than one thread. Only kernels with loops load this. */
import { PASS_NAMES, type Schedule } from '../../../../format/src/contracts/schedule.js';
import type { Block } from '../../ir/nodes.js';
import { simplifyBlock } from '../../simplify/index.js';
import { applySchedule, type Subject } from '../apply.js';
import type { GpuContext } from '../context.js';
import { improveItem } from '../item.js';
import type { PassLog } from '../pass-log.js';
import type { Ranged } from '../range.js';
import { type Candidate, over, type Scheduled } from '../scheduled.js';
import { schedulesFor } from '../search/index.js';
import { proposeTeams } from '../search/rules/teams.js';
import { subjectOf } from '../subject.js';
import { applySplit } from './index.js';
import { cutSum } from './terms.js';

/** `whyNot` is set where a thread for each item, as in `subject`, is likelier to win. */
export function inTeams(
  { item, context, launch }: Ranged,
  { kernel, work }: Subject,
  passes: PassLog,
): { candidates: Candidate[]; whyNot?: string } {
  const { schedules, survey, whyNot } = proposeTeams(item, work.traits, context);
  const own = passes.only('lift');
  const inOwnThreads = (body: Block, schedule: Schedule, rest: GpuContext): Scheduled =>
    applySchedule(schedule, subjectOf(kernel, improveItem(simplifyBlock(body), rest, own), rest, own), own);
  const apply = (schedule: Schedule): Scheduled =>
    over(launch, applySplit(schedule, { kernel, survey: survey!, context, inOwnThreads }, own));
  return { candidates: schedules.map((schedule) => ({ schedule, apply })), whyNot };
}

/** For a product with too few tiles: its terms in runs, which a follower adds up. */
export function inRuns({ item, context }: Ranged, { kernel, work }: Subject, passes: PassLog): Candidate[] {
  const cut = work.traits.tiles === 'line' && passes.enabled('split') && !context.splits && cutSum(item, context);
  if (!cut) return [];
  const { runs, first, follower } = cut;
  const own = passes.only(...PASS_NAMES);
  const subject = subjectOf(kernel, first.item, first.context, own);

  function apply(schedule: Schedule): Scheduled {
    own.note('split', true, `the terms are summed in ${runs} runs, which a further dispatch adds up`);
    const later = passes.only();
    const finishing = subjectOf(kernel, follower.item, follower.context, later);
    const followers = [over(follower.launch, applySchedule(follower.schedule, finishing, later))];
    return { ...over(first.launch, applySchedule(schedule, subject, own)), followers };
  }

  const schedules = schedulesFor(subject.work.traits, subject.targets, first.context).slice(0, 2);
  return schedules.map((each) => ({ schedule: { ...each, loop: { ...each.loop, runs } }, apply }));
}
