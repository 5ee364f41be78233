/** A suite's results as Markdown. */
import type { SuiteRun } from './schedule.js';
import type { Measurement, Target } from './suite.js';

type Cells = readonly string[];

function table(head: Cells, body: readonly Cells[], textColumns = 1): string {
  if (body.length === 0) return '';
  const rule = head.map((_, column) => (column < textColumns ? '---' : '--:'));
  return [head, rule, ...body].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function formatNumber(value: number): string {
  return value.toLocaleString('en-US', value >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 });
}

function targetCells<Results>(work: string, target: Target<Results>, results: Results): Cells {
  const { label, atLeast = -Infinity, atMost = Infinity, unit = '×' } = target;
  const show = (value: number) => formatNumber(unit === '%' ? value * 100 : value) + unit;
  const bounds = [atLeast > -Infinity && `≥ ${show(atLeast)}`, atMost < Infinity && `≤ ${show(atMost)}`];
  const value = target.value(results);
  const verdict = value >= atLeast && value <= atMost ? 'met' : '**missed**';
  const measured = Number.isNaN(value) ? ['', 'not measured'] : [show(value), verdict];
  return [work, label, bounds.filter(Boolean).join(', '), ...measured];
}

function targetTable({ suite, rows, results }: SuiteRun): string {
  const body = [
    ...rows.flatMap(({ name, targets = [] }) => targets.map((target) => targetCells(name, target, results[name]))),
    ...(suite.targets ?? []).map((target) => targetCells('all', target, results)),
  ];
  return table(['Work', 'Measure', 'Target', 'Result', 'Verdict'], body, 2);
}

function contenderTable({ rows, results, failures }: SuiteRun, title: string, pick: (m: Measurement) => number) {
  const failed = (row: string, name: string) => failures.some((each) => each.row === row && each.contender === name);
  const contenders = [...new Set(rows.flatMap((row) => Object.keys(row.contenders)))].filter((name) =>
    rows.some((row) => results[row.name][name] ?? failed(row.name, name)),
  );
  const cell = (row: string, name: string) => {
    const measurement = results[row][name];
    if (measurement) return formatNumber(pick(measurement));
    return failed(row, name) ? 'failed' : '';
  };
  const body = rows.map((row) => [row.name, ...contenders.map((name) => cell(row.name, name))]);
  return table([title, ...contenders], body);
}

export function formatSuite(run: SuiteRun): string {
  const details = [
    contenderTable(run, 'Set-up and first run, ms', ({ firstMs }) => firstMs),
    contenderTable(run, 'Peak memory of the process so far, MiB', ({ peakBytes }) => peakBytes / 2 ** 20),
  ];
  const parts = [
    `### ${run.suite.title}`,
    contenderTable(run, 'Steady state, ms', ({ ms }) => ms),
    targetTable(run),
    run.failures
      .map(({ row, contender, error }) => `- ${contender} failed on ${row}: ${error.split('\n')[0]}`)
      .join('\n'),
    '<details><summary>First runs and memory</summary>',
    ...details,
    '</details>',
  ];
  return parts.filter(Boolean).join('\n\n');
}
