/** Decides which WGSL array holds each IR array, and where. */
import { getOrAdd } from '../../../../../format/src/maps.js';
import { isComputedArray } from '../../../ir/computed.js';
import { constant, int } from '../../../ir/build.js';
import { evaluateWith } from '../../../ir/evaluate.js';
import type { Block, ElementType, Expr, IrArray } from '../../../ir/nodes.js';
import { ELEMENT_BYTES, isFloat, toType, valueType } from '../../../ir/types.js';
import { functionBlock, functionsOf, visitAccesses } from '../../../ir/walk.js';
import { wordCount, wordsOf } from '../../../ir/words.js';
import { COMPUTED_TABLES, type Context } from './context.js';
import { uint } from '../../../ir/bits.js';

export interface Place {
  /** An array of `i32`, `u32`, `f32` or `f64`, with a constant length unless it is global. */
  readonly storage: IrArray;
  /** The bytes that an element takes there. */
  readonly bytes: number;
  /** Where the array starts, in its elements or the storage's, whichever are smaller. */
  readonly base: Expr;
  /** For a window, the index of its first element. */
  readonly first?: Expr;
  /** How many elements there are, and the highest position that is safe to read. */
  readonly count: Expr;
  readonly last: Expr;
  /** Each four elements from a multiple of 4 lie in one word, two words or one `vec4`. */
  readonly aligned: boolean;
}

/** Larger tables go in a buffer: each thread may get its own copy of one that is in the code. */
const LARGEST_INLINE_TABLE = 32;

export class Places {
  readonly #places = new Map<IrArray, Place>();
  readonly #bindings = new Map<number | 'scratch', IrArray>();
  readonly #arrays = new Set<IrArray>();
  readonly #atomic = new Set<IrArray>();
  readonly #observed = new Set<IrArray>();
  /** Those with an access to a lone element. */
  readonly #scalar = new Set<IrArray>();
  readonly #tables: IrArray = { name: 'tables', element: 'u32', space: 'global' };

