/** Queues derived kernels, and keeps the memory that they work in. */
import type { ConvertedDescriptor } from '../../../format/src/descriptor.js';
import type { Triple } from '../../../format/src/formula.js';
import { getOrAdd } from '../../../format/src/maps.js';
import type { ElementType } from '../../../format/src/tree/nodes.js';
import { canRunOnJs, choreOf, NAN_SITE, type Chore } from '../../../compiler/src/gradient/entry.js';
import type { Request } from '../call/call.js';
import type { Capture } from '../call/capture.js';
import { launchOf } from '../call/launch.js';
import type { Options } from '../call/options.js';
import { errorAt } from '../engines/faults.js';
import { isPrepared } from '../engines/index.js';
import { ARRAY_TYPES, elementOf } from '../memory/arrays.js';
import { findResident, type ResidentArray } from '../memory/registry.js';
import { Scratch } from '../ops/scratch.js';
import { Execution } from '../plan/execution.js';
import type { Task } from '../queue/task.js';
import type { NumberArray, Report } from '../types.js';
import { move, onHost, type Held } from './held.js';
import type { Entry } from './recording.js';
import { Sequence } from './sequence.js';

export type Operand = number | Held;

/** What a derived call takes over from the call that it belongs to. */
export type Setting = Pick<Options, 'backend' | 'seed' | 'signal'>;

export interface Run extends Setting {
  readonly range: Triple;
  readonly passes?: number;
  readonly swap?: readonly Held[];
}

/** Below this, a loop here ends before a call on `wasm` would. */
const SMALL_BYTES = 2 ** 16;
/** Passes that read their number have requests of their own, which must not pile up. */
const MOST_KNOWN = 2 ** 13;

function checkNumbers(array: NumberArray): void {
  for (let i = 0; i < array.length; i++)
    if (Number.isNaN(array[i])) throw errorAt(NAN_SITE, 'overflow', 'A result is NaN.', {});
}

const ON_HOST: Record<Chore, (to: NumberArray, from: NumberArray) => void> = {
  clear: (to) => to.fill(0),
  one: (to) => to.fill(1),
  copy: (to, from) => to.set(from),
  move,
  checkNumbers,
  checkedCopy(to, from) {
    checkNumbers(from);
    to.set(from);
  },
};

const ids = new WeakMap<object, number>();
let idCount = 0;

function idOf(thing: object | undefined): number {
  if (thing && !ids.has(thing)) ids.set(thing, ++idCount);
  return thing ? ids.get(thing)! : 0;
}

const keys = new WeakMap<NumberArray, string>();

function keyOf({ array, resident }: Held): string {
  if (!keys.has(array)) keys.set(array, `${idOf(array.buffer)} ${array.byteOffset} ${array.length}`);
  return `${keys.get(array)} ${idOf(resident)}`;
}

/** A page may forbid the code that `js` would need. */
function backendFor({ backend }: Setting): Options['backend'] {
  if (backend === 'gpu' || backend === 'wasm') return backend;
  return !canRunOnJs() ? 'wasm' : backend === 'debug' ? 'js' : backend;
}

export function mayBeOnGpu({ backend }: Setting): boolean {
  return backend === 'gpu' || (backend === 'auto' && isPrepared('gpu'));
}

function captureOf({ js }: ConvertedDescriptor, operands: readonly Operand[]): Capture {
  const values = operands.map((operand) => (typeof operand === 'number' ? operand : operand.array));
  const residents = operands.map((operand) => (typeof operand === 'number' ? undefined : operand.resident));
  return {
    values,
    kinds: js.likely.kinds,
    residents,
    hasResidents: residents.some(Boolean),
    roots: [],
    sources: values,
    lengths: values.map((value) => (typeof value === 'number' ? -1 : value.length)),
    nested: [],
    residencyVersion: undefined,
    rough: undefined,
  };
}

export const executionOf = (request: Request): Task<Report> => new Execution(request, (report) => report);

