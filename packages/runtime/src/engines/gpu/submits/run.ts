/** Runs one job by itself: uploads, dispatches and downloads, chunk by chunk. */
import { HEADER } from '../../../../../format/src/contracts/status.js';
import type { Launch } from '../../../../../format/src/formula.js';
import { checkCanContinue } from '../../../call/call.js';
import { itemCount } from '../../../call/launch.js';
import { slice } from '../../../call/slices.js';
import { sizeOf } from '../../../memory/spans.js';
import { markSubmitted } from '../../../queue/queue.js';
import { isEngineFailure, resumable } from '../../failures.js';
import { deviceLock } from '../device/lock.js';
import type { Job } from '../job.js';
import { ResidentSync } from '../memory/resident-sync.js';
import { CHUNK_BYTES, download } from '../memory/download.js';
import { hullOf } from '../memory/regions.js';
import { bytesFor, copyOn } from '../memory/residents.js';
import { finishSwap } from '../memory/swap.js';
import { positionOf, Transfer } from '../memory/transfers.js';
import type { Piece } from '../memory/upload.js';
import type { Program } from '../programs/program.js';
import type { Tuner } from '../programs/tuning.js';
import { writesApart, type Chunk } from './chunks.js';
import { dispatchesPerSubmission } from './commands.js';
import { PendingSubmits } from './pending.js';
import { StepTimer } from './step-timer.js';
import type { Step } from './pacer.js';
import { faultIn, isLoopLimit, printLogs, readStatus } from './status.js';
import { Submission } from './submission.js';

/** Work that is predicted to be shorter than this is timed on the host's clock. */
const TIMESTAMP_MS = 0.2;
/** Unless it comes with a copy of this size, which that clock would count too. */
const TIMESTAMP_BYTES = 2 ** 18;
/** A chunk's results wait in staging memory until all are there. */
const MAX_CHUNK_RESULTS = 16 * 2 ** 20;

export function deservesTimestamps(job: Job): boolean {
  if (!job.demand.isHeavy) return false;
  return (
    !job.kernel.speed.isMeasured ||
    job.predictedMs > TIMESTAMP_MS ||
    job.regions.some(({ host }) => host && host.length > TIMESTAMP_BYTES)
  );
}

export class Run {
  readonly #job: Job;
  readonly #chunks: readonly Chunk[];
  readonly #transfers: Transfer[];
  /** Those whose results come back after each chunk. The rest come back at the end. */
  readonly #early: Transfer[];
  readonly #residentSync = new ResidentSync();
  readonly #pending: PendingSubmits;
  readonly #execution: StepTimer;
  /** The items whose results are not in the host's arrays, while all others' are. */
  #rest: Launch | undefined;
  /** The latest that has completed. */
  #status: Uint32Array | undefined;
  #hasStarted = false;
  #done: number;
  #lastCompletion = 0;

