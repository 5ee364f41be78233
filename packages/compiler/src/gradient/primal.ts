/** The kernel of a call that is to be differentiated, with one array for each of its memories. */
import type { ConvertedDescriptor, InputKind } from '../../../format/src/descriptor.js';
import type { Footprint } from '../../../format/src/footprint.js';
import type { InputValue, Launch } from '../../../format/src/formula.js';
import { getOrAdd } from '../../../format/src/maps.js';
import { Plan } from '../analysis/plan.js';
import { sharingOf } from '../analysis/sharing/index.js';
import { op } from '../ir/build.js';
import { replaceBuiltins } from '../ir/ids.js';
import type { Block, ElementType, IrArray, IrKernel } from '../ir/nodes.js';
import { hasExpr, rewriteAccesses } from '../ir/walk.js';
import { lowerStored } from '../lower/stored.js';
import { showsOrderInGroup } from './clashes.js';
import type { RangeForm } from './items.js';
import { rewriteWithLengths } from './places.js';
import { Sources, type NumberOf, type Source } from './sources.js';

/** The inputs of a call whose arrays overlap. */
export interface MemoryForm {
  readonly element: ElementType;
  readonly inputs: readonly number[];
  /** Those that do not start where the memory does. */
  readonly shifted: readonly number[];
}

interface CallForm {
  readonly descriptor: ConvertedDescriptor;
  readonly kinds: readonly InputKind[];
  /** The totals that the call's treatment makes atomic, if it has one. */
  readonly atomics: readonly number[] | undefined;
  readonly values: readonly InputValue[];
  readonly launch: Launch;
  readonly memories: readonly MemoryForm[];
}

export class Primal {
  readonly kernel: IrKernel;
  readonly sources: readonly Source[];
  /** By memory. */
  readonly arrays: readonly IrArray[];
  readonly usesPass: boolean;
  readonly showsOrderInGroup: boolean;
  /** The memories that hold the bounds of rows. */
  readonly shapes: readonly number[];
  readonly kinds: readonly InputKind[];
  #plan: Plan | undefined;

  constructor(
    given: IrKernel,
    { descriptor: { inputs }, kinds, memories }: CallForm,
    readonly range: RangeForm,
  ) {
    const sources = new Sources(inputs.map((_, input) => ({ is: 'scalar', input })));
    this.kinds = kinds;
    this.arrays = memories.map(({ element, inputs: [first] }, memory) =>
      sources.array(inputs[first].name, element, { is: 'values', memory }),
    );
    this.shapes = memories.flatMap((each, memory) =>
      each.inputs.every((input) => inputs[input].shape === 'rowBounds') ? memory : [],
    );
    this.usesPass = hasExpr(given.body, (expr) => expr.kind === 'builtin' && expr.name === 'passId');
    this.showsOrderInGroup = range.isGrouped && showsOrderInGroup(given.body);
    const body = replaceBuiltins(withoutLengths(given.body, sources), {
      passId: [sources.param('pass', { is: 'pass' })],
    });
    const merged = rewriteAccesses(body, ({ array: { space, input, name }, index }) => {
      if (space !== 'global') return {};
      const memory = memories.findIndex((each) => each.inputs.includes(input!));
      if (!memories[memory].shifted.includes(input!)) return { array: this.arrays[memory] };
      return {
        array: this.arrays[memory],
        index: op('add', index, sources.param(`${name}Offset`, { is: 'offset', input: input! })),
      };
    });
    this.kernel = { ...given, body: merged };
    this.sources = sources.list;
  }

  /** By memory, in the one pass that `numberOf` gives. For a memory's values it gives their number. */
  footprints(numberOf: NumberOf, launch: Launch): (Footprint | undefined)[] {
    const values = this.sources.map((source) =>
      source.is === 'values' ? { length: numberOf(source) } : numberOf(source),
    );
    const all = (this.#plan ??= new Plan(this.kernel)).footprints(values, launch);
    return this.arrays.map(({ input }) => all[input!]);
  }
}

/** Makes params of the inputs' lengths, so that a kernel need not be given an array for its length alone. */
function withoutLengths(body: Block, sources: Sources): Block {
  return rewriteWithLengths(body, (expr) =>
    expr.kind === 'length'
      ? sources.param(`${expr.array.name}Length`, { is: 'length', input: expr.array.input! })
      : expr,
  );
}

const known = new WeakMap<IrKernel, { plan: Plan; primals: Map<string, Primal> }>();

/** The same object for calls that run the same code. */
export function primalOf(call: CallForm): Primal {
  const { descriptor, kinds, atomics, values, launch, memories } = call;
  const treatment = atomics && { atomics, contested: [], isChecked: false, stamped: [] };
  const kernel = sharingOf(lowerStored(descriptor, kinds), descriptor.inputs).kernel(treatment);
  if (!known.has(kernel)) known.set(kernel, { plan: new Plan(kernel), primals: new Map() });
  const { plan, primals } = known.get(kernel)!;
  const { size, localSize } = launch;
  const isGrouped = descriptor.summary.needsGroups;
  const range = { isGrouped, localSize, hasSeveral: size.map((each, d) => each > (isGrouped ? localSize[d] : 1)) };
  const proven = plan.prove(values, launch);
  const key = JSON.stringify([proven, memories, range]);
  return getOrAdd(primals, key, () => new Primal(plan.specialise(proven), call, range));
}
