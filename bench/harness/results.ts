/** What a run of one suite leaves behind: plain data, from which the report and the docs are written. */
import type { Failure, SuiteRun } from './schedule.js';
import type { SuiteResults, Target } from './suite.js';

export interface Verdict extends Omit<Target<unknown>, 'value'> {
  readonly work: string;
  /** `null` if something that it needs was not measured. */
  readonly value: number | null;
}

export interface SuiteRecord {
  readonly name: string;
  readonly title: string;
  readonly note?: string;
  readonly machine: string;
  readonly seconds: number;
  readonly contenders: readonly string[];
  readonly results: SuiteResults;
  readonly verdicts: readonly Verdict[];
  readonly failures: readonly Failure[];
  /** Charts and the like, by file name. */
  readonly files: Readonly<Record<string, string>>;
}

function judge<Results>(work: string, target: Target<Results>, results: Results): Verdict {
  const value = target.value(results);
  return { ...target, work, value: Number.isFinite(value) ? value : null };
}

export function isMet({ value, atLeast = -Infinity, atMost = Infinity }: Verdict): boolean {
  return value !== null && value >= atLeast && value <= atMost;
}

export function isMissed(verdict: Verdict): boolean {
  return verdict.value !== null && !isMet(verdict);
}

export function recordOf(name: string, machine: string, run: SuiteRun): SuiteRecord {
  const { suite, rows, results, failures, seconds } = run;
  const contenders = [...new Set(rows.flatMap((row) => Object.keys(row.contenders)))];
  const verdicts = [
    ...rows.flatMap((row) => (row.targets ?? []).map((target) => judge(row.name, target, results[row.name]))),
    ...(suite.targets ?? []).map((target) => judge('all', target, results)),
  ];
  const files = suite.files?.(results) ?? {};
  return {
    name,
    title: suite.title,
    note: suite.note,
    machine,
    seconds,
    contenders,
    results,
    verdicts,
    failures,
    files,
  };
}