  /** Runs the passes from `first` up to `end`. */
  constructor(
    job: Job,
    private readonly first = 0,
    private readonly end = job.call.launch.passes,
  ) {
    const { launch, profile, descriptor } = job.call;
    this.#job = job;
    this.#transfers = job.slots.filter(({ region }) => region.host).map((slot) => new Transfer(job, slot));
    this.#chunks = job.chunking?.chunks ?? [{ launch, footprints: this.#transfers.length > 0 ? job.footprints : [] }];
    const written = this.#transfers.filter(({ slot }) => slot.region.isWritten);
    const isStreamed = job.regions.some(({ isWindowed }) => isWindowed);
    const allEarly = !!job.chunking && written.every((transfer) => this.#comesInChunks(transfer));
    this.#early = allEarly ? written : written.filter(({ slot }) => slot.region.isWindowed);
    // A window's next upload may hold what the last chunk wrote.
    this.#pending = new PendingSubmits(isStreamed ? 1 : job.chunking ? 3 : 2);
    this.#execution = new StepTimer(profile, 'execute', descriptor.name);
    this.#rest = first === 0 ? launch : undefined;
    this.#done = first * itemCount(launch);
  }

  /** Closes the job when it is over. */
  async run(): Promise<void> {
    const { call } = this.#job;
    try {
      checkCanContinue(call);
      await this.#work();
      if (call.swap && this.end % 2 === 1) {
        this.#rest = undefined;
        await finishSwap(this.#job);
      }
    } catch (error) {
      await this.#pending.abandon();
      // The call will run again, and log its lines then.
      if (isLoopLimit(error)) this.#status = undefined;
      if (!isEngineFailure(error)) throw error;
      this.#status = undefined;
      this.#residentSync.undo();
      throw this.#rest && !this.#residentSync.writesOnlyCopy ? resumable(error, this.#rest) : error;
    } finally {
      this.#job.close();
      // The device's time is known only after its results have been copied.
      call.profile.sort((a, b) => a.start - b.start);
      // Lines that go with a device are no reason to fail a call whose results have arrived.
      if (this.#status?.[HEADER.logs]) await printLogs(this.#status, this.#job).catch(() => {});
    }
  }

  #comesInChunks({ slot: { region } }: Transfer): boolean {
    const isSmall = ({ footprints }: Chunk): boolean =>
      sizeOf(hullOf(region, footprints, 'written')) <= MAX_CHUNK_RESULTS;
    return writesApart(region, this.#chunks) && (region.isWindowed || this.#chunks.every(isSmall));
  }

  async #work(): Promise<void> {
    const job = this.#job;
    const { gpu, call, pacer } = job;
    const { choice } = job.sides[0];
    if ('due' in choice && choice.due) await this.#tune(choice);
    const mostPasses = Math.min(...job.sides.map((side) => dispatchesPerSubmission(side.choice.best)));
    const late = this.#transfers.flatMap((transfer) =>
      this.#early.includes(transfer) ? [] : transfer.written(job.footprints),
    );
    const lateComeAtOnce = late.reduce((sum, { host }) => sum + host.length, 0) <= CHUNK_BYTES || !this.#isRepeatable();
    let isFirstStep = true;
    // Log lines stay in the status until the end. A call that writes nothing may share its buffers with its like.
    const canGiveWay = !call.descriptor.summary.logs && job.regions.some(({ isWritten }) => isWritten);

    for (const chunk of this.#chunks) {
      let needsUpload = true;
      for (const step of pacer.steps(chunk.launch, this.first, this.end, mostPasses)) {
        if (canGiveWay && deviceLock.isWanted) {
          await this.#pending.complete();
          await deviceLock.giveWay();
          isFirstStep = true;
        }
        checkCanContinue(call);
        const isFinal = step.isLast && chunk === this.#chunks.at(-1);
        const submission = new Submission(gpu, deservesTimestamps(job));
        if (needsUpload) this.#upload(submission, chunk);
        if (isFirstStep && job.usesStatus) submission.useStatus();
        needsUpload = isFirstStep = false;
        job.dispatch(submission, step.launch, step.pass, step.passes, call.seed);
        if (isFinal) this.#copyGathered(submission, 'out');
        const results: Piece[] = step.isLast
          ? this.#early.flatMap((transfer) => transfer.written(chunk.footprints))
          : [];
        if (isFinal && lateComeAtOnce) results.push(...late);
        for (const piece of results) submission.read(piece);
        const status = job.usesStatus ? readStatus(gpu, submission) : undefined;
        await this.#pending.send(submission, () => {
          if (results.length > 0) this.#noteResults(chunk, late.length === 0);
          this.#onComplete(submission, step, status);
        });
      }
    }
    if (!call.swap || this.end % 2 === 0) markSubmitted(call);
    await this.#pending.complete();
    if (this.#status?.[HEADER.logs] === 0) gpu.fixtures.statusIsDirty = false;
    if (lateComeAtOnce) return;
    this.#rest = undefined;
    await download(gpu, late);
  }

  /** Whether it could run again although some of its results have reached the host. */
  #isRepeatable(): boolean {
    const { regions, footprints } = this.#job;
    return !regions.some((region) => region.isWritten && hullOf(region, footprints, 'read'));
  }

  async #tune(tuner: Tuner<Program>): Promise<void> {
    const job = this.#job;
    const submission = new Submission(job.gpu);
    this.#upload(submission, this.#chunks[0]);
    await submission.run();
    const start = performance.now();
    const { runTrial } = await import('../programs/trial.js');
    await tuner.measure((program) => runTrial(job, program));
    job.call.profile.push({
      type: 'compile',
      label: `tuning ${job.call.descriptor.name}`,
      start,
      end: performance.now(),
    });
  }

  #upload(submission: Submission, { footprints }: Chunk): void {
    if (!this.#hasStarted) {
      this.#hasStarted = true;
      this.#residentSync.upload(this.#job, submission);
      this.#copyGathered(submission, 'in');
    }
    for (const transfer of this.#transfers) transfer.upload(submission, footprints);
  }

  /** Residents that had to share a binding work on a copy. */
  #copyGathered(submission: Submission, direction: 'in' | 'out'): void {
    for (const slot of this.#job.slots) {
      const { resident, isWritten } = slot.region;
      if (!resident || !slot.store.isBorrowed) continue;
      const [home, away] = [copyOn(this.#job.gpu, resident)!.whole(), positionOf(slot)];
      if (direction === 'in') submission.copy(home, away, bytesFor(resident));
      else if (isWritten) submission.copy(away, home, bytesFor(resident));
    }
  }

  #noteResults(chunk: Chunk, areAllOfIt: boolean): void {
    const { call, chunking } = this.#job;
    if (!this.#rest || !chunking || !areAllOfIt || call.launch.passes > 1) return void (this.#rest = undefined);
    const { dimension } = chunking.grain;
    this.#rest = slice(call.launch, dimension, chunk.launch.end[dimension]);
  }

  #onComplete(submission: Submission, step: Step, status: Uint32Array | undefined): void {
    const job = this.#job;
    const { call } = job;
    const items = itemCount(step.launch) * step.passes;
    // Without timestamps, its time would include the wait behind the submission before it.
    const start = submission.hasTimestamps ? submission.start : Math.max(submission.start, this.#lastCompletion);
    const ms = submission.deviceMs - (start - submission.start);
    this.#lastCompletion = start + ms;
    this.#execution.add(start, start + ms);
    this.#status = status;
    const fault = status && faultIn(status, 0, job);
    if (fault) throw fault;
    job.ran(step, ms, submission.isWellTimed);
    call.onProgress?.((this.#done += items), itemCount(call.launch) * call.launch.passes);
  }
}
