import { itemCount } from '../../../call/launch.js';
import { Pace } from '../../../profile/pace.js';
import type { Slice } from './pacer.js';

/** A kernel's pace on one device, and how its items fill that. Submits follow the `latest`, since a watchdog forgives no average. */
export class Speed extends Pace {
  /** For one item from its start to its end, which no smaller dispatch can shorten. */
  latencyPerOperation: number | undefined;
  /** These run side by side on any such device. */
  readonly fewItems: number;
  isMeasured = false;
  /** Of the largest call that has run. */
  mostItems = 0;

  constructor(isSoftware: boolean) {
    super(isSoftware ? 'softwareGpu' : 'gpu');
    this.fewItems = isSoftware ? 256 : 4096;
  }

  learn({ launch, passes, size }: Slice, operations: number, stepMs: number, isWellTimed: boolean): void {
    if (size === 'remnant') return;
    const [items, ms] = [itemCount(launch), stepMs / passes];
    const counts = this.measure(ms, items * operations, isWellTimed);
    if (size === 'least' || items <= this.fewItems) this.latencyPerOperation = counts ? ms / operations : 0;
    this.isMeasured = true;
  }
}
