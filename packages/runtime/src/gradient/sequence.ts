/** Runs the tasks of one gradient in order, while it holds its place in the queue. Those on the GPU go out in batches. */
import { yieldToEventLoop } from '../platform/event-loop.js';
import type { Outcome, Task } from '../queue/task.js';

const MOST_PENDING = 2048;
const MS_BETWEEN_TURNS = 10;

interface Pending {
  readonly task: Task;
  readonly onValue?: (value: never) => void;
}

export class Sequence {
  readonly #pending: Pending[] = [];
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
  keepShort(): Promise<void> | undefined {
    return this.#pending.length >= MOST_PENDING ? this.flush() : undefined;
  }

  /** Rejects at the first failure. */
  async flush(): Promise<void> {
    const pending = this.#pending.splice(0);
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
