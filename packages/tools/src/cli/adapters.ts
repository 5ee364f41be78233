/** Finds the WebGPU adapters, for `runwide doctor`. */
import { isSoftware, openWebGpu } from '../../../runtime/src/platform/webgpu.js';

const LIMITS = [
  'maxBufferSize',
  'maxStorageBufferBindingSize',
  'maxStorageBuffersPerShaderStage',
  'maxComputeInvocationsPerWorkgroup',
  'maxComputeWorkgroupStorageSize',
] as const;

const FEATURES = ['subgroups', 'timestamp-query', 'shader-f16'];

export interface Adapter {
  name: string;
  software: boolean;
  limits: Record<(typeof LIMITS)[number], number>;
  features: string[];
}

function describeAdapter({ info, limits, features }: GPUAdapter): Adapter {
  return {
    name: [...new Set([info.vendor, info.device, info.description])].filter(Boolean).join(', '),
    software: isSoftware(info),
    limits: Object.fromEntries(LIMITS.map((name) => [name, limits[name]])) as Adapter['limits'],
    features: FEATURES.filter((name) => features.has(name)),
  };
}

/** The first is the one that kernels use. Rejects if WebGPU itself does not load. */
export async function findAdapters(): Promise<Adapter[]> {
  const { gpu } = await openWebGpu();
  const byName = new Map<string, Adapter>();
  for (const powerPreference of ['high-performance', 'low-power'] as const) {
    const found = await gpu.requestAdapter({ powerPreference });
    if (!found) break;
    const adapter = describeAdapter(found);
    byName.set(adapter.name, adapter);
  }
  return [...byName.values()];
}

const DRIVERS: Partial<Record<NodeJS.Platform, string>> = {
  linux:
    "Install a Vulkan driver and its loader. On Debian or Ubuntu: `apt install libvulkan1`, with `mesa-vulkan-drivers` for AMD and Intel, or NVIDIA's own driver. " +
    'A container also needs the device: `--device /dev/dri`, or `--gpus all` with NVIDIA_DRIVER_CAPABILITIES=all.',
  win32: "Install the latest driver from the graphics card's maker. It must support Direct3D 12.",
  darwin: 'WebGPU needs Metal, which a virtual machine may not offer.',
};

/** What to do about a machine without a real GPU. */
export function adviceFor(adapters: readonly Adapter[]): string[] {
  if (adapters.some(({ software }) => !software)) return [];
  const state =
    adapters.length === 0
      ? 'There is no GPU adapter, so kernels run on the CPU.'
      : 'The adapter is software: it can test WGSL, but `auto` keeps kernels on the CPU.';
  const chosenDriver = process.env.VK_ICD_FILENAMES ?? process.env.VK_DRIVER_FILES;
  const hidden = chosenDriver && `The environment limits Vulkan to the driver ${chosenDriver}.`;
  return [state, hidden, DRIVERS[process.platform]].filter((line): line is string => !!line);
}
