import type { Diagnostic } from '../../../compiler/src/diagnostics/diagnostic.js';
import { formatDiagnostic } from '../../../compiler/src/diagnostics/format.js';

export interface PluginOptions {
  /** Fails the build on a kernel that cannot be converted. By default it warns, and the kernel runs as plain JavaScript. */
  strict?: boolean;
}

export function checkOptions(options: PluginOptions): void {
  for (const [key, value] of Object.entries(options)) {
    if (key !== 'strict') throw new TypeError(`The runwide plugin has no option \`${key}\`. It has \`strict\`.`);
    if (value !== undefined && typeof value !== 'boolean')
      throw new TypeError("The runwide plugin's option `strict` must be true or false.");
  }
}

/** Splits diagnostics into those that fail the build and those that do not. */
export function bySeverity(
  diagnostics: readonly Diagnostic[],
  { strict }: PluginOptions,
): { errors: Diagnostic[]; warnings: Diagnostic[] } {
  const fails = ({ severity }: Diagnostic): boolean => !!strict && severity === 'error';
  return { errors: diagnostics.filter(fails), warnings: diagnostics.filter((each) => !fails(each)) };
}

/** Passes each warning to `warn`, and gives the text of the errors, which is empty if the build may go on. */
export function report(
  diagnostics: readonly Diagnostic[],
  options: PluginOptions,
  warn: (text: string) => void,
): string {
  const { errors, warnings } = bySeverity(diagnostics, options);
  for (const warning of warnings) warn(formatDiagnostic(warning, 'warning'));
  return errors.map((error) => formatDiagnostic(error)).join('\n\n');
}
