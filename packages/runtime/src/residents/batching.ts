/** Gathers consecutive calls on resident arrays from the queue, for the GPU to take as one batch. */
import { callOf, isEmpty, type Request } from '../call/call.js';
import { loadedPlacement, loadPlacement } from '../plan/dispatch.js';
import { Execution } from '../plan/execution.js';
import { mayGoDeeper } from '../plan/or-plain.js';
import { outcomeOf, type Outcome, type Task } from '../queue/task.js';
import type { NumberArray, Report } from '../types.js';

function canBatch(request: Request): boolean {
  const { capture, options } = request;
  // The calls of a batch end together.
  if (!capture.hasResidents || capture.nested.length > 0 || options.isWatched || options.ordered === false)
    return false;
  if (mayGoDeeper(request)) return false;
  const isResident = (value: number | NumberArray, i: number): boolean =>
    typeof value === 'number' || (!!capture.residents[i] && value.length > 0);
  return (
    (options.backend === 'gpu' || options.backend === 'auto') && !isEmpty(request) && capture.values.every(isResident)
  );
}

export function waitsForBatch(request: Request): boolean {
  const { descriptor, options } = request;
  return (options.backend === 'gpu' || !!loadedPlacement()?.wasLastOnGpu(descriptor)) && canBatch(request);
}

/** See `Task.runWith`. */
export function runInBatch(
  first: Execution,
  take: (accepts: (next: Task) => boolean) => boolean,
): Promise<Outcome[]> | undefined {
  if (!first.waitsForOthers()) return undefined;
  const placement = loadedPlacement();
  if (!placement) return loadPlacement().then(() => runInBatch(first, take) ?? outcomeOf(Promise.resolve(first.run())));
  const batch = new placement.Batch();
  const tasks: Execution[] = [];
  const joins = (task: Task): boolean => {
    if (!(task instanceof Execution) || !canBatch(task.request)) return false;
    return batch.add((task.call = callOf(task.request)), task.request.options) && tasks.push(task) > 0;
  };
  if (!joins(first)) return undefined;
  while (take(joins));
  return batch.run().then((outcomes) => {
    outcomes.forEach((outcome, i) => 'value' in outcome && tasks[i].onReport(outcome.value as Report));
    return outcomes;
  });
}
