/** What the passes for WebAssembly are told, and what they give the emitter. */
import type { Triple } from '../../analysis/formula.js';
import { variable } from '../../ir/build.js';
import type { Block, Expr, IrArray, Label } from '../../ir/nodes.js';
import type { Axes } from '../gpu/axes.js';
import type { Formation } from './formation.js';
import type { AtomicStmt, Reduction } from './reductions.js';

/** Ids up to this leave room for any neighbourhood, and for a row more, before they overflow. */
export const MODEST_SIZE = 2 ** 30;

/** All that a layout assumes of a call. It is plain data, so its JSON is a cache key. */
export interface LayoutRequest {
  /** `end - start`, rounded down to a power of two, and at most `mostItems`. */
  readonly extent: Triple;
  readonly localSize: Triple;
  /** The range's size, if it is compiled in. */
  readonly size?: Triple;
  /** The range has one dimension. */
  readonly isFlat: boolean;
  /** No dimension is longer than `MODEST_SIZE`. */
  readonly isModest: boolean;
  /** Whether to run the passes that serve only speed. */
  readonly optimise: boolean;
  /** The most items in a gang that leave work for every thread. */
  readonly mostItems: number;
  /** By input: the value or length, for those in `sizingInputs`. */
  readonly measures: readonly number[];
  /** The inputs that may share memory with another in some pass, and those that trade places between passes. */
  readonly aliased: readonly number[];
  readonly swapped: readonly number[];
}

/** By dimension: the ids of a gang's first item, for a rank's test. */
export const FIRST_IDS = ['x', 'y', 'z'].map((name) => variable(name, 'i32'));

/** One way to run items. What it cannot take goes to the next rank. */
export interface Rank {
  readonly formation: Formation;
  readonly body: Block;
  /** The body is right only for gangs that pass this. */
  readonly test?: Expr;
  /** Set if gangs go down columns. `panels` fills the private arrays that a column reads, and runs as one row of the formation. */
  readonly columns?: { readonly panels: Block };
}

export interface Layout {
  /** The last takes any items, one by one. */
  readonly ranks: readonly Rank[];
  /** The range's dimensions, from the innermost loop outwards. */
  readonly axes: Axes;
  /** The extent of a unit of work along each axis, in groups if there are groups, or else in items. */
  readonly unit: Triple;
  /** Set if a range of one dimension runs as rows of this many items. */
  readonly rowLength?: number;
  /** Set if the kernel runs group by group. Its items are then in `eachItem` statements. */
  readonly localSize?: Triple;
  /** For the body of each `eachItem`. */
  readonly formations: ReadonlyMap<Block, readonly Formation[]>;
  /** The likely winner, where only timing can tell whether gangs beat lone items. */
  readonly favourite?: 'gangs' | 'alone';
  /** Atomics whose operands each thread sums up in registers. */
  readonly accumulated: readonly AtomicStmt[];
  /** By input: the other reductions, for which each thread may work on a copy of the array. */
  readonly separable: ReadonlyMap<number, Reduction['merge']>;
  /** The loops that may run long enough to hold up an abort. */
  readonly unbounded: ReadonlySet<Label>;
  /** Of any array but a global one. */
  lengthOf(array: IrArray): number;
}
