/** The one queue that puts `execute`, `put`, `get` and `release` in call order, across all kernels. */
import { yieldToEventLoop } from '../platform/threads.js';
import { Failures, touches, type Memory } from './failures.js';
import { beginWrite, endWrite, type Write } from './writers.js';

export interface Task<T = unknown> {
  /** Does the work, and gives a promise only if it could not finish at once. */
  run(): T | Promise<T>;
  /** Whether to hold the task back until the caller's turn ends, so that its next calls can join it. */
  waitsForOthers?(): boolean;
  /**
   * Runs this task together with as many of the next as it can `take`, and gives the outcome of each
   * that it came to. The others go back to the head of the queue.
   * Gives `undefined`, having taken none, if it is to `run` alone.
   */
  runWith?(take: (accepts: (next: Task) => boolean) => boolean): Promise<Outcome[]> | undefined;
  /** The call that it has given to an engine. */
  readonly call?: object;
  /**
   * Whether all that `run` would do now is read on the GPU, at once. It then need not wait for the
   * running tasks to end, but only for `markSubmitted`.
   */
  canFollowSubmit?(): boolean;
  /** Called when a task that gave a promise, or had to wait, is over: also if it never ran. */
  close?(): void;
  /** It fails if an earlier task that failed was to write any of this. */
  reads?(): Memory[];
  writes?(): Memory[];
  /** The user's own arrays that it writes, as opposed to their resident copies. */
  plainWrites?(): ArrayBufferView[];
}

export type Outcome = { value: unknown } | { error: unknown };

/** The tasks of one operation. */
interface Sequence {
  readonly isScratch: (memory: Memory) => boolean;
  readonly tasks: Task[];
  /** The number of its last task. */
  end: number;
}

interface Entry {
  readonly task: Task;
  /** Counts all tasks ever queued. */
  readonly number: number;
  readonly sequence: Sequence | undefined;
  readonly plainWrites: readonly Write[] | undefined;
  readonly resolve: (value: never) => void;
  readonly reject: (error: unknown) => void;
  next?: Entry;
}

let first: Entry | undefined;
let last: Entry | undefined;
let running: Entry[] = [];
let count = 0;
/** Counts the tasks that ran at once too. */
let submitted = 0;
let waiting = 0;
let busy = false;
/** All the work of the running tasks is in the GPU's queue. */
let isOnDevice = false;
let afterTask: (() => void) | undefined;
let sequence: Sequence | undefined;
let pause: Promise<void> | undefined;
const failures = new Failures();

export function isIdle(): boolean {
  return !busy && !pause;
}

/** Starts no further task until the event loop has had a turn, which a loop of `await`s never gives it. */
export function pauseForEventLoop(): void {
  pause ??= yieldToEventLoop().then(() => (pause = undefined));
}

/** How many tasks have yet to start. */
export function waitingCount(): number {
  return waiting;
}

/** Runs a task after all earlier ones: at once, if there are none. */
export function submit<T>(task: Task<T>): Promise<T> {
  submitted++;
  if (task.reads) sequence?.tasks.push(task);
  if (!isIdle() || task.waitsForOthers?.()) return enqueue(task);
  let result: T | Promise<T>;
  busy = true;
  try {
    result = task.run();
  } catch (error) {
    // The failure goes through the queue, so that it reaches calls made before the caller can see it.
    result = Promise.reject(error);
  }
  if (result instanceof Promise) return finishLater(task, result);
  afterTask?.();
  busy = false;
  if (first) startDraining();
  return Promise.resolve(result);
}

/**
 * Groups the tasks that `submitAll` queues. A failure in their scratch memory does not spread beyond the group.
 * The result says whether the whole group can run again, given the index of its first failed task.
 */
export function queueTogether(isScratch: Sequence['isScratch'], submitAll: () => void): (failed: number) => boolean {
  const opened: Sequence = (sequence = { isScratch, tasks: [], end: Infinity });
  try {
    submitAll();
  } finally {
    opened.end = count;
    sequence = undefined;
  }
  const total = submitted;
  return (failed) => submitted === total && keepsInputs(opened, failed);
}

/** Whether the tasks up to `last` write nothing that the sequence reads, apart from its scratch memory. */
function keepsInputs({ tasks, isScratch }: Sequence, last: number): boolean {
  const inputs = tasks.flatMap((task) => task.reads!()).filter((memory) => !isScratch(memory));
  const written = tasks.slice(0, last + 1).flatMap((task) => task.writes!());
  return !written.some((memory) => inputs.some((input) => touches(input, memory)));
}

