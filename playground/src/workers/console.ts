/** Sends what the program prints to the page, line by line, so that an error or an endless loop loses none of it. */
import { placeOf } from './errors.js';
import { MOST_LINES, type Message } from './protocol.js';
import { lineOf } from './text.js';

const LONGEST_LINE = 20_000;

export function redirectConsole(send: (message: Message) => void): void {
  let lines = 0;
  const printer =
    (level: Message['level']) =>
    (...parts: unknown[]): void => {
      if (++lines === MOST_LINES) send({ level: 'warning', text: 'There is more output than can be shown.' });
      if (lines >= MOST_LINES) return;
      const text = parts.length > 0 ? lineOf(parts) : '';
      const place = level === 'log' ? undefined : placeOf(parts.find((part) => part instanceof Error) ?? new Error());
      send({ level, text: text.length > LONGEST_LINE ? `${text.slice(0, LONGEST_LINE)}…` : text, place });
    };
  const [log, warn, error] = [printer('log'), printer('warning'), printer('error')];
  const [starts, counts] = [new Map<string, number>(), new Map<string, number>()];
  const timeLog = (label = 'default'): void =>
    starts.has(label)
      ? log(`${label}: ${(performance.now() - starts.get(label)!).toFixed(2)} ms`)
      : warn(`There is no timer "${label}".`);

  Object.assign(console, {
    log,
    warn,
    error,
    timeLog,
    info: log,
    debug: log,
    trace: log,
    group: log,
    groupCollapsed: log,
    dir: (value) => log(value),
    table: (rows) => (Array.isArray(rows) ? rows.forEach((row) => log(row)) : log(rows)),
    assert: (holds, ...parts) => holds || error(`Assertion failed${parts.length > 0 ? `: ${lineOf(parts)}` : ''}`),
    count: (label = 'default') => log(`${label}: ${counts.set(label, (counts.get(label) ?? 0) + 1).get(label)}`),
    countReset: (label = 'default') => counts.delete(label),
    time: (label = 'default') => starts.set(label, performance.now()),
    timeEnd: (label = 'default') => (timeLog(label), starts.delete(label)),
  } satisfies Partial<Console>);
}
