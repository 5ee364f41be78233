/** A sweep's figures, read back as one cell for each kernel and size. */
import type { SuiteResults } from '../harness/suite.js';
import { BACKENDS, predictionKey, timeKey } from './sweep.js';

export const CONTENDER = 'whole sweep';
/** What `auto` may add to any call. */
const ALLOWANCE_MS = 0.002;

export interface Cell {
  readonly kernel: string;
  readonly items: number;
  readonly auto: number;
  /** The back ends that were measured. */
  readonly timings: readonly { backend: string; time: number; predicted: number }[];
}

export function cellsOf(results: SuiteResults): Cell[] {
  return Object.entries(results).flatMap(([kernel, row]) => {
    const figures = row[CONTENDER]?.figures ?? {};
    const sizes = Object.keys(figures).flatMap((key) => (key.startsWith('auto ') ? [Number(key.slice(5))] : []));
    return sizes.map((items) => ({
      kernel,
      items,
      auto: figures[timeKey('auto', items)],
      timings: BACKENDS.filter((backend) => timeKey(backend, items) in figures).map((backend) => ({
        backend,
        time: figures[timeKey(backend, items)],
        predicted: figures[predictionKey(backend, items)],
      })),
    }));
  });
}

export function fastestOf({ timings }: Cell) {
  return timings.reduce((best, timing) => (timing.time < best.time ? timing : best));
}

/** The time under `auto` over that of the best back end. */
export function lossOf(cell: Cell): number {
  return (cell.auto - ALLOWANCE_MS) / fastestOf(cell).time;
}

/** The factor by which each prediction missed, either way. */
export function missesOf({ timings }: Cell): number[] {
  return timings.map(({ time, predicted }) => Math.max(time / predicted, predicted / time));
}

export function cellTable(cells: readonly Cell[]): string {
  const show = (time: number) => String(Number(time.toPrecision(3)));
  const lines = cells.map((cell) => {
    const timed = BACKENDS.map((backend) => cell.timings.find((timing) => timing.backend === backend));
    const times = timed.map((timing) => (timing ? `${show(timing.time)} (${show(timing.predicted)})` : ''));
    return [cell.kernel, `2^${Math.log2(cell.items)}`, ...times, show(cell.auto), Math.max(1, lossOf(cell)).toFixed(2)];
  });
  const head = [
    'Kernel',
    'Items',
    ...BACKENDS.map((backend) => `${backend}, ms (predicted)`),
    'auto, ms',
    'Over the best',
  ];
  const rule = head.map((_, column) => (column === 0 ? '---' : '--:'));
  return [head, rule, ...lines].map((line) => `| ${line.join(' | ')} |\n`).join('');
}
