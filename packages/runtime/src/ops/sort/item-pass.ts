/** A pass for the CPU: one item walks each long tile. */
import { DIGITS } from './order.js';
import { PassKernel, type PassShape } from './pass.js';

const TILE = 32768;

class CountByItem extends PassKernel {
  run(): void {
    const { from, counts, tiles } = this.pass;
    const tile = this.getGlobalId();
    const end = Math.min((tile + 1) * TILE, from.keys.length);
    const seen = new Int32Array(DIGITS);
    for (let i = tile * TILE; i < end; i++) seen[this.digit(from.keys[i])]++;
    for (let digit = 0; digit < DIGITS; digit++) counts[digit * tiles + tile] = seen[digit];
  }
}

class MoveByItem extends PassKernel {
  run(): void {
    const { from, to, counts, tiles, movesValues } = this.pass;
    const tile = this.getGlobalId();
    const end = Math.min((tile + 1) * TILE, from.keys.length);
    const next = new Int32Array(DIGITS);
    for (let digit = 0; digit < DIGITS; digit++) next[digit] = counts[digit * tiles + tile];
    for (let i = tile * TILE; i < end; i++) {
      const key = from.keys[i];
      const place = next[this.digit(key)]++;
      to.keys[place] = key;
      if (movesValues) to.values[place] = from.values[i];
    }
  }
}

export const ITEM_PASS: PassShape = { tile: TILE, range: (tiles) => tiles, Count: CountByItem, Move: MoveByItem };
