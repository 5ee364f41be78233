/** Runs units on the calling thread, in turns short enough for it to do its other work between them. */
import type { Job } from './job.js';
import type { Program } from './programs.js';

const MOST_GROWTH = 4;
/** With one, a pace that was measured on cold code would keep turns so short that they stayed slow. */
const MOST_UNEVEN_GRAINS = 16;

export class OwnTurns {
  busyMs = 0;
  #stage = 0;
  /** The units that the next turn may take. */
  #quota: number;
  readonly #largestQuota: number;

  /** Uneven items keep turns short, as the next may be far longer than the last or than predicted. */
  constructor(
    private readonly job: Job,
    private readonly program: Program,
    isUneven: boolean,
  ) {
    this.#quota = isUneven ? 1 : job.grain;
    this.#largestQuota = isUneven ? MOST_UNEVEN_GRAINS * job.grain : 2 ** 30;
  }

  /** Whether some stage that this thread has not finished with may start. */
  get hasWork(): boolean {
    return this.#stage < Math.min(this.job.open, this.job.stages);
  }

  /** Takes about `aimMs`. A fault stops the job. */
  take(aimMs: number): void {
    const { job } = this;
    const [start, stage] = [performance.now(), this.#stage];
    try {
      this.#stage = this.program.work(job.frames.address, job.address, 0, stage, this.#quota);
    } catch (error) {
      if (!(error instanceof WebAssembly.RuntimeError)) throw error;
      job.stop();
    }
    const ms = performance.now() - start;
    this.busyMs += ms;
    const usedQuota = this.#stage === stage;
    if (usedQuota)
      this.#quota = Math.ceil(Math.min(this.#quota * Math.min(MOST_GROWTH, aimMs / ms), this.#largestQuota));
  }
}
