/** The calling thread's part in one call: it copies plain arrays, runs items where that is safe, and waits. */
import type { Launch } from '../../../compiler/src/analysis/formula.js';
import type { Call } from '../engine.js';
import { KernelError, resumable } from '../errors.js';
import { yieldToEventLoop } from '../platform/threads.js';
import { writesInput } from '../queue/call.js';
import { itemCount } from '../queue/launch.js';
import { Job } from './job.js';
import type { Direction } from './mirror.js';
import type { Placement } from './placement.js';
import type { Pool } from './pool.js';
import { chooseTeam, unitsAreBrief, type Team } from './team.js';

/** How long this thread may hold the event loop, and how often it looks at a job that it is waiting for. */
const SLICE_MS = 8;
/** How long it runs items without a look at the clock: less when it has windows to fill. */
const HELP_MS = 1;
const HELP_BETWEEN_COPIES_MS = 0.03;
/** How long it waits without sleeping, if it has a core to itself. Waking costs about a tenth of this. */
const SPIN_MS = 0.5;
const COPY_BYTES = 2 ** 22;
const MOST_GROWTH = 4;
const SURPRISE = 4;

export class Drive {
  readonly #call: Call;
  readonly #placement: Placement;
  readonly #pool: Pool;
  readonly #team: Team;
  readonly #job: Job;
  #helps: boolean;
  /** The stage that this thread helps with, the units that it may take next, and its time on them so far. */
  #stage = 0;
  #quota: number;
  #busyMs = 0;
  /** The chunks that have been let start, and those that are back in their arrays. */
  #released = 0;
  #collected = 0;
  #start = 0;
  #sliceStart = performance.now();

