import { CATALOGUE, type Reason } from './catalogue.js';

export interface SourceLocation {
  /** Relative to the project's root. */
  file: string;
  /** From 1. */
  line: number;
  /** From 0, in UTF-16 units. */
  column: number;
  /** How much of `lineText` to underline. */
  length: number;
  lineText: string;
}

export interface CallStep {
  /** The function that makes the call. */
  caller: string;
  location: SourceLocation;
}

export interface Diagnostic {
  /** Such as `RW301`. It never changes its meaning. */
  code: string;
  /** An error stops the kernel's conversion, so that it runs as plain JavaScript. A warning does not. */
  severity: 'error' | 'warning';
  /** The kernel class's name. Absent where no kernel could be found. */
  kernel?: string;
  message: string;
  fix: string;
  location: SourceLocation;
  /** The calls that lead here, from the nearest back to `run()`. */
  chain: CallStep[];
}

/** A diagnostic before it has words. */
export interface Finding {
  readonly reason: Reason;
  readonly subject: string;
  readonly location: SourceLocation;
  readonly chain: CallStep[];
}

export function toDiagnostic(kernel: string | undefined, { reason, subject, location, chain }: Finding): Diagnostic {
  const entry = CATALOGUE[reason];
  const severity = entry.advisory ? 'warning' : 'error';
  const fix = typeof entry.fix === 'string' ? entry.fix : entry.fix(subject);
  return { code: entry.code, severity, kernel, message: entry.message(subject), fix, location, chain };
}

/** Keeps the first report of each fault: a helper that is used twice is still wrong once. */
export function withoutRepeats(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const seen = new Set<string>();
  return diagnostics.filter(({ kernel, message, location }) => {
    const key = JSON.stringify([kernel, message, location.file, location.line, location.column]);
    return !seen.has(key) && seen.add(key);
  });
}
