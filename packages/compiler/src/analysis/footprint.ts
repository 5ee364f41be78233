/** Which part of each array a dispatch touches. */
import { toSteps, type Formula } from './bounds/host.js';
import type { SureStore } from './bounds/state.js';
import { evaluateFormulas, type InputValue, type Launch } from './formula.js';
import type { Proofs } from './proofs.js';

export type Span = [start: number, end: number];

/** In elements, clamped to the array. It speaks of one input, whichever others hold the same memory. */
export interface Footprint {
  read?: Span;
  written?: Span;
  /** Every element of `written` is stored, on every path. */
  covered: boolean;
}

/** The runs of `length` elements that begin at `start` plus any sum of multiples of the strides. */
interface Lattice {
  start: number;
  length: number;
  /** The least stride first. */
  repeats: [stride: number, count: number][];
}

/** Joins what touches or overlaps, until nothing does. */
function coalesce(lattices: readonly Lattice[]): Lattice[] {
  const joined: Lattice[] = [];
  for (const lattice of lattices) {
    while (lattice.repeats[0]?.[0] <= lattice.length) {
      const [stride, count] = lattice.repeats.shift()!;
      lattice.length += stride * (count - 1);
    }
  }
  for (const next of [...lattices].sort((a, b) => a.start - b.start)) {
    const last = joined.findLast(({ repeats }) => String(repeats) === String(next.repeats));
    if (!last || next.start > last.start + last.length) joined.push(next);
    else last.length = Math.max(last.length, next.start + next.length - last.start);
  }
  return joined.length < lattices.length ? coalesce(joined) : joined;
}

function widen(span: Span | undefined, start: number, end: number): Span {
  return span ? [Math.min(span[0], start), Math.max(span[1], end)] : [start, end];
}

export class Footprints {
  readonly #proofs: Proofs;
  readonly #stores: readonly SureStore[];
  readonly #formulas: ReturnType<typeof toSteps>;

  constructor(proofs: Proofs) {
    const { touches, sureStores, ids } = proofs;
    this.#proofs = proofs;
    this.#stores = sureStores.filter(({ index, repeats }) =>
      index.terms.every(([unknown]) => ids.includes(unknown) || repeats.has(unknown)),
    );
    this.#formulas = toSteps([
      ...touches.flatMap(({ dead, low, high }) => [dead, low, high]),
      ...this.#stores.flatMap(({ premise, index, repeats }) => [
        premise,
        index.constant,
        ...index.terms.map(([, coefficient]) => coefficient),
        ...repeats.values(),
      ]),
    ]);
  }

  /** By input. An array that the kernel never names has none. */
  at(values: readonly InputValue[], launch: Launch): (Footprint | undefined)[] {
    const results = evaluateFormulas(this.#formulas.steps, values, launch);
    const valueOf = (formula: Formula): number => results[this.#formulas.indexOf(formula)];
    const footprints = values.map((): Footprint | undefined => undefined);
    for (const { input, reads, writes, dead, low, high } of this.#proofs.touches) {
      const footprint = (footprints[input] ??= { covered: false });
      const { length } = values[input] as { length: number };
      const [first, last] = [valueOf(low), valueOf(high)];
      // An end that is NaN is not known.
      const [start, end] = [first > 0 ? first : 0, last < length ? last + 1 : length];
      if (valueOf(dead) || start >= end) continue;
      if (reads) footprint.read = widen(footprint.read, start, end);
      if (writes) footprint.written = widen(footprint.written, start, end);
    }
    footprints.forEach((footprint, input) => {
      if (!footprint?.written) return;
      const [from, to] = footprint.written;
      const stores = this.#stores.filter((store) => store.input === input && valueOf(store.premise));
      const filled = coalesce(stores.flatMap((store) => this.#latticeOf(store, valueOf, launch) ?? []));
      footprint.covered = filled.some(({ start, length }) => start <= from && start + length >= to);
    });
    return footprints;
  }

  #latticeOf(
    { index, repeats }: SureStore,
    valueOf: (formula: Formula) => number,
    launch: Launch,
  ): Lattice | undefined {
    if (![...repeats.values()].every((count) => valueOf(count) >= 1)) return undefined;
    const lattice: Lattice = { start: valueOf(index.constant), length: 1, repeats: [] };
    for (const [unknown, coefficient] of index.terms) {
      const d = this.#proofs.ids.indexOf(unknown);
      const [first, count] =
        d < 0 ? [0, valueOf(repeats.get(unknown)!)] : [launch.start[d], launch.end[d] - launch.start[d]];
      const stride = valueOf(coefficient);
      lattice.start += stride * (stride < 0 ? first + count - 1 : first);
      if (count > 1) lattice.repeats.push([Math.abs(stride), count]);
    }
    lattice.repeats.sort((a, b) => a[0] - b[0]);
    return lattice;
  }
}
