import type { Submission } from './submission.js';

/** Submissions that are on the device at once, so that it has the next to work on while the host deals with the last. */
export class PendingSubmits {
  readonly #sent: [submission: Submission, onComplete?: () => void][] = [];

  constructor(private readonly depth: number) {}

  /** Sends one, and completes the oldest if there is then no room for another. */
  async send(submission: Submission, onComplete?: () => void): Promise<void> {
    this.#sent.push([submission, onComplete]);
    await submission.send();
    if (this.#sent.length === this.depth) await this.#completeOldest();
  }

  async complete(): Promise<void> {
    while (this.#sent.length > 0) await this.#completeOldest();
  }

  /** Waits for the rest, and delivers nothing. */
  async abandon(): Promise<void> {
    for (const [submission] of this.#sent.splice(0)) await submission.abandon();
  }

  async #completeOldest(): Promise<void> {
    const [submission, onComplete] = this.#sent.shift()!;
    await submission.complete();
    onComplete?.();
  }
}
