/** Joins the plans of consecutive calls on resident arrays, in as few submits as the watchdog allows: usually one. */
import { checkCanContinue, readsInput, writesInput } from '../../../call/call.js';
import { Failures } from '../../../queue/failures.js';
import { markSubmitted } from '../../../queue/queue.js';
import { arraysWhere } from '../../../residents/of-call.js';
import type { Call } from '../../engine.js';
import { isEngineFailure } from '../../failures.js';
import { passSettings } from '../../pass-settings.js';
import { openJob, runOpened } from '../call.js';
import type { Gpu } from '../device/device.js';
import { PARAMETER_BYTES } from '../device/fixtures.js';
import { deviceLock } from '../device/lock.js';
import { Job } from '../job.js';
import { checkNoneLost } from '../memory/resident-sync.js';
import { precedentFor, remember, sameSwap } from '../precedents.js';
import { specialisationOf, specialise } from '../programs/specialisation.js';
import { Executor } from '../submits/executor.js';
import { SUBMIT_MS } from './pacer.js';

/** Whether a compiled job's plan is one brief step, with no copies but those of its residents. */
function canJoin(job: Job): boolean {
  const { descriptor, swap, launch } = job.call;
  const needsMore = descriptor.summary.logs || (swap && launch.passes % 2 === 1) || job.dueTuner;
  const isBrief = !job.pacer.grain && job.predictedMs <= SUBMIT_MS && job.parameterBytes <= PARAMETER_BYTES;
  return !needsMore && isBrief && !job.slots.some(({ store }) => store.isBorrowed);
}

/** For calls with the same values. */
function isSameWork(a: Call, b: Call): boolean {
  return a.launch === b.launch && a.descriptor === b.descriptor && sameSwap(a, b);
}

class Batch {
  readonly #errors = new Map<Call, Error>();
  readonly #settings = passSettings();
  readonly #spoiled = new Failures();
  /** For the submit that is being filled: its calls, and the jobs whose arrays it has brought. */
  #executor: Executor | undefined;
  readonly #joined: Call[] = [];
  readonly #jobs = new Map<Call['values'], Job>();
  /** The engine has failed, so no later call starts. */
  #failure: Error | undefined;
  #begun = 0;
  /** Starts the next call, if that takes a wait. */
  #startSlowly: (() => Promise<void>) | undefined;

  /** If it `isEarly`, the program's own work comes between its submits, so the host's clock cannot time them. */
  constructor(
    private readonly gpu: Gpu,
    readonly calls: readonly Call[],
    private readonly isEarly = false,
  ) {}

  /** Joins the next calls, up to one that has to wait. */
  advance(): void {
    while (!this.#startSlowly && this.#begun < this.calls.length) {
      try {
        this.#startSlowly = this.#startNow(this.calls[this.#begun]);
      } catch (error) {
        this.#startSlowly = () => Promise.reject(error as Error);
      }
      if (!this.#startSlowly) this.#begun++;
    }
  }

  async run(): Promise<(Error | undefined)[]> {
    for (this.advance(); this.#startSlowly; this.advance()) {
      try {
        await this.#startSlowly();
      } catch (error) {
        await this.#flush();
        if (this.#failure) break;
        this.#fail(this.calls[this.#begun], error as Error);
      }
      this.#startSlowly = undefined;
      this.#begun++;
    }
    await this.#flush();
    return this.calls.slice(0, this.#begun).map((call) => this.#errors.get(call));
  }

  /** Joins a call to the submit, or else gives what starts it. */
  #startNow(call: Call): (() => Promise<void>) | undefined {
    this.#checkCanStart(call);
    const twin = this.#jobs.get(call.values);
    if (twin && isSameWork(twin.call, call) && this.#executor!.hasRoomFor(twin)) return this.#join(call, twin, false);
    const { gpu } = this;
    const like = precedentFor(gpu, call);
    if (!like) return () => this.#startNew(call);
    const job = new Job(gpu, call, this.#settings, { like });
    const isReady = job.sides.length > 0 && canJoin(job) && !deviceLock.isWanted;
    if (!isReady || this.#executor?.hasRoomFor(job) === false) return () => this.#start(job);
    checkNoneLost(job);
    remember(job);
    return this.#join(call, job, true);
  }

  async #startNew(call: Call): Promise<void> {
    const { gpu } = this;
    if (!specialisationOf(gpu, call)) await this.#standAside(specialise(gpu, call));
    return this.#start(new Job(gpu, call, this.#settings, { mayStartQuick: this.calls.length === 1 }));
  }

  async #start(job: Job): Promise<void> {
    const { call } = job;
    if (job.slabConflicts().length > 0 || deviceLock.isWanted) await this.#flush();
    if (deviceLock.isWanted) await deviceLock.giveWay();
    const opened = await openJob(job, this.#standAside);
    const joins = opened === job && canJoin(job);
    try {
      if (this.#executor && !(joins && this.#executor.hasRoomFor(job))) await this.#flush();
      this.#checkCanStart(call);
    } catch (error) {
      job.close();
      throw error;
    }
    if (opened === job) remember(job);
    if (!joins) return runOpened(job, opened);
    this.#join(call, job, true);
  }

  /** The earlier calls run while a later one compiles, and others may then have the device. */
  readonly #standAside = async (compiling: Promise<unknown>): Promise<void> => {
    compiling.catch(() => {});
    await this.#flush();
    await deviceLock.without(compiling);
  };

  #join(call: Call, job: Job, bringsResidents: boolean): undefined {
    const { launch } = call;
    const executor = (this.#executor ??= new Executor(this.gpu, this.#fail, this.isEarly));
    executor.rest ??= launch;
    executor.add(call, job, { launch, pass: 0, passes: launch.passes, isLast: true, bringsResidents });
    this.#joined.push(call);
    if (bringsResidents) this.#jobs.set(call.values, job);
  }

  #checkCanStart(call: Call): void {
    if (this.#failure) throw this.#failure;
    checkCanContinue(call);
    const inherited = !this.#spoiled.isEmpty && this.#spoiled.find(arraysWhere(readsInput, call), 0);
    if (inherited) throw inherited.error;
  }

  readonly #fail = (call: Call, error: Error): void => {
    this.#errors.set(call, error);
    if (isEngineFailure(error)) this.#failure ??= error;
    if (this.#failure) return;
    for (const array of arraysWhere(writesInput, call)) this.#spoiled.add(array, error, 0);
  };

  async #flush(): Promise<void> {
    const executor = this.#executor;
    if (!executor) return;
    const joined = this.#joined.splice(0);
    this.#executor = undefined;
    this.#jobs.clear();
    const send = async (): Promise<void> => {
      await executor.send();
      markSubmitted(joined.at(-1)!);
    };
    await executor.finish(send).catch((error: Error) => joined.forEach((call) => this.#fail(call, error)));
  }
}

/** It holds the device's lock. */
let early: Batch | undefined;

/** See `Engine.startBatch`. */
export function startBatch(calls: readonly Call[], gpu: Gpu | undefined): void {
  if (gpu && !deviceLock.isHeld) {
    early = new Batch(gpu, calls, true);
    void deviceLock.acquire();
  }
  if (early?.calls === calls) early.advance();
}

export function runBatch(calls: readonly Call[], open: () => Gpu | Promise<Gpu>): Promise<(Error | undefined)[]> {
  const batch = early;
  if (batch?.calls !== calls) return deviceLock.during(async () => new Batch(await open(), calls).run());
  early = undefined;
  return batch.run().finally(() => deviceLock.release());
}
