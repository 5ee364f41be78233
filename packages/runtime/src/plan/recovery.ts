/**
 * Decides what may run again under `auto` after a processor has failed: the rest of a call, the calls of a batch, or a
 * whole operation. No item is ever applied twice, so work runs again only from inputs that it has not changed.
 */
import type { Launch } from '../../../format/src/formula.js';
import type { RuntimeCall } from '../call/call.js';
import { itemCount } from '../call/launch.js';
import type { Processor } from '../choice/rates.js';
import { canRepeat, remainderOf } from '../engines/failures.js';
import { KernelError } from '../errors.js';
import type { ResidentArray } from '../memory/registry.js';
import { touches } from '../queue/memory-index.js';
import type { Sequence } from '../queue/queue.js';
import { residentsWritten } from '../residents/of-call.js';

function hasWrittenNothing(error: KernelError, { launch }: RuntimeCall): boolean {
  const rest = remainderOf(error);
  return !!rest && itemCount(rest) === itemCount(launch);
}

/** The items that are left of a call that a processor had begun, or `undefined` if that cannot be known. */
export function remainderAfter(error: KernelError, call: RuntimeCall, processor: Processor): Launch | undefined {
  if (hasWrittenNothing(error, call)) return call.launch;
  // What finished items wrote to resident arrays went with the device.
  const rest = processor === 'gpu' && residentsWritten(call).length > 0 ? undefined : remainderOf(error);
  return rest ?? (canRepeat(call) ? call.launch : undefined);
}

/**
 * The first call of a batch to run again, if any can, after the one at `failed` has met an error on the GPU. A lost
 * device takes the results of the earlier calls with it, so they run again too if `wasOnHost` holds for all they wrote.
 */
export function restartAfter(
  error: KernelError,
  calls: readonly RuntimeCall[],
  failed: number,
  wasOnHost: (resident: ResidentArray) => boolean,
): number | undefined {
  const canResume = hasWrittenNothing(error, calls[failed]);
  // A streamed call has changed the host's copies.
  const isIntact = (call: RuntimeCall): boolean =>
    residentsWritten(call).every(wasOnHost) && call.profile.every(({ type }) => type !== 'download');
  if ((canResume && error.code !== 'device-lost') || !calls.every(isIntact)) return canResume ? failed : undefined;
  for (const resident of calls.flatMap(residentsWritten)) resident.newest = 'host';
  return 0;
}

/**
 * Whether an operation may start again after its task at `failed` has met an error. Its partial results go with a lost
 * device, so no single call can recover. Starting again must not change the order of calls.
 */
export function canRestart(error: unknown, { tasks, isScratch, isLatest }: Sequence, failed: number): boolean {
  if (!(error instanceof KernelError) || error.code !== 'device-lost' || !isLatest()) return false;
  const inputs = tasks.flatMap((task) => task.reads!()).filter((memory) => !isScratch(memory));
  const written = tasks.slice(0, failed + 1).flatMap((task) => task.writes!());
  return !written.some((memory) => inputs.some((input) => touches(input, memory)));
}
