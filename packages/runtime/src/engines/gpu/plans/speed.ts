import { itemCount } from '../../../call/launch.js';
import type { Slice } from './pacer.js';

/** A dispatch that is quicker than this says little of how long a larger one would take. */
const DISPATCH_MS = 0.05;

/** Before anything is measured: a slow card, and a software adapter. `fewItems` run side by side on any such device. */
const GUESSES = {
  hardware: { msPerOperation: 1e-9, fewItems: 4096 },
  software: { msPerOperation: 1e-6, fewItems: 256 },
};

/** How fast one kernel runs on one device. It follows the latest submit, since a watchdog forgives no average. */
export class Speed {
  /** With the whole device at work. */
  msPerOperation: number;
  /** For one item from its start to its end, which no smaller dispatch can shorten. */
  latencyPerOperation: number | undefined;
  readonly fewItems: number;
  isMeasured = false;
  /** Of the largest call that has run. */
  mostItems = 0;

  constructor(isSoftware: boolean) {
    ({ msPerOperation: this.msPerOperation, fewItems: this.fewItems } = GUESSES[isSoftware ? 'software' : 'hardware']);
  }

  /** Takes the time of a slice. One that may be mostly overhead only bounds the rate from above. */
  learn({ launch, passes, size }: Slice, operations: number, stepMs: number, isWellTimed: boolean): void {
    if (size === 'remnant') return;
    const [items, ms] = [itemCount(launch), stepMs / passes];
    const isReliable = isWellTimed && ms > DISPATCH_MS;
    const rate = Math.max(ms, 1e-3) / (items * operations);
    this.msPerOperation = isReliable ? rate : Math.min(rate, this.msPerOperation);
    if (size === 'least' || items <= this.fewItems) this.latencyPerOperation = isReliable ? ms / operations : 0;
    this.isMeasured = true;
  }
}
