/** A request to the compiler. It and its answer are plain data, so both can cross to a thread or rest in a file. */
import type { WasmKernel } from '../../../format/src/contracts/wasm.js';
import type { Lowered } from '../../../compiler/src/targets/wgsl/entry.js';
import type { ConvertedDescriptor, InputKind } from '../../../format/src/descriptor.js';

/** What each target's entry gives for one kernel and one list of input kinds. */
export interface Targets {
  wasm: WasmKernel;
  wgsl: Lowered;
}

export interface Job {
  readonly target: keyof Targets;
  readonly kinds: readonly InputKind[];
  /** For the target's `compile`. Without them, it asks for the outline. */
  readonly args?: readonly unknown[];
}

const ENTRIES = {
  wasm: () => import('../../../compiler/src/targets/wasm/entry.js'),
  wgsl: () => import('../../../compiler/src/targets/wgsl/entry.js'),
};

/** Runs a job on this thread. It calls `pause` before each long stretch of work. */
export async function runJob(
  descriptor: ConvertedDescriptor,
  { target, kinds, args }: Job,
  pause?: () => Promise<void>,
): Promise<unknown> {
  const { lowerKernel } = await ENTRIES[target]();
  await pause?.();
  const lowered = await lowerKernel(descriptor, kinds);
  return args
    ? (lowered.compile as (...given: readonly unknown[]) => Promise<unknown>)(...args, pause)
    : lowered.outline;
}
