/** A call as a list of steps, each a launch of the job's programs with its copies. The executor runs them. */
import type { Launch } from '../../../../../format/src/formula.js';
import { slice } from '../../../call/slices.js';
import type { Job, Side } from '../job.js';
import { CHUNK_BYTES } from '../memory/download.js';
import { hullOf } from '../memory/regions.js';
import { bytesFor, copyOn } from '../memory/copies.js';
import { positionOf, Transfer } from '../memory/transfers.js';
import type { Piece } from '../memory/upload.js';
import { dispatchesPerSubmission, type Position } from '../submits/commands.js';
import type { Chunk } from './chunks.js';
import type { Slice } from './pacer.js';

/** A chunk must be enough to fill a large device. */
export const FEWEST_CHUNK_ITEMS = 2 ** 20;

/** A copy on the device. */
export type Move = readonly [from: Position, to: Position, bytes: number];

/** In order: uploads, moves, dispatches, moves and downloads. One with no passes only copies. */
export interface Step extends Slice {
  /** The job's resident arrays are brought up to date first. */
  bringsResidents?: boolean;
  uploads?: readonly Piece[];
  before?: readonly Move[];
  after?: readonly Move[];
  downloads?: readonly Piece[];
  /** Once the downloads have arrived: the items of which the host's arrays hold nothing, if they hold all of the others. */
  rest?: Launch;
  /** What a trial runs in place of the job's own program and buffers. */
  trial?: Side;
}

export class Plan {
  /** How many steps may be on the device at once, so that it has the next while the host deals with the last. */
  readonly depth: number;
  /** Results that are too large for one submit, and follow the last step. */
  readonly afterwards: readonly Piece[] = [];
  readonly #transfers: Transfer[];
  readonly #early: Transfer[];
  readonly #late: Piece[];

  /** For the passes from `first` up to `end`. The job must be open. */
  constructor(
    readonly job: Job,
    readonly first = 0,
    readonly end = job.call.launch.passes,
  ) {
    const { slots, regions, chunking } = job;
    const isEarly = ({ slot }: Transfer): boolean => !!chunking?.early.includes(slot.region);
    this.#transfers = slots.filter(({ region }) => region.host).map((slot) => new Transfer(job, slot));
    this.#early = this.#transfers.filter(isEarly);
    this.#late = this.#transfers.flatMap((transfer) => (isEarly(transfer) ? [] : transfer.written(job.footprints)));
    // A window's next upload may hold what the last chunk wrote.
    this.depth = regions.some(({ isWindowed }) => isWindowed) ? 1 : chunking ? 3 : 2;
    // Results may arrive bit by bit only if the call could run again on them.
    const isLarge = this.#late.reduce((sum, { host }) => sum + host.length, 0) > CHUNK_BYTES;
    if (isLarge && !regions.some((region) => region.isWritten && hullOf(region, job.footprints, 'read')))
      this.afterwards = this.#late;
  }

  /** Each is sized when it is asked for, by what the earlier ones took. */
  *steps(): Generator<Step> {
    const { job } = this;
    const { launch } = job.call;
    const chunks = job.chunking?.chunks ?? [{ launch, footprints: this.#transfers.length > 0 ? job.footprints : [] }];
    for (const chunk of chunks) {
      const isFirst = chunk === chunks[0];
      let opening: Partial<Step> | undefined = {
        bringsResidents: isFirst,
        uploads: this.#transfers.flatMap((transfer) => transfer.missing(chunk.footprints)),
        before: isFirst ? this.#gathering('in') : undefined,
      };
      // Trials need the arrays on the device.
      if (isFirst && job.dueTuner) {
        yield { launch, pass: 0, passes: 0, isLast: false, ...opening };
        opening = undefined;
      }
      const mostPasses = Math.min(...job.sides.map(({ choice }) => dispatchesPerSubmission(choice.best)));
      for (const part of job.pacer.slices(chunk.launch, this.first, this.end, mostPasses)) {
        const step: Step = Object.assign(part, opening);
        opening = undefined;
        if (step.isLast) this.#addResults(step, chunk, chunk === chunks.at(-1));
        yield step;
      }
    }
  }

  #addResults(step: Step, chunk: Chunk, isFinal: boolean): void {
    const { chunking, call } = this.job;
    const early = this.#early.flatMap((transfer) => transfer.written(chunk.footprints));
    step.downloads = isFinal && this.afterwards.length === 0 ? [...early, ...this.#late] : early;
    if (isFinal) step.after = this.#gathering('out');
    if (!chunking || this.#late.length > 0 || call.launch.passes > 1) return;
    const { dimension } = chunking.grain;
    step.rest = slice(call.launch, dimension, chunk.launch.end[dimension]);
  }

  /** Residents that had to share a binding work on a copy. */
  #gathering(direction: 'in' | 'out'): Move[] {
    const moves: Move[] = [];
    for (const slot of this.job.slots) {
      const { resident, isWritten } = slot.region;
      if (!resident || !slot.store.isBorrowed) continue;
      const [home, away] = [copyOn(this.job.gpu, resident)!.whole(), positionOf(slot)];
      if (direction === 'in') moves.push([home, away, bytesFor(resident)]);
      else if (isWritten) moves.push([away, home, bytesFor(resident)]);
    }
    return moves;
  }
}
