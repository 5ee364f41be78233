/** One kernel for one set of input kinds on one device: its plan, its programs and how fast it runs. */
import { countedLoop } from '../../../compiler/src/analysis/loops.js';
import { Plan } from '../../../compiler/src/analysis/plan.js';
import type { WgslRequest } from '../../../compiler/src/back/wgsl/contract.js';
import { compileWgsl } from '../../../compiler/src/back/wgsl/index.js';
import type { Block } from '../../../compiler/src/ir/nodes.js';
import { blocksOf } from '../../../compiler/src/ir/walk.js';
import { lower } from '../../../compiler/src/lower/index.js';
import type { Variant } from '../../../compiler/src/passes/gpu/contract.js';
import type { ConvertedDescriptor } from '../../../compiler/src/tree/descriptor.js';
import type { KernelTree } from '../../../compiler/src/tree/nodes.js';
import type { Call } from '../engine.js';
import { ConstantChooser } from './constants.js';
import { perGpu, type Gpu } from './device.js';
import { Program } from './program.js';
import { Recent } from './recent.js';
import type { Tuner } from './tuning.js';

/** The program that runs one kind of call: the tuner's best so far, or the only one. */
export type Choice = Tuner<Program> | { readonly best: Program };

const MAX_CHOICES = 512;
/** Past this many programs with stable values compiled in, new kinds of call do without. */
const MAX_SPECIALISED = 64;
/** Milliseconds an operation before any is measured: those of a slow card, and of a software adapter. */
const FIRST_RATE = { hardware: 5e-10, software: 5e-7 };
/** A shorter time is mostly overhead, so it only bounds the rate from above. */
const RELIABLE_MS = 2;

function hasOpenLoops(block: Block): boolean {
  return block.some((stmt, i) => (stmt.kind === 'loop' && !countedLoop(block, i)) || blocksOf(stmt).some(hasOpenLoops));
}

export class Specialisation {
  readonly plan: Plan;
  readonly constants: ConstantChooser;
  readonly choices = new Recent<Choice>(MAX_CHOICES);
  /** Some loop is not counted, so only its data ends it. */
  readonly hasOpenLoops: boolean;
  msPerOperation: number;
  isMeasured = false;
  #specialised = 0;
  readonly #compiling = new Map<string, Promise<Choice>>();
  readonly #descriptor: ConvertedDescriptor;
  readonly #kinds: Call['kinds'];

  constructor(
    private readonly gpu: Gpu,
    call: Call,
  ) {
    const { descriptor, kinds, profile } = call;
    const start = performance.now();
    const kernel = lower({ ...(JSON.parse(descriptor.tree) as KernelTree), inputs: descriptor.inputs }, kinds);
    this.plan = new Plan(kernel);
    this.constants = new ConstantChooser(kernel, call);
    this.hasOpenLoops = hasOpenLoops(kernel.body);
    this.msPerOperation = FIRST_RATE[gpu.software ? 'software' : 'hardware'];
    this.#descriptor = descriptor;
    this.#kinds = [...kinds];
    profile.push({ type: 'compile', label: descriptor.name, start, end: performance.now() });
  }

  /** Whether one more program may have stable values compiled in. */
  takeSpecialisation(): boolean {
    return ++this.#specialised <= MAX_SPECIALISED;
  }

  suits({ kinds }: Call): boolean {
    return this.#kinds.every((kind, input) => kind === kinds[input]);
  }

  learn(operations: number, ms: number): void {
    const rate = Math.max(ms, 1e-3) / operations;
    this.msPerOperation = ms > RELIABLE_MS ? rate : Math.min(rate, this.msPerOperation);
    this.isMeasured = true;
  }

  /** Compiles a request, once, and keeps the result in `choices`. */
  compile(key: string, proven: string, request: WgslRequest, tunes: boolean): Promise<Choice> {
    let compiling = this.#compiling.get(key);
    if (!compiling) {
      compiling = this.#choose(proven, request, tunes)
        .then((choice) => this.choices.set(key, choice))
        .finally(() => this.#compiling.delete(key));
      this.#compiling.set(key, compiling);
    }
    return compiling;
  }

  async #choose(proven: string, request: WgslRequest, tunes: boolean): Promise<Choice> {
    const { name, tree, inputs } = this.#descriptor;
    const scalars = new Map<number, number>();
    request.constants.forEach((value, input) => {
      const { shape } = inputs[input];
      if (value !== undefined && (shape === 'number' || shape === 'boolean')) scalars.set(input, value);
    });
    const kernel = this.plan.specialise(proven, scalars);
    const build = async (variant?: Variant): Promise<Program> => {
      const optimise = variant ? { ...request.optimise!, variant } : request.optimise;
      return Program.create(this.gpu, name, await compileWgsl(kernel, { ...request, optimise }));
    };
    if (!tunes) return { best: await build() };
    const { Tuner } = await import('./tuning.js');
    return Tuner.open(JSON.stringify([this.gpu.name, this.#kinds, proven, request, tree]), build);
  }
}

const kernelsOf = perGpu(() => new WeakMap<ConvertedDescriptor, Specialisation[]>());

export function specialisationOf(gpu: Gpu, call: Call): Specialisation {
  const kernels = kernelsOf(gpu);
  const known = kernels.get(call.descriptor) ?? [];
  let found = known.find((each) => each.suits(call));
  if (!found) kernels.set(call.descriptor, [...known, (found = new Specialisation(gpu, call))]);
  return found;
}
