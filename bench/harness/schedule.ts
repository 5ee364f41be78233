/** Runs a suite's contenders, one process at a time. */
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { Busywork } from './clocks.js';
import type { Measurement, Row, Suite, SuiteResults } from './suite.js';

export interface Job {
  readonly suiteUrl: string;
  readonly contender: string;
  readonly rows: readonly string[];
  readonly small: boolean;
}

export type Outcome = { row: string; measurement: Measurement } | { row: string; error: string };

export type Message = Outcome | { isTiming: boolean };

export interface Failure {
  readonly row: string;
  readonly contender: string;
  readonly error: string;
}

export interface Selection {
  readonly small: boolean;
  readonly rows: RegExp;
  readonly contenders: RegExp;
}

export interface SuiteRun {
  readonly suite: Suite;
  readonly rows: readonly Row[];
  readonly results: SuiteResults;
  readonly failures: readonly Failure[];
  readonly seconds: number;
}

const PROCESS_LIMIT_MS = 600_000;

function planJobs(suiteUrl: string, rows: readonly Row[], { contenders, small }: Selection): Job[] {
  const shared = rows.filter((row) => !row.isolated);
  const isolated = rows.flatMap((row) => Array<Row[]>(row.isolated ? (row.processes ?? 1) : 0).fill([row]));
  const groups = [shared, ...isolated];
  return groups.flatMap((group) =>
    [...new Set(group.flatMap((row) => Object.keys(row.contenders)))]
      .filter((contender) => contenders.test(contender))
      .map((contender) => ({
        suiteUrl,
        contender,
        small,
        rows: group.filter((row) => contender in row.contenders).map((row) => row.name),
      })),
  );
}

async function runJob(
  job: Job,
  deadline: number,
  busywork: Busywork | undefined,
  environment: Readonly<Record<string, string>> = {},
): Promise<Outcome[]> {
  const child = fork(new URL('contender-process.js', import.meta.url), [JSON.stringify(job)], {
    env: { ...process.env, ...environment },
    execArgv: ['--expose-gc'],
    // The standard output holds only the report.
    stdio: ['ignore', 2, 2, 'ipc'],
    serialization: 'advanced',
    timeout: Math.ceil(Math.min(PROCESS_LIMIT_MS, Math.max(1, deadline - performance.now()))),
    killSignal: 'SIGKILL',
  });
  busywork?.set(true);
  const outcomes = new Map<string, Outcome>();
  child.on('message', (outcome: Message) => {
    if ('isTiming' in outcome) return busywork?.set(!outcome.isTiming);
    outcomes.set(outcome.row, outcome);
    const said = 'error' in outcome ? outcome.error : `${outcome.measurement.ms.toPrecision(4)} ms`;
    console.error(`${outcome.row} | ${job.contender} | ${said}`);
  });
  const [code, signal] = await once(child, 'close');
  busywork?.set(false);
  if (performance.now() >= deadline) return [...outcomes.values()];
  return job.rows.map((row) => outcomes.get(row) ?? { row, error: `its process ended with ${signal ?? code}` });
}

/** What has not finished within `limit` seconds is left unmeasured. */
export async function runSuite(suite: Suite, suiteUrl: string, selection: Selection, limit: number): Promise<SuiteRun> {
  const start = performance.now();
  const deadline = start + limit * 1000;
  const rows = suite.rows(selection.small).filter((row) => selection.rows.test(row.name));
  const results = Object.fromEntries(rows.map((row) => [row.name, {} as Record<string, Measurement>]));
  const measurements: Record<string, Measurement[]> = {};
  const failures: Failure[] = [];
  const busywork = suite.keepsGpuBusy ? await Busywork.open() : undefined;
  for (const job of planJobs(suiteUrl, rows, selection)) {
    if (performance.now() >= deadline) break;
    for (const outcome of await runJob(job, deadline, busywork, suite.environments?.[job.contender])) {
      if ('error' in outcome) {
        failures.push({ ...outcome, contender: job.contender });
        continue;
      }
      const all = (measurements[`${outcome.row} | ${job.contender}`] ??= []);
      all.push(outcome.measurement);
      results[outcome.row][job.contender] = all.sort((a, b) => a.ms - b.ms)[all.length >> 1];
    }
  }
  return { suite, rows, results, failures, seconds: (performance.now() - start) / 1000 };
}
