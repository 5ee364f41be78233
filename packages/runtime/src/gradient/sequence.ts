/** Runs the tasks of one gradient in order, while it holds its place in the queue. Those on the GPU go out in batches. */
import { yieldToEventLoop } from '../platform/event-loop.js';
import type { Outcome, Task } from '../queue/task.js';

const MOST_PENDING = 1024;
const MS_BETWEEN_TURNS = 10;

interface Pending {
  readonly task: Task;
  readonly onValue?: (value: never) => void;
}

export class Sequence {
  readonly #pending: Pending[] = [];
  /** The tasks that run while more are added. */
  #running: Promise<void> | undefined;
  #lastTurn = performance.now();

  add<T>(task: Task<T>, onValue?: (value: T) => void): void {
    this.#pending.push({ task, onValue });
  }

  /** Runs all that is pending, and then this. */
  async result<T>(task: Task<T>): Promise<T> {
    let result!: T;
    this.add(task, (value) => (result = value));
    await this.flush();
    return result;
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

  async #run(pending: readonly Pending[]): Promise<void> {
    for (let next = 0; next < pending.length;) {
      const { task } = pending[next];
      let end = next + 1;
      const together = task.runWith?.((accepts) => end < pending.length && accepts(pending[end].task) && ++end > 0);
      const alone = together ? undefined : task.run();
      const outcomes: Outcome[] = together
        ? await together
        : [{ value: alone instanceof Promise ? await alone : alone }];
      for (const outcome of outcomes) {
        if ('error' in outcome) throw outcome.error;
        pending[next++].onValue?.(outcome.value as never);
      }
      if (performance.now() - this.#lastTurn < MS_BETWEEN_TURNS) continue;
      await yieldToEventLoop();
      this.#lastTurn = performance.now();
    }
  }
}
