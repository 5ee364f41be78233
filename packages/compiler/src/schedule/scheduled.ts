import type { Dispatching } from '../../../format/src/contracts/schedule.js';
import type { IrKernel } from '../ir/nodes.js';

export interface Scheduled extends Dispatching {
  /**
   * The work of one thread, opening with the notes as comments. Of the builtins it uses only `globalSize`,
   * `start`, `end`, `passId`, `seed` and those of GPU scheduling. Every check and log has its `item`.
   */
  readonly kernel: IrKernel;
  /**
   * Kernels that run after every dispatch of this one, in order. They may have checks, but no logs. All share the
   * scratch arrays: global ones with no `input` and a constant `length`, which start as zeros unless they are `scratch`.
   */
  readonly followers?: readonly Scheduled[];
}
