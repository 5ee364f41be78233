/** What the choice, `explain` and the interop functions need of the `gpu` engine beyond running calls. */
import type { Call, Engine } from '../engines/engine.js';
import type { Interop } from '../engines/gpu/interop.js';

export interface DeviceFacts {
  /** Vendor, model and driver, for people and as a cache key. */
  readonly name: string;
  readonly software: boolean;
  /** False if it failed the self-test of NaN and Infinity, which a software adapter is spared. */
  readonly trusted: boolean;
}

export interface PassNote {
  readonly name: string;
  readonly fired: boolean;
  /** What it did, or why it did not fire. */
  readonly note: string;
}

export interface GpuEngine extends Engine {
  /** Opens the device if need be. Rejects with `unavailable`. */
  facts(): Promise<DeviceFacts>;
  /** The optimising passes that were tried for this call. Touches none of its arrays. */
  passes(call: Call): Promise<readonly PassNote[]>;
  /** Runs all later work on the application's device. The queue is idle, and no resident has a device copy. */
  adopt(device: GPUDevice): Promise<void> | void;
  readonly interop: Interop;
}
