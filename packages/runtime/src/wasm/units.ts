/** Counts a launch's units of work as a program numbers them, and cuts it into slabs of whole units. */
import type { Launch, Triple } from '../../../compiler/src/analysis/formula.js';
import type { WasmProgram } from '../../../compiler/src/back/wasm/index.js';

export class Units {
  /** In one pass. */
  readonly count: number;
  /** By axis, in groups if the program has groups, or else in items. */
  readonly first: readonly number[];
  readonly limit: readonly number[];
  /** The launch is a stack of this many layers along its outermost axis, each one unit thick. */
  readonly layers: number;
  readonly #launch: Launch;
  readonly #dimension: number;
  readonly #thickness: number;

  constructor({ axes, unit, localSize = [1, 1, 1] }: WasmProgram, launch: Launch) {
    this.first = axes.map((d) => launch.start[d] / localSize[d]);
    this.limit = axes.map((d) => launch.end[d] / localSize[d]);
    const counts = unit.map((extent, axis) => Math.ceil((this.limit[axis] - this.first[axis]) / extent));
    const outermost = Math.max(
      0,
      counts.findLastIndex((count) => count > 1),
    );
    this.count = counts[0] * counts[1] * counts[2];
    this.layers = counts[outermost];
    this.#launch = launch;
    this.#dimension = axes[outermost];
    this.#thickness = unit[outermost] * localSize[this.#dimension];
  }

  /** The items of the layers from `from` up to `to`. */
  slab(from: number, to: number): Launch {
    const { start, end } = this.#launch;
    const d = this.#dimension;
    const edge = (triple: Triple, layer: number): Triple =>
      triple.with(d, Math.min(start[d] + layer * this.#thickness, end[d])) as unknown as Triple;
    return { ...this.#launch, start: edge(start, from), end: edge(end, to) };
  }
}
