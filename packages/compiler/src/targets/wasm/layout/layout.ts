/**
 * What the passes for WebAssembly give the emitter. A gang is the items that run together: some rows of lanes, in packs of
 * four. A box is a block of the range, through which a gang moves.
 */
import type { WorkLayout } from '../../../../../format/src/contracts/wasm.js';
import type { Axes } from '../../../analysis/axes.js';
import { variable } from '../../../ir/build.js';
import type { Access, Atomic, Block, Expr, IrArray, Label } from '../../../ir/nodes.js';
import type { GangShape } from './gang-shape.js';

/** For a version with a queue: whether other threads run the call too. */
export const HAS_RIVALS = variable('hasRivals', 'bool');

/** One way to run items. What it cannot take goes to the next version. */
export interface Version {
  readonly gangShape: GangShape;
  readonly body: Block;
  /** The body is right only for gangs that pass this. In both, `tileFirst` gives the ids of the gang's first item. */
  readonly test?: Expr;
  /** And only for those that find all these elements in memory. */
  readonly probes?: readonly Access[];
  /** It also takes the ends of rows, with the lanes beyond them masked. */
  readonly isPartial?: boolean;
  /**
   * Set if gangs go down columns. `panels` fills the private arrays that a column reads, and runs as one row of the gang
   * shape: for the column's first gang, and again whenever `key` changes.
   */
  readonly columns?: { readonly panels: Block; readonly key: Expr };
  /** Set if the body puts off additions. `drain` runs for one lone item at each `barrier`, and when a box ends. */
  readonly queue?: { readonly arrays: readonly IrArray[]; readonly drain: Block };
}

export interface Layout extends WorkLayout {
  /** The last takes any items, one by one. */
  readonly versions: readonly Version[];
  /** The dimensions of a gang's lanes and rows, and the third, if they are not in the order of `axes`. */
  readonly gangAxes?: Axes;
  /** For the body of each `eachItem`. */
  readonly gangShapes: ReadonlyMap<Block, readonly GangShape[]>;
  /** Atomics whose operands each thread sums up in registers. */
  readonly accumulated: readonly Atomic[];
  /** The loops that may run long enough to hold up an abort, and the fuel that a round of each uses. */
  readonly unbounded: ReadonlyMap<Label, number>;
  /** Of any array but a global one. */
  lengthOf(array: IrArray): number;
}
