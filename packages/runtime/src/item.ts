/** The item that `run()` stands for while it runs as plain JavaScript. */
import type { Launch } from '../../format/src/formula.js';
import { KernelError } from './errors.js';

export interface Item {
  readonly launch: Launch;
  readonly id: [number, number, number];
  pass: number;
}

let current: Item | undefined;

export function currentItem(): Item {
  if (current) return current;
  throw new KernelError('unsupported', 'Ids and sizes exist only while a kernel runs. Call execute(), not run().');
}

/** Runs `work`, which must not await, with `item` as the current one. */
export function withItem<T>(item: Item, work: () => T): T {
  const outer = current;
  current = item;
  try {
    return work();
  } finally {
    current = outer;
  }
}
