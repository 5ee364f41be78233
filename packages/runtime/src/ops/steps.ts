/** Runs the kernels of one operation. All are queued at the call, so operations take effect in call order. */
import type { Options } from '../call/options.js';
import type { RangeLike } from '../call/range.js';
import { adapterIsHardware, favoursGpu } from '../choice/form.js';
import type { Meaning } from '../gradient/operations.js';
import type { Kernel } from '../kernel.js';
import { instanceOf } from '../instance.js';
import { loadedInterop } from '../memory/interop.js';
import type { Profile } from '../profile/profile.js';
import { queueTogether, type Sequence } from '../queue/queue.js';
import { recorder } from '../queue/recorder.js';
import type { NumberArray, Report } from '../types.js';
import { kernelOf } from './reuse.js';
import { Scratch } from './scratch.js';

export class Steps {
  readonly calls: Promise<Report>[] = [];
  /** Whether to use the kernels that are shaped for a GPU. Either shape runs on every back end. */
  gpuForm: boolean | undefined;
  readonly #options: Options;
  readonly #scratch: Scratch;

  constructor(options: Options, scratch: Scratch) {
    this.#options = options;
    this.#scratch = scratch;
  }

  /** Queues `new Class(...args).execute(range)`. If that is refused it throws, so that no later step runs without it. */
  run<Args extends unknown[]>(range: RangeLike, Class: new (...args: Args) => Kernel, ...args: Args): void {
    this.calls.push(instanceOf(kernelOf(Class, args)).call(range, this.#options));
  }

  /** Queues steps that a gradient is to take as one plain loop. */
  together(meaning: Meaning, queueAll: () => void): void {
    if (recorder) recorder.group(meaning, queueAll);
    else queueAll();
  }

  /** Queues a conversion of a list, which no named back end would make quicker. */
  convert(length: number, kernel: Kernel): void {
    const { ordered, signal } = this.#options;
    this.calls.push(instanceOf(kernel).execute(length, { ordered, signal, backend: 'auto' }));
  }

  /** A resident array of unspecified contents, for this operation alone. */
  scratch<T extends NumberArray>(type: new (length: number) => T, length: number): T {
    return this.#scratch.take(type, length);
  }

  /** Whether the GPU allows only 128 items in a group, as an application's device in compatibility mode does. */
  get hasSmallGroups(): boolean {
    return (loadedInterop()?.currentGpu()?.abilities.maxThreads ?? Infinity) < 256;
  }

  /** Whether little work on these arrays will stay on this thread. A gradient needs items that are independent. */
  suitOneItem(...arrays: NumberArray[]): boolean {
    const { backend } = this.#options;
    const staysHere = backend === 'js' || (backend === 'auto' && !arrays.some((array) => favoursGpu(array, 0)));
    return staysHere && !this.gpuForm && !recorder;
  }

  /** Settles `gpuForm` for the whole operation, from its main array and a CPU's time for each element. */
  suitGpu(array: NumberArray, cpuMsEach: number): boolean {
    if (this.gpuForm !== undefined) return this.gpuForm;
    const { backend } = this.#options;
    // A gradient takes a group with barriers as one item, which a GPU is slow to compile and to run.
    if (this.hasSmallGroups || recorder) return (this.gpuForm = false);
    if (backend === 'auto') return (this.gpuForm = favoursGpu(array, array.length * cpuMsEach));
    return (this.gpuForm = backend === 'gpu' && adapterIsHardware());
  }
}

/** Settles once every step has, with the first failure if there is one. Under `auto` it may start again, once. */
export async function runSteps(
  options: Options,
  plan: (steps: Steps) => void,
  profile?: Profile,
  isRetry = false,
): Promise<void> {
  const scratch = new Scratch(options.ordered === false);
  const steps = new Steps(options, scratch);
  let sequence: Sequence | undefined;
  try {
    sequence = queueTogether(
      (memory) => scratch.holds(memory),
      () => plan(steps),
    );
  } catch (error) {
    steps.calls.push(recorder?.refuse(error) ?? Promise.reject(error as Error));
  }
  const outcomes = await Promise.allSettled(steps.calls);
  scratch.giveBack();
  for (let step = 0; step < outcomes.length; step++) {
    const outcome = outcomes[step];
    if (outcome.status === 'fulfilled') {
      profile?.add(outcome.value);
      continue;
    }
    if (isRetry || !sequence || options.backend !== 'auto') throw outcome.reason;
    const { canRestart } = await import('../plan/recovery.js');
    if (!canRestart(outcome.reason, sequence, step)) throw outcome.reason;
    return runSteps(options, plan, profile, true);
  }
}
