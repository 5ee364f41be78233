/**
 * The states of a loop of any length, in a fixed number of slots.
 *
 * Write an iteration's number in some base, and keep its state in the slot that is the sum of its digits. As the loop
 * runs, the slots then always hold the states at the current number with its last digits lowered or cleared. Going
 * back, each iteration is recomputed once for each digit but the first.
 */
import {
  assign,
  convert,
  countUp,
  declare,
  int,
  load,
  named,
  op,
  read,
  store,
  variable,
  when,
} from '../../ir/build.js';
import type { Block, ElementType, Expr, IrArray, Stmt, Type, Variable } from '../../ir/nodes.js';
import { ELEMENT_BYTES, valueType } from '../../ir/types.js';
import { PERIOD } from './compaction.js';
import { undoStmt } from './undo.js';

/** A GPU promises an item 8 KiB in all. */
const BYTES_FOR_SLOTS = 2048;
/** Slots are cleared for each item, so a loop that may well be short gets few. */
const MOST_BITS = { known: 8, unknown: 4 };
/** In the log of one item. More are worth computing again. */
const MANY_ENTRIES = 2 ** 25;
const MOST_SLOTS = PERIOD;
const COUNTER_BITS = 31;

/** The type of element that holds any value of a type. */
export function elementFor(type: Type): ElementType {
  return type === 'bool' ? 'i32' : type === 'i64' ? 'f64' : type;
}

export function toElement(value: Expr): Expr {
  return value.type === 'bool'
    ? op('select', value, int(1), int(0))
    : convert(value, valueType(elementFor(value.type)));
}

export function fromElement(element: Expr, type: Type): Expr {
  return type === 'bool' ? op('ne', element, int(0)) : convert(element, type);
}

/** The arrays among a loop's state, which the undo log restores. */
export interface Logged {
  readonly arrays: readonly IrArray[];
  readonly top: Variable;
  readonly isSteady: boolean;
  /** For a loop that compacts: the statement that does so above a height. */
  readonly compact: ((from: Variable) => Stmt) | undefined;
  /** A guess at those that each slot keeps in the log. It is 0 where the log keeps all iterations' anyway. */
  readonly entries: number;
}

/** More than a GPU gives. */
export interface Room {
  readonly bytes: number;
  readonly entries: number;
}

export class Checkpoints {
  readonly slotCount: number;
  readonly #bits: number;
  readonly #digits: number;
  readonly #slots: IrArray[];
  readonly #heights: IrArray | undefined;

  /** `mostTrips` may be infinite. */
  constructor(
    state: readonly Variable[],
    mostTrips: number,
    private readonly logged: Logged | undefined,
    room: Room | undefined,
  ) {
    const bytes = state.reduce((sum, { type }) => sum + ELEMENT_BYTES[elementFor(type)], logged ? 4 : 0);
    const needed = Math.min(COUNTER_BITS, Math.max(1, Math.ceil(Math.log2(Math.max(1, mostTrips)))));
    const slotsFor = (digits: number): number => digits * (2 ** Math.ceil(needed / digits) - 1) + 1;
    let digits = Math.ceil(needed / (needed < COUNTER_BITS ? MOST_BITS.known : MOST_BITS.unknown));
    const entries = logged?.entries ?? 0;
    const fewSlots = Math.min(BYTES_FOR_SLOTS / bytes, entries < Infinity ? MANY_ENTRIES / entries : Infinity);
    while (Math.ceil(needed / digits) > 2 && slotsFor(digits) > fewSlots) digits++;
    const mostSlots = room ? Math.min(room.bytes / bytes, room.entries / entries, MOST_SLOTS) : 0;
    while (digits > 1 && slotsFor(digits - 1) <= mostSlots) digits--;
    this.#bits = Math.ceil(needed / digits);
    this.#digits = Math.ceil(needed / this.#bits);
    this.slotCount = slotsFor(digits);
    const slots = (name: string, element: ElementType): IrArray => ({
      name: `${name}Slots`,
      element,
      space: 'private',
      length: int(this.slotCount),
    });
    this.#slots = state.map(({ name, type }) => slots(name, elementFor(type)));
    this.#heights = logged && slots('height', 'i32');
  }

  get arrays(): IrArray[] {
    return this.#heights ? [...this.#slots, this.#heights] : this.#slots;
  }

  #digit(number: Expr, place: number): Expr {
    return op('and', op('shr', number, int(place * this.#bits)), int(2 ** this.#bits - 1));
  }

  #slotOf(number: Expr, into: Stmt[]): Expr {
    const digits = Array.from({ length: this.#digits }, (_, place) => this.#digit(number, place));
    return named('slot', this.#digits === 1 ? number : digits.reduce((a, b) => op('add', a, b)), into);
  }

  /** For the start of the iteration with this number. */
  save(number: Expr, holders: readonly Variable[]): Block {
    const out: Stmt[] = [];
    const slot = this.#slotOf(number, out);
    holders.forEach((holder, i) => out.push(store(this.#slots[i], slot, toElement(read(holder)), true)));
    if (!this.logged) return out;
    const { top, isSteady, compact } = this.logged;
    const carries = op('and', op('eq', this.#digit(number, 0), int(0)), op('gt', number, int(0)));
    if (isSteady && this.#digits > 1) {
      // The slot was last used by the first of the iterations that are now of no interest.
      out.push(when(carries, [assign(top, load(this.#heights!, slot, true))]));
    } else if (compact && this.#digits > 1) {
      // The slot below has the latest iteration that still is.
      const from = variable('height', 'i32');
      const below = load(this.#heights!, op('sub', slot, int(1)), true);
      out.push(when(carries, [declare(from, below), compact(from)]));
    }
    return [...out, store(this.#heights!, slot, read(top), true)];
  }

  /**
   * Declares the holders with their values at the start of an iteration. It must be the last, or the one before the
   * iteration that was last asked for. `advance` runs an iteration on the holders.
   */
  recall(number: Expr, trips: Expr, holders: readonly Variable[], advance: (number: Expr) => Block): Block {
    const out: Stmt[] = [];
    const start = this.#digits === 1 ? number : this.#latestSaved(number, trips, out);
    const slot = this.#slotOf(start, out);
    holders.forEach((holder, i) =>
      out.push(declare(holder, fromElement(load(this.#slots[i], slot, true), holder.type))),
    );
    if (this.logged) {
      const to = variable('height', 'i32');
      out.push(
        declare(to, load(this.#heights!, slot, true)),
        undoStmt({ is: 'restore', to, arrays: this.logged.arrays }),
      );
    }
    if (this.#digits === 1) return out;
    const again = (each: Expr): Block => [...advance(each), ...this.save(op('add', each, int(1)), holders)];
    return [...out, ...countUp('again', start, number, again)];
  }

  /** The number, with as many of its last digits cleared as its successor has zeros. */
  #latestSaved(number: Expr, trips: Expr, into: Stmt[]): Expr {
    const next = named('', op('add', number, int(1)), into);
    const zeros = named('', op('sub', int(31), op('clz', op('and', next, op('neg', next)))), into);
    const span = op('shl', int(1), op('sub', zeros, op('rem', zeros, int(this.#bits))));
    return named('start', op('select', op('eq', next, trips), number, op('sub', next, span)), into);
  }
}
