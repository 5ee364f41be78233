/** Times a variant of a job's program against the best so far. A trial is one step, on copies of all that it writes. */
import type { Job } from '../job.js';
import { USAGE, type PooledBuffer } from '../memory/buffers.js';
import type { Program } from '../programs/program.js';
import { Executor } from '../submits/executor.js';
import type { Move } from './plan.js';

async function runTrial(job: Job, best: Program): Promise<number> {
  const { gpu, sides } = job;
  const { stores, views, writable } = sides[0].binding;
  const call: Job['call'] = { ...job.call, profile: [] };
  const executor = new Executor(gpu);
  const copies: PooledBuffer[] = [];
  const before: Move[] = [];
  try {
    for (const [i, { pooled }] of stores.entries()) {
      if (!writable[i]) continue;
      copies[i] = await gpu.pool.take(pooled!.size, USAGE.storage);
      before.push([{ buffer: pooled!.buffer, offset: 0 }, { buffer: copies[i].buffer, offset: 0 }, pooled!.size]);
    }
    const binding = {
      views,
      writable,
      stores: stores.map((store, i) => ({ ...store, pooled: copies[i] ?? store.pooled })),
    };
    const trial = { binding, choice: { best } };
    executor.add(call, job, { launch: call.launch, pass: 0, passes: 1, isLast: false, before, trial });
    await executor.finish();
    return call.profile[0].end - call.profile[0].start;
  } finally {
    copies.forEach((pooled) => gpu.pool.give(pooled));
  }
}

/** The job's arrays must be on the device. */
export async function tune(job: Job): Promise<void> {
  const { profile, descriptor } = job.call;
  const start = performance.now();
  await job.dueTuner?.measure((program) => runTrial(job, program));
  profile.push({ type: 'compile', label: `tuning ${descriptor.name}`, start, end: performance.now() });
}
