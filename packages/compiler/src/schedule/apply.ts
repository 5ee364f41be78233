/** Applies a schedule: from one item's code to one thread's. It decides nothing that `search/` could. */
import { mapTriple, type RangeAxis, type Schedule } from '../../../format/src/contracts/schedule.js';
import { shareQuotients } from '../analysis/quotients.js';
import { builtin, countUp, guarded, int, named, op, plus, times, unsigned } from '../ir/build.js';
import type { Block, Expr, IrKernel, Stmt } from '../ir/nodes.js';
import { share } from '../loops/share.js';
import { simplifyBlock } from '../simplify/index.js';
import { Reduction } from './atomics/reduce.js';
import type { AtomicGroup } from './atomics/reducible.js';
import { batchChecks } from './batch-checks.js';
import type { GpuContext } from './context.js';
import { assemble, layoutNote } from './direct.js';
import { Grid, product } from './grid.js';
import type { PassLog } from './pass-log.js';
import { sharePrivateArrays } from './private-bytes.js';
import type { Scheduled } from './scheduled.js';
import { rolesOf } from './staging/roles.js';
import { ThreadBuilder, type Work } from './thread.js';
import { vectorise } from './vectorise.js';

/** Software adapters take about a millisecond to compile each word of group memory. */
const SOFTWARE_GROUP_BYTES = 3072;

/** What a schedule is applied to. */
export interface Subject {
  readonly kernel: IrKernel;
  readonly work: Work;
  /** The atomics of `work` that may be combined. */
  readonly targets: readonly AtomicGroup[];
  readonly context: GpuContext;
}

export function applySchedule(schedule: Schedule, subject: Subject, passes: PassLog): Scheduled {
  const { kernel, work, targets, context } = subject;
  const grid = gridFor(schedule, context);
  const { software, maxGroupBytes } = context.device;
  const reduction = new Reduction(targets, grid, context, software ? SOFTWARE_GROUP_BYTES : maxGroupBytes);
  if (targets.length > 0)
    passes.note('reduce', reduction.text !== undefined, reduction.text ?? 'the bins would not fit in group memory');
  noteChoices(schedule, work, passes);

  const atTile = (position: readonly Expr[]): Block =>
    new ThreadBuilder(work, schedule, grid, position, context, passes).build(reduction);
  const groups = reduction.spansTiles ? schedule.groups : undefined;
  const { position, exists } = grid.ownTile();
  const tiles = groups ? everyTile(grid, groups, atTile) : guarded(exists, atTile(position));
  const thread = improveThread([...reduction.opening, ...tiles, ...reduction.closing], context, passes);

  const notes = [layoutNote(grid, context.shape, false), ...passes.notes('it would not pay here')];
  return {
    ...assemble(kernel, batchChecks(thread), grid, notes),
    workgroupSize: [rolesOf(product(grid.threads), schedule.loop).size, 1, 1],
    tiling: { ...grid.tiling, mostGroups: groups },
    followers: reduction.followers(kernel),
  };
}

/** The passes on one thread's code. */
export function improveThread(thread: Block, context: GpuContext, passes: PassLog): Block {
  const shared = passes.run('share', shareQuotients(simplifyBlock(thread)), (body) => share(body, context));
  return sharePrivateArrays(simplifyBlock(passes.run('vectorise', shared, (body) => vectorise(body, context))));
}

export function gridFor({ range }: Schedule, { shape, axes }: GpuContext): Grid {
  const byDimension = (factor: (axis: RangeAxis) => number) => mapTriple((d) => factor(range[axes.indexOf(d)]));
  return new Grid(
    shape,
    axes,
    byDimension(({ threads }) => threads),
    byDimension(({ steps, lanes }) => steps * lanes),
  );
}

/** Each of `groups` workgroups takes every `groups`-th tile. */
export function everyTile(grid: Grid, groups: number, work: (position: readonly Expr[]) => Block): Block {
  const head: Stmt[] = [];
  const own = builtin('workgroupId');
  const left = op('sub', plus(grid.allTiles(), int(groups - 1)), own);
  const rounds = named('tiles', unsigned('div', left, int(groups)), head);
  return [...head, ...countUp('tile', int(0), rounds, (round) => work(grid.tileAt(plus(times(round, groups), own))))];
}

/** Notes for what the schedule has settled. A pass that goes on to fire replaces its own. */
function noteChoices({ range }: Schedule, { traits }: Work, passes: PassLog): void {
  const items = range.slice(0, 2).map(({ steps, lanes }) => steps * lanes);
  const coarse = product(items) > 1;
  const whyNot = traits.divergent
    ? 'items loop for different lengths'
    : 'the items are too few or too large to combine';
  passes.note('coarsen', coarse, coarse ? `${items.join(' x ')} items a thread` : whyNot);
  const shared = traits.tiles
    ? 'the cache serves the shared loads'
    : 'no loop that all items run in step has loads that they share';
  passes.note('tile', false, shared);
  if (!traits.hasLongLoops)
    passes.note('lengthen', false, 'no innermost loop reads memory and has one length for all items');
}
