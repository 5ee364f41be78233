/** The host's data as the calls share it: typed arrays, lists, and properties of records. */
import type { ConvertedDescriptor } from '../../../format/src/descriptor.js';
import { readsInput, writesInput, type Request } from '../call/call.js';
import { isColumn } from '../call/capture.js';
import { Packing } from '../call/pack/packing.js';
import { elementOf, endOf } from '../memory/arrays.js';
import type { NumberArray } from '../types.js';
import type { Held } from './held.js';

/** `space` is the array's buffer. An operation's scratch has one of its own, since the next operation uses the same bytes. */
export interface Typed extends Held {
  readonly space: object;
}

export interface Column {
  readonly records: readonly object[];
  readonly key: string;
}

export type Piece = Typed | Column | readonly unknown[];

export const isTyped = (piece: Piece): piece is Typed => 'space' in piece;
export const isList = (piece: Piece): piece is readonly unknown[] => Array.isArray(piece);

/** A piece that a call uses. */
export interface Use {
  readonly piece: Piece;
  readonly input: number;
  /** For one of an input's rows. */
  readonly row?: number;
  readonly isRead: boolean;
  readonly isWritten: boolean;
}

export type SpaceOf = (array: NumberArray) => object;

/** Throws as packing the call's lists would. */
export function usesOf(request: Request, spaceOf: SpaceOf): Use[] {
  const { descriptor, capture, options } = request;
  const call = { descriptor, values: capture.values, swap: options.swap };
  const uses: Use[] = [];
  const add = (piece: Piece, input: number, row?: number): void => {
    const [isRead, isWritten] = [readsInput(call, input), writesInput(call, input)];
    if (isRead || isWritten) uses.push({ piece, input, row, isRead, isWritten });
  };
  const typed = (array: NumberArray, resident: Held['resident']): Typed => ({ array, resident, space: spaceOf(array) });
  capture.values.forEach(
    (value, input) => typeof value !== 'number' && add(typed(value, capture.residents[input]), input),
  );
  const packing = capture.nested.length > 0 ? new Packing({ ...request, owner: {} }) : undefined;
  for (const nested of packing?.nested(() => true) ?? []) {
    const { input, items, residents } = nested;
    const form = descriptor.inputs[input];
    if (form.shape === 'rows')
      items.forEach((row, r) =>
        add(elementOf(row) ? typed(row as NumberArray, residents?.[r]) : (row as unknown[]), input, r),
      );
    else if (form.shape === 'list' && form.key !== undefined)
      add({ records: packing!.table(nested).items as object[], key: form.key }, input);
    else if (!isColumn(form) && form.shape !== 'local') add(items, input);
  }
  return uses;
}

/** The input through which a kernel replaces or moves the host's objects, or -1. */
export function movedBy({ inputs, summary }: ConvertedDescriptor): number {
  return inputs.findIndex(({ shape }, input) => shape === 'derived' && summary.uses[input].written);
}

/** A record's tuple is packed as a column for each element, and may be a list to another call. */
function namesOf(piece: Exclude<Piece, Typed>): unknown[] {
  return isList(piece) ? [piece] : [piece.key, ...piece.records.filter(Array.isArray)];
}

interface Stretch {
  readonly start: number;
  readonly end: number;
  readonly type: string;
}

/** A set of pieces. It takes all properties of one name for the same. */
export class Pieces {
  readonly #stretches = new Map<object, Stretch[]>();
  readonly #others = new Set<unknown>();

  add(piece: Piece): void {
    if (!isTyped(piece)) return namesOf(piece).forEach((name) => this.#others.add(name));
    const type = elementOf(piece.array)!;
    let [start, end] = [piece.array.byteOffset, endOf(piece.array)];
    const others = (this.#stretches.get(piece.space) ?? []).filter((each) => {
      const joins = each.type === type && each.start <= end && start <= each.end;
      if (joins) [start, end] = [Math.min(start, each.start), Math.max(end, each.end)];
      return !joins;
    });
    this.#stretches.set(piece.space, [...others, { start, end, type }]);
  }

  #touching({ space, array }: Typed): Stretch[] {
    return (this.#stretches.get(space) ?? []).filter(
      ({ start, end }) => Math.max(start, array.byteOffset) < Math.min(end, endOf(array)),
    );
  }

  has(piece: Piece): boolean {
    return isTyped(piece) ? this.#touching(piece).length > 0 : namesOf(piece).some((name) => this.#others.has(name));
  }

  /** Whether the set has some of the piece's bytes as numbers of another type. */
  hasAsOtherType(piece: Piece): boolean {
    return isTyped(piece) && this.#touching(piece).some(({ type }) => type !== elementOf(piece.array));
  }
}
