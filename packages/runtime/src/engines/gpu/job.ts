/** All that is decided about one call before it runs: its chunks, its buffers and its programs. */
import type { Layout } from '../../../../format/src/contracts/wgsl.js';
import { footprintsAt } from '../../../../format/src/footprint.js';
import type { Launch } from '../../../../format/src/formula.js';
import { itemCount } from '../../call/launch.js';
import type { Resident } from '../../memory/resident.js';
import { waitingCount } from '../../queue/queue.js';
import type { Call } from '../engine.js';
import { firstLoopLimit } from '../loop-limit.js';
import type { PassSettings } from '../pass-settings.js';
import type { Gpu } from './device/device.js';
import { deviceLock } from './device/lock.js';
import { borrowerOf, USAGE, type PooledBuffer } from './memory/buffers.js';
import { copyOn } from './memory/copies.js';
import { regionsOf, type Footprints, type Region } from './memory/regions.js';
import { slotsOf, type Slot } from './memory/stores.js';
import type { Chunking } from './plans/chunks.js';
import { Pacer } from './plans/pacer.js';
import type { Step } from './plans/plan.js';
import type { Precedent } from './precedents.js';
import { Binding } from './programs/binding.js';
import { choose, HEAVY_OPERATIONS, type Demand } from './programs/choose.js';
import { sameConstants } from './programs/constants.js';
import type { Evaluation } from './programs/evaluation.js';
import type { Program } from './programs/program.js';
import { specialisationOf, type Choice, type Specialisation } from './programs/specialisation.js';
import type { Tuner } from './programs/tuning.js';
import { deviceResidents } from './resident-support.js';
import type { Commands } from './submits/commands.js';

/** A call that is predicted to take this long repays a compilation by itself. */
const URGENT_MS = 50;
/** A direct shader that is predicted to finish in this time beats waiting for an optimised one. */
const QUICK_MS = 100;
/** Operations from which a float32 total may have thousands of terms. Added one by one, they spoil its fifth digit. */
const LONG_TOTAL = 8192;
/** Where data decides how long loops are, a few items may walk all of an array that is this long. */
const LONG_ARRAY = 2 ** 19;
/** Work that is predicted to be shorter than this is timed on the host's clock. */
const TIMESTAMP_MS = 0.2;
/** Unless it comes with a copy of this size, which that clock would count too. */
const TIMESTAMP_BYTES = 2 ** 18;

/** Waits for a compilation, while other calls have the device. */
export type StandAside = (compiling: Promise<unknown>) => Promise<void>;

const withoutLock: StandAside = (compiling) => deviceLock.without(compiling);

export interface Side {
  readonly binding: Pick<Binding, 'stores' | 'views' | 'writable'>;
  readonly choice: Choice;
  /** The bind groups that it last ran with. */
  bound?: { program: Program; buffers: readonly PooledBuffer[]; groups: readonly GPUBindGroup[] };
}

export interface JobOptions {
  /** Its decisions are reused where they are still valid. */
  readonly like?: Precedent;
  /** Whether it may run a direct shader, if it is its kernel's first and the optimised one would not repay the wait. */
  readonly mayStartQuick?: boolean;
  /** Plan it as if such a call had already run. */
  readonly isRepeat?: boolean;
  /** Cuts the launch into chunks, each with copies of its own. */
  readonly cut?: (job: Job) => Chunking | undefined;
}

function mayHaveLongItems({ descriptor, values, launch }: Call): boolean {
  const fewest = Math.max(LONG_ARRAY, 4 * itemCount(launch) + 1);
  return (
    descriptor.summary.cost.dataDependent && values.some((each) => typeof each !== 'number' && each.length >= fewest)
  );
}

export class Job {
  readonly kernel: Specialisation;
  readonly regions: readonly Region[];
  readonly like: Precedent | undefined;
  readonly evaluation: Evaluation;
  /** For one item in one pass. */
  readonly operations: number;
  /** For all items in all passes. */
  readonly #allOperations: number;
  readonly chunking: Chunking | undefined;
  readonly pacer: Pacer;
  readonly demand: Demand;
  slots: readonly Slot[] = [];
  /** For even passes and, in a call that swaps, for odd ones. Empty until it is compiled. */
  sides: readonly Side[] = [];

