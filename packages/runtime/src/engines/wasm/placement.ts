/** All that can be worked out about a call before it runs. A repeated call finds it ready. */
import { writesInput } from '../../call/call.js';
import { checkStillAttached } from '../../call/capture.js';
import { totalOperations } from '../../call/counts.js';
import { itemCount } from '../../call/launch.js';
import { loadNodeSupport } from '../../compile/index.js';
import { overlaps } from '../../memory/arrays.js';
import type { Heap } from '../../memory/heap.js';
import { yieldToEventLoop } from '../../platform/event-loop.js';
import { paceOf, type Pace } from '../../profile/pace.js';
import { hostView } from '../../residents/host-view.js';
import type { NumberArray } from '../../types.js';
import type { Call } from '../engine.js';
import { canRepeat } from '../failures.js';
import type { Pool } from './pool.js';
import { familyOf, type Program, type Setting } from './programs.js';
import { planStaging, type Staging } from './staging.js';
import { workersToStartEarly } from './thread-plan.js';
import { Units } from './units.js';

export interface Placement extends Pick<Call, 'launch' | 'swap'> {
  readonly program: Program;
  readonly units: Units;
  readonly operations: number;
  readonly pace: Pace;
  /** By input: the memory that holds an array's contents. */
  readonly arrays: readonly (NumberArray | undefined)[];
  /** The reductions for which each thread gets its own copy of the array. */
  readonly separate: readonly number[];
  readonly staging: Staging;
  /** Whether the call may be given up halfway and begun again. */
  readonly canRestart: boolean;
}

/** A copy must stay in the cache, and merging it must cost less than the locks that it saves. */
const LARGEST_SEPARATE_BYTES = 2 ** 20;
const ITEMS_PER_MERGED_ELEMENT = 2;
/** In elements, for all threads. Merging one takes about as long as this many operations. */
const LARGEST_FLOAT_SUMS = 2 ** 24;
const OPERATIONS_PER_UPDATE = 4;

const placements = new WeakMap<Call['values'], Placement>();

export function knownPlacement({ values, launch, swap }: Call): Placement | undefined {
  const known = placements.get(values);
  const isSame = known?.launch === launch && known.swap?.[0] === swap?.[0] && known.swap?.[1] === swap?.[1];
  return isSame ? known : undefined;
}

/** The heap has had many buffer objects, all of one memory. */
function shareMemory(a: NumberArray, b: NumberArray, heap: Heap): boolean {
  if (!heap.holds(a) || !heap.holds(b)) return overlaps(a, b);
  return a.byteOffset < b.byteOffset + b.byteLength && b.byteOffset < a.byteOffset + a.byteLength;
}

function sharingOf(
  { values, swap }: Call,
  arrays: Placement['arrays'],
  heap: Heap,
): Pick<Setting, 'aliased' | 'swapped'> {
  const inputsWhere = (test: (array: NumberArray, input: number) => boolean | undefined): number[] =>
    arrays.flatMap((array, input) => (array && test(array, input) ? [input] : []));
  const swapped = inputsWhere((_, input) => swap?.includes(values[input] as NumberArray));
  const aliased = inputsWhere((array, input) =>
    arrays.some((other, i) => other && i !== input && shareMemory(array, other, heap)),
  );
  // What overlaps one array of a swapped pair overlaps the other's input in every second pass.
  return { aliased: aliased.length > 0 ? [...aliased, ...swapped] : [], swapped };
}

/** In the background, it starts only the workers without which no item could run. */
export async function place(call: Call, pool: Pool, isBackground = false): Promise<Placement> {
  const { heap, limit: threads } = pool;
  const { descriptor, values, residents, launch, swap } = call;
  const start = performance.now();
  const arrays = values.map((value, i) => (typeof value === 'number' ? undefined : hostView(value, residents[i])));
  const operations = totalOperations('wasm', call);
  const pace = paceOf('wasm', descriptor);
  const ms = pace.typical * operations;
  const isRepeatable = canRepeat(call);
  const needsWorker = descriptor.summary.cost.dataDependent && !isRepeatable;
  const opening = familyOf(call);
  pool.refill(Number(needsWorker));
  const early = needsWorker || !isBackground ? workersToStartEarly(ms, threads) : 0;
  // Workers start while the kernel compiles. A program from the cache is here within the turn, sooner than they could be.
  if (!pool.areReady(early) && !(await Promise.race([opening, loadNodeSupport()?.then(yieldToEventLoop)])))
    pool.refill(early);
  const family = await opening;
  checkStillAttached(descriptor, call.capture);
  const compiled = family.programFor(call, { ...sharingOf(call, arrays, heap), heap, threads, ms });
  const program = await compiled.program;
  checkStillAttached(descriptor, call.capture);
  if (compiled.isNew) call.profile.push({ type: 'compile', label: descriptor.name, start, end: performance.now() });

  const separate = [...program.separable.keys()].filter((input) => {
    const { length, byteLength } = arrays[input]!;
    // A float32 total keeps its digits only in a copy, so even one thread takes one. Floats have no
    // atomic addition, and so repay larger copies.
    const isFloat = arrays[input] instanceof Float32Array || (arrays[input] instanceof Float64Array && threads > 1);
    const isFloatSum = isFloat && program.separable.get(input)!.merge === 'add';
    const updates = operations / OPERATIONS_PER_UPDATE;
    if (isFloatSum && length * threads <= Math.min(Math.max(updates, itemCount(launch)), LARGEST_FLOAT_SUMS))
      return true;
    const merged = length * threads * ITEMS_PER_MERGED_ELEMENT;
    return threads > 1 && byteLength <= LARGEST_SEPARATE_BYTES && merged <= itemCount(launch) * launch.passes;
  });
  const units = new Units(program, launch);
  const outside = arrays.map((array, input) =>
    array && !heap.holds(array) && !separate.includes(input) ? array : undefined,
  );
  const staging = planStaging(call, outside, family.outline.footprints, units, threads);
  const writesOnlyCopies = arrays.every((array, input) => !array || !writesInput(call, input) || !heap.holds(array));
  const canRestart = isRepeatable || (writesOnlyCopies && staging.chunks === 1);
  const placement = { launch, swap, program, units, operations, pace, arrays, separate, staging, canRestart };
  placements.set(values, placement);
  return placement;
}
