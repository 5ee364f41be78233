/** Runs a kernel that has no compiled form, by calling its `run()` once for each item. */
import {
  type ConvertedDescriptor,
  DESCRIPTOR_VERSION,
  type UnconvertedDescriptor,
} from '../../../../format/src/descriptor.js';
import type { Launch } from '../../../../format/src/formula.js';
import { pluginWarning } from '../../call/descriptors.js';
import { itemCount, launchOf } from '../../call/launch.js';
import type { Options } from '../../call/options.js';
import type { RangeLike } from '../../call/range.js';
import { shapeOf } from '../../call/shape.js';
import { Refusal } from '../../call/refusal.js';
import { asClause } from '../../call/report.js';
import { fieldValues, Snapshot } from '../../call/snapshot.js';
import { KernelError } from '../../errors.js';
import { withItem, type Item } from '../../item.js';
import type { Kernel } from '../../kernel.js';
import { bytesOf, elementOf, storedView } from '../../memory/arrays.js';
import { isLocalArray } from '../../memory/local.js';
import type { ResidentArray } from '../../memory/registry.js';
import { yieldToEventLoop } from '../../platform/event-loop.js';
import type { Resident } from '../../memory/resident.js';
import { isInUse } from '../../queue/queue.js';
import type { Memory, Task } from '../../queue/task.js';
import { residentSupport } from '../../residents/support.js';
import type { ProfileInfo, Report } from '../../types.js';

/** How long it runs before it reports progress and lets a signal through. */
const SLICE_MS = 20;
/** Items that are this quick together need only one look at the clock, up to this many. */
const BETWEEN_CLOCKS = { ms: 0.05, items: 64 };

export function whyPlain({ name, refusal }: UnconvertedDescriptor): string {
  return `${name} is not convertible, so it runs as plain JavaScript: ${asClause(refusal)}.`;
}

/** For a call that was refused: the kernel as one that runs plainly. Throws any other error, or this one if it cannot. */
export function plainAfter(
  error: unknown,
  { name, summary }: ConvertedDescriptor,
  { backend }: Options,
): UnconvertedDescriptor {
  if (!(error instanceof Refusal) || summary.needsGroups || (backend !== 'auto' && backend !== 'js')) throw error;
  return { version: DESCRIPTOR_VERSION, name, refusal: error.sentence, needsGroups: false };
}

/** Throws `unsupported`. */
export function checkCanRunPlainly(descriptor: UnconvertedDescriptor, kernel: object, { backend }: Options): void {
  const refuse = (what: string): never => {
    throw new KernelError(
      'unsupported',
      `${descriptor.name} ${what}, and it was not compiled: ${asClause(descriptor.refusal)}.`,
    );
  };
  if (descriptor.needsGroups || fieldValues(kernel).some(isLocalArray)) refuse('needs barriers or local arrays');
  if (backend !== 'auto' && backend !== 'js') refuse(`cannot run on ${backend} without being compiled`);
}

export class PlainExecution implements Task<Report> {
  /** It may use any variable, so it keeps its place whatever `ordered` says. */
  readonly reachesAnything = true;
  readonly #launch: Launch;
  readonly #item: Item;
  readonly #snapshot: Snapshot;
  readonly #arrays: Memory[];
  /** The typed arrays among them, with their sizes at the call. */
  readonly #sizes: [ArrayBufferView, number][];
  /** What an `async run()` has returned in this slice. */
  #unfinished: Promise<unknown>[] = [];
  #done = 0;

