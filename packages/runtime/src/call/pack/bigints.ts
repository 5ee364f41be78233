/** The BigInts of lists and records, as three words each. */
import { BIGINT_FLAGS } from '../../../../format/src/tree/columns.js';
import { describe } from '../../describe.js';
import type { NumberArray } from '../../types.js';
import type { Packing } from './packing.js';
import type { Fields, Table } from './tables.js';

export function wordsOfBigInts(packing: Packing, input: number, { items, name }: Table): Int32Array {
  const words = new Int32Array(3 * items.length);
  for (let i = 0; i < items.length; i++) {
    const item = items[i];
    if (typeof item === 'bigint') {
      const fits = item >> 64n === (item < 0n ? -1n : 0n);
      words[3 * i] = Number(BigInt.asIntN(32, item >> 32n));
      words[3 * i + 1] = Number(BigInt.asIntN(32, item));
      words[3 * i + 2] = (item < 0n ? BIGINT_FLAGS.negative : 0) | (fits ? 0 : BIGINT_FLAGS.inexact);
    } else if (item === undefined && !packing.use(input).read) words[3 * i + 2] = BIGINT_FLAGS.absent;
    else throw packing.error(name(i), `must be a BigInt, not ${describe(item)}.`);
  }
  return words;
}

/** Arranges for those that the kernel changes to go back after the call. */
export function returnBigInts(packing: Packing, input: number, table: Table, words: NumberArray): void {
  const [began, sent, holders] = [performance.now(), words.slice(), table.holders()];
  packing.copied([input], began, words.byteLength, () =>
    holders.forEach(([holder, key], i) => {
      const [high, low, flags] = words.subarray(3 * i, 3 * i + 3);
      if (high === sent[3 * i] && low === sent[3 * i + 1] && flags === sent[3 * i + 2]) return;
      const bits = (BigInt(high >>> 0) << 32n) | BigInt(low >>> 0);
      (holder as Fields)[key] = flags & BIGINT_FLAGS.negative ? bits - (1n << 64n) : bits;
    }),
  );
}
