/** Moves a job's plain arrays: up as its chunks come to need them, and down where they were written. */
import { partOf, type Baseline } from '../../../memory/baseline.js';
import { hull, type Span } from '../../../memory/spans.js';
import { StepTimer } from '../../../profile/step-timer.js';
import type { Job } from '../job.js';
import type { Position } from '../submits/commands.js';
import { roundUp } from './buffers.js';
import {
  hasGaps,
  memberWindow,
  nameOf,
  needed,
  touched,
  windowOf,
  writtenSpans,
  type Footprints,
  type Region,
} from './regions.js';
import type { Slot } from './stores.js';
import type { Piece } from './upload.js';

function inWords(span: Span | undefined): Span | undefined {
  return span && [span[0] - (span[0] % 4), roundUp(span[1], 4)];
}

/** Fresh memory takes longer to touch than to copy, so a repeated call reuses this until it is collected. */
const baselines = new WeakMap<Region, WeakRef<Uint8Array>>();

function baselineFor(region: Region, footprints: Footprints): Baseline | undefined {
  const { members } = region;
  if (!hasGaps(region, footprints) || members.some(({ isSwapped }) => isSwapped)) return undefined;
  let bytes = baselines.get(region)?.deref();
  if (!bytes) baselines.set(region, new WeakRef((bytes = new Uint8Array(region.bytes))));
  return { bytes, elementBytes: Math.min(...members.map(({ array }) => array.BYTES_PER_ELEMENT)) };
}

export class Transfer {
  readonly #up: StepTimer;
  readonly #down: StepTimer;
  /** What has been uploaded. It must not go again, since the device may have written to it. */
  #present: Span | undefined;
  /** The byte of the region that its slot starts with. */
  #windowStart = 0;
  #baseline: Baseline | undefined;

  constructor(
    private readonly job: Job,
    readonly slot: Slot,
  ) {
    const { call } = job;
    if (!slot.region.isWindowed) this.#baseline = baselineFor(slot.region, job.footprints);
    this.#up = new StepTimer(call.profile, 'upload', nameOf(slot.region, call));
    this.#down = new StepTimer(call.profile, 'download', nameOf(slot.region, call, 'written'));
  }

  /** What a launch with these footprints needs, and no earlier one has uploaded. */
  missing(footprints: Footprints): Piece[] {
    const { region } = this.slot;
    if (region.isWindowed) this.#slide(footprints);
    const all = inWords(needed(region, region.isWindowed ? footprints : this.job.footprints));
    // What it stores goes too, or a later chunk's upload could overwrite that.
    const now = inWords(touched(region, footprints));
    if (!all || !now || now[0] >= all[1] || now[1] <= all[0]) return [];
    const wanted: Span = [Math.max(all[0], now[0]), Math.min(all[1], now[1])];
    const [start, end] = this.#present ?? [wanted[0], wanted[0]];
    const pieces = [];
    if (wanted[0] < start) pieces.push(this.#piece([wanted[0], start], this.#up));
    if (wanted[1] > end) pieces.push(this.#piece([end, wanted[1]], this.#up));
    this.#present = hull(this.#present, wanted);
    return pieces;
  }

  written(footprints: Footprints): Piece[] {
    return writtenSpans(this.slot.region, footprints).map((span) => this.#piece(span, this.#down));
  }

  #piece([start, end]: Span, timer: StepTimer): Piece {
    const { buffer, offset } = positionOf(this.slot);
    const host = this.slot.region.host!.subarray(start, end);
    const at = start - this.#windowStart;
    return { buffer, offset: offset + at, host, timer, baseline: partOf(this.#baseline, at, at + host.length) };
  }

  #slide(footprints: Footprints): void {
    const { region, start } = this.slot;
    const { views } = this.job.sides[0].binding;
    this.#present = undefined;
    this.#baseline = baselineFor(region, footprints);
    [this.#windowStart] = windowOf(region, footprints);
    for (const member of region.members) {
      const span = memberWindow(member, footprints);
      const bytes = member.array.BYTES_PER_ELEMENT;
      views[member.input] = span
        ? {
            offset: start + span[0] - this.#windowStart,
            first: (span[0] - member.offset) / bytes,
            count: (span[1] - span[0]) / bytes,
          }
        : { offset: start, first: 0, count: 0 };
    }
  }
}

export function positionOf({ store, start }: Slot): Position {
  return { buffer: store.pooled!.buffer, offset: start };
}
