/** `compile()`: pays for set-up and compilation ahead of a call. */
import { callOf, isEmpty, requestOf, type Request } from '../call/call.js';
import { capture } from '../call/capture.js';
import type { Compiled } from '../call/descriptors.js';
import type { Options } from '../call/options.js';
import { pack } from '../call/pack/index.js';
import type { RangeLike } from '../call/range.js';
import { rangeWith } from '../call/shape.js';
import { tryToOpen } from '../choice/availability.js';
import { historyOf } from '../choice/history.js';
import { PROCESSORS } from '../choice/rates.js';
import { workOf } from '../choice/work.js';
import { markPrepared } from '../engines/index.js';
import { plainAfter } from '../engines/js/uncompiled.js';
import { prepareOn } from '../engines/prepare.js';
import { submit } from '../queue/queue.js';
import { foresee } from '../sharing/foresee.js';

const GROUP_ITEMS = 64;
const MAX_SIZE = 2 ** 30;

/** Most kernels run one item for each element of what they write. A wrong guess costs only a second compile. */
function guessRange(compiled: Compiled, kernel: object): RangeLike {
  const { summary, inputs } = compiled.descriptor;
  const { lengths } = capture(compiled, kernel, undefined);
  const longest = (isMeant: (input: number) => boolean): number => Math.max(0, ...lengths.filter((_, i) => isMeant(i)));
  const size = Math.min(longest((i) => summary.uses[i].written && inputs[i].shape !== 'local') || 1, MAX_SIZE);
  if (!summary.needsGroups) return size;
  const local = Math.min(longest((i) => inputs[i].shape === 'local') || GROUP_ITEMS, 256);
  return rangeWith({ size: [Math.ceil(size / local) * local, 1, 1], localSize: [local, 1, 1] });
}

function rangeOf({ launch, localSizeGiven }: Request): RangeLike {
  return localSizeGiven ? rangeWith(launch) : launch.size;
}

async function prepare(request: Request): Promise<void> {
  const { backend } = request.options;
  if (isEmpty(request)) return;
  const { inputs } = await submit({ run: () => pack(request) });
  const { call, inOrder } = await foresee(callOf(request, inputs));
  if (inOrder && backend === 'auto') return;
  const situation = historyOf(call.descriptor).situationOf(workOf(call));
  if (backend === 'auto') {
    // A back end that fails here is simply never chosen.
    await Promise.all(PROCESSORS.map((processor) => tryToOpen(processor, call, situation)));
  } else {
    await prepareOn(backend, call);
    markPrepared(backend, call.descriptor);
    if (backend !== 'debug') situation.prepared.add(backend);
  }
}

/** Without a range, it takes that of the `last` call, or guesses one. */
export async function compile(
  compiled: Compiled,
  kernel: object,
  given: RangeLike | undefined,
  options: Options,
  last: Request | undefined,
): Promise<void> {
  try {
    const range = given ?? (last ? rangeOf(last) : guessRange(compiled, kernel));
    await prepare(requestOf(compiled, kernel, range, options));
  } catch (error) {
    plainAfter(error, compiled.descriptor, options);
  }
}
