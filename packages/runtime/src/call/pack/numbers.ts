/** Checks the numbers of lists and records on their way into doubles, and writes changed ones back. */
import type { InputKind } from '../../../../format/src/descriptor.js';
import type { Annotation } from '../../../../format/src/tree/nodes.js';
import { describe } from '../../describe.js';
import { fitsAnnotation } from '../kinds.js';
import { KindFinder } from './kind-finder.js';
import type { Packing } from './packing.js';

/** Stands for a hole in a list that is only written, as in `new Array(n)`. A hole that stays so is left alone. */
const HOLE = -1.2345678901234567e-301;

/** The numbers of inputs that share their memory, and so their kind. */
export class Numbers {
  readonly #finder: KindFinder;
  readonly #annotations: Annotation[];
  readonly #isBoolean: boolean;
  readonly #isRead: boolean;
  readonly #mayStoreFractions: boolean;
  readonly isWritten: boolean;

  constructor(
    private readonly packing: Packing,
    private readonly inputs: readonly number[],
  ) {
    const lists = inputs.map((input) => packing.input(input)).filter((input) => input.shape === 'list');
    const uses = inputs.map((input) => packing.use(input));
    this.#finder = new KindFinder(packing.request.descriptor.options.precision === undefined);
    this.#annotations = lists.flatMap((list) => list.annotation ?? []);
    this.#isBoolean = inputs.some((input) => 'boolean' in packing.input(input));
    this.#isRead = uses.some((use) => use.read);
    this.#mayStoreFractions = uses.some((use) => use.mayStoreFractions);
    this.isWritten = uses.some((use) => use.written);
  }

  /** Whether any number will do, so that `noteAll` can stand in for `take`. */
  get arePlain(): boolean {
    return !this.#isBoolean && this.#annotations.length === 0;
  }

  noteAll(values: Float64Array): void {
    this.#finder.addAll(values);
  }

  /** `nameOf(index)` names the element, if it is wrong. */
  take(value: unknown, index: number, nameOf: (index: number) => string): number {
    if (value === undefined && !this.#isRead) return HOLE;
    let expected = this.#isBoolean ? 'boolean' : 'number';
    if (typeof value === expected) {
      const number = Number(value);
      const broken = this.#annotations.length > 0 && this.#annotations.find((each) => !fitsAnnotation(number, each));
      this.#finder.add(number);
      if (!broken) return number;
      expected = `number of type ${broken}`;
    }
    throw this.packing.error(nameOf(index), `must be a ${expected}, not ${describe(value)}.`);
  }

  /** Stands for a number that may be absent, and is. */
  get absent(): number {
    return this.isWritten ? HOLE : 0;
  }

  /** Call it after the last `take`. */
  setKinds(): void {
    // What one input stores, another may read, and only doubles hold whatever that is.
    const isShared = this.isWritten && this.inputs.length > 1;
    const found: InputKind = isShared && !this.#isBoolean ? 'f64' : this.#finder.kind(this.#mayStoreFractions);
    for (const index of this.inputs) {
      const input = this.packing.input(index);
      this.packing.kinds[index] = (input.shape === 'list' && input.annotation) || found;
    }
  }

  /** Writes to a list those of its packed numbers that differ from what was sent. */
  storeChanges(list: unknown[], start: number, length: number, data: Float64Array, sent: Float64Array): void {
    for (let i = 0; i < length; i++) {
      const value = data[start + i];
      if (!Object.is(value, sent[start + i]) && value !== HOLE) list[i] = this.#isBoolean ? value !== 0 : value;
    }
  }

  store<Key extends PropertyKey>(holder: Record<Key, unknown>, key: Key, packed: number): void {
    const value = this.#isBoolean ? packed !== 0 : packed;
    if (packed !== HOLE && !Object.is(holder[key], value)) holder[key] = value;
  }
}
