/** The memory of one running call: the job's cells, its templates, the mirrors of plain arrays and a frame for each thread. */
import {
  alignUp,
  CACHE_LINE,
  CELL_BYTES,
  INPUT,
  inputSlot,
  JOB,
  MOST_TEMPLATES,
  SLOT,
  SLOT_BYTES,
} from '../../../../format/src/contracts/frame.js';
import { KernelError } from '../../errors.js';
import type { Heap } from '../../memory/heap.js';
import type { NumberArray } from '../../types.js';
import type { Call } from '../engine.js';
import { Frames } from './frames.js';
import { Mirror } from './mirror.js';
import type { Placement } from './placement.js';
import type { ThreadPlan } from './thread-plan.js';

export const STOPPED = -(2 ** 30);

/** A claim costs a cache miss or two. The longest decides how far apart threads finish, if the prediction is right. */
const SHORTEST_CLAIM_MS = 0.002;
const LONGEST_CLAIM_MS = 0.1;
/** Where data decides how long items take, any stretch of the range may hold most of the work. */
const CLAIMS_PER_THREAD_IF_UNEVEN = 128;
/** Of each thread's sums. One thread adds up fewer in less time than it takes for all to meet. */
const LEAST_BYTES_ADDED_TOGETHER = 2 ** 13;

export class Job {
  readonly address: number;
  readonly stages: number;
  readonly templates: number;
  readonly grain: number;
  readonly mirrors: readonly Mirror[];
  readonly frames: Frames;
  readonly #call: Call;
  readonly #placement: Placement;
  readonly #heap: Heap;
  readonly #bytes: number;
  readonly #cells: Int32Array;
  readonly #templateSlots: Float64Array;
  readonly #templateBytes: number;

