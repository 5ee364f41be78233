/** When several threads should share an item, and how many. */
import {
  type Balance,
  mapTriple,
  powerOfTwoAbove,
  type Schedule,
  type Teams,
} from '../../../../../format/src/contracts/schedule.js';
import type { Block } from '../../../ir/nodes.js';
import { arraysOf } from '../../../ir/walk.js';
import type { GpuContext } from '../../context.js';
import { spreadThreads } from '../../direct.js';
import { product } from '../../grid.js';
import { BIN_BYTES } from '../../split/kernels.js';
import { MAX_SLOTS } from '../../split/rows.js';
import { VECTOR } from '../../split/shared-loop.js';
import { itemCount, type SharedLoop, survey, type Survey, wordsToMerge } from '../../split/survey.js';
import { Group, lanesFor } from '../../split/team.js';
import { bytesOf } from '../../split/team-arrays.js';
import { LOCKSTEP } from '../../staging/roles.js';
import { FULL_THREADS } from '../space.js';
import type { Traits } from '../traits.js';

const GROUP = 256;
/** The smallest group in which subgroups are surely whole, and the largest whose threads have the registers for a row. */
const [SMALL_GROUP, LARGE_GROUP] = [128, 512];
/** Iterations for a thread: four vectors in flight, and one at the least. */
const [AMPLE_SHARE, LEAST_SHARE] = [16, 4];
const UNROLL = 4;
const LONG_LOOP = 128;
/** What merging a loop's parts costs each thread, and the least work for which one is worth starting. */
const [MERGING, THREAD_WORK] = [40, 160];
/** By this much, accesses one way are more scattered than the other way for a whole array. */
const SCATTERED = 16;
/** Fewer items leave a device idle: by how their loads are shared, since group memory feeds few threads well. */
const FEW_ITEMS = { running: 2048, line: 4097, own: 2 ** 13, whole: 2 ** 14, none: 2 ** 15, software: 64 };
/** The most groups for one item, and for all. */
const [MAX_GROUPS, MAX_DISPATCH] = [1024, 2 ** 15];
/** Bounds on the scratch memory that the exchanges between groups take. */
const [MAX_EXCHANGES, MAX_WORDS] = [6, 10];
/** The most that a loop with running totals has. */
const RUNNING_EXCHANGES = 4;

/** No row can be long in a shorter array, and none needs several groups in one shorter than the second. */
const [BALANCED_LENGTH, SPREAD_LENGTH] = [2048, 2 ** 16];
/** An uneven loop with this much less work than another is left to go with that one. */
const MINOR = 16;
const MAX_ITEMS = 2 ** 30;

export interface Proposal {
  /** The likeliest winner first. */
  readonly schedules: readonly Schedule[];
  /** Why a thread for each item is likelier still, if it is. */
  readonly whyNot?: string;
  /** What the schedules are applied to. */
  readonly survey?: Survey;
}

const clamp = (value: number, least: number, most: number): number => Math.max(least, Math.min(most, value));
const powerOfTwoBelow = (value: number): number => 2 ** Math.floor(Math.log2(Math.max(1, value)));

class Proposer {
  readonly #loops: readonly SharedLoop[];
  readonly #main: SharedLoop;
  readonly #items: number;
  /** An item's work in its shared loops, and what each of its threads does besides. */
  readonly #work: number;
  readonly #overhead: number;

