/** Runs consecutive calls on resident arrays in as few submits as the watchdog allows: usually one. */
import { checkCanContinue, readsInput, writesInput } from '../../../call/call.js';
import { Failures } from '../../../queue/failures.js';
import type { NumberArray } from '../../../types.js';
import type { Call } from '../../engine.js';
import { isEngineFailure } from '../../failures.js';
import { passSettings } from '../../pass-settings.js';
import { lastJobLike, openJob, rememberJob, runOpened } from '../call.js';
import type { Gpu } from '../device/device.js';
import { deviceLock } from '../device/lock.js';
import { Job } from '../job.js';
import { specialisationOf, specialise } from '../programs/specialisation.js';
import { canShareSubmit, SharedSubmit } from './shared-submit.js';

function arraysWhere(uses: typeof readsInput, call: Call): NumberArray[] {
  return call.values.filter((value, input): value is NumberArray => typeof value !== 'number' && uses(call, input));
}

export class Batch {
  readonly #errors: (Error | undefined)[];
  readonly #settings = passSettings();
  readonly #spoiled = new Failures();
  #shared: SharedSubmit | undefined;
  /** The engine has failed, so no later call starts. */
  #failure: Error | undefined;

  constructor(
    private readonly gpu: Gpu,
    private readonly calls: readonly Call[],
  ) {
    this.#errors = calls.map(() => undefined);
  }

  async run(): Promise<(Error | undefined)[]> {
    const { gpu, calls } = this;
    for (let index = 0; index < calls.length; index++) {
      const call = calls[index];
      try {
        this.#checkCanStart(call);
        const like = this.#shared?.findLike(call);
        if (!like && !specialisationOf(gpu, call)) await specialise(gpu, call);
        const job =
          like?.call.values === call.values
            ? like
            : new Job(gpu, call, this.#settings, {
                like: like ?? lastJobLike(gpu, call),
                mayStartQuick: calls.length === 1,
              });
        const isReady = job.sides === like?.sides && (job === like || canShareSubmit(job));
        if (isReady && this.#shared!.hasRoomFor(job)) this.#shared!.add(index, call, job);
        else await this.#start(index, job === like ? new Job(gpu, call, this.#settings, { like }) : job);
      } catch (error) {
        await this.#flush();
        if (this.#failure) return this.#errors.slice(0, index);
        this.#fail(index, error as Error);
      }
    }
    await this.#flush();
    return this.#errors;
  }

  async #start(index: number, job: Job): Promise<void> {
    if (job.slabConflicts().length > 0 || deviceLock.isWanted) await this.#flush();
    if (deviceLock.isWanted) await deviceLock.giveWay();
    const opened = await openJob(job);
    const joins = opened === job && canShareSubmit(job);
    try {
      if (this.#shared && !(joins && this.#shared.hasRoomFor(job))) await this.#flush();
      this.#checkCanStart(job.call);
    } catch (error) {
      job.close();
      throw error;
    }
    if (opened === job) rememberJob(job);
    if (joins) (this.#shared ??= new SharedSubmit(job)).addWithArrays(index, job);
    else await runOpened(job, opened);
  }

  #checkCanStart(call: Call): void {
    if (this.#failure) throw this.#failure;
    checkCanContinue(call);
    const inherited = !this.#spoiled.isEmpty && this.#spoiled.find(arraysWhere(readsInput, call), 0);
    if (inherited) throw inherited.error;
  }

  #fail(index: number, error: Error): void {
    const call = this.calls[index];
    this.#errors[index] = error;
    if (isEngineFailure(error)) this.#failure ??= error;
    if (this.#failure) return;
    for (const array of arraysWhere(writesInput, call)) this.#spoiled.add(array, error, 0);
  }

  async #flush(): Promise<void> {
    const shared = this.#shared;
    this.#shared = undefined;
    await shared?.run((index, error) => this.#fail(index, error));
  }
}
