/** The numbers that a call may write, wherever they live, so that they can be saved, compared and put back. */
import type { Input } from '../../../format/src/tree/nodes.js';
import { writesInput, type Request } from '../call/call.js';
import { bytesOf, elementOf, storedView } from '../memory/arrays.js';
import { findResident, type ResidentArray } from '../memory/registry.js';
import { hostView } from '../residents/host-view.js';
import type { NumberArray } from '../types.js';

type Holder = Record<string | number, unknown>;

export interface Output {
  readonly name: string;
  /** Booleans count as 0 and 1. */
  read(): Float64Array;
  /** Gives it the contents that it had when it was made. */
  restore(): void;
}

/** Typed arrays, and properties or elements of other things. */
class Cells implements Output {
  readonly #places: [holder: Holder, key: string | number, saved: unknown][] = [];
  readonly #arrays: [view: NumberArray, saved: Uint8Array, resident: ResidentArray | undefined][] = [];

  constructor(readonly name: string) {}

  addPlace(holder: object, key: string | number): void {
    this.#places.push([holder as Holder, key, (holder as Holder)[key]]);
  }

  addArray(array: NumberArray, resident: ResidentArray | undefined): this {
    const view = hostView(array, resident);
    this.#arrays.push([view, bytesOf(view).slice(), resident]);
    return this;
  }

  read(): Float64Array {
    const places = this.#places.map(([holder, key]) => Number(holder[key]));
    const values = new Float64Array(this.#arrays.reduce((sum, [{ length }]) => sum + length, places.length));
    values.set(places);
    this.#arrays.reduce((at, [view]) => (values.set(view, at), at + view.length), places.length);
    return values;
  }

  restore(): void {
    for (const [holder, key, saved] of this.#places) if (!Object.is(holder[key], saved)) holder[key] = saved;
    for (const [view, saved, resident] of this.#arrays) {
      bytesOf(view).set(saved);
      if (resident) resident.newest = 'host';
    }
  }
}

/** Every property `key` that can be reached from a list, or without a key, every element that is a number. */
function cellsIn(name: string, list: object, key: string | undefined): Cells {
  const cells = new Cells(name);
  const reached = new Set([list]);
  for (const holder of reached) {
    if (elementOf(holder)) {
      const resident = findResident(holder as NumberArray);
      cells.addArray(holder as NumberArray, resident === 'partly' ? undefined : resident);
      continue;
    }
    const isList = Array.isArray(holder);
    if (key !== undefined && !isList && key in holder) cells.addPlace(holder, key);
    (isList ? Array.from(holder) : Object.values(holder)).forEach((value: unknown, i) => {
      if (typeof value === 'object' && value) reached.add(storedView(value));
      else if (isList && key === undefined) cells.addPlace(holder, i);
    });
  }
  return cells;
}

function keyOf(input: Input): string | undefined {
  const last = input.shape === 'derived' && input.gives === 'bigint' && input.within?.at(-1);
  return typeof last === 'string' ? last : (input as { key?: string }).key;
}

/** Resident arrays must be on the host. */
export function outputsOf({ descriptor, capture, options }: Request): Output[] {
  const { inputs } = descriptor;
  const isWritten = (input: number): boolean =>
    writesInput({ descriptor, values: capture.values, swap: options.swap }, input);
  const arrays = capture.values.flatMap((value, input) =>
    typeof value !== 'number' && isWritten(input)
      ? new Cells(inputs[input].name).addArray(value, capture.residents[input])
      : [],
  );
  const nested = capture.nested
    .filter(({ input }) => isWritten(input))
    .map(({ input, items }) => cellsIn(inputs[input].name, items, keyOf(inputs[input])));
  return [...arrays, ...nested];
}
