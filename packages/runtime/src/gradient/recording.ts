/** Takes down the tasks that a callback queues, and settles their promises when the gradient is over. */
import type { Site } from '../../../format/src/contracts/values.js';
import { getOrAdd } from '../../../format/src/maps.js';
import type { Request } from '../call/call.js';
import { Execution } from '../plan/execution.js';
import { setRecorder, type Recorder } from '../queue/recorder.js';
import type { Memory, Task } from '../queue/task.js';
import { beginWrite, endWrite, type Write } from '../queue/writers.js';
import type { NumberArray, Report } from '../types.js';
import { requestsFor, type Meaning } from './operations.js';
import type { SpaceOf } from './pieces.js';
import { noteCaller } from './refusals.js';

const NOT_RUN: Report = { backend: 'js', reason: 'It did not run, because its gradient failed.', profile: [] };

function ignore(): void {}

export class Entry {
  readonly promise: Promise<unknown>;
  readonly #writes: Write[];
  #result: { value: unknown } | undefined;
  /** Of the calls that have stood in for it so far. */
  #profile: Report['profile'] = [];
  #resolve!: (value: unknown) => void;
  #reject!: (error: unknown) => void;

  /** With `isFollowed`, the user holds another promise that follows from this one. */
  constructor(
    readonly task: Task,
    readonly number: number,
    private readonly isFollowed: boolean,
  ) {
    this.promise = new Promise((resolve, reject) => ([this.#resolve, this.#reject] = [resolve, reject]));
    this.promise.catch(ignore);
    this.#writes = task.plainWrites?.().map((array) => beginWrite(array, false)) ?? [];
  }

  get hasRun(): boolean {
    return !!this.#result;
  }

  #close(): void {
    this.#writes.forEach(endWrite);
    this.task.close?.();
  }

  /** It has taken effect. */
  finish(value: unknown): void {
    this.#result = { value };
    this.#close();
  }

  /** From a call that stands in for it, or for a part of it. */
  addReport(report: Report, isPart: boolean): void {
    const profile = (this.#profile = [...this.#profile, ...report.profile]);
    if (!isPart) this.finish((this.task as Execution).onReport({ ...report, profile }));
  }

  /** `put` and `release` have changed the registry already, so they must run whatever else fails. */
  abandon(): void {
    if (this.#result) return;
    if (this.task.order === 'silent') new Promise((resolve) => resolve(this.task.run())).catch(ignore);
    this.#close();
  }

  /** The gradient reports a failure. A second report, on a promise that the callback dropped, would end the program. */
  settle(error?: unknown): void {
    if (this.#result || this.isFollowed) this.#resolve(this.#result ? this.#result.value : NOT_RUN);
    else this.#reject(error);
  }
}

interface Operation {
  /** It is one of `runwide/ops`, and not a call alone. */
  readonly isOperation: boolean;
  readonly spaceOf: SpaceOf;
  site: () => Site | undefined;
}

/** One task, or the tasks of an operation that are differentiated as one call. */
export interface Node extends Operation {
  readonly entries: readonly Entry[];
  /** The call to differentiate. Others than kernels' have none. */
  readonly request: Request | undefined;
  /** Set if that call only stands for the entries. These must then run after them. */
  readonly extras?: readonly Request[];
}

const ALONE: Operation = { isOperation: false, spaceOf: ({ buffer }) => buffer, site: () => undefined };

function runCallback(calls: () => unknown): unknown {
  return calls();
}

export class Recording implements Recorder {
  readonly nodes: Node[] = [];
  readonly entries: Entry[] = [];
  /** The first call that was refused, or what the callback threw. */
  failure: { error: unknown } | undefined;
  readonly #operations = new Map<object, Operation>();

  /** Gives what the callback does. */
  take(calls: () => unknown): unknown {
    setRecorder(this);
    try {
      return runCallback(calls);
    } catch (error) {
      return void (this.failure ??= { error });
    } finally {
      setRecorder(undefined);
    }
  }

  #operationOf(isScratch: (memory: Memory) => boolean, request: Request | undefined): Operation {
    if (!this.#operations.has(isScratch)) {
      const spaces = new Map<object, object>();
      const spaceOf = (array: NumberArray): object =>
        isScratch(array) ? getOrAdd(spaces, array.buffer, () => ({})) : array.buffer;
      this.#operations.set(isScratch, { ...ALONE, isOperation: true, spaceOf });
    }
    const operation = this.#operations.get(isScratch)!;
    // A stack trace takes longer than a call, and a step that reads nothing has nothing to be refused for.
    if (operation.site === ALONE.site && request?.descriptor.summary.uses.some(({ read }) => read) !== false)
      operation.site = noteCaller(runCallback);
    return operation;
  }

  add<T>(task: Task<T>, isScratch?: (memory: Memory) => boolean): Promise<T> {
    const request = task instanceof Execution ? task.request : undefined;
    const entry = new Entry(
      task,
      this.entries.length,
      !!request && (!!isScratch || !!request.descriptor.summary.throws),
    );
    const operation = isScratch
      ? this.#operationOf(isScratch, request)
      : request
        ? ALONE
        : { ...ALONE, site: noteCaller(runCallback) };
    this.entries.push(entry);
    this.nodes.push({ ...operation, entries: [entry], request });
    return entry.promise as Promise<T>;
  }

  refuse(error: unknown): Promise<never> {
    this.failure ??= { error };
    const refused = Promise.reject(error as Error);
    refused.catch(ignore);
    return refused;
  }

  group(meaning: Meaning, queueAll: () => void): void {
    const first = this.nodes.length;
    queueAll();
    const members = this.nodes.splice(first);
    const last = members.at(-1)!;
    const [request, ...extras] = requestsFor(meaning, last.request!.options);
    this.nodes.push({ ...last, entries: members.flatMap(({ entries }) => entries), request, extras });
  }
}
