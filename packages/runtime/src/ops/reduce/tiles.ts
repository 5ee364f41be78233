/**
 * The shape of every reduction. A group reduces one tile of the array to one value, and the next level
 * reduces those, so the order of operations depends only on the length: not on the back end, nor on timing.
 */
import { Range } from '../../call/range.js';
import { Kernel } from '../../kernel.js';
import type { NumberArray } from '../../types.js';
import type { Checks, Input, OperationOptions, Output } from '../arguments.js';

export const LANES = 256;
/** An item takes four elements a round, so that a GPU has four loads in flight. */
const ROUND = 4 * LANES;
const ROUNDS = 16;
const TILE = ROUNDS * ROUND;

export function tileCount(length: number): number {
  return Math.ceil(length / TILE);
}

/** Where a group is too small, each item works for two lanes, and the result is the same. */
export function tileRange(length: number, hasSmallGroups: boolean): Range {
  const items = hasSmallGroups ? LANES / 2 : LANES;
  return Range.create(tileCount(length) * items, items);
}

export abstract class TileKernel extends Kernel {
  // The operations check their arguments, and these kernels index nothing by data.
  static override options = { unchecked: true };

  protected forOwnLanes(visit: (lane: number) => void): void {
    visit(this.getLocalId());
    if (this.getLocalSize() < LANES) visit(this.getLocalId() + LANES / 2);
  }

  /** Visits a lane's elements in rising order. `four` takes those at `i`, `i + LANES` and the next two such. */
  protected visitOwn(lane: number, length: number, four: (i: number) => void, one: (i: number) => void): void {
    const start = this.getGroupId() * TILE;
    const count = Math.min(length - start, TILE);
    let k = lane;
    for (; k < count - 3 * LANES; k += ROUND) four(start + k);
    for (; k < count; k += LANES) one(start + k);
  }

  /** Merges the lanes' results four at a time, until lane 0 has the group's. */
  protected mergeLanes(merge: (lane: number, stride: number) => void): void {
    const lane = this.getLocalId();
    for (let stride = LANES / 4; stride > 0; stride >>= 2) {
      this.localBarrier();
      if (lane < stride) merge(lane, stride);
    }
  }
}

/** With `out`, an array of one element, a reduction leaves its result there, and nothing need come back from the GPU. */
export interface Reduction<Inputs extends Input[], Cell extends Output = Output> {
  <Out extends Cell>(...args: [...Inputs, options: OperationOptions & { out: Out }]): Promise<Out>;
  (...args: [...Inputs, options?: OperationOptions]): Promise<number>;
}

export function checkCell(check: Checks, out: NumberArray, inputs: Readonly<Record<string, NumberArray>>): void {
  if (out.length !== 1) check.fail(`the result is one number, but out has length ${out.length}`);
  check.apart('out', out, inputs);
}
