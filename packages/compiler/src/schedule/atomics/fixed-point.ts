/**
 * Adds floats into many bins with integer atomics: one for a float32, where its own takes two exchanges and more under
 * contention, and three for a double, in place of a lock.
 *
 * Each bin has a word of scratch memory for every few binades. An amount goes exactly into the words for its size, and a
 * follower adds the words to the bin. What no word holds, such as NaN, goes to the bin as a float.
 */
import {
  atomic,
  builtin,
  constant,
  convert,
  fetchAdd,
  int,
  load,
  named,
  op,
  plus,
  store,
  times,
  when,
} from '../../ir/build.js';
import type { Block, Expr, IrArray, IrKernel, Stmt } from '../../ir/nodes.js';
import { valueType } from '../../ir/types.js';
import { listNames } from '../../loops/context.js';
import type { GpuContext } from '../context.js';
import { DEFAULT_THREADS } from '../direct.js';
import { product } from '../grid.js';
import { launchOver } from '../launch.js';
import type { Scheduled } from '../scheduled.js';
import { type AddToWord, type Digits, DOUBLE_DIGITS, FLOAT_DIGITS } from './digits.js';
import type { AtomicGroup } from './reducible.js';

/** For a bin. Fewer would hold too narrow a range of sizes. */
const FEWEST_WORDS = 8;

interface Sum {
  readonly array: IrArray;
  readonly digits: Digits;
  readonly bins: number;
  /** `count` planes of a word for each bin, so that the cache holds only those of the sizes that occur. */
  readonly planes: IrArray;
  readonly count: number;
}

function addTo({ array, digits, bins, planes, count }: Sum, index: Expr, amount: Expr): Block {
  const head: Stmt[] = [];
  const bin = named('bin', index, head);
  const addToWord: AddToWord = (word, value, into) => {
    const added = named('', value, into);
    const old = fetchAdd('old', planes, plus(times(word, bins), bin), added, into);
    const total = named('', op('add', old, added), into);
    return op('lt', op('and', op('xor', old, total), op('xor', added, total)), int(0));
  };
  const asFloat = (rest: Expr): Stmt => atomic('add', { array, index: bin }, [rest]);
  return [...head, ...digits.add(amount, count, op('below', bin, int(bins)), addToWord, asFloat)];
}

function flush({ array, digits, bins, planes, count }: Sum, bin: Expr): Stmt {
  const type = valueType(array.element);
  const parts = Array.from({ length: count }, (_, word) => {
    const units = convert(load(planes, plus(bin, int(word * bins)), true), type);
    return op('mul', units, constant(type, 2 ** digits.exponentOf(word, count)));
  });
  const head: Stmt[] = [];
  const total = named(
    'total',
    parts.reduce((a, b) => op('add', a, b)),
    head,
  );
  // A bin past the array's end has faulted, and the store is kept from other memory.
  const adding = when(op('ne', total, constant(type, 0)), [store(array, bin, op('add', load(array, bin), total))]);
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
    if (combiner.op !== 'add' || combiner.type === 'u32') return undefined;
    const digits = combiner.type === 'f32' ? FLOAT_DIGITS : DOUBLE_DIGITS;
    if (!this.#sums.has(array)) {
      const bins = memory.capacityOf(array);
      const repaid = eager ? Infinity : updates * product(shape.extent);
      const count = Math.min(digits.mostWords, Math.floor(Math.min(repaid, this.#freeWords) / bins));
      if (count < FEWEST_WORDS) return undefined;
      this.#freeWords -= count * bins;
      const planes: IrArray = {
        name: `${array.name}_words`,
        element: 'i32',
        space: 'global',
        length: int(count * bins),
      };
      this.#sums.set(array, { array, digits, bins, planes, count });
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
    const launch = launchOver(size);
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