export class Machine {
  readonly sequence: Sequence;
  readonly scratch = new Scratch(true);
  readonly #spare = new Map<string, Held[]>();
  /** Engines repeat a request that they know far faster than they start another, so those of the last gradient are kept. */
  #known = new Map<string, object>();
  #earlier: ReadonlyMap<string, object> | undefined;

  /** `last` is that of a gradient which this one is likely to resemble. */
  constructor(entries: readonly Entry[], last: Machine | undefined) {
    this.sequence = new Sequence(entries);
    this.#earlier = last && last.#earlier;
  }

  /** A resident array of unspecified contents. */
  take(element: ElementType, length: number): Held {
    const spare = this.#spare.get(`${element} ${length}`)?.pop();
    if (spare) return spare;
    const array = this.scratch.take(ARRAY_TYPES[element], length);
    return { array, resident: findResident(array) as ResidentArray | undefined };
  }

  /** Tasks run in order, so it may be given back as soon as its last one is added. */
  giveBack(held: Held): void {
    const key = `${elementOf(held.array)} ${held.array.length}`;
    getOrAdd(this.#spare, key, () => []).push(held);
  }

  copyOf(held: Held, setting: Setting): Held {
    const copy = this.take(elementOf(held.array)!, held.array.length);
    this.chore('copy', setting, copy, held);
    return copy;
  }

  #remember<T extends object>(key: string, create: () => T): T {
    return getOrAdd(this.#known, key, () => this.#earlier?.get(key) ?? create()) as T;
  }

  task(descriptor: ConvertedDescriptor, operands: readonly Operand[], run: Run): Task<Report> {
    const { range, passes = 1, swap, signal } = run;
    const [backend, seed] = [backendFor(run), descriptor.summary.usesRandom ? run.seed : undefined];
    const arrays = `${idOf(descriptor)} ${operands.map((operand) => (typeof operand === 'number' ? '' : keyOf(operand)))}`;
    const numbers = operands.map((operand) =>
      Object.is(operand, -0) ? '-0' : typeof operand === 'number' ? operand : '',
    );
    const key = `${arrays} ${numbers} ${range} ${passes} ${!!swap} ${backend} ${seed} ${idOf(signal)}`;
    const create = (): Request => {
      const pair = swap && ([swap[0].array, swap[1].array] as const);
      return {
        descriptor,
        owner: this.#remember(arrays, () => ({})),
        capture: captureOf(descriptor, operands),
        launch: launchOf(descriptor.name, descriptor.summary, { size: range }, passes),
        localSizeGiven: false,
        options: { backend, seed, signal, passes, swap: pair, fromEnvironment: false, isWatched: !!signal },
      };
    };
    return executionOf(this.#known.size < MOST_KNOWN || this.#known.has(key) ? this.#remember(key, create) : create());
  }

  /** It has an item for each element of the last array. */
  chore(chore: Chore, setting: Setting, ...arrays: [to: Held, from?: Held]): void {
    const all = arrays as Held[];
    const { length, byteLength } = all.at(-1)!.array;
    const isOnHost = all.every(({ resident }) => !resident);
    if (isOnHost || (!mayBeOnGpu(setting) && (backendFor(setting) === 'js' || byteLength < SMALL_BYTES))) {
      const [to, from = to] = all;
      return this.sequence.add(
        onHost(chore === 'move' ? all : chore === 'checkNumbers' ? [] : [to], [from], (contents) =>
          ON_HOST[chore](contents(to), contents(from)),
        ),
      );
    }
    const { descriptor, inputs } = choreOf(
      chore,
      all.map(({ array }) => elementOf(array)!),
    );
    this.sequence.add(
      this.task(
        descriptor,
        inputs.map((input) => all[input]),
        { ...setting, range: [length, 1, 1] },
      ),
    );
  }

  /** The first element, once all that is pending has run. */
  read(held: Held): Promise<number> {
    return this.sequence.result(onHost([], [held], (contents) => contents(held)[0]));
  }

  async close(): Promise<void> {
    await this.sequence.abandon();
    if (this.#known.size > 0) [this.#earlier, this.#known] = [this.#known, new Map<string, object>()];
    this.scratch.giveBack();
  }
}
