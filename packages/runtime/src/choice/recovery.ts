/** Decides what may run again after a processor has failed, so that no item is ever applied twice. */
import { residentsWritten, type RuntimeCall } from '../call/call.js';
import { itemCount } from '../call/launch.js';
import { remainderOf, type KernelError } from '../errors.js';
import { overlaps } from '../memory/arrays.js';
import type { Processor } from './rates.js';
import { arraysOf } from './work.js';

/** Whether running it twice gives what running it once does: it reads nothing that it writes. */
function isRepeatable(call: RuntimeCall): boolean {
  const arrays = arraysOf(call);
  const isRead = (written: ArrayBufferView): boolean =>
    arrays.some(({ array, read }) => read && overlaps(array, written));
  return !arrays.some(({ array, written }) => written && isRead(array));
}

/** What is left to run of a call that a processor had begun, or `undefined` if that cannot be known. */
export function remainderAfter(error: KernelError, call: RuntimeCall, processor: Processor): RuntimeCall | undefined {
  const rest = remainderOf(error);
  if (rest && itemCount(rest) === itemCount(call.launch)) return call;
  // What finished items wrote to resident arrays went with the device.
  if (rest && (processor !== 'gpu' || residentsWritten(call).length === 0)) return { ...call, launch: rest };
  return isRepeatable(call) ? call : undefined;
}
