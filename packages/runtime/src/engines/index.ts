/** Loads the engines, each when it is first needed, and runs a call on one. */
import type { ConvertedDescriptor } from '../../../format/src/descriptor.js';
import type { RuntimeCall } from '../call/call.js';
import { KernelError } from '../errors.js';
import { residentSupport } from '../residents/support.js';
import { loadedSharing } from '../sharing/load.js';
import type { Backend } from '../types.js';
import type { Engine, GpuEngine } from './engine.js';
import { jsEngine } from './js/index.js';

const LOADERS: Partial<Record<Backend, () => Promise<Engine>>> = {
  gpu: async () => (await import('./gpu/index.js')).gpuEngine,
  wasm: async () => (await import('./wasm/index.js')).wasmEngine,
  debug: async () => (await import('./debug/index.js')).debugEngine,
};

const loaded: Partial<Record<Backend, Engine>> = { js: jsEngine };
const compiled: Partial<Record<Backend, WeakSet<ConvertedDescriptor>>> = {};

export function loadedEngine(backend: Backend): Engine | undefined {
  return loaded[backend];
}

export async function loadEngine(backend: Backend): Promise<Engine> {
  try {
    return (loaded[backend] ??= await LOADERS[backend]!());
  } catch (cause) {
    throw new KernelError('unavailable', `The ${backend} back end did not load: ${String(cause)}`, { cause });
  }
}

export function loadGpuEngine(): Promise<GpuEngine> {
  return loadEngine('gpu') as Promise<GpuEngine>;
}

export function releaseFromEngines(owner: object): void {
  for (const engine of Object.values(loaded)) engine.release?.(owner);
  loadedSharing()?.forgetStamps(owner);
}

/** Whether a back end has paid for its set-up, and with a descriptor, for compiling that kernel. */
export function isPrepared(backend: Backend, descriptor?: ConvertedDescriptor): boolean {
  const kernels = compiled[backend];
  return backend === 'js' || (kernels !== undefined && (!descriptor || kernels.has(descriptor)));
}

export function markPrepared(backend: Backend, descriptor: ConvertedDescriptor): void {
  (compiled[backend] ??= new WeakSet()).add(descriptor);
}

export function forgetPrepared(backend: Backend): void {
  delete compiled[backend];
}

/** Moves resident data to where the engine needs it, and runs the call. Gives no promise if it has finished. */
export function runOn(engine: Engine, call: RuntimeCall): Promise<void> | undefined {
  if (call.sharing?.runChecked && engine.name !== 'js') return call.sharing.runChecked(engine, call);
  return residentSupport ? residentSupport.runWithResidents(engine, call) : engine.run(call);
}
