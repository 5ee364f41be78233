/** Shares a call's work out among submits that are short enough for a display driver's watchdog, and for an abort. */
import type { Launch } from '../../../../../format/src/formula.js';
import { itemCount } from '../../../call/launch.js';
import { extentOf, slice, thicknessFor, type Grain } from '../../../call/slices.js';
import { deviceLock } from '../device/lock.js';
import type { Job } from '../job.js';
import { outerGrain } from './grains.js';

export const SUBMIT_MS = 100;
/** For a call with a signal or a progress callback, and in a program whose calls take turns on the device. */
const WATCHED_SUBMIT_MS = 25;
/** Slices need a program of their own, so a pass must be this many submits long before it is cut. */
const SUBMITS_WORTH_SLICING = 4;
/** How much larger a submit may be than the one before it, where the first are kept small. */
const GROWTH = 4;
/** The device has room for a limited number of lines, and those of the lowest items must get it. */
const FIRST_LOGGING_ITEMS = 2048;
const FEWEST_SLICES = 256;
const EXPLORING_SLICES = 16;

/** The work of one submit: `passes` dispatches of a launch. */
export interface Slice {
  readonly launch: Launch;
  readonly pass: number;
  readonly passes: number;
  readonly isLast: boolean;
  /** For a part of a pass: the `least` shows what one item takes, and a `remnant`, cut short by the range's end, shows little. */
  readonly size?: 'least' | 'remnant';
}

export class Pacer {
  /** Where launches are cut, if they are. */
  readonly grain: Grain | undefined;
  /** Data decides how long its loops are, and no call of its size has shown that yet. */
  readonly isExploring: boolean;
  readonly #isWatched: boolean;
  #mostItems = Infinity;
  /** The next slice is to be one that the device runs all at once. */
  #probes: boolean;

  constructor(
    private readonly job: Job,
    isRepeat = false,
  ) {
    const { call } = job;
    const { logs, cost, needsGroups } = call.descriptor.summary;
    const items = itemCount(call.launch);
    const isWatched = (this.#isWatched = !!(call.signal ?? call.onProgress));
    const isLong =
      items * this.#msPerItem() > SUBMITS_WORTH_SLICING * this.#budgetMs() && items > job.kernel.speed.fewItems;
    const { fewItems, mostItems } = job.kernel.speed;
    this.isExploring = cost.dataDependent && !isRepeat && items > Math.max(fewItems, GROWTH * mostItems);
    const mayBeLong = this.isExploring || (isWatched && cost.dataDependent && items >= FEWEST_SLICES);
    const logsMuch = logs && items > FIRST_LOGGING_ITEMS;
    this.grain =
      job.chunking?.grain ??
      (isLong || mayBeLong || logsMuch
        ? outerGrain(call.launch, needsGroups, logsMuch ? 2 : FEWEST_SLICES)
        : undefined);
    this.#probes = isLong && job.kernel.speed.latencyPerOperation === undefined;
    if (logsMuch) this.#mostItems = FIRST_LOGGING_ITEMS;
    else if (isWatched || cost.dataDependent) this.#mostItems = mayBeLong ? items / FEWEST_SLICES : GROWTH * items;
    if (this.isExploring && !isWatched && !logsMuch) this.#mostItems = fewItems;
  }

  /** The passes from `first` up to `end`. Each slice is sized when it is asked for, by what the earlier ones took. */
  *slices(launch: Launch, first: number, end: number, mostPasses: number): Generator<Slice> {
    const { grain } = this;
    const items = itemCount(launch);
    for (let pass = first; pass < end;) {
      let most = this.#next(pass);
      if (!grain || most >= items) {
        // A pass that is too short to be timed may take far longer than its pace says.
        const affordable = Math.min(most / items, this.#budgetMs() / this.job.kernel.speed.shortestMs);
        const passes = Math.max(1, Math.min(Math.floor(affordable), mostPasses, end - pass));
        yield { launch, pass, passes, isLast: (pass += passes) === end };
        continue;
      }
      const { dimension } = grain;
      for (let from = launch.start[dimension]; from < launch.end[dimension]; most = this.#next(pass)) {
        const thickness = thicknessFor(launch, grain, most);
        const part = slice(launch, dimension, from, from + thickness);
        from = part.end[dimension];
        const size = this.#probes ? 'least' : extentOf(part, dimension) < thickness ? 'remnant' : undefined;
        this.#probes = false;
        yield { launch: part, pass, passes: 1, size, isLast: from === launch.end[dimension] && pass === end - 1 };
      }
      pass++;
    }
  }

  #msPerItem(): number {
    return this.job.operations * this.job.kernel.speed.latest;
  }

  /** Where one item takes longer than a submit should, smaller slices would be no quicker, and only idle the device. */
  #budgetMs(): number {
    const { operations, kernel } = this.job;
    const submitMs = this.#isWatched || deviceLock.wasContended ? WATCHED_SUBMIT_MS : SUBMIT_MS;
    return Math.max(submitMs, 2 * operations * (kernel.speed.latencyPerOperation ?? 0));
  }

  #next(pass: number): number {
    const fewest = this.grain ? this.job.kernel.speed.fewItems : 0;
    const most = Math.min(this.#mostItems, Math.max(fewest, this.#probes ? 0 : this.#budgetMs() / this.#msPerItem()));
    this.#mostItems *= GROWTH;
    // Light items say nothing of those to come.
    if (this.isExploring && pass === 0)
      return Math.min(most, Math.max(fewest, itemCount(this.job.call.launch) / EXPLORING_SLICES));
    return most;
  }
}