function entryFor(task: Task, resolve: Entry['resolve'], reject: Entry['reject'], isFirst = false): Entry {
  const plainWrites = task.plainWrites?.().map((array) => beginWrite(array, isFirst));
  return { task, number: ++count, sequence, plainWrites, resolve, reject, next: undefined };
}

function enqueue<T>(task: Task<T>): Promise<T> {
  return new Promise<T>((resolve, reject) => {
    const entry = entryFor(task, resolve, reject);
    if (last) last.next = entry;
    else first = entry;
    last = entry;
    waiting++;
    if (!busy) startDraining();
    else if (isOnDevice) runFollowers();
  });
}

function finishLater<T>(task: Task<T>, result: Promise<T>): Promise<T> {
  return new Promise<T>((resolve, reject) => {
    // A callback may have queued other tasks since this one began.
    running = [entryFor(task, resolve, reject, true)];
    void outcomeOf(result).then(drain);
  });
}

function startDraining(): void {
  busy = true;
  void Promise.resolve([]).then(drain);
}

export function outcomeOf(result: Promise<unknown>): Promise<Outcome[]> {
  return result.then(
    (value) => [{ value }],
    (error: unknown) => [{ error }],
  );
}

/** Settles what was running, then runs tasks until none is left. */
async function drain(outcomes: Outcome[]): Promise<void> {
  settle(outcomes);
  while (first) {
    if (pause) await pause;
    const started = start(takeFirst());
    settle(started instanceof Promise ? await started : started);
  }
  failures.clear();
  busy = false;
}

function dequeue(): Entry {
  const entry = first!;
  first = entry.next;
  waiting--;
  entry.next = undefined;
  if (!first) last = undefined;
  return entry;
}

function takeFirst(): Entry {
  const entry = dequeue();
  running.push(entry);
  return entry;
}

/** The GPU engine has submitted the last of a call's work. Parts and trials are other objects, and do not count. */
export function markSubmitted(call: object): void {
  if (running.at(-1)?.task.call !== call) return;
  isOnDevice = true;
  runFollowers();
}

function runFollowers(): void {
  while (first?.task.canFollowSubmit?.() && !inheritedFailure(first)) {
    const { task, resolve, reject } = dequeue();
    try {
      resolve(task.run() as never);
    } catch (error) {
      reject(error);
    }
  }
}

/** Sets what runs when tasks end, before their callers learn of it. */
export function onTaskEnd(listener: () => void): void {
  afterTask = listener;
}

function putBack(entry: Entry): void {
  entry.next = first;
  first = entry;
  last ??= entry;
  waiting++;
}

function inheritedFailure({ task, number }: Entry): Outcome | undefined {
  return failures.isEmpty || !task.reads ? undefined : failures.find(task.reads(), number);
}

function takeIf(accepts: (next: Task) => boolean): boolean {
  if (!first || inheritedFailure(first) || !accepts(first.task)) return false;
  takeFirst();
  return true;
}

function start(entry: Entry): Outcome[] | Promise<Outcome[]> {
  const inherited = inheritedFailure(entry);
  if (inherited) return [inherited];
  try {
    const together = entry.task.runWith?.(takeIf);
    if (together) return together.catch((error: unknown) => running.map(() => ({ error })));
    const result = entry.task.run();
    return result instanceof Promise ? outcomeOf(result) : [{ value: result }];
  } catch (error) {
    return running.map(() => ({ error }));
  }
}

function settle(outcomes: readonly Outcome[]): void {
  isOnDevice = false;
  afterTask?.();
  while (running.length > outcomes.length) putBack(running.pop()!);
  running.forEach((entry, i) => {
    entry.plainWrites?.forEach(endWrite);
    entry.task.close?.();
    const outcome = (i > 0 && inheritedFailure(entry)) || outcomes[i];
    if ('value' in outcome) return entry.resolve(outcome.value as never);
    for (const memory of entry.task.writes?.() ?? []) {
      failures.add([memory], outcome.error, entry.sequence?.isScratch(memory) ? entry.sequence.end : count);
    }
    entry.reject(outcome.error);
  });
  running = [];
}

/** Tells the queue that `memory` has new contents, so a failure that spoiled it no longer matters. */
export function markRewritten(memory: ArrayBufferView): void {
  failures.remove(memory);
}