  /** `specialise` must have been called. */
  constructor(
    readonly gpu: Gpu,
    readonly call: Call,
    settings: PassSettings,
    { like, mayStartQuick, isRepeat, cut }: JobOptions = {},
  ) {
    const { launch } = call;
    this.like = like;
    const kernel = (this.kernel = like?.kernel ?? specialisationOf(gpu, call)!);
    this.regions = like?.regions ?? regionsOf(call);
    this.evaluation = kernel.evaluator.evaluate(call, like?.evaluation);
    this.operations = this.evaluation.operations;
    const work = this.operations * itemCount(launch);
    this.#allOperations = work * launch.passes;
    this.chunking = cut?.(this);
    this.pacer = new Pacer(this, isRepeat);

    const needsPasses =
      settings.eager || (kernel.outline.hasFloatTotals && work >= LONG_TOTAL) || mayHaveLongItems(call);
    const isHeavy = needsPasses || work >= HEAVY_OPERATIONS;
    const isQuick =
      !!mayStartQuick && !needsPasses && kernel.isNew && this.#directMs() < QUICK_MS && waitingCount() === 0;
    const optimises = isHeavy && settings.optimise && !isQuick;
    const specialises = isHeavy && settings.specialise && !isQuick;
    if (optimises) kernel.isNew = false;
    const { proven } = this.evaluation;
    const constants = specialises
      ? kernel.constants.stable(call, settings.eager || this.predictedMs > URGENT_MS)
      : kernel.constants.required(call);
    const mostIterations =
      call.signal && kernel.outline.hasOpenLoops ? (call.mostIterations ?? firstLoopLimit(call, 'gpu')) : undefined;
    const { grain, isExploring } = this.pacer;
    this.demand = { mostIterations, settings, isHeavy, optimises, proven, constants, step: grain?.step, isExploring };
    if (!like) return;
    const { demand } = like;
    const isSameWork =
      demand.settings === settings &&
      demand.isHeavy === isHeavy &&
      demand.optimises === optimises &&
      demand.isExploring === isExploring &&
      demand.step === this.demand.step;
    if (
      !isSameWork ||
      demand.mostIterations !== mostIterations ||
      demand.proven !== proven ||
      !sameConstants(demand.constants, constants)
    )
      return;
    this.slots = like.slots;
    this.sides = like.sides;
  }

  get footprints(): Footprints {
    const { evaluation, call } = this;
    if (evaluation.footprints) return evaluation.footprints;
    const footprints = this.footprintsOf(call.launch);
    // An array may have been transferred since the evaluation, which later calls share.
    if (this.kernel.evaluator.holds(evaluation, call)) evaluation.footprints = footprints;
    return footprints;
  }

  /** For all its passes. */
  get predictedMs(): number {
    return this.#allOperations * this.kernel.speed.latest;
  }

