/** The `gpu` engine: WGSL on WebGPU. */
import type { GpuEngine } from '../choice/hooks.js';
import type { Call } from '../engine.js';
import { resumable } from '../errors.js';
import { Batch } from './batch.js';
import { compileCall, openCall, runOpened } from './call.js';
import type { Gpu } from './device.js';
import { borrowerOf } from './job.js';
import { adopt, currentGpu, openGpu } from './open.js';
import { expose } from './residents.js';
import { passSettings } from './tuning-settings.js';

function openFor(call: Call): Promise<Gpu> {
  return openGpu(call.profile).catch((error: Error) => {
    throw resumable(error, call.launch);
  });
}

export const gpuEngine: GpuEngine = {
  name: 'gpu',
  adopt,

  async prepare(call) {
    await compileCall(await openFor(call), call, passSettings());
  },

  async run(call) {
    const settings = passSettings();
    const gpu = currentGpu() ?? (await openFor(call));
    return runOpened(gpu, call, settings, await openCall(gpu, call, settings));
  },

  async runBatch(calls) {

    return new Batch(currentGpu() ?? (await openFor(calls[0])), calls).run();
  },

  release(owner) {
    const id = borrowerOf(owner);
    currentGpu()?.pool.trim(({ borrower }) => borrower === id);
  },

  async facts() {
    const [gpu, { isTrusted }] = await Promise.all([openGpu(), import('./self-test.js')]);
    return { name: gpu.name, software: gpu.software, trusted: await isTrusted(gpu) };
  },

  async passes(call) {
    const job = await compileCall(await openFor(call), call, passSettings());
    return job.sides[0].choice.best.wgsl.notes.map(({ pass, fired, text }) => ({ name: pass, fired, note: text }));
  },

  async locate(resident) {
    const gpu = await openGpu();
    const { buffer, offset } = (await expose(gpu, resident)).pieceAt(0, resident.host);
    return { device: gpu.device, buffer, offset };
  },
};
