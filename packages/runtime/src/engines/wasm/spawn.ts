/** Starts one worker thread, in Node or in a browser. It never keeps the process alive. */
import { nodeModule } from '../../platform/node.js';
import { workerOptions } from '../../platform/threads.js';
import { WORKER_SOURCE } from './worker-source.js';

/** What a worker is born with. */
export interface Seating {
  readonly memory: WebAssembly.Memory;
  readonly control: Int32Array;
  readonly index: number;
}

export interface Listener {
  onRing(): void;
  /** The thread has stopped for good. It is called once. */
  onDeath(cause: unknown): void;
}

const NODE_ENTRY = `
const { workerData, parentPort } = process.getBuiltinModule('worker_threads');
serve(workerData, () => parentPort.postMessage(0));`;
const BROWSER_ENTRY = 'onmessage = ({ data }) => serve(data, () => postMessage(0));';

let scriptUrl: string | undefined;

export function spawn(seating: Seating, { onRing, onDeath }: Listener): void {
  const threads = nodeModule('worker_threads');
  if (threads) {
    const options = { ...workerOptions('runwide'), eval: true, workerData: seating };
    const worker = new threads.Worker(WORKER_SOURCE + NODE_ENTRY, options);
    let cause: unknown;
    worker.on('message', onRing);
    worker.on('error', (error) => (cause = error));
    worker.on('exit', (code) => onDeath(cause ?? `it exited with code ${code}`));
    return worker.unref();
  }
  scriptUrl ??= URL.createObjectURL(new Blob([WORKER_SOURCE, BROWSER_ENTRY], { type: 'text/javascript' }));
  const worker = new Worker(scriptUrl, { name: 'runwide' });
  worker.onmessage = onRing;
  worker.onerror = (event) => {
    event.preventDefault();
    worker.onerror = null;
    worker.terminate();
    onDeath(event.message ?? 'the page may not start workers from blob: URLs');
  };
  worker.postMessage(seating);
}
