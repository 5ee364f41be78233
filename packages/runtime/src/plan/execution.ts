/** One `execute` of a converted kernel, as a task of the queue. */
import { callOf, isEmpty, readsInput, writesInput, type Request, type RuntimeCall } from '../call/call.js';
import { checkStillAttached } from '../call/capture.js';
import { dispatch } from './dispatch.js';
import type { runInPlace } from './lists.js';
import type { Report } from '../types.js';
import type { Resident } from '../memory/resident.js';
import { isIdle } from '../queue/queue.js';
import type { Memory, Outcome, Task } from '../queue/task.js';
import { residentSupport } from '../residents/support.js';

let packing: typeof import('./packed.js') | undefined;

export async function loadPacking(): Promise<NonNullable<typeof packing>> {
  return (packing ??= await import('./packed.js'));
}

export class Execution implements Task<Report> {
  call: RuntimeCall | undefined;
  #hasWaited = !isIdle();

  constructor(
    readonly request: Request,
    readonly onReport: (report: Report) => Report,
  ) {}

  get order(): Task['order'] {
    return this.request.options.ordered === false ? 'unordered' : undefined;
  }

  get signal(): AbortSignal | undefined {
    return this.request.options.signal;
  }

  run(): Report | Promise<Report> {
    const result = this.#start();
    if (!(result instanceof Promise)) return this.onReport(result);
    return result.then(
      (report) => (this.#checkAttached(), this.onReport(report)),
      (error: unknown) => (this.#checkAttached(), Promise.reject(error as Error)),
    );
  }

  /** An array that was transferred while the call ran is the cause of whatever else went wrong. */
  #checkAttached(): void {
    checkStillAttached(this.request.descriptor, this.request.capture);
  }

  #start(): Report | Promise<Report> {
    const { request } = this;
    const { descriptor, capture, options } = request;
    options.signal?.throwIfAborted();
    if (this.#hasWaited) this.#checkAttached();
    if (isEmpty(request)) {
      return {
        backend: options.backend === 'auto' ? 'js' : options.backend,
        reason: 'There was nothing to run.',
        profile: [],
      };
    }
    if (capture.nested.length === 0) return dispatch((this.call = callOf(request)), options);
    const inPlace = (descriptor.runInPlace as typeof runInPlace | undefined)?.(request);
    return inPlace ?? loadPacking().then(({ runPacked }) => runPacked(request));
  }

  waitsForOthers(): boolean {
    return this.request.capture.hasResidents && residentSupport!.waitsForBatch(this.request);
  }

  runWith(take: (accepts: (next: Task) => boolean) => boolean): Promise<Outcome[]> | undefined {
    this.#hasWaited = true;
    return residentSupport?.runInBatch(this, take);
  }

  /** The arrays, lists and rows of the inputs that `uses` selects. */
  #memory(uses: typeof readsInput): Memory[] {
    const { descriptor, capture, options } = this.request;
    const arrays = { descriptor, values: capture.values, swap: options.swap };
    const found: Memory[] = [];
    capture.values.forEach((value, i) => {
      if (typeof value !== 'number' && uses(arrays, i)) found.push(value);
    });
    for (const { input, items } of capture.nested) {
      // Local arrays belong to a group, so no other call can reach them.
      if (!uses(arrays, input) || descriptor.inputs[input].shape === 'local') continue;
      for (const member of descriptor.inputs[input].shape === 'rows' ? items : [items]) found.push(member as Memory);
    }
    return found;
  }

  reads(): Memory[] {
    return this.#memory(readsInput);
  }

  writes(): Memory[] {
    return this.#memory(writesInput);
  }

  residents(): [Resident, boolean][] {
    return residentSupport?.residentsOf(this.request) ?? [];
  }

  plainWrites(): ArrayBufferView[] {
    return residentSupport?.plainWritesOf(this.request) ?? [];
  }
}
