/** Pieces of JavaScript text. */
import type { Site } from '../../ir/nodes.js';

export interface Line {
  readonly text: string;
  /** Levels of indentation; default 0. */
  readonly depth?: number;
  readonly site?: Site;
}

export function braces(opening: string, inside: readonly Line[], closing = '}', site?: Site): Line[] {
  return [{ text: opening, site }, ...indent(inside), { text: closing }];
}

export function indent(lines: readonly Line[]): Line[] {
  return lines.map((line) => ({ ...line, depth: (line.depth ?? 0) + 1 }));
}

/** An expression. A `loose` one needs parentheses to be an operand. */
export interface Code {
  readonly text: string;
  readonly loose?: boolean;
}

export function operand({ text, loose }: Code): string {
  return loose ? `(${text})` : text;
}

export function infix(left: Code, operator: string, right: Code | number): Code {
  return { text: `${operand(left)} ${operator} ${typeof right === 'number' ? right : operand(right)}`, loose: true };
}

export function prefix(operator: string, value: Code): Code {
  return { text: operator + operand(value), loose: true };
}

export function choose(condition: Code, then: Code, otherwise: Code): Code {
  return { text: `${operand(condition)} ? ${operand(then)} : ${operand(otherwise)}`, loose: true };
}

/** TypeScript would read `a < b, c > (d)` as a call with type arguments, so comparisons get parentheses. */
export function list(items: readonly Code[]): string {
  return items.map((item) => (items.length > 1 && item.text.includes('<') ? operand(item) : item.text)).join(', ');
}

export function call(callee: string, ...args: Code[]): Code {
  return { text: `${callee}(${list(args)})` };
}

/** `NaN` and `Infinity` are names, which a user can shadow. */
export function number(value: number): Code {
  if (!Number.isFinite(value)) return { text: `${Math.sign(value) || 0} / 0`, loose: true };
  return Object.is(value, -0) ? { text: '-0', loose: true } : { text: String(value), loose: value < 0 };
}

/** Source maps count the two Unicode separators as line ends, and a page's script ends at `</script`. */
export function quote(text: string): string {
  return JSON.stringify(text).replace(
    /[\u2028\u2029<]/g,
    (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** Nested arrays of strings and numbers. */
export function literal(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(literal).join(', ')}]`;
  return typeof value === 'number' ? number(value).text : quote(value as string);
}
