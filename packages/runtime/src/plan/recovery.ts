/** Decides what may run again under `auto` after a processor has failed, so that no item is ever applied twice. */
import type { Launch } from '../../../format/src/formula.js';
import type { RuntimeCall } from '../call/call.js';
import { itemCount } from '../call/launch.js';
import type { Processor } from '../choice/rates.js';
import { arraysOf } from '../choice/work.js';
import { remainderOf } from '../engines/failures.js';
import type { KernelError } from '../errors.js';
import { overlaps } from '../memory/arrays.js';
import type { ResidentArray } from '../memory/registry.js';
import { residentsWritten } from '../residents/of-call.js';

/** Whether running it twice gives what running it once does: it reads nothing that it writes. */
function isRepeatable(call: RuntimeCall): boolean {
  const arrays = arraysOf(call);
  const isRead = (written: ArrayBufferView): boolean =>
    arrays.some(({ array, read }) => read && overlaps(array, written));
  return !arrays.some(({ array, written }) => written && isRead(array));
}

function hasWrittenNothing(error: KernelError, { launch }: RuntimeCall): boolean {
  const rest = remainderOf(error);
  return !!rest && itemCount(rest) === itemCount(launch);
}

/** The items that are left of a call that a processor had begun, or `undefined` if that cannot be known. */
export function remainderAfter(error: KernelError, call: RuntimeCall, processor: Processor): Launch | undefined {
  if (hasWrittenNothing(error, call)) return call.launch;
  // What finished items wrote to resident arrays went with the device.
  const rest = processor === 'gpu' && residentsWritten(call).length > 0 ? undefined : remainderOf(error);
  return rest ?? (isRepeatable(call) ? call.launch : undefined);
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
