import type { RowResults, Target } from './suite.js';

/** The time of the fastest of these contenders, or `NaN` unless all were measured. */
export function timeOf(results: RowResults | undefined, contenders: string | readonly string[]): number {
  return Math.min(...[contenders].flat().map((name) => results?.[name]?.ms ?? NaN));
}

function describe(contenders: string | readonly string[]): string {
  return typeof contenders === 'string' ? contenders : `the fastest of ${contenders.join(', ')}`;
}

/** `ours` is at least `factor` times as fast as the fastest of the others. */
export function faster(ours: string, others: string | readonly string[], factor: number): Target<RowResults> {
  return {
    label: `speed of ${ours} over ${describe(others)}`,
    value: (results) => timeOf(results, others) / timeOf(results, ours),
    atLeast: factor,
  };
}

/** `ours` reaches this fraction of the rate of the fastest of the others. */
export function reaches(ours: string, others: string | readonly string[], fraction: number): Target<RowResults> {
  return { ...faster(ours, others, fraction), label: `rate of ${ours} against ${describe(others)}`, unit: '%' };
}

/** `ours` takes at most `factor` times as long as the fastest of the others. */
export function within(ours: string, others: string | readonly string[], factor: number): Target<RowResults> {
  return {
    label: `time of ${ours} over ${describe(others)}`,
    value: (results) => timeOf(results, ours) / timeOf(results, others),
    atMost: factor,
  };
}

/** A bound on one of the `figures` that a trial reports. */
export function figure(
  contender: string,
  name: string,
  bounds: Pick<Target<RowResults>, 'atLeast' | 'atMost' | 'unit'>,
): Target<RowResults> {
  return { label: `${contender}: ${name}`, value: (results) => results[contender]?.figures[name] ?? NaN, ...bounds };
}
