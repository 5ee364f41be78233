/** The calling thread's part in one call: it copies plain arrays, runs items where that is safe, and waits. */
import { LOOP_LIMIT } from '../../../../format/src/contracts/values.js';
import { checkCanContinue } from '../../call/call.js';
import { checkStillAttached } from '../../call/capture.js';
import { itemCount } from '../../call/launch.js';
import { KernelError } from '../../errors.js';
import { yieldToEventLoop } from '../../platform/event-loop.js';
import type { Call } from '../engine.js';
import { resumable } from '../failures.js';
import { isLoopLimit } from '../loop-limit.js';
import { Job } from './job.js';
import { OwnTurns } from './own-turns.js';
import type { Placement } from './placement.js';
import type { Pool } from './pool.js';
import { planThreads, withLongItems, type ThreadPlan } from './thread-plan.js';
import { Transfers } from './transfers.js';

/** How long this thread may hold the event loop, and how often it looks at a job that it is waiting for. */
const SLICE_MS = 8;
/** How long it runs items without a look around: less when workers wait for it to fill windows. */
const TURN_MS = 1;
const TURN_BETWEEN_COPIES_MS = 0.03;
/** How long it waits without sleeping, if it has a core to itself. Waking costs about a tenth of this. */
const SPIN_MS = 0.5;
/** Workers' time includes their waiting, so it overrules the prediction only if it is this many times as long. */
const SURPRISE = 4;

export class Executor {
  readonly #call: Call;
  readonly #placement: Placement;
  readonly #pool: Pool;
  /** The one that the call starts with. */
  readonly #plan: ThreadPlan;
  readonly #job: Job;
  readonly #transfers: Transfers;
  readonly #turns: OwnTurns;
  readonly #hasLimitedFuel: boolean;
  #helps: boolean;
  /** Whether the pool's workers serve this call, and whether they have been told to give way to another. */
  #hasPool = false;
  #isRecalled = false;
  #workersMs = 0;
  #start = 0;
  #sliceStart = performance.now();

