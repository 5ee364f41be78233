/** Runs the compiler on a worker thread, in Node, wherever the package's own files can be found. */
import type { Worker } from 'node:worker_threads';
import { cacheFolder } from '../platform/cache.js';
import { isPermitted, nodeModule, nodeProcess } from '../platform/node.js';
import { workerOptions } from '../platform/threads.js';
import { COMPILER_HASH } from './build.js';
import type { Job } from './job.js';
import type { Answer, Question, Start } from './worker.js';

/** An idle thread holds tens of megabytes. */
const IDLE_MS = 20_000;

/** `null` once it is known that there can be no thread. */
let script: string | null | undefined;
let worker: Worker | undefined;
let idleTimer: ReturnType<typeof setTimeout> | undefined;
let count = 0;
let hasCompiled = false;
const waiting = new Map<number, (value: unknown) => void>();

/** This code may be in an application's bundle, so the search starts from the program. The name rules out other releases. */
function findScript(): string | null {
  const [process, fs, modules] = [nodeProcess(), nodeModule('fs'), nodeModule('module')];
  if (!process || !fs || !modules || !isPermitted('read')) return null;
  const name = `dist/compiler-${COMPILER_HASH}.cjs`;
  for (const start of [() => fs.realpathSync(process.argv[1]), () => `${process.cwd()}/`]) {
    try {
      const require = modules.createRequire(start());
      // Resolving holds this thread for milliseconds, so the usual places come first.
      const usual = require.resolve
        .paths?.('runwide')
        ?.map((folder) => `${folder}/runwide/${name}`)
        .find(fs.existsSync);
      return usual ?? fs.realpathSync(require.resolve('runwide/package.json').replace(/package\.json$/, name));
    } catch {
      // It is not installed there.
    }
  }
  return null;
}

function answer({ id, value }: Answer): void {
  waiting.get(id)?.(value);
  waiting.delete(id);
  if (waiting.size > 0) return;
  worker?.unref();
  idleTimer = setTimeout(() => {
    void worker?.terminate();
    worker = undefined;
  }, IDLE_MS);
  idleTimer.unref?.();
}

function startWorker(file: string, workerData: Start): Worker {
  const started = new (nodeModule('worker_threads')!.Worker)(file, {
    ...workerOptions('runwide compiler'),
    workerData,
  });
  const giveUp = (): void => {
    if (worker !== started) return;
    [script, worker] = [null, undefined];
    for (const id of [...waiting.keys()]) answer({ id });
  };
  return started.on('message', answer).on('error', giveUp).on('exit', giveUp);
}

function ask(question: Omit<Question, 'id'>): Promise<unknown> {
  clearTimeout(idleTimer);
  worker!.ref();
  worker!.postMessage({ id: ++count, ...question } satisfies Question);
  return new Promise((resolve) => waiting.set(count, resolve));
}

/** Gives `undefined` if there is no thread, or if the job failed there. */
export async function runOnThread(source: string, job: Job): Promise<unknown> {
  if (script === undefined) script = findScript();
  if (script === null) return undefined;
  try {
    worker ??= startWorker(script, { cacheFolder: cacheFolder(), target: job.target });
  } catch {
    script = null;
    return undefined;
  }
  const value = await ask({ source, job });
  if (job.args && value && !hasCompiled) {
    hasCompiled = true;
    void ask({});
  }
  return value;
}
