/** All that is decided about one call before it runs: its chunks, its buffers and its programs. */
import { evaluateFormulas, type Launch } from '../../../compiler/src/analysis/formula.js';
import type { Layout } from '../../../compiler/src/back/wgsl/contract.js';
import { shapeOf, type RangeShape } from '../../../compiler/src/passes/gpu/contract.js';
import type { Call } from '../engine.js';
import { itemCount } from '../queue/launch.js';
import { Binding } from './binding.js';
import { USAGE } from './buffers.js';
import { chunksToOverlap, chunksToStream, type Chunking } from './chunks.js';
import type { Constants } from './constants.js';
import type { Gpu } from './device.js';
import { Pacer } from './pacer.js';
import type { Program } from './program.js';
import { regionsOf, type Footprints, type Region } from './regions.js';
import { attach, copyOn } from './residents.js';
import { specialisationOf, type Choice, type Specialisation } from './specialisation.js';
import { berthsOf, type Berth } from './stores.js';
import type { Submission } from './submission.js';
import type { PassSettings } from './tuning-settings.js';

/** Operations in a pass from which the optimising passes repay their loading and their compilations. */
const HEAVY_OPERATIONS = 2 ** 20;
/** A call that is predicted to take this long repays a compilation by itself. */
const URGENT_MS = 50;
/** Rough costs, in simple operations. */
const WEIGHTS = {
  arithmetic: 1,
  functions: 20,
  doubleArithmetic: 40,
  doubleFunctions: 1000,
  accesses: 4,
  atomics: 200,
};
const COUNTS = Object.keys(WEIGHTS) as (keyof typeof WEIGHTS)[];

export interface Side {
  readonly binding: Binding;
  readonly choice: Choice;
  /** The bind group of the program that last ran. */
  bound?: { program: Program; group: GPUBindGroup };
}

const borrowers = new WeakMap<object, number>();
let borrowerCount = 0;

/** A number for a kernel object, so that idle buffers do not keep it alive. */
export function borrowerOf(owner: object): number {
  if (!borrowers.has(owner)) borrowers.set(owner, ++borrowerCount);
  return borrowers.get(owner)!;
}

const settingsKeys = new WeakMap<PassSettings, string>();

function keyOf(settings: PassSettings): string {
  if (!settingsKeys.has(settings)) settingsKeys.set(settings, JSON.stringify(Object.values(settings)));
  return settingsKeys.get(settings)!;
}

function operationsPerItem({ descriptor, values, launch }: Call): number {
  const { cost } = descriptor.summary;
  const counts = evaluateFormulas(cost.steps, values, launch);
  let sum = 1;
  for (const name of COUNTS) sum += WEIGHTS[name] * counts[cost[name]] || 0;
  return Math.min(sum, 2 ** 50);
}

export class Job {
  readonly kernel: Specialisation;
  readonly operations: number;
  readonly isHeavy: boolean;
  readonly chunking: Chunking | undefined;
  readonly pacer: Pacer;
  berths: readonly Berth[] = [];
  /** For even passes and, in a call that swaps, for odd ones. */
  readonly sides: Side[] = [];
  #footprints: Footprints | undefined;

  /** Regions of more than `limit` bytes, which must be plain, are streamed. */
  constructor(
    readonly gpu: Gpu,
    readonly call: Call,
    private readonly settings: PassSettings,
    readonly regions: readonly Region[] = regionsOf(call),
    limit = Infinity,
  ) {
    this.kernel = specialisationOf(gpu, call);
    this.operations = operationsPerItem(call);
    this.isHeavy = settings.eager || this.operations * itemCount(call.launch) >= HEAVY_OPERATIONS;
    const plain = regions.filter(({ host }) => host);
    const large = plain.filter(({ bytes }) => bytes > limit);
    const footprintsOf = (launch: Launch): Footprints => this.kernel.plan.footprints(call.values, launch);
    if (large.length > 0) this.chunking = chunksToStream(gpu, call, large, footprintsOf);
    else if (plain.length > 0) this.chunking = chunksToOverlap(call, plain, this.footprints, footprintsOf);
    this.pacer = new Pacer(call, () => this.kernel.msPerOperation * this.operations, this.chunking?.grain);
  }

