const SHOWN_ELEMENTS = 100;
const SHOWN_DEPTH = 3;

function listOf<T>(items: ArrayLike<T>, show: (item: T) => string): string {
  const shown = Array.from({ length: Math.min(items.length, SHOWN_ELEMENTS) }, (_, i) => show(items[i]));
  if (items.length > SHOWN_ELEMENTS) shown.push(`… ${items.length - SHOWN_ELEMENTS} more`);
  return shown.join(', ');
}

/** A value as `console.log` would show it, on one line. */
export function textOf(value: unknown, depth = 0): string {
  if (typeof value !== 'object' || value === null) return Object.is(value, -0) ? '-0' : String(value);
  if (depth >= SHOWN_DEPTH) return '…';
  const inner = (each: unknown): string => textOf(each, depth + 1);
  if (Array.isArray(value) || (ArrayBuffer.isView(value) && 'length' in value)) {
    return `[${listOf(value as ArrayLike<unknown>, inner)}]`;
  }
  if (value instanceof Set) return `Set { ${listOf([...value], inner)} }`;
  if (value instanceof Map) return `Map { ${listOf([...value], (pair) => pair.map(inner).join(' => '))} }`;
  // An explanation, a profile or an error has a text of its own.
  if (typeof value.toString === 'function' && value.toString !== Object.prototype.toString) return String(value);
  return `{ ${listOf(Object.entries(value), ([key, each]) => `${key}: ${inner(each)}`)} }`;
}

/** The arguments of `console.log`. The first may hold `%s` and its like. */
export function lineOf([first, ...rest]: readonly unknown[]): string {
  const fill = (mark: string): string => {
    if (rest.length === 0) return mark;
    const value = rest.shift();
    return mark === '%c' ? '' : textOf(mark === '%d' || mark === '%i' ? Math.trunc(Number(value)) : value);
  };
  const head = typeof first === 'string' ? first.replace(/%[sdifoOc]/g, fill) : textOf(first);
  return [head, ...rest.map((part) => textOf(part))].join(' ');
}
