/** Records the calls of a program, which is ordinary code and knows nothing of races and timelines. */
import { get, Kernel, type ExecuteOptions, type NumberArray, type ProfileInfo, type Report } from 'runwide';
import type { Backend, RangeLike } from 'runwide';
import { DESCRIPTOR_KEY, type ConvertedDescriptor, type Descriptor } from '../../../packages/format/src/descriptor.js';
import { observeCalls } from '../../../packages/runtime/src/profile/observers.js';
import { busyTime, type Span } from '../spans.js';
import { notePlace, placeOf } from './errors.js';
import type { Prediction, Work } from './protocol.js';

/** A stack takes longer to capture than a small call to run, so only this many of a kernel's calls get one. */
const CALLS_WITH_STACKS = 50;
/** The timeline has no room for more. */
const MOST_STEPS = 5000;

interface Call {
  kernel: Kernel;
  range: RangeLike;
  options?: ExecuteOptions;
  time: number;
}

const isSetup = ({ type }: ProfileInfo): boolean => type === 'setup' || type === 'compile';

const executeTime = ({ profile }: Report): number =>
  profile.reduce((sum, { type, start, end }) => (type === 'execute' ? sum + end - start : sum), 0);

export class Recording {
  /** The first error that a call rejected with, even if the program caught it. */
  failure: unknown;
  longestCall: Call | undefined;
  readonly #steps: ProfileInfo[] = [];
  /** Each reaches to its call's end, and so holds the round trip to a GPU, which is no step. */
  readonly #spans: Span[] = [];
  readonly #times = new Map<Backend, number>();
  #longest = { time: -1, reason: undefined as string | undefined };

  addReport(report: Report): void {
    const { backend, profile, reason } = report;
    const time = executeTime(report);
    const end = performance.now();
    this.#spans.push({ start: profile.reduce((least, { start }) => Math.min(least, start), end), end });
    for (const step of profile) if (isSetup(step) || this.#steps.length < MOST_STEPS) this.#steps.push(step);
    this.#times.set(backend, (this.#times.get(backend) ?? 0) + time);
    if (time > this.#longest.time) this.#longest = { time, reason };
  }

  addGet(called: number, bytes: number): void {
    const span = { start: Math.max(called, this.#spans.at(-1)?.end ?? 0), end: performance.now() };
    this.#spans.push(span);
    if (this.#steps.length < MOST_STEPS) this.#steps.push({ type: 'download', label: 'get()', bytes, ...span });
  }

  get work(): Work {
    const setup = this.#steps.filter(isSetup);
    // Work may go on while a compilation runs in the background.
    const working = busyTime(this.#steps.filter((step) => !isSetup(step)));
    const all = busyTime([...this.#spans, ...setup]);
    const time = Math.max(working, all - busyTime(setup));
    const backends = [...this.#times].sort((a, b) => b[1] - a[1]).map(([backend]) => backend);
    return { steps: this.#steps, time, setupTime: Math.max(0, all - time), backends, reason: this.#longest.reason };
  }

  async explainLongestCall(): Promise<Prediction> {
    const call = this.longestCall;
    if (!call) return { text: this.#times.size > 0 ? 'Only operations ran. Race measures them.' : '', times: {} };
    try {
      const explanation = await call.kernel.explain(call.range, call.options);
      const times = Object.entries(explanation.estimates).map(([backend, { steady }]) => [backend, steady]);
      return { text: String(explanation), best: explanation.best, times: Object.fromEntries(times) };
    } catch (error) {
      // The program may have disposed of its kernel.
      return { text: (error as Error).message, times: {} };
    }
  }
}

let recording = new Recording();
let activity = 0;
/** In a race, the back end of every call. */
let lane: Backend | undefined;

export function currentRecording(): Recording {
  return recording;
}

export function startRecording(): Recording {
  return (recording = new Recording());
}

/** With a back end, every call and operation runs there. */
export function watchCalls(backend: Backend | undefined, onReport?: () => void): void {
  lane = backend;
  observeCalls({
    backend,
    onReport(_, report) {
      activity++;
      recording.addReport(report);
      onReport?.();
    },
  });
}

/** Waits for calls that the program has not awaited. `get` takes its turn after them. */
export async function queueEnded(): Promise<void> {
  await get(new Uint8Array(0));
}

/** Also waits for the calls that follow from those. */
export async function callsEnded(): Promise<void> {
  let before;
  do {
    before = activity;
    await queueEnded();
    await new Promise((resolve) => setTimeout(resolve));
  } while (activity !== before);
}

export async function timedGet<T extends NumberArray>(array: T): Promise<T> {
  const called = performance.now();
  activity++;
  await get(array);
  recording.addGet(called, array.byteLength);
  return array;
}

interface KernelClass {
  [DESCRIPTOR_KEY]?: () => Descriptor | undefined;
}

const firstPrograms = new Map<string, unknown>();
const classes = new WeakMap<KernelClass, { calls: number; mayNeverEnd: boolean }>();

/**
 * The runtime keeps what it has compiled under a class's JavaScript program. A race evaluates the module again for
 * each timed run, so the new classes take the first ones' programs, and are not compiled again.
 */
function shareProgram(type: KernelClass, descriptor: ConvertedDescriptor): void {
  const key = JSON.stringify([descriptor.inputs, descriptor.tree]);
  if (!firstPrograms.has(key)) firstPrograms.set(key, descriptor.js);
  type[DESCRIPTOR_KEY] = () => ({ ...descriptor, js: firstPrograms.get(key) as typeof descriptor.js });
}

/** It must come before the runtime first looks at the kernel's class. */
function noteUse(kernel: Kernel): { calls: number; mayNeverEnd: boolean } {
  const type = kernel.constructor as KernelClass;
  if (!classes.has(type)) {
    const descriptor = Object.hasOwn(type, DESCRIPTOR_KEY) ? type[DESCRIPTOR_KEY]!() : undefined;
    const converted = descriptor && 'summary' in descriptor ? descriptor : undefined;
    if (converted && lane) shareProgram(type, converted);
    classes.set(type, { calls: 0, mayNeverEnd: !!converted?.summary.cost.dataDependent });
  }
  return classes.get(type)!;
}

/**
 * Ending the worker cannot end a shader that is running. A call that has a signal runs an open loop in bounded
 * submits, and then no more follow.
 */
const { signal: neverAborted } = new AbortController();

const { execute, compile, explain } = Kernel.prototype;

Kernel.prototype.execute = function (this: Kernel, range, given): Promise<Report> {
  const use = noteUse(this);
  const site = use.calls++ < CALLS_WITH_STACKS && !lane ? new Error() : undefined;
  const needsSignal = use.mayNeverEnd && (!lane || lane === 'gpu') && typeof (given ?? {}) === 'object';
  const options = needsSignal ? { ...given, signal: given?.signal ?? neverAborted } : given;
  activity++;
  return execute.call(this, range, options).then(
    (report) => {
      const time = executeTime(report);
      if (time > (recording.longestCall?.time ?? -1)) recording.longestCall = { kernel: this, range, options, time };
      return report;
    },
    (error: unknown) => {
      activity++;
      recording.failure ??= error;
      notePlace(error, placeOf(site));
      throw error;
    },
  );
};

Kernel.prototype.compile = function (this: Kernel, ...args): Promise<void> {
  noteUse(this);
  return compile.apply(this, args);
};

Kernel.prototype.explain = function (this: Kernel, ...args): ReturnType<Kernel['explain']> {
  noteUse(this);
  return explain.apply(this, args);
};