  constructor(call: Call, placement: Placement, pool: Pool) {
    const team = chooseTeam(call, placement, pool.limit);
    [this.#call, this.#placement, this.#pool] = [call, placement, pool];
    this.#team = team.helps && team.workers > 0 ? { ...team, workers: pool.affordable(team.workers, team.ms) } : team;
    this.#job = new Job(call, placement, this.#team, pool.heap, pool.limit);
    this.#helps = team.helps;
    this.#quota = this.#job.grain;
  }

  async run(): Promise<void> {
    const { descriptor, profile, onProgress, launch } = this.#call;
    const { frames } = this.#job;
    try {
      for (const copies = this.#copyWhole('upload'); !copies.next().done;) await this.#breathe();
      this.#start = performance.now();
      await this.#runStages();
      frames.mergeCopies();
      this.#settleSwap();
      profile.push({ type: 'execute', label: descriptor.name, start: this.#start, end: performance.now() });
      for (const copies = this.#copyWhole('download'); !copies.next().done;) await yieldToEventLoop();
    } finally {
      frames.printLogs();
      this.#job.free();
    }
    onProgress?.(itemCount(launch) * launch.passes, itemCount(launch) * launch.passes);
  }

  async #runStages(): Promise<void> {
    const [job, pool] = [this.#job, this.#pool];
    try {
      job.frames.enlist(this.#team.workers);
      this.#release();
      if (this.#team.workers > 0) pool.ask(this.#team.workers, job, this.#placement.program, this.#call.profile);
      if (!this.#helps && !unitsAreBrief(this.#call, this.#team.unitMs)) await this.#awaitWorker();
      await this.#until(
        () => this.#isOver(),
        () => this.#feed() || this.#help(),
      );
    } finally {
      if (!this.#isFinished()) job.stop();
      if (pool.asked > 0) {
        await this.#until(() => pool.tryDismiss());
        this.#busyMs += pool.close();
      }
    }
    if (!this.#isFinished()) throw this.#failure();
    this.#placement.pace.record(this.#placement.operations, this.#busyMs);
    job.frames.keepStandings();
    this.#noteThreads();
  }

  /** Nothing can run until a worker is up, and the profile shows that wait as set-up. */
  async #awaitWorker(): Promise<void> {
    await this.#pool.start(1, this.#call.profile);
    this.#start = performance.now();
  }

  /** Does what `act` finds to do, and sleeps when there is nothing. Without `act`, the call is already over. */
  async #until(isDone: () => boolean, act?: () => boolean): Promise<void> {
    const pool = this.#pool;
    let lastAction = performance.now();
    let isListening = false;
    while (!isDone()) {
      const acted = act?.();
      const now = performance.now();
      if (acted) lastAction = now;
      if (act && now - this.#sliceStart > SLICE_MS && !isDone()) {
        await this.#breathe();
        this.#reinforce();
      } else if (acted || now - lastAction < (pool.asked < pool.limit ? SPIN_MS : 0)) {
        isListening = false;
      } else if (isListening) {
        await pool.news(SLICE_MS);
        isListening = false;
      } else {
        pool.listen();
        isListening = true;
      }
    }
  }

  async #breathe(): Promise<void> {
    const { signal, onProgress, launch } = this.#call;
    const total = itemCount(launch) * launch.passes;
    const done = Math.floor((this.#job.frames.unitsDone() / this.#placement.units.count) * itemCount(launch));
    if (done < total) onProgress?.(done, total);
    await yieldToEventLoop();
    signal?.throwIfAborted();
    this.#sliceStart = performance.now();
  }

  /** Chooses the team again, from how long the call is turning out to be. It only ever grows. */
  #reinforce(): void {
    const [call, job, pool] = [this.#call, this.#job, this.#pool];
    const { program, units } = this.#placement;
    const threadMs = pool.asked === 0 ? this.#busyMs : (performance.now() - this.#start) * pool.asked;
    const allUnits = units.count * call.launch.passes;
    // With workers on it, their time includes waiting. That says little unless it is far above the prediction.
    const measured = (threadMs * allUnits) / Math.max(1, job.frames.unitsDone());
    const isMispredicted = pool.asked === 0 || (pool.areReady(pool.asked) && measured > SURPRISE * this.#team.ms);
    const team = chooseTeam(call, this.#placement, pool.limit, isMispredicted ? measured : this.#team.ms);
    if (team.workers > pool.asked) {
      job.frames.enlist(team.workers);
      pool.ask(team.workers, job, program, call.profile);
    }
    pool.refill(pool.asked);
    this.#helps = team.helps;
  }

  #isFinished(): boolean {
    const job = this.#job;
    return this.#isStreamed() ? this.#collected === job.stages : job.hasEnded(job.stages - 1);
  }

  #isOver(): boolean {
    return this.#isFinished() || this.#job.open < 0 || (this.#pool.asked > 0 && this.#pool.loss !== undefined);
  }

  #isStreamed(): boolean {
    return this.#placement.staging.chunks > 1;
  }

  /** Copies the regions that are not streamed, and pauses whenever the event loop is due a turn. */
  *#copyWhole(direction: Direction): Generator<void> {
    for (const mirror of this.#job.mirrors) {
      const [start, end] = (!mirror.region.windows && mirror.region.whole[direction]) || [0, 0];
      for (let from = start; from < end; from += COPY_BYTES) {
        if (from > start && performance.now() - this.#sliceStart > SLICE_MS) {
          yield;
          this.#sliceStart = performance.now();
        }
        mirror.copy(direction, 0, [from, Math.min(from + COPY_BYTES, end)], this.#pool.heap, this.#call.profile);
      }
    }
  }

  #copyWindows(direction: Direction, chunk: number): void {
    for (const mirror of this.#job.mirrors) {
      const span = mirror.region.windows?.[chunk][direction];
      if (span) mirror.copy(direction, chunk, span, this.#pool.heap, this.#call.profile);
    }
  }

  #release(): void {
    this.#copyWindows('upload', this.#released);
    this.#job.release(this.#released++);
  }

  /** Fills a free window, or else empties a finished one. Gives whether there was one. */
  #feed(): boolean {
    const job = this.#job;
    if (!this.#isStreamed()) return false;
    // A lone thread takes each chunk all the way while it is in the cache.
    const ahead = this.#pool.asked > 0 ? job.templates : 1;
    if (this.#released < Math.min(job.stages, this.#collected + ahead)) this.#release();
    else if (job.hasEnded(this.#collected)) this.#copyWindows('download', this.#collected++);
    else return false;
    return true;
  }

  /** Runs some units. Gives whether there were any to look for. */
  #help(): boolean {
    const [job, pool] = [this.#job, this.#pool];
    if (this.#stage >= Math.min(job.open, job.stages)) return false;
    const standsIn = !pool.areReady(pool.asked) && unitsAreBrief(this.#call, this.#team.unitMs);
    if (!this.#helps && !standsIn && pool.limit > 1) return false;

    const [start, stage] = [performance.now(), this.#stage];
    try {
      this.#stage = this.#placement.program.work(job.frames.address, job.address, 0, stage, this.#quota);
    } catch (error) {
      if (!(error instanceof WebAssembly.RuntimeError)) throw error;
      job.stop();
    }
    const ms = performance.now() - start;
    this.#busyMs += ms;
    if (this.#stage === stage) this.#quota = this.#nextQuota(ms);
    return true;
  }

  /** After a full quota has taken `ms`. Uneven items keep it near the grain, as the next may be far longer. */
  #nextQuota(ms: number): number {
    const aim = this.#isStreamed() && this.#pool.asked > 0 ? HELP_BETWEEN_COPIES_MS : HELP_MS;
    const most = this.#call.descriptor.summary.cost.dataDependent ? this.#job.grain : 2 ** 30;
    return Math.ceil(Math.min(this.#quota * Math.min(MOST_GROWTH, aim / ms), most));
  }

  /** After an odd number of passes, the result is in the second array. */
  #settleSwap(): void {
    const { swap, values, launch } = this.#call;
    if (!swap || launch.passes % 2 === 0) return;
    const [first, second] = swap.map((array) => this.#job.addressOf(values.indexOf(array)));
    if (swap[0].length > 0)
      new Uint8Array(this.#pool.heap.memory.buffer).copyWithin(first, second, second + swap[0].byteLength);
  }

  #noteThreads(): void {
    const { heap, refusal } = this.#pool;
    const { notes } = this.#call;
    const threads = this.#team.workers > 0 || !this.#helps ? this.#job.frames.threadsUsed() : 1;
    if (!heap.shared) notes.push('it ran on one thread, because the page is not cross-origin isolated');
    else if (refusal) notes.push(`it ran on one thread, because no worker would start (${refusal})`);
    else if (threads > 1) notes.push(`it ran on ${Math.min(threads, this.#pool.limit)} threads`);
  }

  #failure(): KernelError {
    const { loss } = this.#pool;
    const fault = this.#job.frames.fault();
    if (fault) return fault;
    if (!loss)
      return new KernelError(
        'unsupported',
        `The WebAssembly of ${this.#call.descriptor.name} trapped. Please report this.`,
      );
    const rest = this.#untouchedPart();
    return rest ? resumable(loss, rest) : loss;
  }

  /** The items of which the user's arrays hold nothing, if they hold all the results of the others. */
  #untouchedPart(): Launch | undefined {
    const { arrays, separate, staging, units } = this.#placement;
    const written = arrays.flatMap((array, input) => (array && writesInput(this.#call, input) ? [input] : []));
    const isDirect = (input: number): boolean => this.#pool.heap.holds(arrays[input]!) && !separate.includes(input);
    if (written.some(isDirect)) return undefined;
    if (this.#collected === 0) return this.#call.launch;
    const isStreamed = (input: number): boolean =>
      staging.regions.some(({ inputs, windows }) => windows && inputs.includes(input));
    return written.every(isStreamed) ? units.slab(this.#collected * staging.chunkLayers, units.layers) : undefined;
  }
}
