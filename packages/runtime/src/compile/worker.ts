/** The compiler's thread. The build makes a file of its own of it, which holds the whole compiler. */
import type { ConvertedDescriptor } from '../../../format/src/descriptor.js';
import { nodeModule } from '../platform/node.js';
import { runJob, type Job } from './job.js';

export interface Question {
  readonly id: number;
  /** The descriptor, as JSON. */
  readonly source: string;
  readonly job: Job;
}

/** It has no value if the job failed. The caller then runs it itself, and so gets the error as it was thrown. */
export interface Answer {
  readonly id: number;
  readonly value?: unknown;
}

const MOST_KERNELS = 64;

/** The compiler keeps its analyses by descriptor object. */
const descriptors = new Map<string, ConvertedDescriptor>();
const port = nodeModule('worker_threads')!.parentPort!;

function descriptorOf(source: string): ConvertedDescriptor {
  if (!descriptors.has(source)) {
    if (descriptors.size === MOST_KERNELS) descriptors.delete(descriptors.keys().next().value!);
    descriptors.set(source, JSON.parse(source) as ConvertedDescriptor);
  }
  return descriptors.get(source)!;
}

port.on('message', ({ id, source, job }: Question) => {
  runJob(descriptorOf(source), job)
    .then((value) => port.postMessage({ id, value } satisfies Answer))
    .catch(() => port.postMessage({ id } satisfies Answer));
});
