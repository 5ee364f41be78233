/** Results as Markdown. */
import { isMet, type SuiteRecord, type Verdict } from './results.js';
import type { Measurement } from './suite.js';

type Cells = readonly string[];

function table(head: Cells, body: readonly Cells[], textColumns = 1): string {
  if (body.length === 0) return '';
  const rule = head.map((_, column) => (column < textColumns ? '---' : '--:'));
  return [head, rule, ...body].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function paragraphs(...parts: (string | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

function formatNumber(value: number): string {
  return value.toLocaleString('en-US', value >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 });
}

function verdictCells(verdict: Verdict): Cells {
  const { work, label, value, atLeast, atMost, unit = '×' } = verdict;
  const show = (number: number) => formatNumber(unit === '%' ? number * 100 : number) + unit;
  const bounds = [atLeast !== undefined && `≥ ${show(atLeast)}`, atMost !== undefined && `≤ ${show(atMost)}`];
  const target = bounds.filter(Boolean).join(', ');
  if (value === null) return [work, label, target, '', 'not measured'];
  return [work, label, target, show(value), target && (isMet(verdict) ? 'met' : '**missed**')];
}

export function verdictTable(verdicts: readonly Verdict[]): string {
  return table(['Work', 'Measure', 'Target', 'Result', 'Verdict'], verdicts.map(verdictCells), 2);
}

export function contenderTable(record: SuiteRecord, title: string, pick: (measurement: Measurement) => number): string {
  const cell = (row: string, name: string) => {
    const measurement = record.results[row][name];
    if (measurement) return formatNumber(pick(measurement));
    return record.failures.some((failure) => failure.row === row && failure.contender === name) ? 'failed' : '';
  };
  const rows = Object.keys(record.results);
  const contenders = record.contenders.filter((name) => rows.some((row) => cell(row, name)));
  const body = rows.map((row) => [row, ...contenders.map((name) => cell(row, name))]);
  return table([title, ...contenders], body);
}

export function formatSuite(record: SuiteRecord): string {
  const { name, title, note, machine, verdicts, failures } = record;
  return paragraphs(
    `### ${title}`,
    note,
    contenderTable(record, 'Steady state, ms', ({ ms }) => ms),
    verdictTable(verdicts),
    failures.map(({ row, contender, error }) => `- ${contender} failed on ${row}: ${error.split('\n')[0]}`).join('\n'),
    contenderTable(record, 'Set-up and first run, ms', ({ firstMs }) => firstMs),
    contenderTable(record, 'Peak memory of the process so far, MiB', ({ peakBytes }) => peakBytes / 2 ** 20),
    `Measured by \`npm run bench -- ${name}\` on ${machine}.`,
  );
}

/** How many targets each suite met. */
export function formatSummary(records: readonly SuiteRecord[]): string {
  const body = records.map(({ title, verdicts }) => {
    const targets = verdicts.filter(({ atLeast, atMost }) => atLeast !== undefined || atMost !== undefined);
    const met = targets.filter(isMet).length;
    const unmeasured = targets.filter(({ value }) => value === null).length;
    return [title, ...[met, targets.length - met - unmeasured, unmeasured].map(String)];
  });
  return table(['Targets', 'Met', 'Missed', 'Not measured'], body);
}
