/** The adjoint of each piece: the derivative of the loss by what it holds, at the point that the backward sweep has reached. */
import { getOrAdd } from '../../../format/src/maps.js';
import { elementOf } from '../memory/arrays.js';
import { overlapsOf } from '../memory/overlaps.js';
import type { NumberArray } from '../types.js';
import { move, onHost, partOf, type Held } from './held.js';
import type { Machine, Setting } from './machine.js';
import { isList, isTyped, type Piece, type Typed } from './pieces.js';

/** A piece, and where a call had it in the array that it was packed into. */
export interface Link {
  readonly piece: Piece;
  readonly packed: Typed;
  readonly start: number;
}

/** Views that overlap have one adjoint. */
interface Whole {
  readonly held: Held;
  readonly setting: Setting;
  /** It is to be taken for zeros. Mostly, the next step can then do without its being cleared. */
  isZero: boolean;
}

export class Adjoints {
  readonly #wanted = new Map<object, Map<Typed, Setting>>();
  readonly #views = new Map<Typed, { readonly held: Held; readonly whole: Whole }>();
  #lists = new Map<readonly unknown[], Float64Array>();
  #properties = new Map<string, Map<object, number>>();

  constructor(private readonly machine: Machine) {}

  want(piece: Piece, setting: Setting): void {
    if (!isTyped(piece)) return;
    const views = getOrAdd(this.#wanted, piece.space, () => new Map());
    views.set(piece, setting);
  }

  /** After the last `want`. */
  allocate(): void {
    for (const views of this.#wanted.values()) {
      for (const element of ['f32', 'f64'] as const) {
        const pieces = [...views.keys()].filter(({ array }) => elementOf(array) === element);
        for (const { members, start, end } of overlapsOf(pieces, ({ array }) => array)) {
          const size = members[0].array.BYTES_PER_ELEMENT;
          const held = this.machine.take(element, (end - start) / size);
          const whole = { held, setting: views.get(members[0])!, isZero: true };
          for (const piece of members) {
            const first = (piece.array.byteOffset - start) / size;
            this.#views.set(piece, { held: partOf(held, first, first + piece.array.length), whole });
          }
        }
      }
    }
  }

  clear(): void {
    for (const { whole } of this.#views.values()) whole.isZero = true;
    [this.#lists, this.#properties] = [new Map(), new Map()];
  }

  /** For the task that is added next. Tasks themselves must not ask. */
  of(piece: Typed): Held {
    const { held, whole } = this.#views.get(piece)!;
    if (whole.isZero) this.machine.chore('clear', whole.setting, whole.held);
    whole.isZero = false;
    return held;
  }

  /** Whether the next task, which gives so many elements their first terms, may store those. It then must. */
  takeZeros(piece: Typed, elements: number): boolean {
    const { held, whole } = this.#views.get(piece)!;
    const isCovered = whole.isZero && held === whole.held && elements === held.array.length;
    if (isCovered) whole.isZero = false;
    return isCovered;
  }

  clearPiece(piece: Typed): void {
    const { held, whole } = this.#views.get(piece)!;
    if (held === whole.held) whole.isZero = true;
    else if (!whole.isZero) this.machine.chore('clear', whole.setting, held);
  }

  /** Only tasks may use it. */
  ofList(list: readonly unknown[]): Float64Array {
    return getOrAdd(this.#lists, list, () => new Float64Array(list.length));
  }

  /** Moves adjoints into the packed arrays, or out of them. Moving keeps the sum right where pieces overlap. */
  exchange(links: readonly Link[], direction: 'in' | 'out'): void {
    if (links.length === 0) return;
    const typed = [...new Set(links.flatMap(({ piece, packed }) => (isTyped(piece) ? [piece, packed] : [packed])))];
    const adjoints = new Map(typed.map((piece) => [piece, this.of(piece)]));
    const work = (contents: (held: Held) => NumberArray): void => {
      for (const { piece, packed, start } of links) {
        const own = isTyped(piece) ? contents(adjoints.get(piece)!) : isList(piece) ? this.ofList(piece) : undefined;
        const there = contents(adjoints.get(packed)!).subarray(start);
        if (own && direction === 'in') move(there, own);
        else if (own) move(own, there.subarray(0, own.length));
        else if ('key' in piece) this.#exchangeColumn(piece.records, piece.key, there, direction);
      }
    };
    this.machine.sequence.add(onHost([...adjoints.values()], [], work));
  }

  #exchangeColumn(records: readonly object[], key: string, packed: NumberArray, direction: 'in' | 'out'): void {
    const own = getOrAdd(this.#properties, key, () => new Map());
    records.forEach((record, i) => {
      const tuple = Array.isArray(record) ? this.ofList(record) : undefined;
      const sum = packed[i] + ((tuple ? tuple[Number(key)] : own.get(record)) ?? 0);
      const [inside, outside] = direction === 'in' ? [sum, 0] : [0, sum];
      packed[i] = inside;
      if (tuple) tuple[Number(key)] = outside;
      else own.set(record, outside);
    });
  }
}
