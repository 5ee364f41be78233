/** Counts a launch's units of work as a program numbers them, and cuts it into slabs of whole units. */
import type { WasmProgram } from '../../../../format/src/contracts/wasm.js';
import type { Launch } from '../../../../format/src/formula.js';
import { slice } from '../../call/slices.js';

export class Units {
  /** In one pass. */
  readonly count: number;
  /** By axis, in groups if the program has groups, or else in items. */
  readonly first: readonly number[];
  readonly limit: readonly number[];
  /** The launch is a stack of this many layers along its outermost axis, each one unit thick. */
  readonly layers: number;
  readonly #launch: Launch;
  /** The range's dimension that the layers cut, and in its items the start of the first and the thickness of each. */
  readonly #dimension: number;
  readonly #origin: number;
  readonly #thickness: number;

  constructor({ axes, unit, rowLength, localSize = [1, 1, 1] }: WasmProgram, launch: Launch) {
    const start = rowLength ? [0, Math.floor(launch.start[0] / rowLength), 0] : launch.start;
    const end = rowLength ? [rowLength, Math.ceil(launch.end[0] / rowLength), 1] : launch.end;
    this.first = axes.map((d) => start[d] / localSize[d]);
    this.limit = axes.map((d) => end[d] / localSize[d]);
    const counts = unit.map((extent, axis) => Math.ceil((this.limit[axis] - this.first[axis]) / extent));
    const outermost = Math.max(
      0,
      counts.findLastIndex((count) => count > 1),
    );
    const d = axes[outermost];
    this.count = counts[0] * counts[1] * counts[2];
    this.#launch = launch;
    this.#dimension = rowLength ? 0 : d;
    this.#origin = start[d] * (rowLength ?? 1);
    this.#thickness = unit[outermost] * localSize[d] * (rowLength ?? 1);
    // A column of a range that runs as rows is no stretch of that range.
    this.layers = rowLength && d === 0 ? 1 : counts[outermost];
  }

  /** The items of the layers from `from` up to `to`. */
  slab(from: number, to: number): Launch {
    if (this.layers === 1) return this.#launch;
    const edge = (layer: number): number => this.#origin + layer * this.#thickness;
    return slice(this.#launch, this.#dimension, edge(from), edge(to));
  }
}
