import type { Diagnostic, SourceLocation } from './diagnostic.js';

/** A minified line can be megabytes long. */
const FRAME_WIDTH = 120;

function formatPlace({ file, line, column }: SourceLocation): string {
  return `${file}:${line}:${column + 1}`;
}

/** What follows for the kernel, or nothing for a mere warning. */
export function consequence({ kernel, severity }: Diagnostic): string | undefined {
  return kernel && severity === 'error' ? `${kernel} can only run as plain JavaScript, on one thread.` : undefined;
}

function codeFrame({ line, column, length, lineText }: SourceLocation): string[] {
  const from = column + length > FRAME_WIDTH ? Math.max(0, column - FRAME_WIDTH / 4) : 0;
  const text = lineText.slice(from, from + FRAME_WIDTH);
  const indent = text.slice(0, column - from).replace(/[^\t]/g, ' ');
  const underline = '~'.repeat(Math.max(1, Math.min(length, text.length - indent.length)));
  return [`${line} | ${text}`, `${' '.repeat(String(line).length)} | ${indent}${underline}`];
}

/** The place, the message, a code frame, the call chain and the fix, for a terminal. */
export function formatDiagnostic(diagnostic: Diagnostic, severity = diagnostic.severity): string {
  const { code, message, fix, location, chain } = diagnostic;
  const details = [
    ...codeFrame(location),
    ...chain.map((step) => `called from ${step.caller} (${formatPlace(step.location)})`),
    consequence(diagnostic),
    `Fix: ${fix}`,
  ];
  const body = details.filter((detail) => detail !== undefined).map((detail) => `  ${detail}`);
  return [`${formatPlace(location)}: ${severity} ${code}: ${message}`, ...body].join('\n');
}

/** One sentence, for the report of a kernel that runs as plain JavaScript. */
export function asSentence({ code, message, location }: Diagnostic): string {
  return `${message.replace(/\.$/, '')} (${code} at ${formatPlace(location)}).`;
}