  constructor(
    public descriptor: UnconvertedDescriptor,
    private readonly kernel: Kernel,
    range: RangeLike,
    private readonly options: Options,
    private readonly onReport: (report: Report) => Report,
  ) {
    const use = { needsGroups: false, usesGroupIds: true };
    this.#launch = launchOf(descriptor.name, use, shapeOf(range), options.passes);
    this.#item = { launch: this.#launch, id: [0, 0, 0], pass: 0 };
    this.#arrays = fieldValues(kernel).filter(
      (value) => elementOf(storedView(value)) || Array.isArray(value),
    ) as Memory[];
    this.#sizes = this.#arrays.filter((array) => ArrayBuffer.isView(array)).map((array) => [array, array.byteLength]);
    this.#snapshot = new Snapshot(kernel);
  }

  get signal(): AbortSignal | undefined {
    return this.options.signal;
  }

  #checkCanContinue(): void {
    this.signal?.throwIfAborted();
    if (this.#sizes.every(([array, size]) => array.byteLength >= size)) return;
    const message = `${this.descriptor.name}: an array is detached: its buffer was transferred or shrunk.`;
    throw new KernelError('bad-field', message);
  }

  /** For a compiled call that has fallen back, `own` are its residents. It may be unordered, and others may be in use. */
  async run(own: readonly Resident[] = []): Promise<Report> {
    const { onProgress } = this.options;
    const total = itemCount(this.#launch) * this.#launch.passes;
    const profile: ProfileInfo[] = [];
    const residents = this.#snapshot.during(() =>
      residentSupport
        ?.residentsWithinReach(this.kernel, this.descriptor.captures)
        .filter((resident) => own.includes(resident) || !isInUse(resident)),
    );
    const arriving = residents && residentSupport!.bringToHost(residents, profile);
    if (arriving) await arriving;
    const start = performance.now();
    while ((this.#checkCanContinue(), this.#done < total)) {
      this.#runSlice(residents, total, this.options.isWatched ? performance.now() + SLICE_MS : Infinity);
      if (this.#unfinished.length > 0) await Promise.all(this.#unfinished.splice(0));
      onProgress?.(this.#done, total);
      if (this.#done === total) break;
      await yieldToEventLoop();
    }
    profile.push({ type: 'execute', label: this.descriptor.name, start, end: performance.now() });
    if (pluginWarning) await pluginWarning;
    return this.onReport({ backend: 'js', reason: whyPlain(this.descriptor), profile });
  }

  #runSlice(residents: readonly ResidentArray[] | undefined, total: number, deadline: number): void {
    const run = (): void => withItem(this.#item, () => this.#runUntil(total, deadline));
    if (residents) residentSupport!.withResidentContents(residents, () => this.#snapshot.during(run));
    else this.#snapshot.during(run);
  }

  #runUntil(total: number, deadline: number): void {
    if (deadline === Infinity) return this.#runItems(total);
    for (let [items, now] = [1, performance.now()]; this.#done < total;) {
      this.#runItems(Math.min(total, this.#done + items));
      const before = now;
      if ((now = performance.now()) > deadline) return;
      items = now - before < BETWEEN_CLOCKS.ms ? Math.min(2 * items, BETWEEN_CLOCKS.items) : 1;
    }
  }

  #runItems(end: number): void {
    const { id } = this.#item;
    const { size } = this.#launch;
    do {
      const result = this.kernel.run() as unknown;
      if (result instanceof Promise) this.#unfinished.push(result);
      this.#done++;
      let d = 0;
      while (d < 3 && ++id[d] === size[d]) id[d++] = 0;
      if (d === 3) this.#finishPass();
    } while (this.#done < end);
  }

  #finishPass(): void {
    const { swap } = this.options;
    this.#item.pass++;
    if (!swap) return;
    const [first, second] = swap.map(bytesOf);
    const held = first.slice();
    first.set(second);
    second.set(held);
  }

  close(): void {
    this.#snapshot.close();
  }

  reads(): Memory[] {
    return this.#arrays;
  }

  plainWrites(): ArrayBufferView[] {
    return this.#arrays
      .filter((array) => ArrayBuffer.isView(array))
      .filter((array) => !residentSupport?.findResident(array));
  }

  writes(): Memory[] {
    return this.#arrays;
  }
}
