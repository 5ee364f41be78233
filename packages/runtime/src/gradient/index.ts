/** `runwide/gradient`: the derivative of what some calls compute, by what they read. */
import { ownError } from '../call/thrown.js';
import { KernelError } from '../errors.js';
import { findResident } from '../memory/registry.js';
import type { Resident } from '../memory/resident.js';
import { put } from '../memory/residency.js';
import { typeOf } from '../ops/arguments.js';
import { yieldToEventLoop } from '../platform/event-loop.js';
import { onAbort } from '../queue/aborts.js';
import { submit, submittedCount } from '../queue/queue.js';
import { recorder } from '../queue/recorder.js';
import type { Memory, Task } from '../queue/task.js';
import { beginWrite, endWrite, type Write } from '../queue/writers.js';
import { ASYNC_CALLBACK, checkArguments, type Floats, type GradientOptions } from './arguments.js';
import { Job } from './job.js';
import { locate, type Located, type Order } from './order.js';
import { isTyped } from './pieces.js';
import { Recording } from './recording.js';

export type { Floats, GradientOptions };

/** An array of the same kind for each input. */
export type Gradients<Inputs extends readonly Floats[]> = {
  -readonly [I in keyof Inputs]: Inputs[I] extends Float32Array
    ? Float32Array
    : Inputs[I] extends Float64Array
      ? Float64Array
      : Inputs[I] extends number[]
        ? number[]
        : Floats;
};

function resultFor(input: Floats): Floats {
  if (Array.isArray(input)) return input.map(() => 0);
  const result = new (typeOf(input))(input.length);
  return findResident(input) ? put(result) : result;
}

const isThenable = (value: unknown): value is PromiseLike<unknown> =>
  typeof (value as PromiseLike<unknown> | null)?.then === 'function';

/** Enough microtasks for a call's promise to reach whatever waits for it, through operations and nested helpers. */
const SETTLING_TICKS = 64;

/** One task of the queue, so that nothing which shares their memory comes between the calls and their derivatives. */
class Gradient implements Task<void> {
  readonly recording = new Recording();
  #job: Job | undefined;
  #order: Order | undefined;
  #results: readonly Floats[] = [];
  #writes: Write[] = [];
  /** The callback gave a promise, which has yet to settle. */
  #isWaiting = false;
  /** Any call's signal ends the whole. */
  readonly #aborter = new AbortController();
  readonly signal = this.#aborter.signal;
  readonly #stopWatching: (() => void)[] = [];

