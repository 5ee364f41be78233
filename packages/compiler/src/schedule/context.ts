import type { Device, PassName, RangeShape } from '../../../format/src/contracts/schedule.js';
import type { Expr } from '../ir/nodes.js';
import type { Context } from '../loops/context.js';

/** What the GPU's passes are given, beyond what those of every target are. */
export interface GpuContext extends Context {
  readonly device: Device;
  readonly shape: RangeShape;
  /** The kernel has barriers or local arrays, so a workgroup must be one of its own groups. */
  readonly userGroups: boolean;
  /** The most that scratch arrays may take. */
  readonly scratchBytes?: number;
  /** Share every loop that can be, whether or not it pays. */
  readonly splits?: boolean;
  /** The user's item that has these ids, where the range is not the user's. */
  readonly itemOf?: (ids: readonly Expr[]) => readonly Expr[];
  readonly enabled: (pass: PassName) => boolean;
}
