/**
 * The tables of a page that is otherwise written by hand. Each stands between two comments, of which the first says
 * what it shows: `<!-- times SUITE /ROWS/ CONTENDER; CONTENDER -->`, `<!-- targets SUITE /ROWS/ -->` or `<!-- misses -->`.
 */
import { contenderTable, verdictTable } from './report.js';
import { isMissed, type SuiteRecord, type Verdict } from './results.js';

const EXCERPT = /(<!-- (times|targets|misses)(?: (\S+) \/(.*)\/)?(.*) -->)[^]*?(<!-- end -->)/g;

function narrowed(record: SuiteRecord, rows: RegExp, contenders: string): SuiteRecord {
  return {
    ...record,
    contenders: contenders.split(';').map((name) => name.trim()),
    results: Object.fromEntries(Object.entries(record.results).filter(([row]) => rows.test(row))),
    verdicts: record.verdicts.filter(({ work, label }) => rows.test(`${work}: ${label}`)),
  };
}

const gapOf = ({ value, atMost = Infinity, atLeast = 0 }: Verdict): number =>
  Math.max(value! / atMost, atLeast / value!);

/** The target that a suite misses by most, if any, with the number of its misses. */
function widestMiss({ name, verdicts }: SuiteRecord): Verdict[] {
  const misses = verdicts.filter(isMissed).sort((a, b) => gapOf(b) - gapOf(a));
  const targets = verdicts.filter(({ atMost, atLeast }) => (atMost ?? atLeast) !== undefined);
  return misses
    .slice(0, 1)
    .map((miss) => ({ ...miss, work: `\`${name}\`, ${misses.length} of ${targets.length}: ${miss.work}` }));
}

export function fillExcerpts(page: string, records: readonly SuiteRecord[]): string {
  function tableOf(kind: string, suite: string, rows: string, contenders: string): string {
    if (kind === 'misses') return verdictTable(records.flatMap(widestMiss));
    const record = records.find(({ name }) => name === suite);
    if (!record) throw new Error(`The page shows the suite "${suite}", which has no published results.`);
    const part = narrowed(record, new RegExp(rows), contenders);
    return kind === 'times' ? contenderTable(part, 'Milliseconds', ({ ms }) => ms) : verdictTable(part.verdicts);
  }
  return page.replace(
    EXCERPT,
    (_, opening, kind, suite, rows, contenders, closing) =>
      `${opening}\n\n${tableOf(kind, suite, rows, contenders)}\n\n${closing}`,
  );
}
