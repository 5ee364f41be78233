/** The optimising schedule. `docs/passes.md` describes each pass; this file is their order. */
import {
  mapTriple,
  type Optimisation,
  type ScheduleRequest,
  shapeOf,
  type Variant,
} from '../../../format/src/contracts/schedule.js';
import type { Launch } from '../../../format/src/formula.js';
import { chooseAxes } from '../analysis/axes.js';
import { builtin, countUp, guarded, int, named, op, plus, times, unsigned } from '../ir/build.js';
import { needsUserGroups, normaliseIds, replaceBuiltins } from '../ir/ids.js';
import type { Block, Expr, IrKernel, Stmt } from '../ir/nodes.js';
import type { GpuContext } from './context.js';
import { Memory } from '../loops/context.js';
import { PassLog } from './pass-log.js';
import { share } from '../loops/share.js';
import { straighten } from '../loops/straighten.js';
import { simplifyBlock } from '../simplify/index.js';
import { Reduction } from './atomics/reduce.js';
import { findTargets } from './atomics/reducible.js';
import { batchChecks } from './batch-checks.js';
import { assemble, layoutNote, oneItemEach } from './direct.js';
import { Grid, product } from './grid.js';
import { assumeInterior } from '../loops/interior.js';
import { improveItem } from './item.js';
import type { Schedule } from './scheduled.js';
import { traitsOf } from './search/traits.js';
import { variantsFor } from './search/variants.js';
import { rolesOf } from './staging/roles.js';
import { ThreadBuilder, type Work } from './thread.js';
import { unflatten } from '../loops/unflatten.js';
import { vectorise } from './vectorise.js';

/** Software adapters take about a millisecond to compile each word of group memory. */
const SOFTWARE_GROUP_BYTES = 3072;

export function optimisedSchedule(
  kernel: IrKernel,
  { device, shape }: ScheduleRequest,
  options: Optimisation,
): Schedule {
  const passes = new PassLog(options.disabled);
  const userGroups = needsUserGroups(kernel.body);
  const memory = new Memory(kernel.body, options.arrays);
  const { enabled } = passes;
  const switches = { enabled, eager: options.eager === true, fastMath: kernel.options.fastMath === true };
  let context: GpuContext = { device, shape, axes: [0, 1, 2], memory, userGroups, ...switches };

  let item = replaceBuiltins(normaliseIds(kernel.body, shape, userGroups), { globalSize: shape.size?.map(int) });
  item = simplifyBlock(passes.run('straighten', simplifyBlock(item), straighten));
  if (userGroups) return withUserGroups(kernel, item, context, passes);

  let launch: Launch | undefined;
  item = passes.run('unflatten', item, (body) => {
    const outcome = unflatten(body, context);
    if (typeof outcome !== 'string') launch = outcome.launch;
    return outcome;
  });
  if (launch) context = { ...context, shape: shapeOf(launch, true) };
  context = { ...context, axes: chooseAxes(item, context.shape) };
  const scheduled = withOwnGroups(kernel, improveItem(item, context, passes), context, passes, options.variant);
  return { ...scheduled, tiling: { ...scheduled.tiling, launch } };
}

/** The passes on one thread's code. */
function improveThread(thread: Block, context: GpuContext, passes: PassLog): Block {
  const shared = passes.run('share', simplifyBlock(thread), (body) => share(body, context));
  return simplifyBlock(passes.run('vectorise', shared, (body) => vectorise(body, context)));
}

function withUserGroups(kernel: IrKernel, item: Block, context: GpuContext, passes: PassLog): Schedule {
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
  if (!context.enabled('interior') || plain.traits.tiles === 'line') return plain;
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

function pickVariant(variants: readonly Variant[], wanted: Optimisation['variant']): Variant {
  if (typeof wanted === 'number') return variants[wanted % variants.length] ?? variants[0];
  return variants.find((each) => JSON.stringify(each) === JSON.stringify(wanted)) ?? variants[0];
}

function gridFor({ threads, items }: Variant, { shape, axes }: GpuContext): Grid {
  const byDimension = (pair: Variant['threads']) => mapTriple((d) => pair[axes.indexOf(d)] ?? 1);
  return new Grid(shape, axes, byDimension(threads), byDimension(items));
}

/** Each of `groups` workgroups takes every `groups`-th tile. */
function everyTile(grid: Grid, groups: number, work: (position: readonly Expr[]) => Block): Block {
  const head: Stmt[] = [];
  const own = builtin('workgroupId');
  const left = op('sub', plus(grid.allTiles(), int(groups - 1)), own);
  const rounds = named('tiles', unsigned('div', left, int(groups)), head);
  return [...head, ...countUp('tile', int(0), rounds, (round) => work(grid.tileAt(plus(times(round, groups), own))))];
}

function withOwnGroups(
  kernel: IrKernel,
  item: Block,
  context: GpuContext,
  passes: PassLog,
  wanted: Optimisation['variant'],
): Schedule {
  const found = context.enabled('reduce') ? findTargets(item, context) : '';
  const { body: marked, targets } = typeof found === 'string' ? { body: item, targets: [] } : found;
  const work = describeWork(marked, context, passes);
  const variants = variantsFor(work.traits, targets, context);
  const variant = pickVariant(variants, wanted);
  const grid = gridFor(variant, context);

  const { software, maxGroupBytes } = context.device;
  const reduction = new Reduction(targets, grid, context, software ? SOFTWARE_GROUP_BYTES : maxGroupBytes);
  const whyNot = typeof found === 'string' ? found : 'the bins would not fit in group memory';
  passes.note('reduce', reduction.text !== undefined, reduction.text ?? whyNot);
  noteChoices(variant, work, passes);

  const atTile = (position: readonly Expr[]): Block =>
    new ThreadBuilder(work, variant, grid, position, context, passes).build(reduction);
  const groups = reduction.spansTiles ? variant.groups : undefined;
  const { position, exists } = grid.ownTile();
  const tiles = groups ? everyTile(grid, groups, atTile) : guarded(exists, atTile(position));
  const thread = improveThread([...reduction.opening, ...tiles, ...reduction.closing], context, passes);
  const body = batchChecks(thread);

  const notes = [layoutNote(grid, context.shape, false), ...passes.notes('it would not pay here')];
  const workgroupSize = [rolesOf(variant).size, 1, 1] as const;
  const scheduled = { ...assemble(kernel, body, grid, notes), workgroupSize, alternatives: variants.slice(1) };
  return { ...scheduled, tiling: { ...scheduled.tiling, mostGroups: groups } };
}

/** Notes for what the choice of variant has settled. A pass that goes on to fire replaces its own. */
function noteChoices({ items }: Variant, { traits }: Work, passes: PassLog): void {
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
