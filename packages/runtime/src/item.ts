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

/** Runs a launch's items in order, through a kernel's own source. */
export function runItems(kernel: { run(): void }, launch: Launch, afterPass?: (pass: number) => void): void {
  const { start, end } = launch;
  const item: Item = { launch, id: [0, 0, 0], pass: 0 };
  const { id } = item;
  withItem(item, () => {
    for (; item.pass < launch.passes; item.pass++) {
      for (id[2] = start[2]; id[2] < end[2]; id[2]++) {
        for (id[1] = start[1]; id[1] < end[1]; id[1]++) runRow(kernel, id, start[0], end[0]);
      }
      afterPass?.(item.pass);
    }
  });
}

function runRow(kernel: { run(): void }, id: Item['id'], first: number, end: number): void {
  for (let x = first; x < end; x++) {
    id[0] = x;
    kernel.run();
  }
}
