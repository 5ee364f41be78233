import type { Launch } from '../../../../format/src/formula.js';
import { withItem, type Item } from '../../item.js';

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
