/** A compiled kernel on a device: its pipeline and its bind groups. */
import { workgroupsOf } from '../../../../../format/src/contracts/schedule.js';
import type { Layout, WgslProgram } from '../../../../../format/src/contracts/wgsl.js';
import type { Launch, Triple } from '../../../../../format/src/formula.js';
import { KernelError } from '../../../errors.js';
import { perGpu, type Gpu } from '../device/device.js';
import { PARAMETER_STRIDE } from '../device/fixtures.js';
import { roundUp, USAGE, type PooledBuffer } from '../memory/buffers.js';
import { Recent } from './recent.js';

/** `GPUShaderStage.COMPUTE`. */
const COMPUTE = 4;
const MAX_PIPELINES = 1024;
const MAX_BIND_GROUPS = 2048;

interface Pipeline {
  readonly pipeline: GPUComputePipeline;
  readonly groupLayout: GPUBindGroupLayout;
}

/** By code. Many requests give the same. */
const pipelinesOf = perGpu(() => new Recent<Promise<Pipeline>>(MAX_PIPELINES));

export class Program {
  readonly layout: Layout;
  readonly alternatives: WgslProgram['alternatives'];
  readonly pipeline: GPUComputePipeline;
  readonly usesUniforms: boolean;
  readonly usesStatus: boolean;
  /** What one dispatch takes of the parameter buffer, if it uses it. */
  readonly parameterStride: number;
  /** The same, with its followers. */
  readonly parameterBytes: number;
  readonly #groupLayout: GPUBindGroupLayout;
  readonly #groups = new Recent<readonly GPUBindGroup[]>(MAX_BIND_GROUPS);
  #tables: GPUBuffer | undefined;
  readonly #workgroups = new WeakMap<Launch, Triple>();

  private constructor(
    private readonly gpu: Gpu,
    readonly wgsl: WgslProgram,
    { pipeline, groupLayout }: Pipeline,
    readonly followers: readonly Program[],
    readonly scratch: GPUBuffer | undefined,
  ) {
    this.layout = wgsl.layout;
    this.alternatives = wgsl.alternatives;
    this.pipeline = pipeline;
    this.usesUniforms = usesUniforms(wgsl.layout);
    this.usesStatus =
      wgsl.layout.bindings.some(({ holds }) => holds === 'status') || followers.some((each) => each.usesStatus);
    this.parameterStride = roundUp(wgsl.layout.parameterBytes || 1, PARAMETER_STRIDE);
    this.parameterBytes = followers.reduce((bytes, each) => bytes + each.parameterStride, this.parameterStride);
    this.#groupLayout = groupLayout;
  }

  /** Rejects with `unsupported` or `out-of-memory`. A follower is given the scratch buffer of its program. */
  static async create(gpu: Gpu, name: string, wgsl: WgslProgram, given?: GPUBuffer): Promise<Program> {
    checkLimits(gpu, name, wgsl);
    const scratch = wgsl.scratch ? await gpu.fixtures.scratch(wgsl.scratch.bytes) : given;
    const pipelines = pipelinesOf(gpu);
    const pipeline = pipelines.get(wgsl.code) ?? pipelines.set(wgsl.code, createPipeline(gpu, name, wgsl));
    const following = (wgsl.followers ?? []).map((each) => Program.create(gpu, name, each, scratch));
    const [made, layout, followers] = await Promise.all([pipeline, linked(wgsl.layout), Promise.all(following)]);
    return new Program(gpu, { ...wgsl, layout }, made, followers, scratch);
  }

  workgroups(launch: Launch): Triple {
    const known = this.#workgroups;
    return known.get(launch) ?? known.set(launch, workgroupsOf(this.wgsl.tiling, launch)).get(launch)!;
  }

  /** Its group, and then its followers'. `buffers` are by the request's bindings. A bad group fails the submit that uses it. */
  bind(buffers: readonly PooledBuffer[]): readonly GPUBindGroup[] {
    let key = '';
    for (const { id } of buffers) key += `${id},`;
    return (
      this.#groups.get(key) ??
      this.#groups.set(
        key,
        [this, ...this.followers].map((each) => each.#createGroup(buffers)),
      )
    );
  }

  #createGroup(buffers: readonly PooledBuffer[]): GPUBindGroup {
    const { device, fixtures } = this.gpu;
    const entries = this.layout.bindings.map(({ holds }, binding): GPUBindGroupEntry => {
      if (holds === 'parameters')
        return { binding, resource: { buffer: fixtures.parameters, size: this.parameterStride } };
      if (holds === 'scratch') return { binding, resource: { buffer: this.scratch! } };
      if (holds === 'tables') return { binding, resource: { buffer: (this.#tables ??= this.#createTables()) } };
      return { binding, resource: { buffer: holds === 'status' ? fixtures.status : buffers[holds].buffer } };
    });
    return device.createBindGroup({ layout: this.#groupLayout, entries });
  }

  #createTables(): GPUBuffer {
    const tables = Uint32Array.from(this.layout.tables);
    const buffer = this.gpu.device.createBuffer({ size: roundUp(tables.byteLength, 16), usage: USAGE.storage });
    this.gpu.queue.writeBuffer(buffer, 0, tables);
    return buffer;
  }
}

function usesUniforms({ bindings }: Layout): boolean {
  return bindings.some(({ holds }) => holds === 'parameters');
}

async function linked(layout: Layout): Promise<Layout> {
  if (!layout.computations) return layout;
  return (await import('../../../../../compiler/src/targets/host/entry.js')).withComputers(layout);
}

function checkLimits(
  { abilities, device }: Gpu,
  name: string,
  { workgroupSize: [threads], layout }: WgslProgram,
): void {
  const { maxThreads } = abilities;
  const maxBytes = device.limits.maxComputeWorkgroupStorageSize;
  if (threads > maxThreads) {
    throw new KernelError('unsupported', `${name} has groups of ${threads} items, and this GPU allows ${maxThreads}.`);
  }
  if (layout.groupBytes > maxBytes) {
    const message = `${name} needs ${layout.groupBytes} bytes for a group's local arrays, and this GPU has ${maxBytes}.`;
    throw new KernelError('unsupported', message);
  }
}

async function createPipeline(gpu: Gpu, label: string, { code, layout }: WgslProgram): Promise<Pipeline> {
  const { device } = gpu;
  const entries = layout.bindings.map(({ holds, writable }, binding): GPUBindGroupLayoutEntry => {
    const type =
      holds === 'parameters' && !layout.hasStoredParameters ? 'uniform' : writable ? 'storage' : 'read-only-storage';
    return { binding, visibility: COMPUTE, buffer: { type, hasDynamicOffset: holds === 'parameters' } };
  });
  const immediateSize = usesUniforms(layout) ? 0 : roundUp(layout.parameterBytes, 8);
  let groupLayout!: GPUBindGroupLayout;
  let descriptor!: GPUComputePipelineDescriptor;
  try {
    const error = await gpu.watch(() => {
      groupLayout = device.createBindGroupLayout({ entries });
      descriptor = {
        label,
        layout: device.createPipelineLayout({ bindGroupLayouts: [groupLayout], immediateSize }),
        compute: { module: device.createShaderModule({ label, code }) },
      };
    });
    if (error) throw error.cause;
    return { pipeline: await device.createComputePipelineAsync(descriptor), groupLayout };
  } catch (cause) {
    if (gpu.loss !== undefined) throw gpu.lostError(cause);
    const reason = (await import('./private-arrays.js')).privateArrayTooLarge(code) ?? (cause as Error).message;
    throw new KernelError('unsupported', `The GPU could not compile ${label}: ${reason}`, { cause });
  }
}
