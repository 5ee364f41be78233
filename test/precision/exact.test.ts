import { Kernel } from 'runwide';
import { expect, test } from 'vitest';
import { expectToMatchJavaScript } from '../support/index.js';
import { doublesIn, shortened } from './support.js';

const ITEMS = 256;
const BINOMIAL = [0.25, 0.5, 0.25];

abstract class Filter extends Kernel {
  bytes = Uint8Array.from({ length: ITEMS + 16 }, (_, i) => (i * i * 167) >> 2);
  shorts = Int16Array.from({ length: ITEMS + 16 }, (_, i) => i * 7919);
  rounded = new Uint8ClampedArray(ITEMS);
  cut = new Int32Array(ITEMS);
}

class Binomial extends Filter {
  run() {
    const i = this.getGlobalId();
    let sum = 0;
    for (let y = 0; y < 3; y++) {
      for (let x = 0; x < 3; x++) sum += BINOMIAL[y] * BINOMIAL[x] * this.bytes[i + 3 * y + x];
    }
    this.rounded[i] = sum;
    this.cut[i] = sum > 127.5 ? Math.round(-sum / 2) : Math.abs(sum - this.shorts[i] * 0.125);
  }
}

/** The sum passes 24 bits only as the loop goes on. */
class Outgrows extends Filter {
  run() {
    const i = this.getGlobalId();
    let sum = 0;
    for (let k = 0; k < 12; k++) sum = sum * 2 + this.shorts[i + k] * 0.25;
    this.cut[i] = sum * 4;
  }
}

class LoopsOnData extends Filter {
  run() {
    const i = this.getGlobalId();
    let [sum, weight] = [0, 1];
    for (let k = 0; k < (this.bytes[i] & 15); k++) sum += (weight *= 0.5) * this.shorts[i + k];
    this.cut[i] = sum * 32768;
  }
}

class AlsoKept extends Filter {
  kept = new Float64Array(ITEMS);

  run() {
    const i = this.getGlobalId();
    const mean = (this.bytes[i] + this.bytes[i + 1]) * 0.5;
    this.rounded[i] = mean;
    this.kept[i] = mean / 3;
  }
}

test.each([Binomial, Outgrows, LoopsOnData, AlsoKept])("$name gives JavaScript's values", (Class) =>
  expectToMatchJavaScript(() => new Class(), ITEMS),
);

test.each(['wgsl', 'wasm'] as const)('weights that are powers of two leave no double on %s', async (target) => {
  const { before, after } = await shortened(new Binomial(), [ITEMS], target);
  expect(doublesIn(before)).not.toEqual([]);
  expect(doublesIn(after)).toEqual([]);
});
