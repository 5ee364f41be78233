/** The `gpu` engine: WGSL on WebGPU. */
import { residentSupport } from '../../residents/support.js';
import type { Call, GpuEngine } from '../engine.js';
import { resumable } from '../failures.js';
import { compileCall, runCall } from './call.js';
import type { Gpu } from './device/device.js';
import { deviceLock } from './device/lock.js';
import { borrowerOf } from './memory/buffers.js';
import { adopt, currentGpu, openGpu } from './device/open.js';
import type * as Batching from './plans/batch.js';
import { lastCalls } from './precedents.js';
import { startCompiler } from './programs/specialisation.js';
import { deviceResidents, loadDeviceResidents } from './resident-support.js';
import { passSettings } from '../pass-settings.js';

let batching: typeof Batching | undefined;

/** The device, if a call needs nothing else loaded. */
function readyGpu(): Gpu | undefined {
  return residentSupport && !deviceResidents ? undefined : currentGpu();
}

async function openFor(call: Call): Promise<Gpu> {
  if (residentSupport) await loadDeviceResidents();
  if (!currentGpu()) await startCompiler(call);
  return openGpu(call.profile).catch((error: Error) => {
    throw resumable(error, call.launch);
  });
}

export const gpuEngine: GpuEngine = {
  name: 'gpu',
  adopt,

  get interop() {
    return deviceResidents?.interop;
  },

  loadInterop: async () => (await loadDeviceResidents()).interop,

  async prepare(call, waiter) {
    const isOnlyCall = waiter === 'call';
    const gpu = await openFor(call);
    const job = await compileCall(gpu, call, passSettings(), { mayStartQuick: isOnlyCall });
    if (!isOnlyCall && job.pacer.isExploring) await compileCall(gpu, call, passSettings(), { isRepeat: true });
  },

  run(call) {
    return deviceLock.during(() => {
      const gpu = readyGpu();
      return gpu
        ? runCall(gpu, call, passSettings())
        : openFor(call).then((opened) => runCall(opened, call, passSettings()));
    });
  },

  startBatch: (calls) => batching?.startBatch(calls, readyGpu()),

  async runBatch(calls) {
    batching ??= await import('./plans/batch.js');
    return batching.runBatch(calls, () => readyGpu() ?? openFor(calls[0]));
  },

  release(owner) {
    const id = borrowerOf(owner);
    lastCalls.delete(owner);
    currentGpu()?.pool.trim(({ borrower }) => borrower === id);
  },

  async facts(call) {
    if (call) await startCompiler(call);
    const [gpu, { isTrusted }] = await Promise.all([openGpu(), import('./device/self-test.js')]);
    return { name: gpu.name, software: gpu.software, trusted: gpu.software || (await isTrusted(gpu)) };
  },

  async passes(call) {
    const job = await compileCall(await openFor(call), call, passSettings(), { isRepeat: true });
    return job.demand.isHeavy ? job.sides[0].choice.best.wgsl.notes : [];
  },
};
