/** Starts the page's workers. */
import { wrap, type Remote } from 'comlink';
import type { Compiler } from './workers/compiler.js';
import type { Notice } from './workers/protocol.js';
import type { Runner } from './workers/runner.js';

/** A worker whose requests reject if it fails to load or is ended, where comlink's would wait for ever. */
export class Connection<Api> {
  readonly #remote: Remote<Api>;
  readonly #pending = new Set<(error: unknown) => void>();
  #end: { error: unknown } | undefined;
  onNotice: ((notice: Notice) => void) | undefined;

  constructor(
    private readonly worker: Worker,
    name: string,
  ) {
    this.#remote = wrap<Api>(worker);
    worker.onerror = (event) => {
      event.preventDefault();
      this.end(new Error(`The ${name} did not load. Check your connection.`));
    };
    worker.onmessage = ({ data }) => !this.#end && data && !data.id && this.onNotice?.(data as Notice);
  }

  get hasEnded(): boolean {
    return this.#end !== undefined;
  }

  ask<T>(request: (remote: Remote<Api>) => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.#end) return reject(this.#end.error);
      this.#pending.add(reject);
      request(this.#remote)
        .then(resolve, reject)
        .finally(() => this.#pending.delete(reject));
    });
  }

  end(error: unknown): void {
    this.worker.terminate();
    this.#end ??= { error };
    for (const reject of this.#pending) reject(error);
  }
}

let compiler: Connection<Compiler> | undefined;

/** Loads the compiler again if it has failed to. */
export function askCompiler<T>(request: (remote: Remote<Compiler>) => Promise<T>): Promise<T> {
  if (!compiler || compiler.hasEnded) {
    const worker = new Worker(new URL('./workers/compiler.ts', import.meta.url), { type: 'module' });
    compiler = new Connection(worker, 'compiler');
  }
  return compiler.ask(request);
}

/** A new worker, which ends with the signal. */
export function startRunner(signal: AbortSignal): Connection<Runner> {
  signal.throwIfAborted();
  const worker = new Worker(new URL('./workers/runner.ts', import.meta.url), { type: 'module' });
  const runner = new Connection<Runner>(worker, 'runtime');
  signal.addEventListener('abort', () => runner.end(signal.reason));
  return runner;
}
