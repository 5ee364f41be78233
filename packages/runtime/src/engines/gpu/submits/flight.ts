import type { Submission } from './submission.js';

/** Submissions that are on the device at once, so that it has the next to work on while the host deals with the last. */
export class Flight {
  readonly #sent: [submission: Submission, landed?: () => void][] = [];

  constructor(private readonly depth: number) {}

  /** Sends one, and lands the oldest if there is then no room for another. */
  async send(submission: Submission, landed?: () => void): Promise<void> {
    this.#sent.push([submission, landed]);
    await submission.send();
    if (this.#sent.length === this.depth) await this.#landOldest();
  }

  async land(): Promise<void> {
    while (this.#sent.length > 0) await this.#landOldest();
  }

  /** Waits for the rest, and delivers nothing. */
  async abandon(): Promise<void> {
    for (const [submission] of this.#sent.splice(0)) await submission.abandon();
  }

  async #landOldest(): Promise<void> {
    const [submission, landed] = this.#sent.shift()!;
    await submission.land();
    landed?.();
  }
}