  constructor(
    body: Block,
    private readonly context: Context,
  ) {
    for (const block of [body, ...functionsOf(body).map(functionBlock)]) {
      visitAccesses(block, (access) => {
        const { kind, array } = access;
        this.#arrays.add(array);
        if (kind === 'atomic') this.#atomic.add(array);
        if (kind !== 'loadVector' && kind !== 'storeVector') this.#scalar.add(array);
        if (kind !== 'atomic' || access.result || (access.op !== 'add' && access.op !== 'sub'))
          this.#observed.add(array);
      });
    }
    context.bindings.set(this.#tables, 'tables');
  }

  of(array: IrArray): Place {
    return getOrAdd(this.#places, array, () => (array.space === 'global' ? this.#global(array) : this.#fixed(array)));
  }

  /** Whether all that happens in an array's storage is additions to elements of its type, whose results no one sees. */
  onlyAddsTo(array: IrArray): boolean {
    const neighbours = [...this.#arrays].filter(
      (other) => other.space === array.space && this.of(other).storage === this.of(array).storage,
    );
    return neighbours.every((other) => other.element === array.element && !this.#observed.has(other));
  }

  lengthOf({ name, input, length }: IrArray): Expr {
    if (input === undefined) return int(this.#valueOf(length!));
    const known = this.context.request.constants[input];
    if (known !== undefined) return int(known);
    return this.context.parameter(`${name}_length`, { kind: 'length', input, type: 'i32' });
  }

  #valueOf(expr: Expr): number {
    const { constants } = this.context.request;
    return evaluateWith(expr, (leaf) => {
      if (leaf.kind === 'param') return toType(constants[leaf.input]!, leaf.type);
      if (leaf.kind === 'length') return this.#valueOf(this.lengthOf(leaf.array));
      throw new Error("An array's length is not a constant.");
    })!;
  }

  /** Narrow elements and atomic floats are kept as bits. */
  #wordType(array: IrArray): ElementType {
    const asBits = ELEMENT_BYTES[array.element] < 4 || (isFloat(array.element) && this.#atomic.has(array));
    return asBits ? 'u32' : array.element;
  }

  #global(array: IrArray): Place {
    const { context } = this;
    const { name, input } = array;
    if (context.scratchOffsets.has(array)) return this.#scratch(array);
    if (input === undefined)
      return { storage: array, bytes: 4, base: int(0), count: int(0), last: uint(0), aligned: false };
    const { binding, shifted, aligned, windowed } = context.request.placements[input]!;
    const storage = this.#binding(binding);
    const bytes = ELEMENT_BYTES[array.element];
    const unit = Math.min(bytes, ELEMENT_BYTES[storage.element]);
    const count = windowed
      ? context.parameter(`${name}_count`, { kind: 'count', input, type: 'i32' })
      : this.lengthOf(array);
    return {
      storage,
      bytes,
      aligned,
      count,
      base: shifted ? context.parameter(`${name}_base`, { kind: 'base', input, unit, type: 'i32' }) : int(0),
      first: windowed ? context.parameter(`${name}_first`, { kind: 'first', input, type: 'i32' }) : undefined,
      last:
        count.kind === 'const'
          ? lastOf(count.value)
          : context.parameter(`${name}_last`, { kind: 'last', input, type: 'u32' }),
    };
  }

  #scratch(array: IrArray): Place {
    const storage = this.#binding('scratch');
    const [bytes, length] = [ELEMENT_BYTES[array.element], this.#valueOf(array.length!)];
    const base = int(this.context.scratchOffsets.get(array)! / Math.min(bytes, ELEMENT_BYTES[storage.element]));
    return { storage, bytes, aligned: true, base, count: int(length), last: lastOf(length) };
  }

  /** A binding has the type of its arrays if they agree, and is plain words if not. */
  #binding(binding: number | 'scratch'): IrArray {
    let storage = this.#bindings.get(binding);
    if (storage) return storage;
    const isAligned = ({ input }: IrArray): boolean => this.context.request.placements[input!]?.aligned ?? true;
    const arrays = [...this.#arrays].filter(
      (array) => array.space === 'global' && this.context.bindingOf(array) === binding,
    );
    // As words, two doubles make a vector, but a lone one takes two accesses.
    const isWords = (array: IrArray): boolean =>
      array.element === 'f64' && !(isAligned(array) && this.#scalar.has(array));
    const types = new Set(arrays.map((array) => (isWords(array) ? 'u32' : this.#wordType(array))));
    const name = arrays.length > 3 ? 'arrays' : arrays.map((array) => array.name).join('_');
    storage = { name, space: 'global', element: types.size === 1 ? [...types][0] : 'u32' };
    this.#bindings.set(binding, storage);
    this.context.bindings.set(storage, binding);
    return storage;
  }

  #fixed(array: IrArray): Place {
    const { name, space, values } = array;
    const length = values?.length ?? Math.max(0, this.#valueOf(this.lengthOf(array)));
    // Group memory is scarce, so narrow elements stay packed there. Elsewhere each takes a word.
    const element = space === 'group' ? this.#wordType(array) : (valueType(array.element) as ElementType);
    const bytes = ELEMENT_BYTES[space === 'group' ? array.element : element];
    const shape = { bytes, count: int(length), last: lastOf(length), aligned: space === 'group' };
    if (isComputedArray(array)) {
      const [size, start] = [ELEMENT_BYTES[array.element], this.context.computedWords.length];
      const computation = this.context.numberOf(array.computation);
      for (let word = 0; word < wordCount(length, array.element); word++) {
        this.context.computedWords.push({ kind: 'computed', type: 'u32', computation, word });
      }
      return { ...shape, bytes: size, storage: COMPUTED_TABLES, base: int((start * 4) / Math.min(size, 4)) };
    }
    if (values && !fitsInCode(values, element)) {
      return { ...shape, storage: this.#tables, base: int(this.#addTable(values, element)) };
    }
    const stored = int(Math.max(1, Math.ceil((length * bytes) / ELEMENT_BYTES[element])));
    return {
      ...shape,
      storage: { name, space, element, length: stored, values, scratch: array.scratch },
      base: int(0),
    };
  }

  /** Gives the word at which the table starts. */
  #addTable(values: readonly number[], element: ElementType): number {
    const { tables } = this.context;
    const start = tables.length;
    for (const word of wordsOf(values, element)) tables.push(word);
    return start;
  }
}

const lastOf = (length: number): Expr => constant('u32', Math.max(0, length - 1));

/** Whether WGSL can spell this `f32` as a constant and keep it. */
export function isOrdinary(value: number): boolean {
  return Object.is(value, 0) || (Number.isFinite(value) && Math.abs(value) >= 2 ** -126);
}

function fitsInCode(values: readonly number[], element: ElementType): boolean {
  return values.length > 0 && values.length <= LARGEST_INLINE_TABLE && (element !== 'f32' || values.every(isOrdinary));
}
