/** A call's inputs as its derivative sees them: packed, and with the arrays that overlap joined into memories. */
import type { MemoryForm, Source } from '../../../compiler/src/gradient/entry.js';
import { packedElement } from '../../../format/src/contracts/packing.js';
import { callOf, readsInput, writesInput, type Request, type RuntimeCall } from '../call/call.js';
import { pack } from '../call/pack/index.js';
import { elementOf } from '../memory/arrays.js';
import { overlapsOf } from '../memory/overlaps.js';
import type { NumberArray } from '../types.js';
import type { Link } from './adjoints.js';
import { partOf } from './held.js';
import { isTyped, type Pieces, type SpaceOf, type Typed, type Use } from './pieces.js';

export interface Memory extends MemoryForm {
  readonly whole: Typed;
  readonly isWritten: boolean;
  /** The pieces of the host's data that were copied into it. */
  readonly links: Link[];
}

/** A list of whole numbers is compiled as integers, and those have no derivative. */
async function packWithFractions(request: Request, uses: readonly Use[], varied: Pieces): Promise<RuntimeCall> {
  const { inputs } = await pack(request);
  const { values, kinds } = inputs;
  for (const { input, piece } of uses)
    if (!isTyped(piece) && varied.has(piece) && kinds[input] !== 'f32') kinds[input] = 'f64';
  request.descriptor.summary.uses.forEach((use, input) => {
    const value = values[input];
    const isTooNarrow =
      use.mayNarrow && typeof value !== 'number' && elementOf(value) !== packedElement(use, kinds, input);
    if (isTooNarrow) values[input] = Float64Array.from(value);
  });
  return callOf(request, inputs);
}

export class Operands {
  readonly memories: Memory[] = [];
  /** An input that the call writes, and that overlaps another of a different type. */
  readonly punned: number | undefined;

  /** A call on lists must be at its turn. */
  static async of(request: Request, uses: readonly Use[], varied: Pieces, spaceOf: SpaceOf): Promise<Operands> {
    const call = request.capture.nested.length > 0 ? await packWithFractions(request, uses, varied) : callOf(request);
    return new Operands(call, uses, spaceOf);
  }

  private constructor(
    readonly call: RuntimeCall,
    uses: readonly Use[],
    spaceOf: SpaceOf,
  ) {
    const { values, residents, descriptor } = call;
    const arrayOf = (input: number): NumberArray => values[input] as NumberArray;
    const used = [...values.keys()].filter(
      (input) => typeof values[input] !== 'number' && (readsInput(call, input) || writesInput(call, input)),
    );
    const groups: number[][] = [];
    for (const { members } of overlapsOf(used, arrayOf)) {
      const elements = new Set(members.map((input) => elementOf(arrayOf(input))));
      if (elements.size > 1) this.punned ??= members.find((input) => writesInput(call, input));
      for (const element of elements) groups.push(members.filter((input) => elementOf(arrayOf(input)) === element));
    }
    // In the order of the inputs, so that calls on other arrays have the same form.
    for (const members of groups.sort((a, b) => Math.min(...a) - Math.min(...b))) {
      const first = { array: arrayOf(members[0]), resident: residents[members[0]] };
      const startOf = (input: number): number =>
        (arrayOf(input).byteOffset - first.array.byteOffset) / first.array.BYTES_PER_ELEMENT;
      const whole = partOf(first, 0, Math.max(...members.map((input) => startOf(input) + arrayOf(input).length)));
      const inputs = members.toSorted((a, b) => a - b);
      this.memories.push({
        element: elementOf(whole.array)!,
        inputs,
        shifted: inputs.filter((input) => startOf(input) > 0),
        whole: { ...whole, space: spaceOf(whole.array) },
        isWritten: inputs.some((input) => writesInput(call, input)),
        links: [],
      });
    }
    for (const { piece, input, row } of uses) {
      if (isTyped(piece) && piece.array.buffer === arrayOf(input).buffer) continue;
      const bounds = descriptor.inputs.findIndex((each) => each.shape === 'rowBounds' && each.rows === input);
      const start = this.#offsetOf(input) + (row === undefined ? 0 : arrayOf(bounds)[2 * row]);
      const { whole, links } = this.memories[this.memoryOf(input)];
      links.push({ piece, packed: whole, start });
    }
  }

  memoryOf(input: number): number {
    return this.memories.findIndex(({ inputs }) => inputs.includes(input));
  }

  #offsetOf(input: number): number {
    const { byteOffset, BYTES_PER_ELEMENT } = this.call.values[input] as NumberArray;
    return (byteOffset - this.memories[this.memoryOf(input)].whole.array.byteOffset) / BYTES_PER_ELEMENT;
  }

  /** For the sources that the call alone settles. A memory's values give their number, and the pass is the first. */
  readonly numberOf = (source: Source): number => {
    switch (source.is) {
      case 'scalar':
      case 'length': {
        const value = this.call.values[source.input];
        return typeof value === 'number' ? value : value.length;
      }
      case 'offset':
        return this.#offsetOf(source.input);
      case 'size':
        return this.call.launch.size[source.dimension];
      case 'values':
        return this.memories[source.memory].whole.array.length;
      default:
        return 0;
    }
  };
}
