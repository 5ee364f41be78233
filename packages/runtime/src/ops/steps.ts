/** Runs the kernels of one operation. All are queued at the call, so operations take effect in call order. */
import { favoursGpu } from '../choice/form.js';
import type { Kernel } from '../kernel.js';
import { checkOptions } from '../queue/options.js';
import { queueTogether } from '../queue/queue.js';
import type { RangeLike } from '../range.js';
import type { NumberArray } from '../types.js';
import type { OperationOptions } from './arguments.js';
import { Scratch } from './scratch.js';

export interface Steps {
  /**
   * Whether to use kernels shaped for a GPU, given the main array and a CPU's time for each of its elements.
   * The first answer holds for the whole operation. Either shape runs on every back end.
   */
  suitGpu(array: NumberArray, cpuMsEach: number): boolean;
  run(kernel: Kernel, range: RangeLike): void;
  /** A resident array of unspecified contents, for this operation alone. */
  scratch<T extends NumberArray>(type: new (length: number) => T, length: number): T;
}

export async function runOne(
  kernel: Kernel,
  range: RangeLike,
  { backend, signal, profile }: OperationOptions,
): Promise<void> {
  const report = await kernel.execute(range, { backend, signal });
  profile?.add(report);
}

function goesToGpu(options: OperationOptions, array: NumberArray, cpuMsEach: number): boolean {
  const { backend } = checkOptions({ backend: options.backend });
  return backend === 'auto' ? favoursGpu([array], array.length * cpuMsEach) : backend === 'gpu';
}

/** Settles once every step has, with the first failure if there is one. */
export async function runSteps(options: OperationOptions, plan: (steps: Steps) => void): Promise<void> {
  const scratch = new Scratch();
  const calls: Promise<void>[] = [];
  let onGpu: boolean | undefined;
  const steps: Steps = {
    suitGpu: (array, cpuMsEach) => (onGpu ??= goesToGpu(options, array, cpuMsEach)),
    run: (kernel, range) => void calls.push(runOne(kernel, range, options)),
    scratch: (type, length) => scratch.take(type, length),
  };
  try {
    queueTogether(
      (memory) => scratch.holds(memory),
      () => plan(steps),
    );
  } catch (error) {
    calls.push(Promise.reject(error as Error));
  }
  const outcomes = await Promise.allSettled(calls);
  scratch.giveBack();
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
}
