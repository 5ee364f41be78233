/** One `execute` of a converted kernel, as a task of the queue. */
import { callOf, readsInput, writesInput, type Request, type RuntimeCall } from '../call/call.js';
import { checkStillAttached } from '../call/capture.js';
import { itemCount } from '../call/launch.js';
import { dispatch, loadedPlacement, loadPlacement } from './dispatch.js';
import type { NumberArray, Report } from '../types.js';
import type { Resident } from '../memory/resident.js';
import { isIdle } from '../queue/queue.js';
import { outcomeOf, type Memory, type Outcome, type Task } from '../queue/task.js';

let packing: typeof import('../call/pack/index.js') | undefined;

export class Execution implements Task<Report> {
  call: RuntimeCall | undefined;
  readonly #request: Request;
  readonly #onReport: (report: Report) => Report;
  #hasWaited = !isIdle();

  constructor(request: Request, onReport: (report: Report) => Report) {
    this.#request = request;
    this.#onReport = onReport;
  }

  get order(): Task['order'] {
    return this.#request.options.ordered === false ? 'unordered' : undefined;
  }

  get signal(): AbortSignal | undefined {
    return this.#request.options.signal;
  }

  run(): Report | Promise<Report> {
    const result = this.#start();
    if (!(result instanceof Promise)) return this.#onReport(result);
    return result.then(
      (report) => (this.#checkAttached(), this.#onReport(report)),
      (error: unknown) => (this.#checkAttached(), Promise.reject(error as Error)),
    );
  }

  /** An array that was transferred while the call ran is the cause of whatever else went wrong. */
  #checkAttached(): void {
    checkStillAttached(this.#request.descriptor, this.#request.capture);
  }

  #start(): Report | Promise<Report> {
    const { capture, options } = this.#request;
    options.signal?.throwIfAborted();
    if (this.#hasWaited) this.#checkAttached();
    if (this.#isEmpty()) {
      return {
        backend: options.backend === 'auto' ? 'js' : options.backend,
        reason: 'There was nothing to run.',
        profile: [],
      };
    }
    if (capture.nested.length > 0)
      return (!this.#hasWaited && packing?.runUnconverted(this.#request)) || this.#runPacked();
    return dispatch((this.call = callOf(this.#request)), options);
  }

  async #runPacked(): Promise<Report> {
    const { pack, noteConversion } = (packing ??= await import('../call/pack/index.js'));
    const start = performance.now();
    const packed = await pack(this.#request);
    const converting = performance.now() - start;
    const call = callOf(this.#request, packed.inputs);
    call.profile.push(...packed.profile);
    const report = await dispatch(call, this.#request.options);
    this.#checkAttached();
    const unpacking = performance.now();
    packed.unpack(call.profile);
    return noteConversion(this.#request, call, report, converting + performance.now() - unpacking);
  }

  #isEmpty(): boolean {
    const { launch } = this.#request;
    return itemCount(launch) * launch.passes === 0;
  }

  #canBatch(): boolean {
    const { capture, options } = this.#request;
    // The calls of a batch end together.
    if (!capture.hasResidents || capture.nested.length > 0 || options.isWatched || this.order) return false;
    const isResident = (value: number | NumberArray, i: number): boolean =>
      typeof value === 'number' || (!!capture.residents[i] && value.length > 0);
    return (
      (options.backend === 'gpu' || options.backend === 'auto') && !this.#isEmpty() && capture.values.every(isResident)
    );
  }

  waitsForOthers(): boolean {
    const { capture, descriptor, options } = this.#request;
    if (!capture.hasResidents) return false;
    return (options.backend === 'gpu' || !!loadedPlacement()?.wasLastOnGpu(descriptor)) && this.#canBatch();
  }

  runWith(take: (accepts: (next: Task) => boolean) => boolean): Promise<Outcome[]> | undefined {
    this.#hasWaited = true;
    if (!this.waitsForOthers()) return undefined;
    const placement = loadedPlacement();
    if (!placement) return loadPlacement().then(() => this.runWith(take) ?? outcomeOf(Promise.resolve(this.run())));
    const batch = new placement.Batch();
    const tasks: Execution[] = [];
    const joins = (task: Task): boolean => {
      if (!(task instanceof Execution) || !task.#canBatch()) return false;
      return batch.add((task.call = callOf(task.#request)), task.#request.options) && tasks.push(task) > 0;
    };
    if (!joins(this)) return undefined;
    while (take(joins));
    return batch.run().then((outcomes) => {
      outcomes.forEach((outcome, i) => 'value' in outcome && tasks[i].#onReport(outcome.value as Report));
      return outcomes;
    });
  }

  /** The arrays, lists and rows of the inputs that `uses` selects. */
  #memory(uses: typeof readsInput, plainOnly = false): Memory[] {
    const { descriptor, capture, options } = this.#request;
    const arrays = { descriptor, values: capture.values, swap: options.swap };
    const found: Memory[] = [];
    capture.values.forEach((value, i) => {
      if (typeof value !== 'number' && uses(arrays, i) && !(plainOnly && capture.residents[i])) found.push(value);
    });
    for (const { input, items, residents } of capture.nested) {
      if (!uses(arrays, input)) continue;
      const members = descriptor.inputs[input].shape === 'rows' ? (items as Memory[]) : [items];
      members.forEach((member, row) => !(plainOnly && (!residents || residents[row])) && found.push(member));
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
    const { descriptor, capture, options } = this.#request;
    const arrays = { descriptor, values: capture.values, swap: options.swap };
    const of = (residents: readonly (Resident | undefined)[], input: number): [Resident, boolean][] =>
      residents.filter((resident) => !!resident).map((resident) => [resident, writesInput(arrays, input)]);
    return [
      ...capture.residents.flatMap((resident, input) => of([resident], input)),
      ...capture.nested.flatMap(({ residents = [], input }) => of(residents, input)),
    ];
  }

  plainWrites(): ArrayBufferView[] {
    return this.#memory(writesInput, true) as ArrayBufferView[];
  }
}
