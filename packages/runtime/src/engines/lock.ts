/** Gives one call at a time the use of a device or of the worker threads. Only unordered calls ever have to wait. */

/** A call keeps the lock for this long before it gives way to one that waits. */
const TURN_MS = 10;

export class Lock {
  /** How many calls have given way in the middle of their work. */
  paused = 0;
  /** Whether a call has ever had to wait for it. */
  wasContended = false;
  #isHeld = false;
  #contendedSince = 0;
  readonly #waiting: (() => void)[] = [];

  get isHeld(): boolean {
    return this.#isHeld;
  }

  /** Whether the holder should `giveWay` as soon as it can. */
  get isWanted(): boolean {
    return this.#waiting.length > 0 && performance.now() - this.#contendedSince >= TURN_MS;
  }

  /** Gives no promise if the lock was free. */
  acquire(): Promise<void> | undefined {
    this.wasContended ||= this.#isHeld;
    if (this.#isHeld) return new Promise((resolve) => this.#waiting.push(resolve));
    this.#isHeld = true;
    return undefined;
  }

  release(): void {
    const next = this.#waiting.shift();
    this.#isHeld = !!next;
    if (!next) return;
    this.#contendedSince = performance.now();
    next();
  }

  /** Resolves, with the lock held again, once each call that waits has had a turn. */
  async giveWay(): Promise<void> {
    this.paused++;
    this.release();
    await this.acquire();
    this.paused--;
  }

  /** Lets others have the lock until `work` is over. The holder must have nothing under way. */
  async without(work: Promise<unknown>): Promise<void> {
    this.release();
    await work.finally(() => this.acquire());
  }

  async during<T>(work: () => Promise<T>): Promise<T> {
    const waiting = this.acquire();
    if (waiting) await waiting;
    try {
      return await work();
    } finally {
      this.release();
    }
  }
}
