/** Compiles a kernel for the calls that it gets, and keeps the results. */
import type { Computer } from '../../../../format/src/contracts/computed.js';
import { mapTriple } from '../../../../format/src/contracts/schedule.js';
import {
  LARGEST_GANG,
  MODEST_SIDE,
  MODEST_SIZE,
  PACK,
  type LayoutRequest,
  type WasmOutline,
  type WasmProgram,
} from '../../../../format/src/contracts/wasm.js';
import { outcomesOf } from '../../../../format/src/formula.js';
import { compilerFor, type Compiler } from '../../compile/index.js';
import { KernelError } from '../../errors.js';
import { HEAP_MAX_PAGES, type Heap } from '../../memory/heap.js';
import type { Call } from '../engine.js';
import { passSettings } from '../pass-settings.js';
import { ConstantChooser } from './constants.js';

type Work = (frame: number, job: number, share: number, stage: number, most: number) => number;

export interface Exports {
  readonly work: Work;
  /** If it has `separable` arrays: gives the first frame the totals of the sums of floats, in the slice of some units. */
  readonly addUp: (job: number, from: number, to: number) => void;
}

/** The exports are for this thread. */
export interface Program extends WasmProgram, Exports {
  /** Workers know a program by this. */
  readonly id: number;
  /** For each of `computed`. */
  readonly computers: readonly (readonly [offset: number, compute: Computer])[];
  /** By thread: how its trials of gangs against lone items stood at the end of the last call. */
  readonly standings: [votes: number, credit: number][];
}

/** What a program depends on beyond the call itself. `ms` is the call's predicted time on one thread. */
export interface Setting extends Pick<LayoutRequest, 'aliased' | 'swapped'> {
  readonly heap: Heap;
  readonly threads: number;
  readonly ms: number;
}

const MOST_PROGRAMS = 32;
/** Large gangs need enough items to give each thread this many of them. */
const GANGS_PER_THREAD = 2;

const families = new WeakMap<Compiler<'wasm'>, Family>();
let programCount = 0;

export function importsFor(memory: WebAssembly.Memory): WebAssembly.Imports {
  return { host: { memory, now: () => performance.now() } };
}

export async function familyOf(call: Call): Promise<Family> {
  const compiler = compilerFor('wasm', call);
  const outline = await compiler.outline();
  if (!families.has(compiler)) families.set(compiler, new Family(compiler, outline));
  return families.get(compiler)!;
}

async function computersOf({ computed }: WasmProgram): Promise<Program['computers']> {
  if (computed.length === 0) return [];
  const { computerOf } = await import('../../../../compiler/src/targets/host/entry.js');
  return computed.map(([offset, computation]) => [offset, computerOf(computation)]);
}

/** The programs of one kernel for one list of input kinds. */
class Family {
  readonly #constants: ConstantChooser;
  /** The least recently used first. */
  readonly #programs = new Map<string, Promise<Program>>();
  readonly #finished = new WeakSet<Promise<Program>>();

  constructor(
    private readonly compiler: Compiler<'wasm'>,
    readonly outline: WasmOutline,
  ) {
    this.#constants = new ConstantChooser(outline.shaping);
  }

  /** `isNew` says that this call waits for the compilation, which a set-up in the background may have begun. */
  programFor(call: Call, setting: Setting): { program: Promise<Program>; isNew: boolean } {
    const proven = outcomesOf(this.outline.conditions, call.values, call.launch);
    const { scalars, size } = passSettings().specialise ? this.#constants.choose(call, setting.ms) : { scalars: [] };
    const request = { ...this.#requestOf(call, setting), size, mostIterations: call.mostIterations };
    const key = JSON.stringify([proven, scalars, request]);
    const known = this.#programs.get(key);
    const program = known ?? this.#compile(call, proven, new Map(scalars), request, setting.heap);
    this.#programs.delete(key);
    this.#programs.set(key, program);
    if (this.#programs.size > MOST_PROGRAMS) this.#programs.delete(this.#programs.keys().next().value!);
    if (!known) {
      program.then(
        () => this.#finished.add(program),
        () => this.#programs.delete(key),
      );
    }
    return { program, isNew: !this.#finished.has(program) };
  }

  #requestOf({ descriptor, launch, values }: Call, { aliased, swapped, threads }: Setting): LayoutRequest {
    // A part of a range runs on the program for the whole.
    const { size, localSize } = launch;
    const { optimise, eager } = passSettings();
    const mostItems =
      eager || size[0] * size[1] * size[2] >= LARGEST_GANG * GANGS_PER_THREAD * threads ? LARGEST_GANG : PACK;
    const extent = mapTriple((d) => Math.min(mostItems, 2 ** Math.floor(Math.log2(size[d]))));
    const measures = values.map((value, input) => {
      if (!this.outline.sizing.includes(input)) return 0;
      return typeof value === 'number' ? value : value.length;
    });
    const isFlat = size[1] * size[2] === 1;
    const longest = (isFlat ? [MODEST_SIZE] : [MODEST_SIDE, MODEST_SIZE]).find((most) => Math.max(...size) <= most);
    const usesFuel = descriptor.summary.cost.dataDependent;
    return { extent, localSize, isFlat, longest, optimise, mostItems, measures, aliased, swapped, usesFuel };
  }

  async #compile(
    { descriptor, launch }: Call,
    proven: string,
    constants: Map<number, number>,
    request: LayoutRequest,
    { shared, memory }: Heap,
  ): Promise<Program> {
    const memoryType = { shared, maximumPages: HEAP_MAX_PAGES };
    const program = await this.compiler.compile(proven, constants, request, launch.size, memoryType);
    const computers = await computersOf(program);
    try {
      const { instance } = await WebAssembly.instantiate(program.bytes, importsFor(memory));
      return { ...program, ...(instance.exports as unknown as Exports), computers, id: ++programCount, standings: [] };
    } catch (cause) {
      throw new KernelError(
        'unsupported',
        `This host refused the WebAssembly of ${descriptor.name}: ${String(cause)}`,
        { cause },
      );
    }
  }
}
