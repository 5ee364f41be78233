/** Joins the plans of consecutive calls on resident arrays, in as few submits as the watchdog allows: usually one. */
import type { ConvertedDescriptor } from '../../../../../format/src/descriptor.js';
import { checkCanContinue, readsInput, writesInput } from '../../../call/call.js';
import { Failures } from '../../../queue/failures.js';
import { markSubmitted } from '../../../queue/queue.js';
import { arraysWhere } from '../../../residents/of-call.js';
import type { Call } from '../../engine.js';
import { isEngineFailure } from '../../failures.js';
import { passSettings } from '../../pass-settings.js';
import { lastJobLike, openJob, rememberJob, runOpened } from '../call.js';
import type { Gpu } from '../device/device.js';
import { PARAMETER_BYTES } from '../device/fixtures.js';
import { deviceLock } from '../device/lock.js';
import { Job } from '../job.js';
import { specialisationOf, specialise } from '../programs/specialisation.js';
import { Executor } from '../submits/executor.js';
import { SUBMIT_MS } from './pacer.js';

/** How many jobs of one kernel are kept, for later calls in the same submit to reuse. */
const JOBS_TO_COMPARE = 8;

/** Whether an open job's plan is one brief step, with no copies but those of its residents. */
function canJoin(job: Job): boolean {
  const { descriptor, swap, launch } = job.call;
  const needsMore = descriptor.summary.logs || (swap && launch.passes % 2 === 1) || job.dueTuner;
  const isBrief = !job.pacer.grain && job.predictedMs <= SUBMIT_MS && job.parameterBytes <= PARAMETER_BYTES;
  return !needsMore && isBrief && !job.slots.some(({ store }) => store.isBorrowed);
}

export class Batch {
  readonly #errors = new Map<Call, Error>();
  readonly #settings = passSettings();
  readonly #spoiled = new Failures();
  /** For the submit that is being filled: its calls, and the jobs whose arrays it has brought. */
  #executor: Executor | undefined;
  readonly #joined: Call[] = [];
  readonly #jobs = new Map<ConvertedDescriptor, Job[]>();
  /** The engine has failed, so no later call starts. */
  #failure: Error | undefined;

  constructor(private readonly gpu: Gpu) {}

  async run(calls: readonly Call[]): Promise<(Error | undefined)[]> {
    const { gpu } = this;
    let begun = 0;
    for (; begun < calls.length; begun++) {
      const call = calls[begun];
      try {
        this.#checkCanStart(call);
        const like = this.#jobs.get(call.descriptor)?.findLast((job) => job.isLike(gpu, call));
        if (!like && !specialisationOf(gpu, call)) await this.#standAside(specialise(gpu, call));
        const job =
          like?.call.values === call.values
            ? like
            : new Job(gpu, call, this.#settings, {
                like: like ?? lastJobLike(gpu, call),
                mayStartQuick: calls.length === 1,
              });
        const isReady = job.sides === like?.sides && (job === like || canJoin(job));
        if (isReady && this.#executor!.hasRoomFor(job)) this.#join(call, job, false);
        else await this.#start(job === like ? new Job(gpu, call, this.#settings, { like }) : job);
      } catch (error) {
        await this.#flush();
        if (this.#failure) break;
        this.#fail(call, error as Error);
      }
    }
    await this.#flush();
    return calls.slice(0, begun).map((call) => this.#errors.get(call));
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
    if (opened === job) rememberJob(job);
    if (!joins) return runOpened(job, opened);
    this.#jobs.set(call.descriptor, [...(this.#jobs.get(call.descriptor) ?? []).slice(1 - JOBS_TO_COMPARE), job]);
    this.#join(call, job, true);
  }

  /** The earlier calls run while a later one compiles, and others may then have the device. */
  readonly #standAside = async (compiling: Promise<unknown>): Promise<void> => {
    compiling.catch(() => {});
    await this.#flush();
    await deviceLock.without(compiling);
  };

  #join(call: Call, job: Job, bringsResidents: boolean): void {
    const { launch } = call;
    const executor = (this.#executor ??= new Executor(this.gpu, this.#fail));
    executor.rest ??= launch;
    executor.add(call, job, { launch, pass: 0, passes: launch.passes, isLast: true, bringsResidents });
    this.#joined.push(call);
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