  constructor(call: Call, placement: Placement, pool: Pool) {
    const plan = planThreads(call, placement, pool);
    [this.#call, this.#placement, this.#pool] = [call, placement, pool];
    this.#plan = plan.helps && plan.workers > 0 ? { ...plan, workers: pool.affordable(plan.workers, plan.ms) } : plan;
    this.#helps = plan.helps;
    this.#job = new Job(call, placement, this.#plan, pool.heap, pool.limit);
    this.#transfers = new Transfers(call, placement, this.#job, pool.heap);
    const { dataDependent } = call.descriptor.summary.cost;
    this.#turns = new OwnTurns(this.#job, placement.program, dataDependent);
    this.#hasLimitedFuel = dataDependent && plan.mayHelp && pool.limit > 1;
  }

  async run(): Promise<void> {
    const { descriptor, profile, onProgress, launch } = this.#call;
    const [{ frames }, transfers] = [this.#job, this.#transfers];
    try {
      // Workers that have yet to start do so during the copies.
      if (!this.#helps) this.#pool.refill(this.#plan.workers);
      for (const pieces = transfers.copyWhole('upload'); !pieces.next().done;) {
        if (this.#isSliceOver()) await this.#yieldTurn();
        checkCanContinue(this.#call);
      }
      await this.#runStages();
      checkStillAttached(descriptor, this.#call.capture);
      this.#job.mergeCopies();
      transfers.settleSwap();
      const end = (this.#pool.lastEnd = performance.now());
      profile.push({ type: 'execute', label: descriptor.name, start: this.#start, end });
      for (const pieces = transfers.copyWhole('download'); !pieces.next().done;) {
        if (this.#isSliceOver()) await this.#yieldTurn();
      }
      frames.printLogs();
    } catch (error) {
      // Otherwise the call runs again, and logs its lines then.
      if (!isLoopLimit(error)) frames.printLogs();
      throw error;
    } finally {
      this.#job.free();
    }
    onProgress?.(itemCount(launch) * launch.passes, itemCount(launch) * launch.passes);
  }

  async #runStages(): Promise<void> {
    const [call, job, pool, transfers] = [this.#call, this.#job, this.#pool, this.#transfers];
    const { pace, operations } = this.#placement;
    // Work that this thread can begin does not wait for workers that another call has.
    const workers = this.#helps && pool.lock.isHeld ? 0 : this.#plan.workers;
    // Nothing can run until a worker is up, and the profile shows that wait as set-up.
    if (!this.#helps && !this.#plan.mayHelp && !pool.areReady(1)) {
      await pool.start(1, call.profile);
      checkCanContinue(call);
    }
    let loss: KernelError | undefined;
    this.#start = performance.now();
    try {
      job.enlist(workers);
      if (this.#hasLimitedFuel) job.frames.limitOwnFuel();
      transfers.release();
      const asking = workers > 0 && this.#ask(workers);
      if (asking) await asking;
      await this.#until(
        () => this.#isOver(),
        () => this.#act(),
      );
    } finally {
      if (!transfers.isFinished) job.stop();
      if (this.#hasPool) {
        await this.#until(() => pool.tryDismiss());
        this.#workersMs += pool.close();
        loss = pool.loss;
        pool.lock.release();
      }
    }
    if (!transfers.isFinished) throw this.#failure(loss);
    pace.measure(this.#turns.busyMs + this.#workersMs, operations);
    job.frames.keepStandings();
    this.#noteThreads();
  }

  /** The workers that have been asked to this call. */
  get #asked(): number {
    return this.#hasPool ? this.#pool.asked : 0;
  }

  /** Gives no promise unless another call has the pool. */
  #ask(workers: number): Promise<void> | undefined {
    const waiting = this.#hasPool ? undefined : this.#pool.lock.acquire();
    const ask = (): void => {
      this.#hasPool = true;
      checkCanContinue(this.#call);
      this.#job.enlist(workers);
      this.#pool.ask(workers, this.#job, this.#placement.program, this.#call.profile);
    };
    return waiting ? waiting.then(ask) : void ask();
  }

  /** Calls the workers off, and once they have all left, lets another call have them for a turn. */
  async #giveWay(): Promise<void> {
    const pool = this.#pool;
    const workers = pool.asked;
    pool.recall();
    this.#isRecalled = !pool.tryDismiss() || pool.loss !== undefined;
    if (this.#isRecalled) return;
    this.#workersMs += pool.close();
    await pool.lock.giveWay();
    await this.#ask(workers);
  }

  /** Does what `act` finds to do, and sleeps when there is nothing. Without `act`, the call is already over. */
  async #until(isDone: () => boolean, act?: () => boolean): Promise<void> {
    const pool = this.#pool;
    let idleSince: number | undefined;
    let isListening = false;
    while (!isDone()) {
      const acted = act?.();
      if (acted && isDone()) return;
      const now = performance.now();
      idleSince = acted ? undefined : (idleSince ?? now);
      if (act && this.#isSliceOver(now)) {
        this.#reportProgress();
        await this.#yieldTurn();
        checkCanContinue(this.#call);
        await (this.#hasPool && (this.#isRecalled || pool.lock.isWanted) ? this.#giveWay() : this.#addWorkers());
      } else if (idleSince === undefined || now - idleSince < (this.#asked < pool.limit ? SPIN_MS : 0)) {
        isListening = false;
      } else if (isListening) {
        await pool.news(SLICE_MS);
        if (act) checkCanContinue(this.#call);
        isListening = false;
      } else {
        pool.listen();
        isListening = true;
      }
    }
  }

  /** Copies a chunk or runs some units. Gives whether there was anything to do. */
  #act(): boolean {
    const [pool, transfers] = [this.#pool, this.#transfers];
    // A lone thread takes each chunk all the way while it is in the cache.
    if (transfers.feed(this.#asked > 0 ? this.#job.templates : 1)) return true;
    if (!this.#turns.hasWork) return false;
    const standsIn = (): boolean => this.#plan.mayHelp && !pool.areReady(this.#asked);
    if (!this.#helps && pool.limit > 1 && !standsIn()) return false;
    this.#turns.take(transfers.isStreamed && this.#asked > 0 ? TURN_BETWEEN_COPIES_MS : TURN_MS);
    return true;
  }

  #isOver(): boolean {
    return this.#transfers.isFinished || this.#job.open < 0 || (this.#hasPool && this.#pool.loss !== undefined);
  }

  #isSliceOver(now = performance.now()): boolean {
    return now - this.#sliceStart > SLICE_MS;
  }

  async #yieldTurn(): Promise<void> {
    await yieldToEventLoop();
    this.#sliceStart = performance.now();
  }

  #reportProgress(): void {
    const { onProgress, launch } = this.#call;
    const total = itemCount(launch) * launch.passes;
    const done = Math.floor((this.#job.frames.unitsDone() / this.#placement.units.count) * itemCount(launch));
    if (done < total) onProgress?.(done, total);
  }

  /** Chooses the threads again, from how long the call is turning out to be. It only ever grows. */
  async #addWorkers(): Promise<void> {
    const [call, job, pool, asked] = [this.#call, this.#job, this.#pool, this.#asked];
    const threadMs = asked === 0 ? this.#turns.busyMs : (performance.now() - this.#start) * asked;
    const measured =
      (threadMs * this.#placement.units.count * call.launch.passes) / Math.max(1, job.frames.unitsDone());
    const isMispredicted = asked === 0 || (pool.areReady(asked) && measured > SURPRISE * this.#plan.ms);
    const plan = planThreads(call, this.#placement, pool, isMispredicted ? measured : this.#plan.ms);
    if (plan.workers > asked) await this.#ask(plan.workers);
    pool.refill(this.#asked);
    this.#helps = plan.helps && this.#asked < pool.limit && (this.#plan.mayHelp || pool.limit === 1);
  }

  #noteThreads(): void {
    const { heap, refusal, limit } = this.#pool;
    const { notes } = this.#call;
    const threads = Math.min(this.#job.frames.threadsUsed(), limit);
    if (!heap.shared) notes.push('it ran on one thread, because the page is not cross-origin isolated');
    else if (refusal) notes.push(`it ran on one thread, because no worker would start (${refusal})`);
    else if (threads > 1) notes.push(`it ran on ${threads} threads`);
  }

  #failure(loss: KernelError | undefined): KernelError {
    const fault = this.#job.frames.fault();
    if (fault) return fault;
    if (!loss && this.#hasLimitedFuel) {
      withLongItems.add(this.#call.descriptor);
      return new KernelError('overflow', LOOP_LIMIT);
    }
    if (!loss)
      return new KernelError(
        'unsupported',
        `The WebAssembly of ${this.#call.descriptor.name} trapped, which is a bug in runwide.`,
      );
    const rest = this.#transfers.untouchedPart();
    return rest ? resumable(loss, rest) : loss;
  }
}
