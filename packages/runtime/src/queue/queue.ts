/**
 * The one queue that puts `execute`, `put`, `get` and `release` in call order, across all kernels. Every unfinished
 * task is in one list, and starts when it reaches the head. An unordered task may also start sooner.
 */
import type { Resident } from '../memory/resident.js';
import { yieldToEventLoop } from '../platform/event-loop.js';
import { onAbort } from './aborts.js';
import type { Dependencies } from './dependencies.js';
import { Failures } from './failures.js';
import { recorder } from './recorder.js';
import { outcomeOf, type Memory, type Outcome, type Task } from './task.js';

/** The tasks of one operation. */
export interface Sequence {
  readonly isScratch: (memory: Memory) => boolean;
  readonly tasks: Task[];
  /** The number of its last task. */
  end: number;
  /** Whether no task has come after it. */
  readonly isLatest: () => boolean;
}

/** Is told of a task that has not ended at once, and whether that comes before all the others. It may ask to hear of its end. */
type Tracker = (task: Task, isFirst: boolean) => (() => void) | undefined;

interface Entry {
  readonly task: Task;
  /** Counts all tasks ever queued. */
  readonly number: number;
  readonly sequence: Sequence | undefined;
  onEnd: ReturnType<Tracker>;
  readonly resolve: (value: never) => void;
  readonly reject: (error: unknown) => void;
  hasStarted: boolean;
  /** It was rejected before its turn. It keeps its place, to fail the tasks up to `until` that depend on it. */
  rejection: { error: unknown; until?: number } | undefined;
  stopWatching: (() => void) | undefined;
  previous: Entry | undefined;
  next: Entry | undefined;
}

let head: Entry | undefined;
let tail: Entry | undefined;
/** The entries that are running, in the groups that started together. */
const running = new Set<Entry[]>();
/** The group whose work is all in the GPU's queue. */
let onDevice: Entry[] | undefined;
/** The unordered entries that have no earlier task left to wait for. */
const ready = new Set<Entry>();
let dependencies: Dependencies<Entry> | undefined;
let count = 0;
/** Counts the tasks that ran at once too. */
let submitted = 0;
let waiting = 0;
/** A task's `run` is on the stack. */
let isInTask = false;
let isAdvanceDue = false;
let hasNewUnordered = false;
let wasHead: boolean | undefined;
let afterTask: (() => void) | undefined;
let tracker: Tracker | undefined;
let sequence: Sequence | undefined;
let pause: Promise<void> | undefined;
const failures = new Failures();

export function isIdle(): boolean {
  return !head && !isInTask && !pause;
}

/** Starts no further task until the event loop has had a turn, which a loop of `await`s never gives it. */
export function pauseForEventLoop(): void {
  pause ??= yieldToEventLoop().then(() => {
    pause = undefined;
    advance();
  });
}

/** How many tasks have yet to start. */
export function waitingCount(): number {
  return waiting;
}

/** How many tasks there have been. */
export function submittedCount(): number {
  return submitted;
}

/** Runs a task after all earlier ones: at once, if there are none. */
export function submit<T>(task: Task<T>): Promise<T> {
  if (recorder) return recorder.add(task, sequence?.isScratch);
  submitted++;
  if (task.reads) sequence?.tasks.push(task);
  if (!isIdle() || task.waitsForOthers?.()) return new Promise<T>((resolve, reject) => enqueue(task, resolve, reject));
  let result: T | Promise<T>;
  isInTask = true;
  try {
    result = task.run();
  } catch (error) {
    // The failure goes through the queue, so that it reaches calls made before the caller can see it.
    result = Promise.reject(error);
  }
  isInTask = false;
  if (result instanceof Promise) return finishLater(task, result);
  afterTask?.();
  return Promise.resolve(result);
}

/** Rejects at once, and fails the tasks that read `written` and are queued before the caller can know of it. */
export function submitRefusal(error: unknown, written: Memory[]): Promise<never> {
  if (recorder) return recorder.refuse(error);
  submitted++;
  const task: Task = { run() {}, writes: () => written, order: 'silent' };
  return new Promise((resolve, reject) => rejectAtCall(enqueue(task, resolve, reject), error));
}

