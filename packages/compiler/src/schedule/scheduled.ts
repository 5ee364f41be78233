import type { Dispatching } from '../../../format/src/contracts/schedule.js';
import type { IrKernel } from '../ir/nodes.js';

export interface Schedule extends Dispatching {
  /**
   * The work of one thread, opening with the notes as comments. Of the builtins it uses only `globalSize`,
   * `start`, `end`, `passId`, `seed` and those of GPU scheduling. Every check and log has its `item`.
   */
  readonly kernel: IrKernel;
}
