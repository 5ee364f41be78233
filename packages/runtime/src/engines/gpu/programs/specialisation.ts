/** One kernel for one set of input kinds on one device: its outline, its programs and how fast it runs. */
import {
  LIGHT_ITEMS,
  precompiledFor,
  programFrom,
  type Precompiled,
} from '../../../../../format/src/contracts/precompiled.js';
import type { Outline, WgslProgram, WgslRequest } from '../../../../../format/src/contracts/wgsl.js';
import type { ConvertedDescriptor } from '../../../../../format/src/descriptor.js';
import { itemCount } from '../../../call/launch.js';
import type { Compiler } from '../../../compile/index.js';
import { KernelError } from '../../../errors.js';
import type { Call } from '../../engine.js';
import { perGpu, type Gpu } from '../device/device.js';
import { Speed } from '../plans/speed.js';
import { ConstantChooser } from './constants.js';
import { Evaluator } from './evaluation.js';
import { Program } from './program.js';
import { Recent } from './recent.js';
import type { Compile, Tuner } from './tuning.js';

/** The program that runs one kind of call: the tuner's best so far, or the only one. */
export type Choice = Tuner<Program> | { readonly best: Program };

const MAX_CHOICES = 512;
/** Past this many programs with stable values compiled in, new kinds of call do without. */
const MAX_SPECIALISED = 64;

async function loadCompiler(descriptor: ConvertedDescriptor, kinds: Call['kinds']): Promise<Compiler<'wgsl'>> {
  return (await import('../../../compile/index.js')).compilerFor('wgsl', { descriptor, kinds });
}

/** Opening a device holds this thread, so the compiler's own starts first, for a call that is likely to need it. */
export async function startCompiler({ descriptor, kinds, launch }: Call): Promise<void> {
  if (itemCount(launch) < LIGHT_ITEMS / 16 && precompiledFor(descriptor, kinds)) return;
  // The call asks again, and then gets any error.
  (await loadCompiler(descriptor, kinds)).outline().catch(() => {});
}

export class Specialisation {
  readonly outline: Outline;
  readonly evaluator: Evaluator;
  readonly constants: ConstantChooser;
  readonly choices = new Recent<Choice>(MAX_CHOICES);
  readonly speed: Speed;
  /** No heavy call has run, or had its shader optimised. */
  isNew = true;
  #specialised = 0;
  readonly #precompiled: Precompiled | undefined;
  readonly #compiling = new Map<string, Promise<Choice>>();
  readonly #descriptor: ConvertedDescriptor;
  readonly #kinds: Call['kinds'];

  constructor(
    private readonly gpu: Gpu,
    { descriptor, kinds }: Call,
    source: Precompiled | Pick<Precompiled, 'outline'>,
  ) {
    if ('code' in source) this.#precompiled = source;
    this.outline = source.outline;
    this.evaluator = new Evaluator(descriptor, source.outline);
    this.constants = new ConstantChooser(source.outline);
    this.speed = new Speed(gpu.software);
    this.#descriptor = descriptor;
    this.#kinds = [...kinds];
  }

  /** Whether one more program may have stable values compiled in. */
  takeSpecialisation(): boolean {
    return ++this.#specialised <= MAX_SPECIALISED;
  }

  suits({ kinds }: Call): boolean {
    return this.#kinds.every((kind, input) => kind === kinds[input]);
  }

  /** Compiles a request, once, and keeps the result in `choices`. */
  compile(key: string, proven: string, request: WgslRequest, tunes: boolean): Promise<Choice> {
    let compiling = this.#compiling.get(key);
    if (!compiling) {
      compiling = this.#choose(proven, request, tunes)
        .catch((error: unknown) => this.#direct(proven, request, error))
        .then((choice) => this.choices.set(key, choice))
        .finally(() => this.#compiling.delete(key));
      this.#compiling.set(key, compiling);
    }
    return compiling;
  }

  async #choose(proven: string, request: WgslRequest, tunes: boolean): Promise<Choice> {
    const { name, tree } = this.#descriptor;
    const build: Compile<Program> = async (variant, onBusy) => {
      const start = performance.now();
      const optimise = variant ? { ...request.optimise!, variant } : request.optimise;
      const program = Program.create(this.gpu, name, await this.#wgslFor(proven, { ...request, optimise }));
      // The driver does the rest on a thread of its own.
      onBusy?.(performance.now() - start);
      return program;
    };
    if (!tunes) return { best: await build() };
    const { Tuner } = await import('./tuning.js');
    return Tuner.open(JSON.stringify([this.gpu.name, this.#kinds, proven, request, tree]), build);
  }

  /** A driver that refuses an optimised shader may still take the one that runs an item as it is written. */
  async #direct(proven: string, request: WgslRequest, error: unknown): Promise<Choice> {
    if (!request.optimise || !(error instanceof KernelError) || !['unsupported', 'out-of-memory'].includes(error.code))
      throw error;
    const wgsl = await this.#wgslFor(proven, { ...request, optimise: undefined, isProvisional: false });
    const note = { pass: 'layout', fired: false, text: `the optimised shader was refused. ${error.message}` } as const;
    return { best: await Program.create(this.gpu, this.#descriptor.name, { ...wgsl, notes: [note, ...wgsl.notes] }) };
  }

  async #wgslFor(proven: string, request: WgslRequest): Promise<WgslProgram> {
    const ready = this.#precompiled && programFrom(this.#precompiled, this.#descriptor, proven, request);
    return ready ?? (await loadCompiler(this.#descriptor, this.#kinds)).compile(proven, request);
  }
}

const kernelsOf = perGpu(() => new WeakMap<ConvertedDescriptor, Specialisation[]>());

export function specialisationOf(gpu: Gpu, call: Call): Specialisation | undefined {
  return kernelsOf(gpu)
    .get(call.descriptor)
    ?.find((each) => each.suits(call));
}

/** Makes sure that `specialisationOf` has one. */
export async function specialise(gpu: Gpu, call: Call): Promise<void> {
  if (specialisationOf(gpu, call)) return;
  const { descriptor, kinds, profile } = call;
  const start = performance.now();
  const source = precompiledFor(descriptor, kinds) ?? {
    outline: await (await loadCompiler(descriptor, kinds)).outline(),
  };
  if (specialisationOf(gpu, call)) return;
  const kernels = kernelsOf(gpu);
  kernels.set(descriptor, [...(kernels.get(descriptor) ?? []), new Specialisation(gpu, call, source)]);
  profile.push({ type: 'compile', label: descriptor.name, start, end: performance.now() });
}
