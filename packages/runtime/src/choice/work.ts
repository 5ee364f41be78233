/** What a call asks of a processor, in operations and bytes. */
import { readsInput, writesInput, type RuntimeCall } from '../call/call.js';
import { itemCount } from '../call/launch.js';
import { heap } from '../memory/heap.js';
import type { NumberArray } from '../types.js';
import { countsOf, type Counts } from '../call/counts.js';

export interface Work {
  readonly counts: Counts;
  readonly hasDoubles: boolean;
  readonly items: number;
  readonly passes: number;
  /** What one pass reads and writes. */
  readonly memoryBytes: number;
  /** What goes to and from the GPU at each call, and to and from the threads' heap. */
  readonly gpuBytes: number;
  readonly wasmBytes: number;
  /** It would go to the GPU along with other calls, and share their round trip. */
  readonly isQueued: boolean;
}

export interface ArrayUse {
  readonly name: string;
  readonly array: NumberArray;
  /** `shared` is what `alloc` gave. */
  readonly home: 'plain' | 'shared' | 'resident';
  read: boolean;
  written: boolean;
}

export function isInHeap(array: NumberArray): boolean {
  return !(array.buffer instanceof ArrayBuffer) && !!heap()?.holds(array);
}

/** Each array whose elements the call touches, once. */
export function arraysOf(call: RuntimeCall): ArrayUse[] {
  const uses: ArrayUse[] = [];
  call.values.forEach((array, i) => {
    const [read, written] = [readsInput(call, i), writesInput(call, i)];
    if (typeof array === 'number' || !(read || written)) return;
    const known = uses.find((use) => use.array === array);
    if (known) {
      known.read ||= read;
      known.written ||= written;
    } else {
      const home = call.residents[i] ? 'resident' : isInHeap(array) ? 'shared' : 'plain';
      uses.push({ name: call.descriptor.inputs[i].name, array, home, read, written });
    }
  });
  return uses;
}

/** The formulas are for the likeliest kinds, and a field that may hold either array type is likely float32. */
function withActualKinds({ kinds, descriptor }: RuntimeCall, counts: Counts): Counts {
  if (counts.doubleArithmetic + counts.doubleFunctions > 0) return counts;
  if (!kinds.some((kind, i) => kind === 'f64' && descriptor.js.likely.kinds[i] !== 'f64')) return counts;
  const half = counts.arithmetic / 2;
  return { ...counts, arithmetic: half, doubleArithmetic: half, functions: 0, doubleFunctions: counts.functions };
}

export function workOf(call: RuntimeCall, isQueued = false, arrays: readonly ArrayUse[] = arraysOf(call)): Work {
  const { descriptor, values, launch } = call;
  const counts = withActualKinds(call, countsOf(descriptor, values, launch));
  const items = itemCount(launch);
  let [memoryBytes, gpuBytes, wasmBytes] = [0, 0, 0];
  for (const { array, home, read, written } of arrays) {
    const directions = Number(read) + Number(written);
    memoryBytes +=
      directions * Math.min(array.length, items * (counts.accesses + counts.atomics)) * array.BYTES_PER_ELEMENT;
    if (home !== 'resident') gpuBytes += directions * array.byteLength;
    if (home === 'plain') wasmBytes += directions * array.byteLength;
  }
  const hasDoubles = counts.doubleArithmetic + counts.doubleFunctions > 0;
  const { passes } = launch;
  return { counts, hasDoubles, items, passes, memoryBytes, gpuBytes, wasmBytes, isQueued: isQueued && gpuBytes === 0 };
}
