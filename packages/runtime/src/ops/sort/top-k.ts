/** Selection by radix: finds the rank of the `k`th key a digit at a time, and then sorts only the keys up to it. */
import { Kernel } from '../../kernel.js';
import type { NumberArray } from '../../types.js';
import {
  Checks,
  isWordArray,
  typeOf,
  type Input,
  type OperationOptions,
  type Typed,
  type WordArray,
} from '../arguments.js';
import { Fill } from '../elementwise/in-place.js';
import { Copy } from '../elementwise/map.js';
import { bitsOf, movable, residentCopy } from '../resident-copy.js';
import { before } from '../scan/form.js';
import { scanSteps } from '../scan/scan.js';
import { spanCount, SpanKernel } from '../scan/spans.js';
import type { Steps } from '../steps.js';
import { DIGIT_BITS, digitOf, DIGITS, orderOf, rankOf, SIGN, type Order } from './order.js';
import { Gather, permutationSteps } from './permutation.js';
import { radixSteps } from './radix.js';

export interface TopKOptions extends OperationOptions {
  /** Takes the least elements, not the greatest. */
  smallest?: boolean;
}

export interface TopK<X extends NumberArray> {
  readonly values: X;
  readonly indexes: Int32Array;
}

interface Selection {
  readonly keys: Int32Array;
  readonly order: Order;
  /** The digits found so far of the last rank to keep. */
  readonly limit: Int32Array;
  /** How many keys have a lesser rank than any with those digits. */
  readonly ahead: Int32Array;
}

class CountCandidates extends Kernel {
  constructor(
    private readonly selection: Selection,
    private readonly counts: Int32Array,
    private readonly shift: number,
  ) {
    super();
  }

  run(): void {
    const { keys, order, limit } = this.selection;
    const rank = rankOf(keys[this.getGlobalId()], order);
    if (((rank ^ limit[0]) >> this.shift) >>> DIGIT_BITS === 0 || this.shift === 32 - DIGIT_BITS) {
      Atomics.add(this.counts, digitOf(rank, this.shift), 1);
    }
  }
}

class PickDigit extends Kernel {
  constructor(
    private readonly selection: Selection,
    private readonly counts: Int32Array,
    private readonly shift: number,
    private readonly k: number,
  ) {
    super();
  }

  run(): void {
    if (this.getGlobalId() !== 0) return;
    const { limit, ahead } = this.selection;
    let seen = ahead[0];
    let digit = 0;
    while (digit < DIGITS - 1 && seen + this.counts[digit] < this.k) seen += this.counts[digit++];
    limit[0] |= digit << this.shift;
    ahead[0] = seen;
  }
}

/** `counts` has each span's keys below the limit, and then each span's keys at it. */
abstract class SelectionKernel extends SpanKernel {
  constructor(
    private readonly selection: Selection,
    protected readonly counts: Int32Array,
  ) {
    super();
  }

  protected visitKept(below: (key: number, i: number) => void, at: (key: number, i: number) => void): void {
    const { keys, order } = this.selection;
    const limit = this.selection.limit[0] ^ SIGN;
    this.visitSpan(keys.length, (i) => {
      const rank = rankOf(keys[i], order) ^ SIGN;
      if (rank < limit) below(keys[i], i);
      else if (rank === limit) at(keys[i], i);
    });
  }
}

class CountKept extends SelectionKernel {
  run(): void {
    let [below, at] = [0, 0];
    this.visitKept(
      () => {
        below++;
      },
      () => {
        at++;
      },
    );
    this.counts[this.getGlobalId()] = below;
    this.counts[this.getGlobalSize() + this.getGlobalId()] = at;
  }
}

class MoveKept extends SelectionKernel {
  constructor(
    selection: Selection,
    counts: Int32Array,
    private readonly kept: Int32Array,
    private readonly indexes: Int32Array,
  ) {
    super(selection, counts);
  }

  private keep(place: number, key: number, i: number): void {
    if (place >= this.kept.length) return;
    this.kept[place] = key;
    this.indexes[place] = i;
  }

  run(): void {
    let below = before(this.counts, this.getGlobalId());
    let at = before(this.counts, this.getGlobalSize() + this.getGlobalId());
    this.visitKept(
      (key, i) => this.keep(below++, key, i),
      (key, i) => this.keep(at++, key, i),
    );
  }
}

function selectSteps(steps: Steps, x: WordArray, k: number, descending: boolean): Int32Array {
  const zeros = (length: number, array = steps.scratch(Int32Array, length)) => {
    steps.run(length, Fill, array, 0);
    return array;
  };
  const selection = { keys: bitsOf(x), order: orderOf(x, descending), limit: zeros(1), ahead: zeros(1) };
  const digits = steps.scratch(Int32Array, DIGITS);
  for (let shift = 32 - DIGIT_BITS; shift >= 0; shift -= DIGIT_BITS) {
    steps.run(x.length, CountCandidates, selection, zeros(DIGITS, digits), shift);
    steps.run(1, PickDigit, selection, digits, shift, k);
  }

  const spans = spanCount(x.length);
  const [counts, kept, indexes] = [2 * spans, k, k].map((length) => steps.scratch(Int32Array, length));
  steps.run(spans, CountKept, selection, counts);
  scanSteps(steps, counts, counts);
  steps.run(spans, MoveKept, selection, counts, kept, indexes);
  radixSteps(steps, kept, indexes, selection.order);
  return indexes;
}

/** The `k` greatest elements and their indexes, the greatest first. Ties give the first indexes, and NaN is greatest. */
export async function topK<X extends Input>(given: X, k: number, options: TopKOptions = {}): Promise<TopK<Typed<X>>> {
  const check = new Checks('topK', options, ['smallest']);
  const { smallest = false } = options;
  const { x } = check.arrays({ x: given });
  check.counts({ k });
  check.booleans({ smallest });
  if (k > x.length) check.fail(`k is ${k} but x has length ${x.length}`);
  const result = { values: new (typeOf(x))(k), indexes: new Int32Array(k) };
  await check.run((steps) => {
    const keys = residentCopy(steps, x);
    const indexes = isWordArray(keys)
      ? selectSteps(steps, keys, k, !smallest)
      : permutationSteps(steps, keys, !smallest);
    steps.run(k, Gather, movable(keys), indexes, movable(result.values));
    steps.run(k, Copy, indexes, result.indexes);
  });
  return result;
}
