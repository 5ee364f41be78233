/** Cuts a launch into tiles, one for each workgroup, and tells a thread where it stands. */
import { mapTriple, MAX_WORKGROUPS, type RangeShape, type Tiling } from '../../../format/src/contracts/schedule.js';
import type { Triple } from '../../../format/src/formula.js';
import type { Axes } from '../analysis/axes.js';
import { builtin, convert, int, isConstant, op, times, TRUE, unsigned } from '../ir/build.js';
import type { Dimension, Expr } from '../ir/nodes.js';

export const product = (values: readonly number[]): number => values.reduce((a, b) => a * b, 1);

/** The digits of `index` in a mixed radix, lowest first. The highest that can vary takes all that is left. */
export function digits(index: Expr, radixes: readonly Expr[]): Expr[] {
  let rest = index;
  return radixes.map((radix, i) => {
    const isLast = radixes.slice(i + 1).every((higher) => isConstant(higher, 1));
    const digit = isLast ? rest : unsigned('rem', rest, radix);
    rest = isLast ? int(0) : unsigned('div', rest, radix);
    return digit;
  });
}

/** Triples are by the range's dimension. */
export class Grid {
  /** The items of one workgroup. */
  readonly tile: Triple;
  /** Some axis may have too many tiles, so workgroups are numbered in one sequence, which may run past the last tile. */
  readonly folded: boolean;

  constructor(
    readonly shape: RangeShape,
    readonly axes: Axes,
    readonly threads: Triple,
    readonly items: Triple = [1, 1, 1],
  ) {
    this.tile = mapTriple((d) => threads[d] * items[d]);
    this.folded = this.tile.some((length, d) => shape.extent[d] / length > MAX_WORKGROUPS);
  }

  start(d: Dimension): Expr {
    if (this.shape.whole) return int(0);
    // Spelled so that affine analysis sees the alignment.
    return this.shape.alignedStart ? times(op('shr', builtin('start', d), int(2)), 4) : builtin('start', d);
  }

  /** How many items the launch has along a dimension. */
  extent(d: Dimension): Expr {
    const { extent, whole, size } = this.shape;
    if (extent[d] === 1) return int(1);
    if (whole) return size ? int(size[d]) : builtin('end', d);
    return op('sub', builtin('end', d), builtin('start', d));
  }

  tileCount(d: Dimension): Expr {
    const extent = this.extent(d);
    if (this.shape.extent[d] <= this.tile[d]) return int(1);
    if (extent.kind === 'const') return int(Math.ceil(extent.value / this.tile[d]));
    return op('add', unsigned('div', op('sub', extent, int(1)), int(this.tile[d])), int(1));
  }

  /** Whether a tile can reach past the launch along a dimension. */
  ragged(d: Dimension): boolean {
    const extent = this.extent(d);
    return this.tile[d] > 1 && (extent.kind !== 'const' || extent.value % this.tile[d] !== 0);
  }

  /** A thread's place in its workgroup. */
  threadPosition(thread = builtin('threadIndex')): Expr[] {
    const radixes = this.axes.map((d) => int(this.threads[d]));
    return this.#byDimension(digits(thread, radixes));
  }

  /** The place of the tile with this number. */
  tileAt(index: Expr): Expr[] {
    const radixes = this.axes.map((d) => this.tileCount(d));
    return this.#byDimension(digits(index, radixes));
  }

  /** The place of this workgroup's tile, and whether there is such a tile. */
  ownTile(): { position: Expr[]; exists: Expr } {
    const id = (axis: number): Expr => builtin('workgroupId', axis as Dimension);
    if (!this.folded) {
      const position = this.axes.map((d, axis) => (this.shape.extent[d] <= this.tile[d] ? int(0) : id(axis)));
      return { position: this.#byDimension(position), exists: TRUE };
    }
    const index = op('add', op('mul', id(1), builtin('workgroupCount')), id(0));
    return { position: this.tileAt(index), exists: op('lt', convert(index, 'u32'), convert(this.allTiles(), 'u32')) };
  }

  allTiles(): Expr {
    const counts = this.axes.map((d) => this.tileCount(d)).filter((count) => !isConstant(count, 1));
    return counts.length === 0 ? int(1) : counts.reduce((a, b) => op('mul', a, b));
  }

  get tiling(): Tiling {
    return { axes: this.axes, tile: this.tile, folded: this.folded };
  }

  #byDimension(byAxis: readonly Expr[]): Expr[] {
    return ([0, 1, 2] as const).map((d) => byAxis[this.axes.indexOf(d)]);
  }
}
