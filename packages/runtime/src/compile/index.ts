/** The engines' one way to the compiler: from the cache on disk, else on a thread of its own, else on this one. */
import type { ConvertedDescriptor, InputKind } from '../../../format/src/descriptor.js';
import { yieldToEventLoop } from '../platform/event-loop.js';
import { nodeProcess } from '../platform/node.js';
import { COMPILER_HASH } from './build.js';
import { runJob, type Job, type Targets } from './job.js';

let nodeSupport: Promise<typeof import('./node.js')> | undefined;

/** Gives nothing in a browser, or for sources that run unbuilt. */
export function loadNodeSupport(): typeof nodeSupport {
  return COMPILER_HASH && nodeProcess() ? (nodeSupport ??= import('./node.js')) : undefined;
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
    const runHere = (): Promise<unknown> => runJob(descriptor, job, yieldToEventLoop);
    return (await loadNodeSupport())?.compileInNode(descriptor, job, runHere) ?? runHere();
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
