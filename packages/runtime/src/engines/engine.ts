/** The contract between the call queue and the back ends. */
import type { PassNote } from '../../../format/src/contracts/schedule.js';
import type { Accumulated } from '../../../format/src/contracts/sharing.js';
import type { ConvertedDescriptor, InputKind } from '../../../format/src/descriptor.js';
import type { Launch } from '../../../format/src/formula.js';
import type { Capture } from '../call/capture.js';
import type { Resident } from '../memory/resident.js';
import type { Backend, NumberArray, ProfileInfo } from '../types.js';
import type { Interop } from './gpu/interop.js';

/** One `execute`, validated, with lists and rows already packed into typed arrays. */
export interface Call {
  /** The same object for every call of one class, so it can key an engine's caches. */
  readonly descriptor: ConvertedDescriptor;
  /** The kernel instance, to key what `dispose` frees. */
  readonly owner: object;
  /** The fields as they were at the call. */
  readonly capture: Capture;
  /**
   * By input: a number (0 or 1 for a boolean, the length for a local array, 0 if unused) or an array.
   * For a resident array this is the user's own, which gives its length and position but not its contents.
   */
  readonly values: readonly (number | NumberArray)[];
  readonly kinds: readonly InputKind[];
  /** By input: the resident memory that holds the array, if any. */
  readonly residents: readonly (Resident | undefined)[];
  /** The range is never empty. `start` and `end` may select a part of it, if there is one pass. */
  readonly launch: Launch;
  /** Two arrays that trade places after each pass, in every input that holds one. The result ends in the first. */
  readonly swap?: readonly [NumberArray, NumberArray];
  /** Set where items may meet in an element. */
  readonly sharing?: Sharing;
  /** A `u32`. */
  readonly seed: number;
  readonly signal?: AbortSignal;
  /** Loops that only their data ends fault with `LOOP_LIMIT` past this many iterations. */
  readonly mostIterations?: number;
  /** Counts items times passes. */
  readonly onProgress?: (done: number, total: number) => void;
  /** Only `js` heeds it. It may move only a call of one pass. */
  readonly supervisor?: Supervisor;
  /** The engine appends its steps. */
  readonly profile: ProfileInfo[];
  /** The engine may append remarks for the report's reason, such as "streamed in 12 chunks". */
  readonly notes: string[];
}

/** Watches a call part by part, and may take the rest of it elsewhere. */
export interface Supervisor {
  /** Is told of each part but the last, and how many items are `left`, until it gives true to ask for the rest. */
  afterPart(items: number, time: number, left: number): boolean;
  /** What the engine has then left undone: the items that its loops would come to last. */
  rest?: Launch;
  /** The event loop is to have frequent turns. */
  wantsTurns?: boolean;
}

export interface Sharing {
  /** Their order may show, so one thread must take them as the range counts them, and the call may not be sliced. */
  readonly inOrder: boolean;
  readonly totals: readonly Accumulated[];
  /** Runs the call with its checks, on an engine that runs items at once. */
  readonly runChecked?: (engine: Engine, call: Call) => Promise<void>;
  /** Hands `prepare` the call with its checks. */
  readonly prepareChecked?: (call: Call, prepare: (checked: Call) => Promise<void>) => Promise<void>;
  /** The call with its checks, as a batch gives it to the GPU. */
  readonly inBatch?: Call;
}

/** Who waits for an engine to be prepared: the very call, or nobody while calls run elsewhere. */
export type Waiter = 'call' | 'nobody';

export interface Engine {
  readonly name: Backend;

  /**
   * Sets up and compiles what this call needs, and touches none of its arrays. It may overlap other
   * work. Rejects with `unavailable` or `unsupported`. Without a `waiter`, it is for calls to come.
   */
  prepare(call: Call, waiter?: Waiter): Promise<void>;

  /**
   * Runs a call, and throws or rejects if it fails. An engine that can finish at once returns nothing.
   * Calls that are unordered may run at the same time, but none writes memory that another uses.
   */
  run(call: Call): Promise<void> | undefined;

  /**
   * Runs consecutive calls whose arrays are all resident, in order, as one piece of work. Gives each
   * call's error, or `undefined`. The queue fails the later calls that depend on a failed one.
   * If the engine itself fails, the list ends with the calls that it failed, and the rest have not begun.
   */
  runBatch?(calls: readonly Call[]): Promise<readonly (Error | undefined)[]>;

  /** Starts on those of a batch's calls that need no wait. The list may yet grow, and must go to `runBatch` in the end. */
  startBatch?(calls: readonly Call[]): void;

  /** Frees what is held for one kernel instance. */
  release?(owner: object): void;
}

export interface DeviceFacts {
  /** Vendor, model and driver, for people and as a cache key. */
  readonly name: string;
  readonly software: boolean;
  /** False if it failed the self-test of NaN and Infinity, which a software adapter is spared. */
  readonly trusted: boolean;
}

/** What the choice, `explain` and the interop functions need of the `gpu` engine beyond running calls. */
export interface GpuEngine extends Engine {
  /** Opens the device if need be, while the compiler starts on any call that is given. Rejects with `unavailable`. */
  facts(call?: Call): Promise<DeviceFacts>;
  /** The optimising passes that were tried for this call: none for light work. Touches none of its arrays. */
  passes(call: Call): Promise<readonly PassNote[]>;
  /** Runs all later work on the application's device. The queue is idle, and no resident has a device copy. */
  adopt(device: GPUDevice): Promise<void> | void;
  /** It loads with the first call of a program that has resident arrays, or when it is asked for. */
  readonly interop: Interop | undefined;
  loadInterop(): Promise<Interop>;
}
