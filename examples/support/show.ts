/** What the examples share: a switch for small sizes, a check, and a printout of where the time went. */
import assert from 'node:assert/strict';
import { Profile, type Report } from 'runwide';

/** `--small` asks for sizes that a software adapter finishes in a moment. */
export const small = process.argv.includes('--small');

export interface Shown {
  readonly title: string;
  readonly reports: readonly Report[];
}

/** All that has been shown, for the tour's table. */
export const shown: Shown[] = [];

export function count(n: number): string {
  return n.toLocaleString('en-US');
}

/** Throws unless the two agree, relative to the larger of `want` and 1. */
export function assertClose(got: number, want: number, tolerance: number, what: string): void {
  assert(Math.abs(got - want) <= tolerance * Math.max(1, Math.abs(want)), `${what} is ${got}, not ${want}`);
}

/** Prints where the last call ran and why, and the steps of all the calls. */
export function show(title: string, reports: readonly Report[]): void {
  const { backend, reason } = reports[reports.length - 1];
  shown.push({ title, reports });
  const profile = reports.reduce((total, report) => total.add(report), new Profile());
  console.log(`\n== ${title}\nRan on ${backend}. ${reason}\n\n${profile}`);
}
