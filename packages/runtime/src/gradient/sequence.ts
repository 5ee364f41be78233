/** Runs the tasks of one gradient in order, while it holds its place in the queue. Those on the GPU go out in batches. */
import { callOf } from '../call/call.js';
import { isPrepared, loadEngine } from '../engines/index.js';
import { Execution } from '../plan/execution.js';
import { yieldToEventLoop } from '../platform/event-loop.js';
import type { Outcome, Task } from '../queue/task.js';
import { isIndependent } from '../sharing/independent.js';
import type { Report } from '../types.js';
import type { Entry } from './recording.js';

const MOST_PENDING = 1024;
/** A longer plan would hold much memory, and takes longer to run than to make. */
const MOST_PLANNED = 2 ** 14;
const MS_BETWEEN_TURNS = 10;

interface Pending {
  /** Without one, it is the entry's own. */
  readonly task?: Task;
  /** The number of the recorded task that takes effect by this one. */
  readonly entry?: number;
  readonly isPart?: boolean;
}

/** Tasks that may run again, for other entries that are like the first ones. */
export type Plan = readonly Pending[];

/** A batch compiles each kernel when it comes to it. A driver can compile many at once. */
function compileAhead(tasks: readonly Task[]): void {
  const begun = new Set<object>();
  for (const task of tasks) {
    if (!(task instanceof Execution) || task.request.options.backend !== 'gpu') continue;
    const { descriptor } = task.request;
    if (isPrepared('gpu', descriptor) || begun.has(descriptor) || !task.waitsForOthers()) continue;
    begun.add(descriptor);
    const call = callOf(task.request);
    // The call itself reports any failure.
    if (isIndependent(call))
      void loadEngine('gpu')
        .then((engine) => engine.prepare?.(call, 'nobody'))
        .catch(() => {});
  }
}

export class Sequence {
  #pending: Pending[] = [];
  /** The latest tasks, while nothing has decided them that may differ in a like gradient. */
  #plan: Pending[] | undefined = [];
  /** The tasks that run while more are added. */
  #running: Promise<void> | undefined;
  #lastValue: unknown;
  #lastTurn = performance.now();

  constructor(private entries: readonly Entry[]) {}

  #push(pending: Pending): void {
    this.#pending.push(pending);
    if (this.#plan && this.#plan.push(pending) > MOST_PLANNED) this.dropPlan();
  }

  add(task: Task): void {
    this.#push({ task });
  }

  /** A recorded task, or a call that stands in for it. With `isPart`, more such calls follow. */
  addEntry({ number }: Entry, standIn?: Task<Report>, isPart = false): void {
    this.#push({ task: standIn, entry: number, isPart });
  }

  dropPlan(): void {
    this.#plan = undefined;
  }

  /** The tasks since it was last asked. */
  takePlan(): Plan | undefined {
    const plan = this.#plan;
    this.#plan = [];
    return plan;
  }

  /** They are no part of the next plan. */
  repeat(plan: Plan): void {
    this.#pending = this.#pending.concat(plan);
  }

  startAgain(entries: readonly Entry[]): void {
    [this.entries, this.#plan, this.#lastTurn] = [entries, [], performance.now()];
  }

  /** Runs all that is pending, and then this. */
  async result<T>(task: Task<T>): Promise<T> {
    this.dropPlan();
    this.add(task);
    await this.flush();
    return this.#lastValue as T;
  }

  /** For a long loop that adds tasks. */
  async keepShort(): Promise<void> {
    if (this.#pending.length < MOST_PENDING) return;
    await this.#running;
    this.#running = this.#run(this.#pending.splice(0));
    this.#running.catch(() => {});
    // The device gets this work before the loop goes on.
    await yieldToEventLoop();
  }

  /** Rejects at the first failure. */
  async flush(): Promise<void> {
    if (this.#running) await this.#running;
    this.#running = undefined;
    await this.#run(this.#pending.splice(0));
  }

  /** Waits for what has started. */
  async abandon(): Promise<void> {
    await this.#running?.catch(() => {});
  }

  #finish({ task, entry, isPart = false }: Pending, value: unknown): void {
    this.#lastValue = value;
    if (entry === undefined) return;
    if (task) this.entries[entry].addReport(value as Report, isPart);
    else this.entries[entry].finish(value);
  }

  async #run(pending: readonly Pending[]): Promise<void> {
    const tasks = pending.map(({ task, entry }) => task ?? this.entries[entry!].task);
    compileAhead(tasks);
    for (let next = 0; next < pending.length;) {
      const task = tasks[next];
      let end = next + 1;
      const together = task.runWith?.((accepts) => end < pending.length && accepts(tasks[end]) && ++end > 0);
      const alone = together ? undefined : task.run();
      const outcomes: Outcome[] = together
        ? await together
        : [{ value: alone instanceof Promise ? await alone : alone }];
      for (const outcome of outcomes) {
        if ('error' in outcome) throw outcome.error;
        this.#finish(pending[next++], outcome.value);
      }
      if (performance.now() - this.#lastTurn < MS_BETWEEN_TURNS) continue;
      await yieldToEventLoop();
      this.#lastTurn = performance.now();
    }
  }
}
