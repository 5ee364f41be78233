/** Values as JavaScript source. */
import { literal } from '../../../compiler/src/targets/js/code.js';

/** Single quotes keep JSON text short. Source maps count the two Unicode separators as line ends. */
export function quote(text: string): string {
  const escaped = JSON.stringify(text)
    .slice(1, -1)
    .replace(/\\.|['\u2028\u2029]/g, (found) => ESCAPES[found] ?? found);
  return `'${escaped}'`;
}

const ESCAPES: Readonly<Record<string, string>> = {
  '\\"': '"',
  "'": "\\'",
  '\u2028': '\\u2028',
  '\u2029': '\\u2029',
};

/** As JSON, but with `Infinity`, `NaN` and −0. Keys are quoted, which keeps them from property manglers. */
export function toSource(value: unknown): string {
  if (typeof value === 'string') return quote(value);
  if (Array.isArray(value)) return `[${value.map(toSource).join(', ')}]`;
  if (typeof value !== 'object' || value === null) return value === undefined ? 'void 0' : literal(value);
  const entries = Object.entries(value).filter(([, each]) => each !== undefined);
  return `{ ${entries.map(([key, each]) => `${quote(key)}: ${toSource(each)}`).join(', ')} }`;
}
