/** The adjoint of each piece: the derivative of the loss by what it holds, at the point that the backward sweep has reached. */
import { elementOf } from '../memory/arrays.js';
import { overlapsOf } from '../memory/overlaps.js';
import type { NumberArray } from '../types.js';
import { onHost, partOf, type Held } from './held.js';
import type { Machine, Setting } from './machine.js';
import { isList, isTyped, type Piece, type Typed } from './pieces.js';

/** A piece, and where a call had it in the array that it was packed into. */
export interface Link {
  readonly piece: Piece;
  readonly packed: Typed;
  readonly start: number;
}

export class Adjoints {
  readonly #wanted = new Map<object, Map<Typed, Setting>>();
  readonly #views = new Map<Typed, Held>();
  /** Views that overlap have one adjoint. */
  readonly #wholes: [Held, Setting][] = [];
  #lists = new Map<readonly unknown[], Float64Array>();
  #properties = new Map<string, Map<object, number>>();

  constructor(private readonly machine: Machine) {}

  want(piece: Piece, setting: Setting): void {
    if (!isTyped(piece)) return;
    const views = this.#wanted.get(piece.space) ?? this.#wanted.set(piece.space, new Map()).get(piece.space)!;
    views.set(piece, setting);
  }

  /** After the last `want`. */
  allocate(): void {
    for (const views of this.#wanted.values()) {
      for (const element of ['f32', 'f64'] as const) {
        const pieces = [...views.keys()].filter(({ array }) => elementOf(array) === element);
        for (const { members, start, end } of overlapsOf(pieces, ({ array }) => array)) {
          const size = members[0].array.BYTES_PER_ELEMENT;
          const whole = this.machine.take(element, (end - start) / size);
          this.#wholes.push([whole, views.get(members[0])!]);
          for (const piece of members) {
            const first = (piece.array.byteOffset - start) / size;
            this.#views.set(piece, partOf(whole, first, first + piece.array.length));
          }
        }
      }
    }
  }

  clear(): void {
    for (const [whole, setting] of this.#wholes) this.machine.chore('clear', setting, whole);
    [this.#lists, this.#properties] = [new Map(), new Map()];
  }

  of(piece: Typed): Held {
    return this.#views.get(piece)!;
  }

  /** Only tasks may use it. */
  ofList(list: readonly unknown[]): Float64Array {
    return this.#lists.get(list) ?? this.#lists.set(list, new Float64Array(list.length)).get(list)!;
  }

  /** Moves adjoints into the packed arrays, or out of them. Moving keeps the sum right where pieces overlap. */
  exchange(links: readonly Link[], direction: 'in' | 'out'): void {
    if (links.length === 0) return;
    const typed = [...new Set(links.flatMap(({ piece, packed }) => (isTyped(piece) ? [piece, packed] : [packed])))];
    const work = (contents: (held: Held) => NumberArray): void => {
      for (const { piece, packed, start } of links) {
        const own = isTyped(piece) ? contents(this.of(piece)) : isList(piece) ? this.ofList(piece) : undefined;
        const there = contents(this.of(packed)).subarray(start);
        if (own) move(own.length, ...(direction === 'in' ? ([own, there] as const) : ([there, own] as const)));
        else if ('key' in piece) this.#exchangeColumn(piece.records, piece.key, there, direction);
      }
    };
    this.machine.sequence.add(
      onHost(
        typed.map((piece) => this.of(piece)),
        [],
        work,
      ),
    );
  }

  #exchangeColumn(records: readonly object[], key: string, packed: NumberArray, direction: 'in' | 'out'): void {
    const own = this.#properties.get(key) ?? this.#properties.set(key, new Map()).get(key)!;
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

function move(length: number, from: NumberArray, to: NumberArray): void {
  for (let i = 0; i < length; i++) {
    to[i] += from[i];
    from[i] = 0;
  }
}