function rejectAtCall(entry: Entry, error: unknown): void {
  const rejection: Entry['rejection'] = (entry.rejection = { error });
  void Promise.resolve().then(() => (rejection.until = count));
  entry.reject(error);
}

/** Groups the tasks that `submitAll` queues. A failure in their scratch memory does not spread beyond the group. */
export function queueTogether(isScratch: Sequence['isScratch'], submitAll: () => void): Sequence {
  let total = 0;
  const opened: Sequence = (sequence = { isScratch, tasks: [], end: Infinity, isLatest: () => submitted === total });
  try {
    submitAll();
  } finally {
    [opened.end, total, sequence] = [count, submitted, undefined];
  }
  return opened;
}

function insert(task: Task, resolve: Entry['resolve'], reject: Entry['reject'], isFirst: boolean): Entry {
  const entry: Entry = {
    task,
    number: ++count,
    sequence,
    onEnd: tracker?.(task, isFirst),
    resolve,
    reject,
    hasStarted: false,
    rejection: undefined,
    stopWatching: undefined,
    previous: isFirst ? undefined : tail,
    next: isFirst ? head : undefined,
  };
  if (entry.previous) entry.previous.next = entry;
  else head = entry;
  if (entry.next) entry.next.previous = entry;
  else tail = entry;
  waiting++;
  return entry;
}

function unlink(entry: Entry): void {
  const { previous, next } = entry;
  if (previous) previous.next = next;
  else head = next;
  if (next) next.previous = previous;
  else tail = previous;
  entry.previous = entry.next = undefined;
}

function enqueue(task: Task, resolve: Entry['resolve'], reject: Entry['reject']): Entry {
  const entry = insert(task, resolve, reject, false);
  const { signal } = task;
  if (signal) {
    const abort = (): void => {
      entry.rejection = { error: signal.reason, until: count };
      reject(signal.reason);
    };
    if (signal.aborted) rejectAtCall(entry, signal.reason);
    else entry.stopWatching = onAbort(signal, abort);
  }
  hasNewUnordered ||= task.order === 'unordered';
  if (onDevice) runFollowers(onDevice);
  // Behind a task that is running, only an unordered one has anything to gain.
  if (!isAdvanceDue && (hasNewUnordered || !head?.hasStarted)) {
    isAdvanceDue = true;
    void Promise.resolve().then(advance);
  }
  return entry;
}

function finishLater<T>(task: Task<T>, result: Promise<T>): Promise<T> {
  return new Promise<T>((resolve, reject) => {
    // A callback may have queued other tasks since this one began.
    const group = [markStarted(insert(task, resolve, reject, true))];
    running.add(group);
    settleLater(group, outcomeOf(result));
  });
}

/** Starts every task that may start. Those in order and the others take turns, since either kind may keep coming. */
function advance(): void {
  isAdvanceDue = false;
  while (!pause) {
    if (hasNewUnordered) findDependencies();
    wasHead = head && !head.hasStarted && !(wasHead && ready.size > 0);
    if (!wasHead && ready.size === 0) break;
    start(wasHead ? head! : ready.values().next().value!);
  }
  if (!failures.isEmpty) failures.forgetBefore(head?.number ?? count + 1);
}

/** Works out what the latest tasks wait for. */
function findDependencies(): void {
  hasNewUnordered = false;
  if (!dependencies) {
    return void import('./dependencies.js').then(({ Dependencies }) => {
      dependencies ??= new Dependencies((entry) => entry.hasStarted || ready.add(entry));
      findDependencies();
      advance();
    });
  }
  const added = [];
  for (let entry = tail; entry && !dependencies.has(entry); entry = entry.previous) added.push(entry);
  for (const entry of added.reverse()) dependencies.add(entry);
}

