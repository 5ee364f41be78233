/** An idle GPU lowers its clock within seconds, and a short measurement may be over before it has raised it again. */
import { openDevice } from '../wgsl/device.js';

/** About a millisecond on a large card, so that a pause takes effect at once. */
const CODE = `
  @group(0) @binding(0) var<storage, read_write> sink: f32;
  @compute @workgroup_size(256) fn main(@builtin(global_invocation_id) id: vec3u) {
    var x = f32(id.x);
    for (var i = 0; i < 20000; i++) { x = x * 0.999 + 1.0; }
    if (x < 0.0) { sink = x; }
  }`;
const GROUPS = 4096;

/** Gives the GPU work of its own while a contender makes its data or checks its result. */
export class Busywork {
  #isWanted = false;
  #isRunning = false;

  private constructor(private readonly burst: () => Promise<unknown>) {}

  /** None for a software adapter, or without one. */
  static async open(): Promise<Busywork | undefined> {
    const device = await openDevice().catch(() => undefined);
    if (!device || device.adapterInfo.isFallbackAdapter) return undefined;
    const module = device.createShaderModule({ code: CODE });
    const pipeline = await device.createComputePipelineAsync({ layout: 'auto', compute: { module } });
    const buffer = device.createBuffer({ size: 4, usage: GPUBufferUsage.STORAGE });
    const entries = [{ binding: 0, resource: { buffer } }];
    const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
    return new Busywork(() => {
      const encoder = device.createCommandEncoder();
      const pass = encoder.beginComputePass();
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, group);
      pass.dispatchWorkgroups(GROUPS);
      pass.end();
      device.queue.submit([encoder.finish()]);
      return device.queue.onSubmittedWorkDone();
    });
  }

  set(isWanted: boolean): void {
    this.#isWanted = isWanted;
    if (isWanted && !this.#isRunning) void this.#run();
  }

  async #run(): Promise<void> {
    this.#isRunning = true;
    while (this.#isWanted) await this.burst();
    this.#isRunning = false;
  }
}
