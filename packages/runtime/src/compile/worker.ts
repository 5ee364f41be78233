/**
 * The compiler's thread. The build makes a file of its own of it, which holds the whole compiler as text. V8's code for
 * that text is kept in the cache folder, since parsing it is much of a first compilation.
 */
import type { ConvertedDescriptor } from '../../../format/src/descriptor.js';
import { nodeModule } from '../platform/node.js';
import type { Job } from './job.js';
import { Stored } from './store.js';

/** A script whose value is the exports of `job.ts`. */
declare const RUNWIDE_COMPILER_SOURCE: string;

export interface Start {
  readonly cacheFolder: string | undefined;
  /** That of the first job. Each target runs other code. */
  readonly target: Job['target'];
}

/** Without a job, it asks the thread to keep the code that has run. */
export interface Question {
  readonly id: number;
  /** The descriptor, as JSON. */
  readonly source?: string;
  readonly job?: Job;
}

/** It has no value if the job failed. The caller then runs it itself, and so gets the error as it was thrown. */
export interface Answer {
  readonly id: number;
  readonly value?: unknown;
}

const MOST_KERNELS = 64;

const { parentPort: port, workerData } = nodeModule('worker_threads')!;
const { cacheFolder, target } = workerData as Start;
const code = cacheFolder ? new Stored(`${cacheFolder}/compiler`, target) : undefined;
const cachedData = code?.read() as Buffer | undefined;
const script = new (nodeModule('vm')!.Script)(RUNWIDE_COMPILER_SOURCE, { cachedData, filename: 'runwide-compiler' });
const { runJob } = script.runInThisContext() as typeof import('./job.js');

/** The compiler keeps its analyses by descriptor object. */
const descriptors = new Map<string, ConvertedDescriptor>();

function descriptorOf(source: string): ConvertedDescriptor {
  if (!descriptors.has(source)) {
    if (descriptors.size === MOST_KERNELS) descriptors.delete(descriptors.keys().next().value!);
    descriptors.set(source, JSON.parse(source) as ConvertedDescriptor);
  }
  return descriptors.get(source)!;
}

async function answer({ source, job }: Question): Promise<unknown> {
  if (job) return runJob(descriptorOf(source!), job);
  if (!cachedData || script.cachedDataRejected) code?.write(script.createCachedData());
}

port!.on('message', (question: Question) => {
  const { id } = question;
  answer(question)
    .then((value) => port!.postMessage({ id, value } satisfies Answer))
    .catch(() => port!.postMessage({ id } satisfies Answer));
});
