/** Times a program for the tuner, on copies of all that it writes. */
import type { Job } from '../job.js';
import { USAGE, type PooledBuffer } from '../memory/buffers.js';
import { Submission } from '../submits/submission.js';
import type { Program } from './program.js';

/** The job's arrays must be on the device. */
export async function runTrial({ gpu, call, sides: [{ binding }] }: Job, program: Program): Promise<number> {
  const scratch: PooledBuffer[] = [];
  try {
    const submission = new Submission(gpu, true);
    const buffers = binding.stores.map(({ pooled }) => pooled!);
    for (const [i, { buffer, size }] of buffers.entries()) {
      if (!binding.writable[i]) continue;
      scratch.push((buffers[i] = await gpu.pool.take(size, USAGE.storage)));
      submission.copy({ buffer, offset: 0 }, { buffer: buffers[i].buffer, offset: 0 }, size);
    }
    const { values, launch, seed } = call;
    const args = { values, views: binding.views, launch, pass: 0, seed, status: 0 };
    submission.useStatus();
    submission.dispatch(program, program.bind(buffers), args);
    await submission.run();
    return submission.deviceMs;
  } finally {
    for (const pooled of scratch) gpu.pool.give(pooled);
  }
}
