/** Encodes copies and dispatches, and sets only the state that changes from one to the next. */
import { copyBack } from '../../../memory/baseline.js';
import type { Gpu } from '../device/device.js';
import { PARAMETER_BYTES } from '../device/fixtures.js';
import { roundUp } from '../memory/buffers.js';
import type { Piece } from '../memory/upload.js';
import { fillParameters, type Arguments } from '../programs/parameters.js';
import type { Program } from '../programs/program.js';

export interface Position {
  readonly buffer: GPUBuffer;
  readonly offset: number;
}

const immediates = new DataView(new ArrayBuffer(256));

export class Commands {
  #encoder: GPUCommandEncoder | undefined;
  #pass: GPUComputePassEncoder | undefined;
  #program: Program | undefined;
  #group: GPUBindGroup | undefined;
  #parameterBytes = 0;

  constructor(protected readonly gpu: Gpu) {}

  /** Between two different buffers, in whole words. */
  copy(from: Position, to: Position, bytes: number): void {
    this.encoder().copyBufferToBuffer(from.buffer, from.offset, to.buffer, to.offset, roundUp(bytes, 4));
  }

  /** Comes before the first dispatch that may leave a fault or a log. */
  useStatus(): void {
    const { fixtures } = this.gpu;
    if (fixtures.statusIsDirty) this.encoder().clearBuffer(fixtures.status);
    // Until it has been read, and found to be zeros.
    fixtures.statusIsDirty = true;
  }

  /** Runs a program and its followers. `groups` are what its `bind` gave. */
  dispatch(program: Program, groups: readonly GPUBindGroup[], args: Arguments): void {
    const { followers, wgsl } = program;
    if (wgsl.scratch?.zeroedBytes) this.encoder().clearBuffer(program.scratch!, 0, wgsl.scratch.zeroedBytes);
    this.#dispatchOne(program, groups[0], args);
    for (let i = 0; i < followers.length; i++) this.#dispatchOne(followers[i], groups[i + 1], args);
  }

  #dispatchOne(program: Program, group: GPUBindGroup, args: Arguments): void {
    const pass = (this.#pass ??= this.encoder().beginComputePass({ timestampWrites: this.timestampWrites() }));
    const { parameters, parameterBytes } = program.layout;
    if (program !== this.#program) pass.setPipeline(program.pipeline);
    if (program.usesUniforms) {
      fillParameters(this.gpu.fixtures.draft, this.#parameterBytes, parameters, args);
      pass.setBindGroup(0, group, [this.#parameterBytes]);
      this.#parameterBytes += program.parameterStride;
    } else {
      if (group !== this.#group) pass.setBindGroup(0, group);
      const changed = fillParameters(immediates, 0, parameters, args) || program !== this.#program;
      if (changed && parameterBytes > 0) pass.setImmediates(0, immediates.buffer, 0, roundUp(parameterBytes, 8));
    }
    const groups = program.workgroups(args.launch);
    pass.dispatchWorkgroups(groups[0], groups[1], groups[2]);
    this.#program = program;
    this.#group = group;
  }

  /** Copies the words that hold a piece into a buffer that the host can map. */
  stage(piece: Piece, staging: GPUBuffer, at: number): void {
    this.encoder().copyBufferToBuffer(piece.buffer, piece.offset & ~3, staging, at, wordBytes(piece));
  }

  /** Sends the commands so far. More may follow. */
  submit(): void {
    const { queue, fixtures } = this.gpu;
    if (this.#parameterBytes > 0)
      queue.writeBuffer(fixtures.parameters, 0, fixtures.draft.buffer, 0, this.#parameterBytes);
    queue.submit([this.encoder().finish()]);
    this.#encoder = undefined;
  }

  /** For a pass that is about to begin. */
  protected timestampWrites(): GPUComputePassTimestampWrites | undefined {
    return undefined;
  }

  /** Ends any pass that is open. */
  protected encoder(): GPUCommandEncoder {
    this.#pass?.end();
    this.#pass = this.#program = this.#group = undefined;
    return (this.#encoder ??= this.gpu.device.createCommandEncoder());
  }
}

/** How many dispatches of a program fit in one submission. */
export function dispatchesPerSubmission(program: Program): number {
  return Math.floor(PARAMETER_BYTES / program.parameterBytes);
}

/** Fills a piece from the mapped range into which `stage` copied it. */
export function unstage({ offset, host, baseline }: Piece, range: ArrayBuffer, at: number): void {
  copyBack(host, new Uint8Array(range, at + (offset % 4), host.length), baseline);
}

/** The size of the whole words that hold a piece. */
export function wordBytes({ offset, host }: Piece): number {
  return roundUp((offset % 4) + host.length, 4);
}
