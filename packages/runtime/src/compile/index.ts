/** The engines' one way to the compiler: from the cache on disk, else on a thread of its own, else on this one. */
import type { ConvertedDescriptor, InputKind } from '../../../format/src/descriptor.js';
import { cacheFolder } from '../platform/cache.js';
import { yieldToEventLoop } from '../platform/event-loop.js';
import { COMPILER_HASH } from './build.js';
import { runJob, type Job, type Targets } from './job.js';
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

/** One kernel, for one target and one list of input kinds. */
export class Compiler<Name extends keyof Targets> {
  #outline: Promise<Targets[Name]['outline']> | undefined;

  constructor(
    private readonly target: Name,
    private readonly descriptor: ConvertedDescriptor,
    private readonly kinds: readonly InputKind[],
  ) {}

  outline(): Promise<Targets[Name]['outline']> {
    return (this.#outline ??= this.#ask() as Promise<Targets[Name]['outline']>);
  }

  compile(...args: Parameters<Targets[Name]['compile']>): ReturnType<Targets[Name]['compile']> {
    return this.#ask(args) as ReturnType<Targets[Name]['compile']>;
  }

  async #ask(args?: readonly unknown[]): Promise<unknown> {
    const { target, descriptor, kinds } = this;
    const job: Job = { target, kinds, args };
    const folder = COMPILER_HASH && cacheFolder();
    const stored = folder
      ? new Stored(`${folder}/programs`, sourceOf(descriptor) + JSON.stringify(job, spell))
      : undefined;
    const known = stored?.read();
    if (known) return known;
    const value =
      (await runOnThread(() => sourceOf(descriptor), job)) ?? (await runJob(descriptor, job, yieldToEventLoop));
    stored?.write(value);
    return value;
  }
}

const compilers = new WeakMap<ConvertedDescriptor, Map<string, Compiler<keyof Targets>>>();

/** The same object for all calls of one kernel with the same kinds. */
export function compilerFor<Name extends keyof Targets>(
  target: Name,
  { descriptor, kinds }: { descriptor: ConvertedDescriptor; kinds: readonly InputKind[] },
): Compiler<Name> {
  const byKinds = compilers.get(descriptor) ?? new Map<string, Compiler<keyof Targets>>();
  const key = `${target} ${kinds.join()}`;
  if (!byKinds.has(key)) compilers.set(descriptor, byKinds.set(key, new Compiler(target, descriptor, [...kinds])));
  return byKinds.get(key) as Compiler<Name>;
}