  constructor(
    private readonly survey: Survey,
    private readonly traits: Traits,
    private readonly context: GpuContext,
  ) {
    const loops = (this.#loops = [...survey.loops.values()]);
    this.#main = loops.reduce((a, b) => (b.work > a.work ? b : a));
    this.#items = context.eager ? Infinity : itemCount(context);
    this.#work = loops.reduce((sum, { work }) => sum + work, 0);
    this.#overhead = survey.work - this.#work + loops.reduce((sum, { runs }) => sum + MERGING * runs, 0);
  }

  propose(): Proposal {
    const fitting = (schedules: readonly (Schedule | undefined)[]): Schedule[] =>
      schedules.filter((each) => each !== undefined);
    const forced = this.context.splits ? fitting(this.#everyKind()) : [];
    if (forced.length > 0) return { schedules: forced };
    const isUneven = this.#loops.some((each) => each.isUneven && each.work >= this.#main.work / MINOR);
    const whyNot = this.#loops.some(({ contends }) => contends)
      ? 'its threads would contend for one element'
      : isUneven
        ? this.#whyNotBalanced()
        : this.#whyNotTeams();
    const isPlausible = !whyNot || (!isUneven && this.#items <= FULL_THREADS);
    const schedules = fitting(!isPlausible ? [] : isUneven ? this.#balanced() : this.#inTeams());
    if (whyNot) return { schedules: schedules.slice(0, 1), whyNot };
    return {
      schedules,
      whyNot: schedules.length > 0 ? undefined : "an item's results and arrays would not fit in group memory",
    };
  }

  /** Whether several groups can share an item: all that lasts from one dispatch to the next must fit in scratch memory. */
  get #maySpread(): boolean {
    const { survey, context } = this;
    const isFlat =
      this.#loops.every(({ isNested }) => !isNested) && !arraysOf(survey.item).some(({ space }) => space === 'private');
    const exchanges = this.#loops.reduce((sum, { isRunning }) => sum + (isRunning ? RUNNING_EXCHANGES : 1), 0);
    return isFlat && !!context.scratchBytes && exchanges <= MAX_EXCHANGES && wordsToMerge(survey) <= MAX_WORDS;
  }

  /** Each item walks a row of its own, so that a thread for each would scatter a group's accesses. */
  get #hasRows(): boolean {
    const { along, across, isInnermost, isNested, isRunning, stores } = this.#main;
    return (isInnermost || stores) && !isNested && !isRunning && across - along >= SCATTERED;
  }

  #whyNotTeams(): string | undefined {
    const { tiles, tilesAllLoads, loopWeight } = this.traits;
    const { trips, stores, isRunning } = this.#main;
    const { device, eager } = this.context;
    if (this.#mostThreads < 2 || this.#work < this.survey.work / 2)
      return "most of an item's work is in no loop that can be shared";
    // Each use of an array in common costs the team a barrier.
    const isBrief = trips < LONG_LOOP || this.#loops.some((each) => each.isNested && each.trips < LONG_LOOP);
    if (this.survey.arrays.length > 0 && !this.survey.hasBatches && isBrief) return 'the loops are short';
    const areFew = this.#items < FEW_ITEMS[device.software ? 'software' : isRunning ? 'running' : (tiles ?? 'none')];
    if (areFew && (tiles === 'line' ? trips >= 1024 : trips >= LONG_LOOP || (trips >= 16 && this.#work >= 2000)))
      return undefined;
    if (!this.#hasRows || tiles === 'line' || (device.software && !eager))
      return areFew ? 'the loops are short' : 'the items fill the device';
    const isStaged =
      tiles === 'own' &&
      tilesAllLoads &&
      this.#loops.length === 1 &&
      (loopWeight < 30 || this.#items >= FULL_THREADS / 2);
    if (isStaged) return 'the items fill the device, and their rows pass through group memory';
    return trips > 64 || (trips >= 32 && (stores || this.#loops.some((each) => each.stores)))
      ? undefined
      : 'the rows are short';
  }

  /** Each thread repeats the code between the loops, which costs nothing only while the device has room. */
  get #mostThreads(): number {
    return powerOfTwoBelow(
      Math.min(this.#main.trips / 2, Math.max(FULL_THREADS / 2 / this.#items, this.#work / this.#overhead)),
    );
  }

  #inTeams(): (Schedule | undefined)[] {
    const { trips, along, across, isInnermost } = this.#main;
    const { axes, shape, device } = this.context;
    const items = itemCount(this.context);
    const full = device.software ? FULL_THREADS / 128 : FULL_THREADS;
    const groupsFor = (threads: number, teams: number): number => {
      const useful = Math.min(this.#work / (threads * THREAD_WORK), trips / threads);
      const isWorth = this.#maySpread && this.#items * threads <= full && useful >= 4 * this.#loops.length;
      return isWorth
        ? powerOfTwoBelow(Math.min((4 * full) / (items * threads), useful, MAX_GROUPS, (MAX_DISPATCH * teams) / items))
        : 1;
    };
    // The leaders are then neighbours, and add up their terms side by side.
    if (this.survey.hasBatches)
      return [2, 1].map((factor) =>
        this.#teams({ threads: clamp(factor * this.#mostThreads, 2, 64), groups: 1, across: true }, GROUP),
      );
    if (along - across >= SCATTERED && shape.extent[axes[0]] > 1) {
      const teams = Math.min(32, shape.extent[axes[0]]);
      const threads = GROUP / teams;
      const groups = groupsFor(threads, teams);
      return [
        this.#teams({ threads, groups, across: true }, GROUP),
        this.#teams({ threads: 4 * threads, groups: 1, across: true }, GROUP),
      ];
    }
    const filling = Math.min(full / this.#items, isInnermost ? trips / LEAST_SHARE : trips);
    // An iteration that holds a loop is work enough for a thread.
    const forRow = isInnermost ? trips / AMPLE_SHARE : Math.min(trips, SMALL_GROUP);
    const wanted = powerOfTwoAbove(Math.ceil(Math.max(this.#hasRows ? forRow : 2, filling)));
    const holdsRows = this.#loops.length > 1 && trips > GROUP * MAX_SLOTS && trips <= LARGE_GROUP * MAX_SLOTS;
    const threads = clamp(wanted, 2, Math.min(holdsRows ? LARGE_GROUP : GROUP, Math.max(2, this.#mostThreads)));
    const groups = threads === GROUP ? groupsFor(threads, 1) : 1;
    return [
      this.#teams({ threads, groups }),
      ...(groups > 1 ? [this.#teams({ threads, groups: groups / 2 })] : []),
      ...[threads / 2, threads * 2].map((other) =>
        other >= 2 && other <= LARGE_GROUP && groups === 1 ? this.#teams({ threads: other, groups }) : undefined,
      ),
    ];
  }

  #whyNotBalanced(): string | undefined {
    const { device, eager, enabled, scratchBytes, shape } = this.context;
    const uneven = this.#loops.filter(({ isUneven }) => isUneven);
    if (!enabled('balance')) return 'the items differ in length, and balancing is switched off';
    if (device.software && !eager) return 'a software adapter has few threads to wait';
    if (!eager && uneven.every(({ longest }) => longest < BALANCED_LENGTH))
      return 'the arrays are too short for any item to be long';
    if (this.traits.tiles === 'line') return 'the items share the loads of their longest loop';
    return scratchBytes && product(shape.extent) <= MAX_ITEMS ? undefined : 'there is no room for queues';
  }

  #balanced(): (Schedule | undefined)[] {
    const uneven = this.#loops.filter(({ isUneven }) => isUneven);
    const { trips, along, across, longest, work } = uneven.reduce((a, b) => (b.work > a.work ? b : a));
    const isMiddling = trips > 16 && trips <= 96;
    const threads = isMiddling ? 8 : 32;
    // Neighbours that walk together, as the columns of one sparse row do, lose that in a team.
    const walkTogether = along - across >= SCATTERED;
    const lanes = walkTogether && this.#mayInterleave ? VECTOR : 1;
    const least = walkTogether ? 128 : trips > 16 ? 8 : 32;
    const repaying = powerOfTwoAbove(Math.ceil((threads * (this.survey.work - this.#work)) / (4 * (work / trips))));
    const short = Math.max(least, repaying);
    const part = this.#maySpread && longest >= SPREAD_LENGTH ? GROUP * AMPLE_SHARE : undefined;
    const balance = { short, threads, long: Math.max(64 * threads, 2 * short), groupSize: GROUP, part };
    return [
      balance,
      { ...balance, short: 4 * short, long: 4 * balance.long },
      { ...balance, threads: 40 - threads },
    ].map((each) => this.#balance(each, lanes));
  }

  /** Whether neighbours along the first axis are many, and have loops of one length. */
  get #mayInterleave(): boolean {
    const { axes, shape } = this.context;
    return shape.extent[axes[0]] >= 4 * VECTOR && this.#loops.every(({ differsAlongAxis }) => !differsAlongAxis);
  }

  /** One of each kind, with limits so low that small tests cross them. */
  #everyKind(): (Schedule | undefined)[] {
    const size = this.context.device.subgroups ? SMALL_GROUP : 32;
    const balance = { short: 3, threads: 4, long: 20, groupSize: size };
    const mayQueue = this.context.scratchBytes && this.context.enabled('balance') && !this.survey.hasBatches;
    return [
      this.#teams({ threads: 4, groups: 1 }, size),
      mayQueue
        ? this.#balance({ ...balance, part: this.#maySpread ? 40 : undefined }, this.#mayInterleave ? VECTOR : 1)
        : undefined,
      this.#teams({ threads: size, groups: 1 }, size),
      this.#teams({ threads: 8, groups: this.#maySpread ? 3 : 1 }, size),
      this.#teams({ threads: 16, groups: this.#maySpread && itemCount(this.context) % 2 ? 2 : 1, across: true }, size),
    ];
  }

  /** The largest group, up to this size, that the device can run. */
  #groupFor(wanted: number, usesSubgroups: boolean): number | undefined {
    const { device } = this.context;
    const words = wordsToMerge(this.survey);
    for (let size = Math.min(wanted, powerOfTwoBelow(device.maxThreads)); size >= LOCKSTEP; size /= 2) {
      const lanes = usesSubgroups ? lanesFor(size, device) : 1;
      const hasRoom = 4 * Group.cellsFor(size, lanes, words) <= device.maxGroupBytes / 2;
      if (hasRoom && this.#leastThreads(size) <= size) return size;
    }
    return undefined;
  }

  /** Smaller teams would be so many in a group of this size that their arrays would not fit. */
  #leastThreads(size: number): number {
    const teams = Math.floor((this.context.device.maxGroupBytes / 2 - 2 * BIN_BYTES) / bytesOf(this.survey.arrays));
    return this.survey.arrays.length === 0 ? 1 : teams < 1 ? Infinity : size / Math.min(size, powerOfTwoBelow(teams));
  }

  #scheduleOf(items: number, loop: Schedule['loop'], lanes = 1): Schedule {
    const { axes, shape } = this.context;
    const extent = mapTriple((d) => (d === axes[0] ? Math.ceil(shape.extent[d] / lanes) : shape.extent[d]));
    const threads = spreadThreads(items, items, axes, extent);
    const axisAt = (axis: number) => ({
      dimension: axes[axis],
      threads: threads[axes[axis]],
      steps: 1,
      lanes: axis === 0 ? lanes : 1,
    });
    return { range: [axisAt(0), axisAt(1), axisAt(2)], loop };
  }

  #teams(wish: Teams, wanted = Math.max(SMALL_GROUP, wish.threads)): Schedule | undefined {
    const size = this.#groupFor(wanted, !wish.across);
    if (!size) return undefined;
    const threads = clamp(wish.threads, this.#leastThreads(size), size);
    const teams = size / threads;
    const tiles = product(
      this.#scheduleOf(teams, { unroll: 1, staged: 0 }).range.map(({ dimension, threads }) =>
        Math.ceil(this.context.shape.extent[dimension] / threads),
      ),
    );
    const groups = tiles * wish.groups <= MAX_DISPATCH ? wish.groups : 1;
    // Each copy of arithmetic in doubles is long to compile.
    const unroll = this.survey.hasBatches ? UNROLL / 2 : UNROLL;
    return this.#scheduleOf(teams, { unroll, staged: 0, teams: { ...wish, threads, groups } });
  }

  #balance(wish: Balance, lanes = 1): Schedule | undefined {
    const groupSize = this.#groupFor(wish.groupSize, true);
    const items = Math.min(GROUP, powerOfTwoBelow(this.context.device.maxThreads));
    if (!groupSize) return undefined;
    const threads = Math.max(wish.threads, this.#leastThreads(groupSize));
    return this.#scheduleOf(items, { unroll: UNROLL, staged: 0, balance: { ...wish, threads, groupSize } }, lanes);
  }
}

/** `traits` are those of the item as a thread would run it alone. */
export function proposeTeams(item: Block, traits: Traits, context: GpuContext): Proposal {
  if (!context.enabled('split')) return { schedules: [], whyNot: '`split` is switched off' };
  const fillsDevice = context.eager || itemCount(context) > FULL_THREADS;
  if (traits.tiles === 'line' && fillsDevice && !context.splits)
    return { schedules: [], whyNot: 'the items fill the device' };
  const found = survey(item, context);
  return typeof found === 'string'
    ? { schedules: [], whyNot: found }
    : { ...new Proposer(found, traits, context).propose(), survey: found };
}
