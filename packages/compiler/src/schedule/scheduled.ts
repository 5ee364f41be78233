import type { Dispatching, Schedule } from '../../../format/src/contracts/schedule.js';
import type { Launch } from '../../../format/src/formula.js';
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

/** A schedule that suits a kernel, and the function that applies those of its kind. */
export interface Candidate {
  readonly schedule: Schedule;
  readonly apply: (schedule: Schedule) => Scheduled;
}

/** Dispatches it for this launch in place of the call's own, unless it has one already. */
export function over(launch: Launch | undefined, scheduled: Scheduled): Scheduled {
  return { ...scheduled, tiling: { ...scheduled.tiling, launch: scheduled.tiling.launch ?? launch } };
}
