/** What can be known of the GPU without opening it, which holds the thread for tenths of a second. Each gives a clause. */
import { hostWebGpu, nodeModule, nodeProcess } from './node.js';

/** Where Linux's drivers appear: Mesa's, NVIDIA's, WSL's, Arm's and Qualcomm's. */
const DEVICE_FILE = /^(dri|nvidia|nvhost|dxg|mali|kgsl)/;

let hasDeviceFile: boolean | undefined;

function usesDawn(): boolean {
  return !!nodeProcess() && !hostWebGpu();
}

export function whyNoGpu(): string | undefined {
  if (!nodeProcess()) return hostWebGpu() ? undefined : 'this page has no WebGPU';
  if (!usesDawn() || nodeProcess()!.platform !== 'linux') return undefined;
  try {
    hasDeviceFile ??= nodeModule('fs')!
      .readdirSync('/dev')
      .some((name) => DEVICE_FILE.test(name));
  } catch {
    hasDeviceFile = true;
  }
  return hasDeviceFile ? undefined : 'this machine has none: there is no adapter, or only a software adapter';
}

export function whyGpuIsUnsafe(): string | undefined {
  if (!usesDawn() || nodeModule('worker_threads')!.isMainThread) return undefined;
  return 'this is a worker thread, and Dawn would abort the process if it ended during GPU work';
}