  /** It must be in the queue by now, so that a `put` in the callback knows to wait. */
  record(
    loss: Floats,
    inputs: readonly Floats[],
    calls: () => unknown,
    { out, weights }: GradientOptions,
  ): readonly Floats[] {
    const { nodes, entries } = this.recording;
    const returned = this.recording.take(calls);
    if (isThenable(returned)) {
      this.#isWaiting = true;
      returned.then(
        () => (this.#isWaiting = false),
        (error: unknown) => (this.recording.failure ??= { error }),
      );
    }
    for (const signal of new Set(entries.flatMap(({ task }) => task.signal ?? []))) {
      const abort = (): void => this.#aborter.abort(signal.reason);
      if (signal.aborted) abort();
      else this.#stopWatching.push(onAbort(signal, abort));
    }
    this.#results = out ? [...out] : inputs.map(resultFor);
    const results = this.#results.map(locate);
    this.#order = {
      nodes,
      entries,
      loss: locate(loss),
      weights: weights && locate(weights),
      inputs: inputs.map(locate),
      results,
    };
    for (const result of results) if (isTyped(result) && result.resident) result.resident.diverged = true;
    this.#writes = results.flatMap((result) =>
      isTyped(result) && !result.resident ? beginWrite(result.array, false) : [],
    );
    return this.#results;
  }

  waitsForOthers(): boolean {
    return true;
  }

  reads(): Memory[] {
    const { weights } = this.#order ?? {};
    const own = weights ? [isTyped(weights) ? weights.array : weights] : [];
    return [...own, ...this.recording.entries.flatMap(({ task }) => task.reads?.() ?? [])];
  }

  writes(): Memory[] {
    const left = this.recording.entries.filter(({ hasRun }) => !hasRun);
    return [...this.#results, ...left.flatMap(({ task }) => task.writes?.() ?? [])];
  }

  get reachesAnything(): boolean {
    return this.recording.entries.some(({ task }) => task.reachesAnything ?? !(task.reads ?? task.writes));
  }

  residents(): [Resident, boolean][] {
    const { weights, results = [] } = this.#order ?? {};
    const of = (arrays: readonly Located[], isWritten: boolean): [Resident, boolean][] =>
      arrays.flatMap((array) => (isTyped(array) && array.resident ? [[array.resident, isWritten]] : []));
    return [
      ...this.recording.entries.flatMap(({ task }) => task.residents?.() ?? []),
      ...of(weights ? [weights] : [], false),
      ...of(results, true),
      ...(this.#job?.residents() ?? []).map((resident): [Resident, boolean] => [resident, true]),
    ];
  }

  plainWrites(): ArrayBufferView[] {
    return this.recording.entries.flatMap(({ task }) => task.plainWrites?.() ?? []);
  }

  async run(): Promise<void> {
    const { failure, nodes } = this.recording;
    if (failure) throw failure.error;
    try {
      this.#job = Job.for(this.#order!);
      await this.#job.run();
    } catch (error) {
      const failed = nodes.find((node) => !node.entries[0].hasRun)?.request;
      throw failed && error instanceof KernelError ? ownError(error, failed.capture) : error;
    }
    await this.#settle();
  }

  /** Resolves the calls' promises, and throws if that lets the callback, or an async function that it called, go on. */
  async #settle(): Promise<void> {
    // In a turn of its own, nothing else can run.
    await yieldToEventLoop();
    const { loss, weights } = this.#order!;
    const onHost = !isTyped(loss) ? loss : loss.resident ? [] : loss.array;
    const [before, submitted] = [onHost.slice(0, weights ? undefined : 1), submittedCount()];
    for (const entry of this.recording.entries) entry.settle();
    for (let tick = 0; tick < SETTLING_TICKS; tick++) await Promise.resolve();
    if (this.recording.failure) throw this.recording.failure.error;
    let hasGoneOn = this.#isWaiting || submittedCount() > submitted;
    for (let i = 0; i < before.length; i++) hasGoneOn ||= !Object.is(before[i], onHost[i]);
    if (hasGoneOn) throw new KernelError('bad-option', ASYNC_CALLBACK);
  }

  close(): void {
    for (const entry of this.recording.entries) entry.abandon();
    this.#writes.forEach(endWrite);
    for (const stop of this.#stopWatching) stop();
  }
}

/**
 * Gives the derivative of `loss[0]`, as the calls leave it, by what each input held before them. `calls` must only queue
 * kernels and operations. They take effect as they would have, once, and the whole takes its turn in call order.
 */
export function gradient<const Results extends readonly Floats[]>(
  loss: Floats,
  inputs: readonly Floats[],
  calls: () => unknown,
  options: GradientOptions<Results> & { out: Results },
): Promise<{ -readonly [I in keyof Results]: Results[I] }>;
export function gradient<const Inputs extends readonly Floats[]>(
  loss: Floats,
  inputs: Inputs,
  calls: () => unknown,
  options?: GradientOptions,
): Promise<Gradients<Inputs>>;
export async function gradient(
  loss: Floats,
  inputs: readonly Floats[],
  calls: () => unknown,
  options: GradientOptions = {},
): Promise<readonly Floats[]> {
  if (recorder) {
    const error = new KernelError('unsupported', 'gradient: a gradient cannot be differentiated in its turn.');
    void recorder.refuse(error);
    throw error;
  }
  checkArguments(loss, inputs, calls, options);
  const task = new Gradient();
  const done = submit(task).catch((error: unknown) => {
    for (const entry of task.recording.entries) entry.settle(error);
    throw error;
  });
  let results: readonly Floats[] = [];
  try {
    results = task.record(loss, inputs, calls, options);
  } catch (error) {
    task.recording.failure ??= { error };
  }
  await done;
  return results;
}