function markStarted(entry: Entry): Entry {
  entry.hasStarted = true;
  entry.stopWatching?.();
  if (ready.size > 0) ready.delete(entry);
  waiting--;
  return entry;
}

function failureOf({ task, number, rejection }: Entry): Outcome | undefined {
  return rejection ?? (failures.isEmpty || !task.reads ? undefined : failures.find(task.reads(), number));
}

/** The entry after a group at the head, if nothing else keeps it from starting. */
function nextAfter(group: readonly Entry[]): Entry | undefined {
  const { next } = group[group.length - 1];
  return group[0] === head && next && !next.hasStarted && !failureOf(next) ? next : undefined;
}

function runGroup(group: Entry[]): Outcome[] | Promise<Outcome[]> {
  const [{ task }] = group;
  const failure = failureOf(group[0]);
  if (failure) return [failure];
  const take = (accepts: (next: Task) => boolean): boolean => {
    const next = nextAfter(group);
    return !!next && accepts(next.task) && group.push(markStarted(next)) > 0;
  };
  try {
    const together = task.runWith?.(take);
    if (together) return together.catch((error: unknown) => group.map(() => ({ error })));
    const result = task.run();
    return result instanceof Promise ? outcomeOf(result) : [{ value: result }];
  } catch (error) {
    return group.map(() => ({ error }));
  }
}

function start(entry: Entry): void {
  const group = [markStarted(entry)];
  running.add(group);
  const outcomes = runGroup(group);
  if (outcomes instanceof Promise) settleLater(group, outcomes);
  else settle(group, outcomes);
}

function settleLater(group: Entry[], outcomes: Promise<Outcome[]>): void {
  void outcomes.then((known) => {
    settle(group, known);
    advance();
  });
}

function settle(group: Entry[], outcomes: readonly Outcome[]): void {
  running.delete(group);
  if (onDevice === group) onDevice = undefined;
  afterTask?.();
  group.forEach((entry, i) => {
    if (i < outcomes.length) return finish(entry, (i > 0 && failureOf(entry)) || outcomes[i]);
    entry.hasStarted = false;
    waiting++;
  });
}

function finish(entry: Entry, outcome: Outcome): void {
  const { task, sequence, rejection } = entry;
  unlink(entry);
  dependencies?.remove(entry);
  entry.onEnd?.();
  task.close?.();
  if ('value' in outcome) return entry.resolve(outcome.value as never);
  for (const memory of task.writes?.() ?? []) {
    failures.add(memory, outcome.error, sequence?.isScratch(memory) ? sequence.end : (rejection?.until ?? count));
  }
  entry.reject(outcome.error);
}

/** The GPU engine has submitted the last of a call's work. Parts and trials are other objects, and do not count. */
export function markSubmitted(call: object): void {
  for (const group of running) {
    if (group[0] === head && group[group.length - 1].task.call === call) runFollowers((onDevice = group));
  }
}

function runFollowers(group: readonly Entry[]): void {
  for (let next; (next = nextAfter(group))?.task.canFollowSubmit?.();) {
    markStarted(next);
    try {
      finish(next, { value: next.task.run() });
    } catch (error) {
      finish(next, { error });
    }
  }
}

/** Sets what runs when tasks end, before their callers learn of it. */
export function onTaskEnd(listener: () => void): void {
  afterTask = listener;
}

/** The tracker also gets the tasks that are already there. */
export function trackTasks(first: Tracker): void {
  if (tracker) return;
  tracker = first;
  for (let entry = tail; entry; entry = entry.previous) entry.onEnd = tracker(entry.task, true);
}

/** Whether a task that is running uses this resident. */
export function isInUse(resident: Resident): boolean {
  const usesIt = ({ task }: Entry): boolean => !!task.residents?.().some(([used]) => used === resident);
  return [...running].some((group) => group.some(usesIt));
}

/** Tells the queue that `memory` has new contents, so a failure that spoiled it no longer matters. */
export function markRewritten(memory: ArrayBufferView): void {
  failures.remove(memory);
}
