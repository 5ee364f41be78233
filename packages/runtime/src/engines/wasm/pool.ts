/** The worker threads. They start when work first pays for them, and serve one job at a time. */
import { KernelError } from '../../errors.js';
import type { Heap } from '../../memory/heap.js';
import { yieldToEventLoop } from '../../platform/event-loop.js';
import { threadCount } from '../../platform/threads.js';
import type { ProfileInfo } from '../../types.js';
import { Lock } from '../lock.js';
import { CONTROL, SEAT, SEAT_CELLS, STATE, WATCH_MS } from './control.js';
import type { Job } from './job.js';
import type { Program } from './programs.js';
import { spawn } from './spawn.js';

/** Workers start once one call, or many together, would have been this much quicker with them. */
const START_AFTER_MS = 5;
const TRIES_PER_SEAT = 2;
/** Starting a worker holds this thread for milliseconds, so it starts only a few at a time. */
const LONGEST_REFILL_MS = 3;
const PAGE_BYTES = 65536;

const seatOf = (worker: number): number => CONTROL.seats + worker * SEAT_CELLS;

export class Pool {
  /** The most threads that run items at a time. */
  limit: number;
  /** Why there are no workers, if the host would not start one. */
  refusal: string | undefined;
  /** Set if a worker died in the middle of the current job. */
  loss: KernelError | undefined;
  /** The workers that have been asked to the current job. */
  asked = 0;
  /** When the latest call's items ended, with workers or without. */
  lastEnd = -Infinity;
  /** Its holder's job is the current one. */
  readonly lock = new Lock();
  readonly #control: Int32Array;
  readonly #alive: boolean[] = [];
  readonly #listeners = new Set<() => void>();
  #forgoneMs = 0;
  /** The workers that a later turn is to fill up to. */
  #postponed = 0;
  /** Since a worker last did some work. */
  #failedStarts = 0;
  #code: { id: number; address: number; bytes: number } | undefined;

  constructor(readonly heap: Heap) {
    this.limit = threadCount();
    this.#control = new Int32Array(new (heap.shared ? SharedArrayBuffer : ArrayBuffer)(seatOf(this.limit) * 4));
  }

  /** The workers that would still be watching for this call, had they served the latest. */
  get wakeful(): number {
    return this.#alive.length > 0 && performance.now() - this.lastEnd < WATCH_MS ? this.#alive.length : 0;
  }

