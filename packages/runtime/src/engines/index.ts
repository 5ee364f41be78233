/** Loads the engines, each when it is first needed, and runs a call on one. */
import type { ConvertedDescriptor } from '../../../format/src/descriptor.js';
import { checkCanContinue, residentsUsed, residentsWritten, type RuntimeCall } from '../call/call.js';
import { KernelError } from '../errors.js';
import { bringToHost, namingLostData } from '../memory/transfer.js';
import { loadedSharing } from '../sharing/load.js';
import type { Backend } from '../types.js';
import type { Engine, GpuEngine } from './engine.js';
import { jsEngine } from './js/index.js';

const LOADERS: Record<Backend, () => Promise<Engine>> = {
  js: () => Promise.resolve(jsEngine),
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
    return (loaded[backend] ??= await LOADERS[backend]());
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

/** Whether the processor failed, rather than the kernel. */
export function isEngineFailure(error: unknown): error is KernelError {
  const codes = ['unavailable', 'unsupported', 'out-of-memory', 'device-lost'];
  return error instanceof KernelError && codes.includes(error.code);
}

async function runOnGpu(engine: Engine, call: RuntimeCall): Promise<void> {
  const deviceOnly = residentsUsed(call).filter((resident) => resident.newest === 'device');
  try {
    await engine.run(call);
  } catch (error) {
    if (isEngineFailure(error)) {
      for (const resident of residentsUsed(call)) if (!deviceOnly.includes(resident)) resident.newest = 'host';
    }
    // A streamed call has brought its arrays to the host.
    throw namingLostData(
      error,
      deviceOnly.filter(({ newest }) => newest === 'device'),
    );
  }
}

function runOnCpu(engine: Engine, call: RuntimeCall): Promise<void> | undefined {
  for (const resident of residentsWritten(call)) resident.newest = 'host';
  return engine.run(call);
}

/** Moves resident data to where the engine needs it, and runs the call. Gives no promise if it has finished. */
export function runOn(engine: Engine, call: RuntimeCall): Promise<void> | undefined {
  if (call.sharing?.runChecked && engine.name !== 'js') return call.sharing.runChecked(engine, call);
  if (engine.name === 'gpu') return runOnGpu(engine, call);
  const residents = residentsUsed(call);
  if (residents.length === 0) return engine.run(call);
  const arriving = bringToHost(residents, call.profile);
  return arriving ? arriving.then(() => (checkCanContinue(call), runOnCpu(engine, call))) : runOnCpu(engine, call);
}
