/// <reference lib="esnext.disposable" preserve="true" />
import type { RangeLike } from './call/range.js';
import { refuseCall } from './call/refused-call.js';
import { KernelError } from './errors.js';
import { currentItem } from './item.js';
import { instanceOf } from './instance.js';
import type {
  PrepareOptions,
  ExecuteOptions,
  Explanation,
  KernelOptions,
  NumberArray,
  ProfileInfo,
  Report,
} from './types.js';

type Dimension = 0 | 1 | 2;
type AtomicArray = NumberArray | number[];

function refuseBarrier(): never {
  throw new KernelError('unsupported', 'A barrier needs a compiled kernel, and this one runs as plain JavaScript.');
}

/**
 * Subclass it and write `run()`. The compiler replaces the protected methods; their bodies here serve a
 * kernel that runs as plain JavaScript.
 */
export abstract class Kernel {
  /** Read at build time. */
  declare static options?: KernelOptions;

  /** The work of one item. Items run in any order, and at the same time. */
  abstract run(): void;

  /**
   * Captures scalars, nested settings and which arrays the fields hold, at the call. Leave the contents
   * of plain arrays alone until it resolves; the results are then in them.
   * `execute`, `put`, `get` and `release` take effect in call order across all kernels, awaited or not.
   */
  execute(range: RangeLike, options?: ExecuteOptions): Promise<Report> {
    try {
      return instanceOf(this).execute(range, options);
    } catch (error) {
      return refuseCall(this, options, error);
    }
  }

  /** Pays for set-up and compilation ahead of the first `execute`: with a `range`, of the code that such a call uses. */
  compile(options?: PrepareOptions): Promise<void> {
    return instanceOf(this).compile(options);
  }

  /** Predicts what `execute` would cost. Changes none of the kernel's arrays. */
  async explain(range: RangeLike, options?: ExecuteOptions): Promise<Explanation> {
    return instanceOf(this).explain(range, options);
  }

  /** The steps of the last finished `execute`; empty before the first. */
  getProfileInfo(): readonly ProfileInfo[] {
    return instanceOf(this).profile;
  }

  /** Frees the kernel's device memory once its queued calls finish. Optional. */
  dispose(): void {
    instanceOf(this).dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  protected getGlobalId(dimension: Dimension = 0): number {
    return currentItem().id[dimension];
  }

  protected getGlobalSize(dimension: Dimension = 0): number {
    return currentItem().launch.size[dimension];
  }

  protected getLocalId(dimension: Dimension = 0): number {
    const { id, launch } = currentItem();
    return id[dimension] % launch.localSize[dimension];
  }

  protected getLocalSize(dimension: Dimension = 0): number {
    return currentItem().launch.localSize[dimension];
  }

  protected getGroupId(dimension: Dimension = 0): number {
    const { id, launch } = currentItem();
    return Math.floor(id[dimension] / launch.localSize[dimension]);
  }

  protected getNumGroups(dimension: Dimension = 0): number {
    const { size, localSize } = currentItem().launch;
    return Math.ceil(size[dimension] / localSize[dimension]);
  }

  protected getPassId(): number {
    return currentItem().pass;
  }

  /** Waits for the items of one group, and orders their use of local arrays. */
  protected localBarrier(): void {
    refuseBarrier();
  }

  /** Waits for the items of one group, and orders their use of all arrays. */
  protected globalBarrier(): void {
    refuseBarrier();
  }

  /** Returns the old value. A float sum depends on the order of the items. */
  protected atomicAdd(array: AtomicArray, index: number, value: number): number {
    const old = array[index];
    array[index] = old + value;
    return old;
  }

  /** Returns the old value. */
  protected atomicMin(array: AtomicArray, index: number, value: number): number {
    const old = array[index];
    array[index] = Math.min(old, value);
    return old;
  }

  /** Returns the old value. */
  protected atomicMax(array: AtomicArray, index: number, value: number): number {
    const old = array[index];
    array[index] = Math.max(old, value);
    return old;
  }
}