  /** Up to `threads` workers may come to it, however many it starts with. */
  constructor(call: Call, placement: Placement, plan: ThreadPlan, heap: Heap, threads: number) {
    const { program, staging, units } = placement;
    [this.#call, this.#placement, this.#heap] = [call, placement, heap];
    // With one share, each thread meets its items in order, so the lines that it has room for are its first.
    const shares = program.logRecordLength > 0 ? 1 : plan.workers + Number(plan.helps);
    this.templates = Math.min(staging.chunks, MOST_TEMPLATES);
    this.#templateBytes = alignUp(program.constantsOffset + program.constants.length, CACHE_LINE);
    this.frames = new Frames(placement, call, this.#templateBytes);
    const [sumsStart, sumsEnd] = this.frames.sums;
    const sharesAdding = shares > 1 && staging.chunks === 1 && sumsEnd - sumsStart >= LEAST_BYTES_ADDED_TOGETHER;
    this.stages = staging.chunks * call.launch.passes + Number(sharesAdding);
    this.mirrors = staging.regions.map(
      (region) => new Mirror(region, call.descriptor.inputs[region.inputs[0]].name, this.templates),
    );

    const cellBytes = JOB.claims * CELL_BYTES + shares * CACHE_LINE;
    const mirrorsOffset = cellBytes + this.templates * this.#templateBytes;
    const framesOffset = this.mirrors.reduce((end, mirror) => end + mirror.bytes, mirrorsOffset);
    this.#bytes = framesOffset + (threads + 1) * this.frames.stride;
    this.address = this.#allocate();
    this.mirrors.reduce((address, mirror) => (mirror.address = address) + mirror.bytes, this.address + mirrorsOffset);

    const { buffer } = heap.memory;
    this.frames.moveTo(buffer, this.address + framesOffset);
    this.#cells = new Int32Array(buffer, this.address, cellBytes / CELL_BYTES).fill(0);
    this.#templateSlots = new Float64Array(buffer, this.address + cellBytes, (mirrorsOffset - cellBytes) / SLOT_BYTES);

    const isUneven = call.descriptor.summary.cost.dataDependent;
    const evenly = isUneven ? units.count / (threads * CLAIMS_PER_THREAD_IF_UNEVEN) : units.count;
    this.grain = Math.ceil(Math.min(LONGEST_CLAIM_MS / plan.unitMs, evenly)) || 1;
    // Sorted data has its longest items together at one end, so claims are single units at both.
    const startsSlowly = isUneven && shares > 1;
    const least = startsSlowly ? 1 : Math.min(shares > 1 ? SHORTEST_CLAIM_MS / plan.unitMs : Infinity, this.grain);
    this.#describe(shares, Math.ceil(least) || 1);
    this.#cells[JOB.startsSlowly] = Number(startsSlowly);
    this.#cells[JOB.addingStage] = sharesAdding ? call.launch.passes : -1;
  }

  /** The number of stages that may start, which is negative once the job has stopped. */
  get open(): number {
    return Atomics.load(this.#cells, JOB.open);
  }

  hasEnded(stage: number): boolean {
    return Atomics.load(this.#cells, JOB.ended + (stage % this.templates)) > stage;
  }

  /** Lets threads start on a chunk whose windows are filled, or on the first pass. */
  release(chunk: number): void {
    this.#fillTemplate(chunk);
    Atomics.add(this.#cells, JOB.open, 1);
    if (chunk > 0) Atomics.notify(this.#cells, JOB.open);
  }

  stop(): void {
    this.frames.stopAll();
    Atomics.store(this.#cells, JOB.open, STOPPED);
    Atomics.notify(this.#cells, JOB.open);
  }

  enlist(workers: number): void {
    Atomics.store(this.#cells, JOB.frameCount, this.frames.enlist(workers));
  }

  /** After the last stage. */
  mergeCopies(): void {
    const { program, separate, units } = this.#placement;
    if (separate.length > 0 && this.#cells[JOB.addingStage] < 0) program.addUp(this.address, 0, units.count);
    this.frames.mergeCopies();
  }

  /** Where element 0 of an input's array lies, in a chunk. */
  addressOf(input: number, chunk = 0): number {
    const origin = this.#mirrorOf(input)?.originIn(chunk) ?? 0;
    return origin + this.#placement.arrays[input]!.byteOffset;
  }

  free(): void {
    this.#heap.free(this.address, this.#bytes);
  }

  #mirrorOf(input: number): Mirror | undefined {
    return this.mirrors.find(({ region }) => region.inputs.includes(input));
  }

  /** Whether all of an array is in the heap without a mirror. */
  #isDirect(input: number): boolean {
    const { arrays, separate } = this.#placement;
    return separate.includes(input) || this.#heap.holds(arrays[input]!);
  }

  #allocate(): number {
    const address = this.#heap.allocate(this.#bytes);
    if (address !== undefined) return address;
    throw new KernelError(
      'out-of-memory',
      `${this.#call.descriptor.name} needs ${this.#bytes} bytes of WebAssembly memory for its arrays and scratch space. ` +
        `That memory holds 4 GiB at most, of which ${this.#heap.usedBytes} bytes are in use.`,
    );
  }

  #describe(shares: number, least: number): void {
    const { units, staging } = this.#placement;
    const cells = this.#cells;
    cells[JOB.stages] = this.stages;
    cells[JOB.chained] = Number(staging.chunks === 1);
    cells[JOB.units] = units.count;
    cells[JOB.stageUnits] = (units.count / units.layers) * staging.chunkLayers;
    cells[JOB.shares] = shares;
    cells[JOB.least] = least;
    cells[JOB.grain] = this.grain;
    cells[JOB.templates] = this.#templateSlots.byteOffset;
    cells.set(this.frames.sums, JOB.sumsStart);
    cells[JOB.frames] = this.frames.address;
    cells[JOB.frameStride] = this.frames.stride;
    cells[JOB.templateCount] = this.templates;
    cells[JOB.templateBytes] = this.#templateBytes;
  }

  #fillTemplate(chunk: number): void {
    const { values, launch, seed, swap } = this.#call;
    const { program, units, arrays } = this.#placement;
    const slots = this.#templateSlots.subarray(((chunk % this.templates) * this.#templateBytes) / SLOT_BYTES);
    if (chunk < this.templates) {
      const frame = new Uint8Array(slots.buffer, slots.byteOffset);
      frame.set(program.constants, program.constantsOffset);
      for (const [offset, compute] of program.computers)
        frame.set(new Uint8Array(compute({ values, launch, pass: 0 }).buffer), offset);
    }
    for (let axis = 0; axis < 3; axis++) {
      slots[SLOT.size + axis] = launch.size[axis];
      slots[SLOT.first + axis] = units.first[axis];
      slots[SLOT.limit + axis] = units.limit[axis];
    }
    slots[SLOT.seed] = seed;
    slots[SLOT.start] = launch.start[0];
    slots[SLOT.end] = launch.end[0];
    this.frames.describe(slots);
    values.forEach((value, input) => {
      slots[inputSlot(input, INPUT.value)] = typeof value === 'number' ? value : value.length;
      if (typeof value === 'number') return;
      const copy = this.frames.offsetOfCopy(input);
      const partner = swap?.includes(value)
        ? values.indexOf(swap.find((array) => array !== value) as NumberArray)
        : input;
      slots[inputSlot(input, INPUT.address)] = copy ?? this.addressOf(input, chunk);
      slots[inputSlot(input, INPUT.oddAddress)] = copy ?? this.addressOf(partner, chunk);
      const [first, end] = this.#mirrorOf(input)?.elementsOf(arrays[input]!, chunk) ?? [
        0,
        this.#isDirect(input) ? value.length : 0,
      ];
      slots[inputSlot(input, INPUT.firstPresent)] = first;
      slots[inputSlot(input, INPUT.present)] = end - first;
      slots[inputSlot(input, INPUT.separate)] = Number(copy !== undefined);
    });
  }
}
