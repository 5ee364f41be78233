/** Trials of hand-written WGSL. */
import type { NumberArray } from 'runwide';
import type { Trial } from '../harness/suite.js';
import { openDevice } from './device.js';

export interface Dispatch {
  /** A module with one entry point. It must use all its bindings. */
  readonly code: string;
  /** The arrays for bindings 0, 1, … of group 0, as storage. One array is one buffer in every dispatch. */
  readonly arrays: readonly NumberArray[];
  readonly groups: readonly [x: number, y?: number, z?: number];
}

/** Dawn copies a large `writeBuffer` several times slower than it does pieces of this size. */
const UPLOAD_BYTES = 2 ** 20;

/** Repeats a line of WGSL, to unroll by hand. */
export function repeat(count: number, line: (index: number) => string): string {
  return Array.from({ length: count }, (_, index) => line(index)).join('\n');
}

/** Dispatches with their buffers, ready to submit. */
class Program {
  private readonly buffers = new Map<NumberArray, GPUBuffer>();
  private readonly steps: { pipeline: GPUComputePipeline; group: GPUBindGroup; groups: Dispatch['groups'] }[] = [];
  private readonly staging: GPUBuffer;

  private constructor(
    readonly device: GPUDevice,
    private readonly output: NumberArray,
  ) {
    const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
    this.staging = device.createBuffer({ size: output.byteLength, usage });
  }

  static async create(dispatches: readonly Dispatch[], output: NumberArray): Promise<Program> {
    const program = new Program(await openDevice(), output);
    const { device } = program;
    for (const { code, arrays, groups } of dispatches) {
      const module = device.createShaderModule({ code });
      const pipeline = await device.createComputePipelineAsync({ layout: 'auto', compute: { module } });
      const entries = arrays.map((array, binding) => ({ binding, resource: { buffer: program.bufferOf(array) } }));
      const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
      program.steps.push({ pipeline, group, groups });
    }
    return program;
  }

  private bufferOf(array: NumberArray): GPUBuffer {
    let buffer = this.buffers.get(array);
    if (!buffer) {
      const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
      buffer = this.device.createBuffer({ size: array.byteLength, usage });
      this.buffers.set(array, buffer);
    }
    return buffer;
  }

  upload(array: NumberArray): void {
    for (let offset = 0; offset < array.byteLength; offset += UPLOAD_BYTES) {
      if (offset > 0) this.device.queue.submit([]);
      const size = Math.min(UPLOAD_BYTES, array.byteLength - offset);
      this.device.queue.writeBuffer(this.bufferOf(array), offset, array.buffer, array.byteOffset + offset, size);
    }
  }

  uploadAll(): void {
    for (const array of this.buffers.keys()) this.upload(array);
  }

  encode(repeats: number): GPUCommandEncoder {
    const encoder = this.device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    for (let i = 0; i < repeats; i++) {
      for (const { pipeline, group, groups } of this.steps) {
        pass.setPipeline(pipeline);
        pass.setBindGroup(0, group);
        pass.dispatchWorkgroups(groups[0], groups[1] ?? 1, groups[2] ?? 1);
      }
    }
    pass.end();
    return encoder;
  }

  /** Runs the dispatches once and copies the output into its array. */
  async runAndDownload(): Promise<void> {
    const { output, staging } = this;
    const encoder = this.encode(1);
    encoder.copyBufferToBuffer(this.bufferOf(output), 0, staging, 0, output.byteLength);
    this.device.queue.submit([encoder.finish()]);
    await staging.mapAsync(GPUMapMode.READ);
    new Uint8Array(output.buffer, output.byteOffset).set(new Uint8Array(staging.getMappedRange()));
    staging.unmap();
  }

  destroy(): void {
    for (const buffer of [this.staging, ...this.buffers.values()]) buffer.destroy();
  }
}

/** Times dispatches on resident data. The result is that of one run from the arrays' first contents. */
export async function residentWgsl<Output extends NumberArray>(
  dispatches: readonly Dispatch[],
  output: Output,
  repeats = 20,
): Promise<Trial<Output>> {
  const program = await Program.create(dispatches, output);
  const { queue } = program.device;
  program.uploadAll();
  return {
    repeats,
    run() {
      queue.submit([program.encode(repeats).finish()]);
      return queue.onSubmittedWorkDone();
    },
    async result() {
      program.uploadAll();
      await program.runAndDownload();
      return output;
    },
    dispose: () => program.destroy(),
  };
}

/** Times a round trip: every other array goes up, and the output comes down through a reused staging buffer. */
export async function roundTripWgsl<Output extends NumberArray>(
  dispatch: Dispatch,
  output: Output,
): Promise<Trial<Output>> {
  const program = await Program.create([dispatch], output);
  const inputs = dispatch.arrays.filter((array) => array !== output);
  return {
    run() {
      for (const array of inputs) program.upload(array);
      return program.runAndDownload();
    },
    result: () => output,
    dispose: () => program.destroy(),
  };
}
