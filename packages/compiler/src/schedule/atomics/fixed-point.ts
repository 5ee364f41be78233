/**
 * Adds floats into many bins with one integer atomic each, where a float's own takes two exchanges, and more under contention.
 *
 * Each bin has a word of scratch memory for every few binades. An amount goes exactly into the word for its size, and a
 * follower adds the words to the bin. What no word holds, such as NaN or a word's overflow, goes to the bin as a float.
 */
import { mapTriple } from '../../../../format/src/contracts/schedule.js';
import {
  assign,
  builtin,
  constant,
  convert,
  declare,
  int,
  load,
  named,
  op,
  plus,
  read,
  store,
  times,
  typedOp,
  variable,
  when,
} from '../../ir/build.js';
import type { Block, Expr, IrArray, IrKernel, Stmt } from '../../ir/nodes.js';
import { listNames } from '../../loops/context.js';
import type { GpuContext } from '../context.js';
import { DEFAULT_THREADS } from '../direct.js';
import { product } from '../grid.js';
import type { Scheduled } from '../scheduled.js';
import type { AtomicGroup } from './reducible.js';

/** An amount then has at most 29 bits, and a word overflows in at most one addition of eight. */
const BINADES = 6;
/** For a bin. The fewest hold sizes from 2^-33 to 2^15, and the most from 2^-93 to 2^51. */
const [FEWEST_WORDS, MOST_WORDS] = [8, 24];
/** A float32 is its significand, as an integer, times two to the power of its exponent's field less this. */
const INTEGER_BIAS = 150;
const BIAS = 127;
const SIGNIFICAND_BITS = 23;

const uint = (value: number): Expr => constant('u32', value);

interface Sum {
  readonly array: IrArray;
  readonly bins: number;
  /** A plane of `bins` words for each size, so that the cache holds only those of the sizes that occur. */
  readonly planes: IrArray;
  readonly count: number;
  /** The exponent's field of the least amount that a word holds. */
  readonly lowest: number;
}

function addTo({ array, bins, planes, count, lowest }: Sum, index: Expr, amount: Expr): Block {
  const [head, inWord]: Stmt[][] = [[], []];
  const bin = named('bin', index, head);
  const bits = named('bits', typedOp('bitcast', 'u32', amount), head);
  const field = op('and', op('shr', bits, uint(SIGNIFICAND_BITS)), uint(255));
  const size = named('size', op('sub', field, uint(lowest)), head);
  const fits = op('and', op('lt', size, uint(BINADES * count)), op('below', bin, int(bins)));

  const plane = named('plane', op('div', size, uint(BINADES)), inWord);
  const start = named('', op('mul', plane, uint(BINADES)), inWord);
  const significand = op('or', op('and', bits, uint(2 ** SIGNIFICAND_BITS - 1)), uint(2 ** SIGNIFICAND_BITS));
  const whole = named('', convert(op('shl', significand, op('sub', size, start)), 'i32'), inWord);
  const signed = named('whole', op('select', op('ge', bits, uint(2 ** 31)), op('neg', whole), whole), inWord);
  const [old, rest] = [variable('old', 'i32'), variable('rest', 'u32', true)];
  const word = plus(times(convert(plane, 'i32'), bins), bin);
  inWord.push({
    kind: 'atomic',
    op: 'add',
    array: planes,
    index: word,
    operands: [signed],
    result: old,
    inBounds: true,
  });

  const total = named('', op('add', read(old), signed), inWord);
  const overflows = op('lt', op('and', op('xor', read(old), total), op('xor', signed, total)), int(0));
  const carryField = op('add', start, uint(lowest - INTEGER_BIAS + 32 + BIAS));
  const carry = op('or', op('and', bits, uint(2 ** 31)), op('shl', carryField, uint(SIGNIFICAND_BITS)));
  const asFloat: Stmt = {
    kind: 'atomic',
    op: 'add',
    array,
    index: bin,
    operands: [typedOp('bitcast', 'f32', read(rest))],
  };
  return [
    ...head,
    declare(rest, bits),
    when(fits, [...inWord, assign(rest, op('select', overflows, carry, uint(0)))]),
    when(op('ne', op('and', read(rest), uint(2 ** 31 - 1)), uint(0)), [asFloat]),
  ];
}

function flush({ array, bins, planes, count, lowest }: Sum, bin: Expr): Stmt {
  const parts = Array.from({ length: count }, (_, plane) => {
    const word = convert(load(planes, plus(bin, int(plane * bins)), true), 'f32');
    return op('mul', word, constant('f32', 2 ** (lowest + BINADES * plane - INTEGER_BIAS)));
  });
  const head: Stmt[] = [];
  const total = named(
    'total',
    parts.reduce((a, b) => op('add', a, b)),
    head,
  );
  // A bin past the array's end has faulted, and the store is kept from other memory.
  const adding = when(op('ne', total, constant('f32', 0)), [store(array, bin, op('add', load(array, bin), total))]);
  return when(op('lt', bin, int(bins)), [...head, adding]);
}

export class FixedPointSums {
  readonly #sums = new Map<IrArray, Sum>();
  #freeWords: number;

  constructor(private readonly context: GpuContext) {
    this.#freeWords = (context.scratchBytes ?? 0) / 4;
  }

  get text(): string | undefined {
    return this.#sums.size > 0 ? `${listNames(this.#sums.keys())} summed as integers in scratch memory` : undefined;
  }

  /** What replaces a target's atomics, if they are float additions and many enough to repay clearing and reading the words. */
  take({ array, combiner, updates }: AtomicGroup): ((index: Expr, amount: Expr) => Block) | undefined {
    const { memory, shape, eager } = this.context;
    if (combiner.type !== 'f32') return undefined;
    if (!this.#sums.has(array)) {
      const bins = memory.factsOf(array)?.capacity ?? Infinity;
      const repaid = eager ? Infinity : updates * product(shape.extent);
      const count = Math.min(MOST_WORDS, Math.floor(Math.min(repaid, this.#freeWords) / bins));
      if (count < FEWEST_WORDS) return undefined;
      this.#freeWords -= count * bins;
      const planes: IrArray = {
        name: `${array.name}_words`,
        element: 'i32',
        space: 'global',
        length: int(count * bins),
      };
      // Amounts just below 1 lie low in their word, where they seldom make it overflow.
      const lowest = BIAS - 3 - BINADES * Math.ceil(0.6 * count);
      this.#sums.set(array, { array, bins, planes, count, lowest });
    }
    return (index, amount) => addTo(this.#sums.get(array)!, index, amount);
  }

  followers(kernel: IrKernel): Scheduled[] {
    const sums = [...this.#sums.values()];
    if (sums.length === 0) return [];
    const threads = Math.min(DEFAULT_THREADS, this.context.device.maxThreads);
    const head: Stmt[] = [];
    const bin = named('bin', plus(times(builtin('workgroupId'), threads), builtin('threadIndex')), head);
    const size = [Math.max(...sums.map(({ bins }) => bins)), 1, 1] as const;
    const launch = { size, localSize: mapTriple(() => 1), start: mapTriple(() => 0), end: size, passes: 1 };
    const tile = [threads, 1, 1] as const;
    return [
      {
        kernel: { ...kernel, body: [...head, ...sums.map((sum) => flush(sum, bin))] },
        workgroupSize: tile,
        tiling: { axes: [0, 1, 2], tile, launch },
        notes: [],
        alternatives: [],
      },
    ];
  }
}
