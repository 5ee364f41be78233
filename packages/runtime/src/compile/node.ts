/** What only Node has for compiling: programs on disk, and a thread. */
import type { ConvertedDescriptor } from '../../../format/src/descriptor.js';
import { cacheFolder } from '../platform/cache.js';
import type { Job } from './job.js';
import { Stored } from './store.js';
import { runOnThread } from './thread.js';

const sources = new WeakMap<ConvertedDescriptor, string>();

/** All of a descriptor that the compiler reads. */
function sourceOf(descriptor: ConvertedDescriptor): string {
  if (!sources.has(descriptor)) {
    const isCode = (key: string): boolean => key === 'js' || key === 'shader';
    sources.set(
      descriptor,
      JSON.stringify(descriptor, (key, value: unknown) => (isCode(key) ? undefined : value)),
    );
  }
  return sources.get(descriptor)!;
}

/** JSON has no spelling for maps, −0, NaN and infinities. */
function spell(_: string, value: unknown): unknown {
  if (value instanceof Map) return [...value];
  if (typeof value !== 'number') return value;
  return Object.is(value, -0) ? '-0' : Number.isFinite(value) ? value : String(value);
}

export async function compileInNode(
  descriptor: ConvertedDescriptor,
  job: Job,
  runHere: () => Promise<unknown>,
): Promise<unknown> {
  const [folder, source] = [cacheFolder(), sourceOf(descriptor)];
  const stored = folder ? new Stored(`${folder}/programs`, source + JSON.stringify(job, spell)) : undefined;
  const known = stored?.read();
  if (known) return known;
  const value = (await runOnThread(source, job)) ?? (await runHere());
  stored?.write(value);
  return value;
}
