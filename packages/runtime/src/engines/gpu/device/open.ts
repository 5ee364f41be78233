/** Opens a device when one is first needed, and another after it is lost. */
import { KernelError } from '../../../errors.js';
import { environment, nodeProcess } from '../../../platform/node.js';
import { openWebGpu } from '../../../platform/webgpu.js';
import type { ProfileInfo } from '../../../types.js';
import { Gpu } from './device.js';

/**
 * Emitted code keeps every access inside its array, and clears the group memory that needs it. Dawn's own guards
 * would only cost time, and SwiftShader takes seconds to compile its clearing. But Dawn's guard on loops goes with that
 * on accesses, and without it an endless loop is undefined on Metal and Direct3D.
 */
const IS_VULKAN = nodeProcess()?.platform === 'linux';
const DAWN_FLAGS = [
  `enable-dawn-features=allow_unsafe_apis,disable_workgroup_init${IS_VULKAN ? ',disable_robustness' : ''}`,
  'disable-dawn-features=timestamp_quantization',
];
const FEATURES: readonly GPUFeatureName[] = ['subgroups', 'timestamp-query'];
const LIMITS = [
  'maxBufferSize',
  'maxStorageBufferBindingSize',
  'maxStorageBuffersPerShaderStage',
  'maxComputeWorkgroupStorageSize',
  'maxComputeInvocationsPerWorkgroup',
  'maxComputeWorkgroupSizeX',
] as const;

/** For tests: the least that any WebGPU device offers. */
const isBare = environment('RUNWIDE_GPU_LIMITS') === 'default';

let instance: Awaited<ReturnType<typeof openWebGpu>> | undefined;
let current: Gpu | undefined;
let opening: Promise<Gpu> | undefined;

async function request(): Promise<Gpu> {
  const { gpu, isDawn } = (instance ??= await openWebGpu(isBare ? [] : DAWN_FLAGS));
  // An adapter gives one device only.
  const adapter = await gpu.requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) throw new KernelError('unavailable', 'WebGPU found no adapter: there is no GPU, or no driver for it.');
  const wanted = {
    requiredFeatures: FEATURES.filter((feature) => adapter.features.has(feature)),
    requiredLimits: Object.fromEntries(LIMITS.map((name) => [name, adapter.limits[name]])),
  };
  const device = await adapter.requestDevice({ label: 'runwide', ...(!isBare && wanted) }).catch((cause: Error) => {
    throw new KernelError('unavailable', `The adapter gave no device: ${cause.message}`, { cause });
  });
  const isTuned = isDawn && !isBare;
  return new Gpu(device, {
    // Deno has no such set.
    immediates: !isBare && !!gpu.wgslLanguageFeatures?.has('immediate_address_space'),
    vulkan: isTuned && IS_VULKAN,
    dirtyGroupMemory: isTuned,
  });
}

/** The device, if one is open and works. */
export function currentGpu(): Gpu | undefined {
  return current?.loss === undefined ? current : undefined;
}

/** Rejects with `unavailable`. */
export async function openGpu(profile?: ProfileInfo[]): Promise<Gpu> {
  if (currentGpu()) return current!;
  const start = performance.now();
  const opened = await (opening ??= request().finally(() => (opening = undefined)));
  // The application may have handed over its own in the meantime.
  current = currentGpu() ?? opened;
  profile?.push({ type: 'setup', label: 'device', start, end: performance.now() });
  return current;
}

export function adopt(device: GPUDevice): void {
  if (current?.device === device) return;
  current?.pool.trim();
  current = new Gpu(device, { immediates: false, vulkan: false, dirtyGroupMemory: false });
}
