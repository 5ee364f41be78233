/** The `wasm` back end: SIMD across items, on a pool of worker threads. */
import { checkCanContinue } from '../../call/call.js';
import { countsOf, MOST_COUNTED } from '../../call/counts.js';
import { KernelError } from '../../errors.js';
import { heap, type Heap } from '../../memory/heap.js';
import type { Call, Engine } from '../engine.js';
import { resumable } from '../failures.js';
import { Lock } from '../lock.js';
import { isLoopLimit } from '../loop-limit.js';
import { Executor } from './executor.js';
import { knownPlacement, place } from './placement.js';
import { Pool } from './pool.js';
import { familyOf } from './programs.js';
import { planThreads } from './thread-plan.js';

let pool: Pool | undefined;
const wholeHeap = new Lock();

function openHeap(): Heap {
  const opened = heap();
  if (opened) return opened;
  throw new KernelError('unavailable', 'This host has no WebAssembly, or no address space for its memory.');
}

function openPool(): Pool {
  return (pool ??= new Pool(openHeap()));
}

async function runCall(call: Call): Promise<void> {
  let executor: Executor;
  try {
    const pool = openPool();
    const placement = knownPlacement(call) ?? (await place(call, pool));
    checkCanContinue(call);
    executor = new Executor(call, placement, pool);
  } catch (error) {
    throw error instanceof KernelError ? resumable(error, call.launch) : error;
  }
  try {
    await executor.run();
  } catch (error) {
    // This thread has run out of fuel, and now leaves the kernel to the workers.
    if (call.mostIterations || !isLoopLimit(error)) throw error;
    await runCall(call);
  }
}

/** Data decides how long a loop is, or its bound is infinite. */
function mayNeverEnd({ descriptor, values, launch }: Call): boolean {
  return descriptor.summary.cost.dataDependent || countsOf(descriptor, values, launch).arithmetic >= MOST_COUNTED;
}

/** Only a worker can be stopped inside an item. Without one, the loops must stop by themselves. */
async function runAbortable(call: Call): Promise<void> {
  try {
    if (!openPool().areReady(1)) await Promise.all([openPool().start(1, call.profile), familyOf(call)]);
  } catch (error) {
    throw error instanceof KernelError ? resumable(error, call.launch) : error;
  }
  if (openPool().limit > 1) return runCall(call);
  const { withLoopLimits } = await import('../limited-tries.js');
  // Placements are kept by their values, and no other call may get this one's.
  return withLoopLimits(call, 'wasm', (mostIterations) =>
    runCall({ ...call, values: [...call.values], mostIterations }),
  );
}

export const wasmEngine: Engine = {
  name: 'wasm',

  async prepare(call, waiter): Promise<void> {
    const pool = openPool();
    const placement = knownPlacement(call) ?? (await place(call, pool, waiter === 'nobody'));
    const { workers, helps } = planThreads(call, placement, pool);
    // Starting workers holds this thread, and they join a call that has begun.
    if (!waiter) await pool.start(workers, call.profile);
    else if (!helps) await pool.start(Math.min(workers, 1), call.profile);
  },

  run(call: Call): Promise<void> {
    const run = call.signal && mayNeverEnd(call) ? runAbortable : runCall;
    // Unless it is shared, the heap's growth detaches the views of any other call.
    return heap()?.shared === false ? wholeHeap.during(() => run(call)) : run(call);
  },
};