  /** With a thread to an item, too few items leave most of the device idle. */
  #directMs(): number {
    return this.predictedMs * Math.max(1, (8 * this.kernel.speed.fewItems) / itemCount(this.call.launch));
  }

  /** What all its passes take of the parameter buffer. */
  get parameterBytes(): number {
    const { sides, call } = this;
    return (
      Math.max(sides[0].choice.best.parameterBytes, sides[sides.length - 1].choice.best.parameterBytes) *
      call.launch.passes
    );
  }

  /** They cost more than small work does. */
  get deservesTimestamps(): boolean {
    if (!this.demand.isHeavy) return false;
    return (
      !this.kernel.speed.isMeasured ||
      this.predictedMs > TIMESTAMP_MS ||
      this.regions.some(({ host }) => host && host.length > TIMESTAMP_BYTES)
    );
  }

  /** Log lines stay in the status until the end. A call that writes nothing may share its buffers with its like. */
  get canGiveWay(): boolean {
    return !this.call.descriptor.summary.logs && this.regions.some(({ isWritten }) => isWritten);
  }

  /** Its tuner, if a variant waits for its trial. */
  get dueTuner(): Tuner<Program> | undefined {
    const { choice } = this.sides[0];
    return 'due' in choice && choice.due ? choice : undefined;
  }

  /** Whether its programs may leave a fault or a log. */
  get usesStatus(): boolean {
    const { sides } = this;
    return sides[0].choice.best.usesStatus || sides[sides.length - 1].choice.best.usesStatus;
  }

  footprintsOf(launch: Launch): Footprints {
    return footprintsAt(this.kernel.outline.footprints, this.call.values, launch);
  }

  layoutOf(pass: number): Layout {
    return this.sides[pass % this.sides.length].choice.best.layout;
  }

  /**
   * The residents that must leave their slab before it opens. Heavy work cannot afford a binding that is both
   * read and written: the device caches it less, and one atomic makes every access to it atomic.
   */
  slabConflicts(): Resident[] {
    // A call that has given way may have bound the slab.
    if (!this.demand.isHeavy || this.sides.length > 0 || deviceLock.paused > 0) return [];
    const slabOf = ({ resident }: Region): object | undefined => resident && copyOn(this.gpu, resident)?.slab;
    const clashes = (a: Region, b: Region): boolean =>
      a !== b && (a.isWritten || b.isWritten) && slabOf(a) === slabOf(b);
    return this.regions
      .filter((a) => slabOf(a) && this.regions.some((b) => clashes(a, b)))
      .map(({ resident }) => resident!);
  }

  /** Finds its programs, and takes no memory. If one has to compile, it gives a promise, and must then be asked again. */
  findPrograms(): Promise<unknown> | undefined {
    const { gpu, call } = this;
    const slots = slotsOf(gpu, call, this.regions, !this.demand.isHeavy);
    const sides = [];
    for (let side = 0; side < (call.swap && call.launch.passes > 1 ? 2 : 1); side++) {
      const binding = new Binding(call, slots, side === 1);
      const choice = choose(this, binding, this.demand);
      if (choice instanceof Promise) return choice;
      sides.push({ binding, choice });
    }
    [this.slots, this.sides] = [slots, sides];
    return undefined;
  }

  /**
   * Finds its programs and its memory, and touches no array. Gives no promise if all were at hand.
   * `close` must follow, unless it rejects.
   */
  open(standAside = withoutLock): Promise<void> | undefined {
    return this.sides.length > 0 && this.reopen() ? undefined : this.#openSlowly(standAside);
  }

  /** Takes idle buffers for a job that is compiled, and gives whether there were enough. */
  reopen(): boolean {
    return this.slots.every(({ store }) => (store.pooled ??= this.gpu.pool.reuse(store.bytes, USAGE.storage)));
  }

  async #openSlowly(standAside: StandAside): Promise<void> {
    const { gpu } = this;
    try {
      // Other calls may move its residents while it stands aside, so it then looks at them again.
      while (this.sides.length === 0) {
        if (gpu.loss !== undefined) throw gpu.lostError();
        for (const { resident } of this.regions) {
          if (resident && !copyOn(gpu, resident)) await deviceResidents!.attach(gpu, resident, !this.demand.isHeavy);
        }
        for (const resident of this.slabConflicts()) await deviceResidents!.leaveSlab(gpu, resident);
        const compiling = this.findPrograms();
        if (compiling) await standAside(compiling);
      }
      for (const { store } of this.slots) store.pooled ??= await gpu.pool.take(store.bytes, USAGE.storage);
    } catch (error) {
      this.close();
      throw error;
    }
  }

  close(): void {
    for (const { store } of this.slots) {
      if (!store.isBorrowed || !store.pooled) continue;
      this.gpu.pool.give(store.pooled, borrowerOf(this.call.owner));
      store.pooled = undefined;
    }
  }

  dispatch(commands: Commands, { launch, pass: first, passes, trial }: Step, seed: number, status = 0): void {
    const { values } = this.call;
    for (let pass = first; pass < first + passes; pass++) {
      const side = trial ?? this.sides[pass % this.sides.length];
      const { program, groups } = bind(side);
      commands.dispatch(program, groups, { values, views: side.binding.views, launch, pass, seed, status });
    }
  }

  /** Records how long the device took over a step. */
  ran(step: Step, ms: number, isWellTimed: boolean): void {
    const { choice } = this.sides[0];
    this.kernel.speed.learn(step, this.operations, ms, isWellTimed);
    if ('ran' in choice) choice.ran(ms);
    if (!step.isLast) return;
    this.kernel.speed.mostItems = Math.max(this.kernel.speed.mostItems, itemCount(this.call.launch));
    if (this.demand.isHeavy) this.kernel.isNew = false;
  }
}

function bind(side: Side): NonNullable<Side['bound']> {
  const { bound, binding, choice } = side;
  const program = choice.best;
  let isBound = bound?.program === program;
  for (let i = 0; isBound && i < binding.stores.length; i++) isBound = binding.stores[i].pooled === bound!.buffers[i];
  if (isBound) return bound!;
  const buffers = binding.stores.map(({ pooled }) => pooled!);
  return (side.bound = { program, buffers, groups: program.bind(buffers) });
}
