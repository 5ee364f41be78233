/** Applies a schedule in which an item is more than one thread. */
import { type Balance, type Schedule, type Teams, type Tiling } from '../../../../format/src/contracts/schedule.js';
import { allOf, builtin, guarded, int, named, op, plus, times, TRUE, unsigned } from '../../ir/build.js';
import { DIMENSIONS } from '../../ir/ids.js';
import type { Block, Expr, IrKernel, Stmt } from '../../ir/nodes.js';
import { everyTile, gridFor } from '../apply.js';
import type { GpuContext } from '../context.js';
import { assemble } from '../direct.js';
import { type Grid, product } from '../grid.js';
import { launchOver } from '../launch.js';
import type { PassLog } from '../pass-log.js';
import type { Scheduled } from '../scheduled.js';
import { Queues } from './balance.js';
import { type Task, TeamKernels, type Tier } from './kernels.js';
import { Mailboxes } from './program.js';
import type { Survey } from './survey.js';
import type { Team } from './team.js';

/** Groups that each take many tasks: as many as a large device holds at once. */
const RESIDENT_GROUPS = { hardware: 1024, software: 8 };

export interface SplitSubject {
  readonly kernel: IrKernel;
  readonly survey: Survey;
  readonly context: GpuContext;
  /** Applies a schedule in which a thread has one item. */
  readonly inOwnThreads: (item: Block, schedule: Schedule, context: GpuContext) => Scheduled;
}

const residentGroups = ({ device }: GpuContext): number => RESIDENT_GROUPS[device.software ? 'software' : 'hardware'];

/** For the totals of teams whose queues and exchanges take that memory. */
const withoutScratch = (context: GpuContext): GpuContext => ({ ...context, scratchBytes: 0 });

/** So many groups, whatever the call's launch. */
function fixedGroups(count: number): Tiling {
  return { axes: DIMENSIONS, tile: [1, 1, 1], launch: launchOver([count, 1, 1]) };
}

/** The item of a team in the tile at this position. */
function taskAt(grid: Grid, position: readonly Expr[], team: Team, into: Stmt[]): Task {
  const places = grid.threadPosition(team.index);
  const offsets = DIMENSIONS.map((d) => named(`item${d}`, plus(times(position[d], grid.tile[d]), places[d]), into));
  return {
    ids: DIMENSIONS.map((d) => named(`id${d}`, plus(grid.start(d), offsets[d]), into)),
    exists: allOf(DIMENSIONS.map((d) => (grid.ragged(d) ? op('below', offsets[d], grid.extent(d)) : TRUE))),
  };
}

function applyTeams(
  schedule: Schedule,
  { threads, groups, across }: Teams,
  { kernel, survey, context }: SplitSubject,
  passes: PassLog,
): Scheduled {
  const grid = gridFor(schedule, context);
  const teams = product(grid.threads);
  const own = groups > 1 ? withoutScratch(context) : context;
  const kernels = new TeamKernels(kernel, survey, teams * threads, schedule.loop.unroll, own, passes);
  const mostGroups = groups === 1 && kernels.keepsTotals ? residentGroups(context) : undefined;
  const { extent, size, whole } = context.shape;
  const mostTiles = product(DIMENSIONS.map((d) => Math.ceil((whole && size ? size : extent)[d] / grid.tile[d])));
  const mailboxes = new Mailboxes(mostTiles * teams * groups);

  function inGroups(team: Team, run: (task: Task) => Block): Block {
    const atTile = (position: readonly Expr[]): Block => {
      const head: Stmt[] = [];
      const code = run(taskAt(grid, position, team, head));
      return [...head, ...code];
    };
    team.group.isBusy = mostGroups !== undefined;
    const { position, exists } = grid.ownTile();
    return mostGroups ? everyTile(grid, mostGroups, atTile) : guarded(exists, atTile(position));
  }

  /** The first groups take the first part of each tile, so a phase for those alone is a shorter dispatch. */
  function acrossGroups(team: Team, run: (task: Task) => Block): Block {
    const [head, inside]: Stmt[][] = [[], []];
    const tile = named('tile', unsigned('rem', builtin('workgroupId'), int(mostTiles)), head);
    const part = named('part', unsigned('div', builtin('workgroupId'), int(mostTiles)), head);
    const first = named('firstPart', times(plus(times(tile, teams), team.index), groups), inside);
    const code = run({
      ...taskAt(grid, grid.tileAt(tile), team, inside),
      spread: { part, parts: int(groups), first, mailboxes },
    });
    return [...head, ...guarded(whole && size ? TRUE : op('lt', tile, grid.allTiles()), [...inside, ...code])];
  }

  const tier: Tier = { threads, isAcross: across, spreads: groups > 1, tasks: groups > 1 ? acrossGroups : inGroups };
  const [first, ...followers] = kernels.build([tier], (_, isSpread) =>
    groups > 1 ? fixedGroups(mostTiles * (isSpread ? groups : 1)) : { ...grid.tiling, mostGroups },
  );
  const who = groups > 1 ? `${groups} groups of ${threads} threads` : `${threads} threads`;
  passes.note('split', true, `${who} share an item's ${kernels.describe([tier])}`);
  passes.note('balance', false, 'every item gets as many threads');
  const neighbours = across ? `differ in id ${context.axes[0]}` : 'take neighbouring iterations';
  const layout = {
    pass: 'layout',
    fired: true,
    text: `groups of ${teams * threads} threads; neighbours ${neighbours}`,
  } as const;
  const { kernel: noted, notes } = assemble(kernel, first.kernel.body, grid, [
    layout,
    ...passes.notes('threads share each item'),
  ]);
  return { ...first, kernel: noted, notes, followers };
}

function applyBalance(
  schedule: Schedule,
  balance: Balance,
  { kernel, survey, context, inOwnThreads }: SplitSubject,
  passes: PassLog,
): Scheduled {
  const { short, threads, long, groupSize, part } = balance;
  const queues = new Queues(survey, balance, context);
  const kernels = new TeamKernels(kernel, survey, groupSize, schedule.loop.unroll, withoutScratch(context), passes);
  const groups = part ? residentGroups(context) : Math.min(residentGroups(context), product(context.shape.extent));
  const tiers = queues.tiers(groups, groupSize);
  const followers = kernels.build(tiers, () => fixedGroups(groups));
  const longest = part ? `a group for each ${part}` : 'a group';
  passes.note('split', true, `the threads of a queued item share its ${kernels.describe(tiers)}`);
  passes.note(
    'balance',
    true,
    `an item gets a thread for up to ${short} iterations, ${threads} threads for up to ${long}, and else ${longest}`,
  );
  // The queues and the exchanges between groups may take half of the scratch memory.
  const rest = { ...context, scratchBytes: context.scratchBytes! / 2 };
  const first = inOwnThreads(
    queues.sorting(schedule.loop.unroll, schedule.range[0].lanes > 1),
    { ...schedule, loop: { unroll: 1, staged: 0 } },
    rest,
  );
  return { ...first, followers: [...(first.followers ?? []), ...followers] };
}

export function applySplit(schedule: Schedule, subject: SplitSubject, passes: PassLog): Scheduled {
  const { teams, balance } = schedule.loop;
  return balance ? applyBalance(schedule, balance, subject, passes) : applyTeams(schedule, teams!, subject, passes);
}
