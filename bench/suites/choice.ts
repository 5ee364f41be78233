/** How close `auto` comes to the best back end in the steady state, and `explain` to the measured times. */
import { cellsOf, cellTable, CONTENDER, lossOf, missesOf } from '../choice/cells.js';
import { chartOf } from '../choice/chart.js';
import { sweep } from '../choice/sweep.js';
import { WORKLOADS } from '../choice/workloads.js';
import { row, type Suite } from '../harness/suite.js';

const POWERS = [6, 8, 10, 12, 14, 16, 18, 20, 22, 26];

function share(values: readonly number[], most: number): number {
  return values.filter((value) => value <= most).length / values.length;
}

export default {
  title: 'The choice of back end',
  seconds: 80,
  note: [
    'Each kernel runs at sizes from 2^6 to 2^26 items, and each call is awaited. At each size `auto` first runs',
    'until 8 calls and 0.1 s have gone by with no change of back end and no compilation, but stops after 16 calls and 0.5 s.',
    'The contenders then take turns at blocks of calls. `auto` and those within 2× of the best keep their best of up to 16 (fewer for slow calls),',
    'and the others the better of two. `explain` predicts the times.',
    'A back end is left out of larger sizes once it is 3× behind and takes 20 ms. `auto` is allowed 2 µs a call.',
    'The times below are those of whole sweeps; `bench/results/choice-cells.md` has every cell.',
  ].join('\n'),
  rows(small) {
    const sizes = (small ? POWERS.slice(0, 4) : POWERS).map((power) => 2 ** power);
    return Object.entries(WORKLOADS).map(([name, workload]) => {
      let figures = {};
      const run = async () => (figures = await sweep(workload, sizes, small ? 0.1 : 1));
      // The sweep checks the result at each size.
      const trial = { run, once: true, figures: () => figures, result() {} };
      return row({ name, data() {}, check() {}, contenders: { [CONTENDER]: () => trial } });
    });
  },
  targets: [
    {
      label: 'cells where auto is within 1.15× of the best back end',
      value: (results) => share(cellsOf(results).map(lossOf), 1.15),
      atLeast: 0.95,
      unit: '%',
    },
    {
      label: 'time of auto over the best back end, in the worst cell',
      value: (results) =>
        cellsOf(results)
          .map(lossOf)
          .sort((a, b) => b - a)[0] ?? NaN,
      atMost: 2,
    },
    {
      label: 'predictions of explain within 2× of the measured time',
      value: (results) => share(cellsOf(results).flatMap(missesOf), 2),
      atLeast: 0.9,
      unit: '%',
    },
  ],
  files: (results) => ({ 'choice.svg': chartOf(cellsOf(results)), 'choice-cells.md': cellTable(cellsOf(results)) }),
} satisfies Suite;
