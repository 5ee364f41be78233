/**
 * One pass of the radix sort. The keys are cut into tiles. A first kernel counts each digit in each
 * tile; a scan turns the counts into places; a second kernel moves each tile's keys to them, in order.
 */
import type { RangeLike } from '../../call/range.js';
import { Kernel } from '../../kernel.js';
import { digitOf, rankOf, type Order } from './order.js';

export interface Pairs {
  readonly keys: Int32Array;
  readonly values: Int32Array;
}

export interface Pass {
  readonly from: Pairs;
  readonly to: Pairs;
  readonly movesValues: boolean;
  /** For each digit, then for each tile: first its count, and after the scan its first place. */
  readonly counts: Int32Array;
  readonly tiles: number;
  readonly order: Order;
  readonly shift: number;
}

export abstract class PassKernel extends Kernel {
  // Every index comes from the counts of the same keys, which no analysis could prove.
  static override options = { unchecked: true };

  constructor(protected readonly pass: Pass) {
    super();
  }

  protected digit(key: number): number {
    return digitOf(rankOf(key, this.pass.order), this.pass.shift);
  }
}

/** A way to do a pass that suits one sort of processor. All give the same result on any. */
export interface PassShape {
  readonly tile: number;
  range(tiles: number): RangeLike;
  readonly Count: new (pass: Pass) => PassKernel;
  readonly Move: new (pass: Pass) => PassKernel;
}
