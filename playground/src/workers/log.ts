const SHOWN_ELEMENTS = 100;
const SHOWN_DEPTH = 3;

/** A value as `console.log` would show it, on one line. */
export function textOf(value: unknown, depth = 0): string {
  if (typeof value !== 'object' || value === null) return String(value);
  if (depth >= SHOWN_DEPTH) return '…';
  if (Array.isArray(value) || ArrayBuffer.isView(value)) {
    const list = value as ArrayLike<unknown>;
    const shown = Array.from({ length: Math.min(list.length, SHOWN_ELEMENTS) }, (_, i) => textOf(list[i], depth + 1));
    if (list.length > SHOWN_ELEMENTS) shown.push(`… ${list.length - SHOWN_ELEMENTS} more`);
    return `[${shown.join(', ')}]`;
  }
  // An explanation, a profile or an error has a text of its own.
  if (value.toString && value.toString !== Object.prototype.toString) return String(value);
  const entries = Object.entries(value).map(([key, each]) => `${key}: ${textOf(each, depth + 1)}`);
  return `{ ${entries.join(', ')} }`;
}