  /** Of the workers that a call wants, those that it should get. It would take `ms` without any. */
  affordable(workers: number, ms: number): number {
    if (workers <= this.#alive.length) return workers;
    this.#forgoneMs += ms / (this.#alive.length + 1) - ms / (workers + 1);
    return this.#forgoneMs >= START_AFTER_MS ? workers : this.#alive.length;
  }

  /** Resolves when they are ready, or have failed. */
  async start(workers: number, profile: ProfileInfo[]): Promise<void> {
    if (this.areReady(workers)) return;
    const start = performance.now();
    for (this.refill(workers); !this.areReady(workers); this.refill(workers)) await this.news(100);
    profile.push({ type: 'setup', label: 'worker threads', start, end: performance.now() });
  }

  /** Whether the first `workers`, or all that there can be, can start on a job at once. */
  areReady(workers: number): boolean {
    for (let worker = 0; worker < this.#seatsFor(workers); worker++) if (!this.#isReady(worker)) return false;
    return true;
  }

  /** Brings the first `workers` to a job whose frames are ready for them. Those still starting join it late. */
  ask(workers: number, job: Job, program: Program, profile: ProfileInfo[]): void {
    const control = this.#control;
    const first = this.asked;
    if (first === 0) this.#announce(job, program);
    for (; this.asked < workers; this.asked++) {
      const seat = seatOf(this.asked);
      control[seat + SEAT.busySeconds] = control[seat + SEAT.busyNanoseconds] = 0;
    }
    // Each worker wakes two more, so children are asked before their parents.
    for (let worker = workers - 1; worker >= first; worker--) {
      Atomics.store(control, seatOf(worker) + SEAT.state, STATE.asked);
      const parent = (worker >> 1) - 1;
      if (parent < first || !this.#isReady(parent)) Atomics.notify(control, seatOf(worker) + SEAT.state);
    }
    const start = performance.now();
    if (this.refill(workers) > 0)
      profile.push({ type: 'setup', label: 'worker threads', start, end: performance.now() });
  }

  /** Asks the workers to leave the job once they have finished the units that they have claimed. */
  recall(): void {
    Atomics.store(this.#control, CONTROL.recalled, 1);
  }

  /** Calls off the workers that have not begun, and gives whether the others have all left the job. */
  tryDismiss(): boolean {
    let isEmpty = true;
    for (let worker = 0; worker < this.asked; worker++) {
      const state = Atomics.compareExchange(this.#control, seatOf(worker) + SEAT.state, STATE.asked, STATE.idle);
      isEmpty &&= state !== STATE.busy;
    }
    return isEmpty;
  }

  /** Ends a job that all workers have left, and gives the milliseconds that they worked in all. */
  close(): number {
    let busy = 0;
    for (; this.asked > 0; this.asked--) {
      const seat = seatOf(this.asked - 1);
      busy += this.#control[seat + SEAT.busySeconds] * 1000 + this.#control[seat + SEAT.busyNanoseconds] / 1e6;
    }
    if (busy > 0) this.#failedStarts = 0;
    return busy;
  }

  /** Asks for a message when a worker ends a chunk or leaves the job. Look once more before waiting for it. */
  listen(): void {
    Atomics.store(this.#control, CONTROL.listening, 1);
  }

  /** Waits for a message or a death, or for `ms`. The timer is what keeps the process alive during a call. */
  news(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.#listeners.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, ms);
      this.#listeners.add(wake);
    });
  }

  #isReady(worker: number): boolean {
    return Atomics.load(this.#control, seatOf(worker) + SEAT.ready) === 1;
  }

  #announce({ address }: Job, program: Program): void {
    const code = this.#publish(program);
    const control = this.#control;
    this.loss = undefined;
    control[CONTROL.recalled] = 0;
    control[CONTROL.program] = code.id;
    control[CONTROL.code] = code.address;
    control[CONTROL.codeBytes] = code.bytes;
    control[CONTROL.job] = address;
    control[CONTROL.pages] = this.heap.memory.buffer.byteLength / PAGE_BYTES;
  }

  /** Puts a program's bytes in the heap, in the place of the last one's. */
  #publish({ id, bytes }: Program): { id: number; address: number; bytes: number } {
    if (this.#code?.id === id) return this.#code;
    if (this.#code) this.heap.free(this.#code.address, this.#code.bytes);
    this.#code = undefined;
    const address = this.heap.allocate(bytes.length);
    if (address === undefined) throw new KernelError('out-of-memory', 'The 4 GiB of WebAssembly memory are full.');
    this.heap.view(address, bytes.length).set(bytes);
    return (this.#code = { id, address, bytes: bytes.length });
  }

  #seatsFor(workers: number): number {
    return this.limit > 1 ? Math.min(workers, this.limit) : 0;
  }

  /** Starts those of the first `workers` that are missing, some of them in later turns. Gives how many it started now. */
  refill(workers: number): number {
    let [count, deadline] = [0, 0];
    for (let index = 0; index < this.#seatsFor(workers); index++) {
      if (this.#alive[index]) continue;
      if (count === 0) deadline = performance.now() + LONGEST_REFILL_MS;
      else if (performance.now() > deadline) return (this.#refillLater(workers), count);
      const onDeath = (cause: unknown): void => this.#bury(index, cause);
      this.#alive[index] = true;
      this.#forgoneMs = 0;
      count++;
      try {
        spawn({ memory: this.heap.memory, control: this.#control, index }, { onRing: () => this.#wake(), onDeath });
      } catch (cause) {
        onDeath(cause);
      }
    }
    return count;
  }

  #refillLater(workers: number): void {
    const isDue = this.#postponed > 0;
    this.#postponed = Math.max(this.#postponed, workers);
    if (isDue) return;
    void yieldToEventLoop().then(() => {
      const wanted = this.#postponed;
      this.#postponed = 0;
      this.refill(wanted);
    });
  }

  /** The seat is filled again when a call next wants it, unless workers keep failing to start. */
  #bury(worker: number, cause: unknown): void {
    const seat = seatOf(worker);
    const reason = cause instanceof Error ? cause.message : String(cause);
    this.#alive[worker] = false;
    if (
      Atomics.exchange(this.#control, seat + SEAT.ready, 0) === 0 &&
      ++this.#failedStarts > TRIES_PER_SEAT * this.limit
    ) {
      this.limit = Math.min(this.limit, Math.max(1, worker));
      if (this.limit === 1) this.refusal = reason;
    }
    if (Atomics.compareExchange(this.#control, seat + SEAT.state, STATE.busy, STATE.idle) === STATE.busy) {
      this.loss = new KernelError('device-lost', `A worker thread died during the call: ${reason}.`, { cause });
    }
    this.#wake();
  }

  #wake(): void {
    for (const wake of this.#listeners) wake();
  }
}
