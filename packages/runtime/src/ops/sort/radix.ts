/** A stable radix sort of 32-bit words, a byte a pass. */
import { scanSteps } from '../scan/scan.js';
import type { Steps } from '../steps.js';
import { GROUP_PASS } from './group-pass.js';
import { ITEM_PASS } from './item-pass.js';
import { DIGIT_BITS, DIGITS, type Order } from './order.js';
import type { Pairs, Pass } from './pass.js';

/** Roughly, for all four passes on a few cores. */
const CPU_MS_PER_KEY = 1e-5;

/** Adds the steps that sort resident keys, and any values, in place. */
export function radixSteps(steps: Steps, keys: Int32Array, values: Int32Array | undefined, order: Order): void {
  const { tile, range, Count, Move } = steps.suitGpu(keys, CPU_MS_PER_KEY) ? GROUP_PASS : ITEM_PASS;
  const tiles = Math.ceil(keys.length / tile);
  const counts = steps.scratch(Int32Array, DIGITS * tiles);
  const spare = () => steps.scratch(Int32Array, values ? keys.length : 1);
  let from: Pairs = { keys, values: values ?? spare() };
  let to: Pairs = { keys: steps.scratch(Int32Array, keys.length), values: spare() };
  // The number of passes is even, so the result ends where the keys began.
  for (let shift = 0; shift < 32; shift += DIGIT_BITS) {
    const pass: Pass = { from, to, movesValues: values !== undefined, counts, tiles, order, shift };
    steps.run(range(tiles), Count, pass);
    scanSteps(steps, counts, counts, true);
    steps.run(range(tiles), Move, pass);
    [from, to] = [to, from];
  }
}
