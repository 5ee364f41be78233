/** `compile()`: pays for set-up and compilation without a range to go by. */
import { callOf, type Request } from '../call/call.js';
import { capture } from '../call/capture.js';
import type { Compiled } from '../call/descriptors.js';
import { pack } from '../call/pack/index.js';
import { Range, type RangeLike } from '../call/range.js';
import { tryToOpen } from '../choice/warm-up.js';
import { loadEngine, markPrepared } from '../engines/index.js';
import { submit } from '../queue/queue.js';

const GROUP_ITEMS = 64;
const MAX_SIZE = 2 ** 30;

/** Most kernels run one item for each element of what they write. A wrong guess costs only a second compile. */
export function guessRange(compiled: Compiled, kernel: object): RangeLike {
  const { summary, inputs } = compiled.descriptor;
  const { lengths } = capture(compiled, kernel, undefined);
  const longest = (isMeant: (input: number) => boolean): number => Math.max(0, ...lengths.filter((_, i) => isMeant(i)));
  const size = Math.min(longest((i) => summary.uses[i].written && inputs[i].shape !== 'local') || 1, MAX_SIZE);
  if (!summary.needsGroups) return size;
  const local = Math.min(longest((i) => inputs[i].shape === 'local') || GROUP_ITEMS, 256);
  return Range.create(Math.ceil(size / local) * local, local);
}

export async function prepare(request: Request): Promise<void> {
  const { backend } = request.options;
  const { inputs } = await submit({ run: () => pack(request) });
  const call = callOf(request, inputs);
  // Under `auto`, a back end that fails here is simply never chosen.
  if (backend === 'auto') return void (await Promise.all([tryToOpen('gpu', call), tryToOpen('wasm', call, true)]));
  await (await loadEngine(backend)).prepare(call);
  markPrepared(backend, call.descriptor);
}
