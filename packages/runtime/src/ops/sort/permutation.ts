/** Sorts elements that are not 32 bits wide, by sorting their indexes. */
import { Kernel } from '../../kernel.js';
import type { NumberArray } from '../../types.js';
import { isWordArray, typeOf } from '../arguments.js';
import { Copy } from '../elementwise/map.js';
import { bitsOf, movable, moveStep } from '../resident-copy.js';
import type { Steps } from '../steps.js';
import { INFINITY_HIGH, MAGNITUDE, orderOf, SIGN } from './order.js';
import { radixSteps } from './radix.js';

class Identity extends Kernel {
  constructor(private readonly out: Int32Array) {
    super();
  }

  run(): void {
    this.out[this.getGlobalId()] = this.getGlobalId();
  }
}

export class Gather extends Kernel {
  constructor(
    private readonly x: NumberArray,
    private readonly indexes: Int32Array,
    private readonly out: NumberArray,
  ) {
    super();
  }

  run(): void {
    const i = this.getGlobalId();
    this.out[i] = this.x[this.indexes[i]];
  }
}

/** One word of each double's rank, whose unsigned order is that of the doubles, with NaN last. */
class GatherRankWords extends Kernel {
  constructor(
    private readonly words: Int32Array,
    private readonly indexes: Int32Array,
    private readonly out: Int32Array,
    private readonly wantsHigh: boolean,
  ) {
    super();
  }

  run(): void {
    const i = this.getGlobalId();
    const low = this.words[2 * this.indexes[i]];
    const high = this.words[2 * this.indexes[i] + 1];
    const isNaN = ((high & MAGNITUDE) | (low === 0 ? 0 : 1)) > INFINITY_HIGH;
    const rank = this.wantsHigh ? high ^ ((high >> 31) | SIGN) : low ^ (high >> 31);
    this.out[i] = isNaN ? -1 : rank;
  }
}

/** Adds the steps that find the indexes of the keys in their stable sorted order. */
export function permutationSteps(steps: Steps, keys: NumberArray, descending: boolean): Int32Array {
  const { length } = keys;
  const indexes = steps.scratch(Int32Array, length);
  const words = steps.scratch(Int32Array, length);
  steps.run(length, Identity, indexes);
  if (keys.BYTES_PER_ELEMENT === 8) {
    for (const wantsHigh of [false, true]) {
      steps.run(length, GatherRankWords, bitsOf(keys), indexes, words, wantsHigh);
      radixSteps(steps, words, indexes, orderOf(new Uint32Array(), descending));
    }
  } else {
    steps.run(length, Copy, movable(keys), words);
    radixSteps(steps, words, indexes, orderOf(isWordArray(keys) ? keys : words, descending));
  }
  return indexes;
}

export function permuteSteps(steps: Steps, array: NumberArray, indexes: Int32Array): void {
  const elements = movable(array);
  const moved = steps.scratch(typeOf(elements), array.length);
  steps.run(array.length, Gather, elements, indexes, moved);
  moveStep(steps, moved, elements);
}