  get footprints(): Footprints {
    return (this.#footprints ??= this.kernel.plan.footprints(this.call.values, this.call.launch));
  }

  /** In all its passes. */
  get totalOperations(): number {
    return this.operations * itemCount(this.call.launch) * this.call.launch.passes;
  }

  get predictedMs(): number {
    return this.totalOperations * this.kernel.msPerOperation;
  }

  /** Whether its programs may leave a fault or a log. */
  get usesStatus(): boolean {
    return this.sides.some(({ choice: { best } }) => best.layout.checks.length + best.layout.logs.length > 0);
  }

  layoutOf(pass: number): Layout {
    return this.sides[pass % this.sides.length].choice.best.layout;
  }

  /** Finds its programs, and takes no memory. */
  async compile(): Promise<void> {
    const { gpu, call } = this;
    // A heavy kernel would lose more than a buffer costs by sharing a binding between what it reads and writes.
    this.berths = berthsOf(gpu, call, this.regions, !this.isHeavy);
    const proven = this.kernel.plan.prove(call.values, call.launch);
    const stable = this.isHeavy && this.settings.specialise;
    const constants = stable
      ? this.kernel.constants.stable(call, this.predictedMs > URGENT_MS)
      : this.kernel.constants.required(call);
    for (let side = 0; side < (call.swap && call.launch.passes > 1 ? 2 : 1); side++) {
      const binding = new Binding(call, this.berths, side === 1);
      const choice = this.#choose(binding, proven, constants, stable);
      this.sides.push({ binding, choice: choice instanceof Promise ? await choice : choice });
    }
  }

  /** Finds its programs and its memory. It touches no array. `close` must follow, unless it rejects. */
  async open(): Promise<void> {
    const { gpu } = this;
    for (const { resident } of this.regions) {
      if (resident && !copyOn(gpu, resident)) await attach(gpu, resident, !this.isHeavy);
    }
    await this.compile();
    try {
      for (const { store } of this.berths) {
        store.lent ??= gpu.pool.reuse(store.bytes, USAGE.storage) ?? (await gpu.pool.take(store.bytes, USAGE.storage));
      }
    } catch (error) {
      this.close();
      throw error;
    }
  }

  close(): void {
    for (const { store } of this.berths) {
      if (!store.isBorrowed || !store.lent) continue;
      this.gpu.pool.give(store.lent, borrowerOf(this.call.owner));
      store.lent = undefined;
    }
  }

  /** Encodes `passes` passes from `first` on. */
  dispatch(submission: Submission, launch: Launch, first: number, passes: number, seed: number, status = 0): void {
    const { values } = this.call;
    for (let turn = 0, pass = first; turn < passes; turn++, pass++) {
      const side = this.sides[pass % this.sides.length];
      const { binding, choice } = side;
      const program = choice.best;
      if (side.bound?.program !== program)
        side.bound = { program, group: program.bind(binding.stores.map(({ lent }) => lent!)) };
      const args = { values, views: binding.views, launch, pass, seed, status };
      submission.dispatch(program, side.bound.group, args, program.wgsl.workgroups(launch));
    }
  }

  /** Records that the device took this long over so many items. */
  ran(items: number, ms: number): void {
    const [{ choice }] = this.sides;
    this.kernel.learn(items * this.operations, ms);
    if ('ran' in choice) choice.ran(ms);
  }

  /** Its extents are upper bounds, so light calls in one dimension all share a program. */
  #shape(sizeIsConstant: boolean): RangeShape {
    const shape = shapeOf(this.call.launch, sizeIsConstant);
    const { grain } = this.pacer;
    const [width, height, depth] = shape.extent;
    if (!this.isHeavy && !grain && height * depth === 1)
      return { ...shape, extent: [Math.max(width, HEAVY_OPERATIONS), 1, 1] };
    return grain ? { ...shape, whole: false, alignedStart: shape.alignedStart && grain.step % 4 === 0 } : shape;
  }

  #choose(binding: Binding, proven: string, constants: Constants, isOptional: boolean): Choice | Promise<Choice> {
    const { gpu, call, kernel, settings } = this;
    const optimises = this.isHeavy && settings.optimise;
    const shape = this.#shape(constants.size);
    const flags = +shape.whole + 2 * +shape.alignedStart + 4 * +(call.launch.passes > 1);
    const range = `${flags} ${shape.extent.join()} ${shape.localSize.join()} ${shape.size?.join()}`;
    const key = `${proven} ${binding.key(optimises)} ${range} ${constants.inputs.join()} ${optimises && keyOf(settings)}`;
    const known = kernel.choices.get(key);
    if (known) return known;
    if (isOptional && !kernel.maySpecialise)
      return this.#choose(binding, proven, kernel.constants.required(call), false);

    const start = performance.now();
    const request = binding.request(gpu, call, shape, constants.inputs, optimises ? settings : undefined);
    // A trial runs a whole launch at once.
    const tunes = optimises && settings.tune && !this.pacer.grain;
    return kernel.compile(key, proven, request, tunes).then((choice) => {
      const lowering = call.profile.findLast(({ type, label }) => type === 'compile' && label === call.descriptor.name);
      if (lowering) lowering.end += performance.now() - start;
      else call.profile.push({ type: 'compile', label: call.descriptor.name, start, end: performance.now() });
      return choice;
    });
  }
}
