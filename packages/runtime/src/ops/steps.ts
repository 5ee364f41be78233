/** Runs the kernels of one operation. All are queued at the call, so operations take effect in call order. */
import { adapterIsHardware, favoursGpu } from '../choice/form.js';
import type { Kernel } from '../kernel.js';
import { checkOptions } from '../queue/options.js';
import { queueTogether } from '../queue/queue.js';
import type { RangeLike } from '../range.js';
import type { ExecuteOptions, NumberArray, Report } from '../types.js';
import type { OperationOptions } from './arguments.js';
import { beginOperation, endOperation, kernelOf } from './reuse.js';
import { Scratch } from './scratch.js';

export class Steps {
  readonly calls: Promise<Report>[] = [];
  /** Whether to use the kernels that are shaped for a GPU. Either shape runs on every back end. */
  gpuForm: boolean | undefined;
  readonly #options: ExecuteOptions;
  readonly #scratch: Scratch;

  constructor({ backend, signal }: OperationOptions, scratch: Scratch) {
    this.#options = { backend, signal };
    this.#scratch = scratch;
  }

  /** Queues `new Class(...args).execute(range)`. */
  run<Args extends unknown[]>(range: RangeLike, Class: new (...args: Args) => Kernel, ...args: Args): void {
    this.calls.push(kernelOf(Class, ...args).execute(range, this.#options));
  }

  /** A resident array of unspecified contents, for this operation alone. */
  scratch<T extends NumberArray>(type: new (length: number) => T, length: number): T {
    return this.#scratch.take(type, length);
  }

  /** Settles `gpuForm` for the whole operation, from its main array and a CPU's time for each element. */
  suitGpu(array: NumberArray, cpuMsEach: number): boolean {
    if (this.gpuForm !== undefined) return this.gpuForm;
    const { backend } = checkOptions(this.#options);
    if (backend === 'auto') return (this.gpuForm = favoursGpu([array], array.length * cpuMsEach));
    return (this.gpuForm = backend === 'gpu' && adapterIsHardware());
  }
}

/** Settles once every step has, with the first failure if there is one. */
export async function runSteps(options: OperationOptions, plan: (steps: Steps) => void): Promise<void> {
  const scratch = new Scratch();
  const steps = new Steps(options, scratch);
  beginOperation();
  try {
    queueTogether(
      (memory) => scratch.holds(memory),
      () => plan(steps),
    );
  } catch (error) {
    steps.calls.push(Promise.reject(error as Error));
  }
  const outcomes = await Promise.allSettled(steps.calls);
  scratch.giveBack();
  endOperation();
  for (const outcome of outcomes) {
    if (outcome.status === 'rejected') throw outcome.reason;
    options.profile?.add(outcome.value);
  }
}
