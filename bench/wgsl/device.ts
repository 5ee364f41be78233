/** A thin layer over WebGPU for the hand-written baselines. */

/** Dawn aborts the process if an instance is collected while its device lives. */
const instances: GPU[] = [];

export async function createInstance(flags: string[] = []): Promise<GPU> {
  const { create, globals } = await import('webgpu');
  Object.assign(globalThis, globals);
  instances.push(create(flags));
  return instances[instances.length - 1];
}

async function requestAdapter(): Promise<GPUAdapter | null> {
  // The baselines run without Dawn's own bounds checks, as runwide does on a device that it owns.
  const gpu = await createInstance(['enable-dawn-features=allow_unsafe_apis,disable_robustness']);
  return gpu.requestAdapter({ powerPreference: 'high-performance' });
}

export async function describeAdapter(): Promise<string> {
  const info = (await requestAdapter())?.info;
  return info ? `${info.device} (${info.description})` : 'no GPU adapter';
}

const RAISED_LIMITS = [
  'maxBufferSize',
  'maxStorageBufferBindingSize',
  'maxComputeWorkgroupStorageSize',
  'maxComputeInvocationsPerWorkgroup',
  'maxComputeWorkgroupSizeX',
] as const;

async function requestDevice(): Promise<GPUDevice> {
  const adapter = await requestAdapter();
  if (!adapter) throw new Error('There is no GPU adapter.');
  return adapter.requestDevice({
    requiredFeatures: adapter.features.has('subgroups') ? ['subgroups'] : [],
    requiredLimits: Object.fromEntries(RAISED_LIMITS.map((name) => [name, adapter.limits[name]])),
  });
}

let device: Promise<GPUDevice> | undefined;

/** The process's one device. */
export function openDevice(): Promise<GPUDevice> {
  return (device ??= requestDevice());
}
