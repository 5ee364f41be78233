/** Gathers consecutive calls on resident arrays from the queue, for the GPU to take as one batch. */
import { callOf, isEmpty, type Request, type RuntimeCall } from '../call/call.js';
import type { Batch } from '../plan/batch.js';
import { loadedPlacement, loadPlacement } from '../plan/dispatch.js';
import { Execution } from '../plan/execution.js';
import { mayGoDeeper } from '../plan/or-plain.js';
import { isIdle, submittedCount } from '../queue/queue.js';
import { recorder } from '../queue/recorder.js';
import { outcomeOf, type Outcome, type Task } from '../queue/task.js';
import type { Report } from '../types.js';

/** The device's time for which a submit of its own is worth while. */
const EARLY_MS = 0.5;
/** Lighter calls are bound by the host, which more submits would only slow. */
const LEAST_MS_PER_CALL = 0.015;

/** The calls at the head of the queue, which wait for the caller's turn to end. */
interface Waiting {
  readonly requests: Request[];
  /** The number of tasks before them. */
  readonly after: number;
  readonly msPerCall: number;
  /** The batch that has started without waiting, and its calls. */
  batch?: Batch;
  readonly joined: RuntimeCall[];
}

let waiting: Waiting | undefined;

function canBatch(request: Request): boolean {
  const { capture, options } = request;
  // The calls of a batch end together.
  if (!capture.hasResidents || capture.nested.length > 0 || options.isWatched || options.ordered === false)
    return false;
  const { values, residents } = capture;
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (typeof value !== 'number' && !(residents[i] && value.length > 0)) return false;
  }
  return (options.backend === 'gpu' || options.backend === 'auto') && !isEmpty(request) && !mayGoDeeper(request);
}

export function waitsForBatch(request: Request): boolean {
  const { descriptor, options } = request;
  return (options.backend === 'gpu' || !!loadedPlacement()?.wasLastOnGpu(descriptor)) && canBatch(request);
}

/**
 * Is told of each call that is about to be queued. Once the waiting calls would keep the GPU busy, it starts on them, so
 * that it works while the program makes the rest.
 */
export function startEarly(request: Request): void {
  const placement = loadedPlacement();
  if (!placement || recorder) return;
  if (isIdle() && waitsForBatch(request)) {
    const msPerCall = placement.lastMsPerCall(request.descriptor);
    if (msPerCall >= LEAST_MS_PER_CALL) waiting = { requests: [], after: submittedCount(), msPerCall, joined: [] };
  }
  if (!waiting || submittedCount() !== waiting.after + waiting.requests.length || !canBatch(request)) return;
  const { requests, joined } = waiting;
  if ((requests.push(request) - 1) * waiting.msPerCall < EARLY_MS) return;
  const batch = (waiting.batch ??= new placement.Batch());
  try {
    while (joined.length < requests.length) {
      const call = callOf(requests[joined.length]);
      if (!batch.add(call, requests[joined.length].options)) break;
      joined.push(call);
    }
    if (joined.length > 0) batch.start();
  } catch {
    // The call meets the same error at its turn.
  }
  // The count of tasks then never fits again, so no later call joins.
  requests.length = joined.length;
}

/** See `Task.runWith`. */
export function runInBatch(
  first: Execution,
  take: (accepts: (next: Task) => boolean) => boolean,
): Promise<Outcome[]> | undefined {
  const own = waiting?.requests[0] === first.request ? waiting : undefined;
  if (own) waiting = undefined;
  if (!own?.batch && !first.waitsForOthers()) return undefined;
  const placement = loadedPlacement();
  if (!placement) return loadPlacement().then(() => runInBatch(first, take) ?? outcomeOf(Promise.resolve(first.run())));
  const batch = own?.batch ?? new placement.Batch();
  const tasks: Execution[] = [];
  const joins = (task: Task): boolean => {
    if (!(task instanceof Execution)) return false;
    const { request } = task;
    const hasJoined = own?.batch
      ? (task.call = own.joined[tasks.length])
      : canBatch(request) && batch.add((task.call = callOf(request)), request.options);
    return !!hasJoined && tasks.push(task) > 0;
  };
  if (!joins(first)) return undefined;
  while (take(joins));
  return batch.run().then((outcomes) => {
    outcomes.forEach((outcome, i) => 'value' in outcome && tasks[i].onReport(outcome.value as Report));
    return outcomes;
  });
}
