/** Which part of each array a dispatch touches. */
import { evaluateFormulas, type FormulaStep, type InputValue, type Launch } from './formula.js';

export type Span = [start: number, end: number];

/** In elements, clamped to the array. It speaks of one input, whichever others hold the same memory. */
export interface Footprint {
  read?: Span;
  written?: Span;
  /** Every element of `written` is stored, on every path. */
  covered: boolean;
}

/** What a plan evaluates at dispatch, as plain data. Apart from inputs and dimensions, numbers are indexes into `steps`. */
export interface FootprintFormulas {
  readonly steps: readonly FormulaStep[];
  readonly touches: readonly (readonly [
    input: number,
    reads: boolean,
    writes: boolean,
    dead: number,
    low: number,
    high: number,
  ])[];
  /** The stores that certainly happen where their premise holds. */
  readonly stores: readonly (readonly [
    input: number,
    premise: number,
    start: number,
    terms: readonly Term[],
    repeats: readonly number[],
  ])[];
}

/** A stride, and the id that it multiplies or, with dimension −1, how often a loop repeats it. */
type Term = readonly [stride: number, dimension: number, count?: number];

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

function latticeOf(start: number, terms: readonly Term[], done: readonly number[], launch: Launch): Lattice {
  const lattice: Lattice = { start, length: 1, repeats: [] };
  for (const [step, d, repeats] of terms) {
    const [first, count] = d < 0 ? [0, done[repeats!]] : [launch.start[d], launch.end[d] - launch.start[d]];
    const stride = done[step];
    lattice.start += stride * (stride < 0 ? first + count - 1 : first);
    if (count > 1) lattice.repeats.push([Math.abs(stride), count]);
  }
  lattice.repeats.sort((a, b) => a[0] - b[0]);
  return lattice;
}

/** By input. An array that the kernel never names has none. */
export function footprintsAt(
  { steps, touches, stores }: FootprintFormulas,
  values: readonly InputValue[],
  launch: Launch,
): (Footprint | undefined)[] {
  const done = evaluateFormulas(steps, values, launch);
  const footprints = values.map((): Footprint | undefined => undefined);
  for (const [input, reads, writes, dead, low, high] of touches) {
    const footprint = (footprints[input] ??= { covered: false });
    const { length } = values[input] as { length: number };
    const [first, last] = [done[low], done[high]];
    // An end that is NaN is not known.
    const [start, end] = [first > 0 ? first : 0, last < length ? last + 1 : length];
    if (done[dead] || start >= end) continue;
    if (reads) footprint.read = widen(footprint.read, start, end);
    if (writes) footprint.written = widen(footprint.written, start, end);
  }
  footprints.forEach((footprint, input) => {
    if (!footprint?.written) return;
    const [from, to] = footprint.written;
    const lattices = stores
      .filter(
        ([target, premise, , , repeats]) =>
          target === input && done[premise] && repeats.every((count) => done[count] >= 1),
      )
      .map(([, , start, terms]) => latticeOf(done[start], terms, done, launch));
    footprint.covered = coalesce(lattices).some(({ start, length }) => start <= from && start + length >= to);
  });
  return footprints;
}
