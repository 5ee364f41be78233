/** An idle GPU lowers its clock within seconds, and a short measurement may be over before it has raised it again. */
import { openDevice } from '../wgsl/device.js';
import { residentWgsl } from '../wgsl/trial.js';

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

  private constructor(private readonly burst: () => unknown) {}

  /** None for a software adapter, or without one. */
  static async open(): Promise<Busywork | undefined> {
    const device = await openDevice().catch(() => undefined);
    if (!device || device.adapterInfo.isFallbackAdapter) return undefined;
    const sink = new Float32Array(1);
    const { run } = await residentWgsl([{ code: CODE, arrays: [sink], groups: [GROUPS] }], sink, 1);
    return new Busywork(run);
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
