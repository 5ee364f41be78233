/** What the passes for WebAssembly are told, and what they give the emitter. */
import type { WorkLayout } from '../../../../../format/src/contracts/wasm.js';
import { variable } from '../../../ir/build.js';
import type { Atomic, Block, Expr, IrArray, Label } from '../../../ir/nodes.js';
import type { GangShape } from './gang-shape.js';

/** By dimension: the ids of a gang's first item, for a version's test. */
export const FIRST_IDS = ['x', 'y', 'z'].map((name) => variable(name, 'i32'));

/** For a version with a queue: whether other threads run the call too. */
export const HAS_RIVALS = variable('hasRivals', 'bool');

/** One way to run items. What it cannot take goes to the next version. */
export interface Version {
  readonly gangShape: GangShape;
  readonly body: Block;
  /** The body is right only for gangs that pass this. */
  readonly test?: Expr;
  /** Set if gangs go down columns. `panels` fills the private arrays that a column reads, and runs as one row of the gang shape. */
  readonly columns?: { readonly panels: Block };
  /** Set if the body puts off additions. `drain` runs for one lone item at each `barrier`, and when a box ends. */
  readonly queue?: { readonly arrays: readonly IrArray[]; readonly drain: Block };
}

export interface Layout extends WorkLayout {
  /** The last takes any items, one by one. */
  readonly versions: readonly Version[];
  /** For the body of each `eachItem`. */
  readonly gangShapes: ReadonlyMap<Block, readonly GangShape[]>;
  /** Atomics whose operands each thread sums up in registers. */
  readonly accumulated: readonly Atomic[];
  /** The loops that may run long enough to hold up an abort. */
  readonly unbounded: ReadonlySet<Label>;
  /** Of any array but a global one. */
  lengthOf(array: IrArray): number;
}
