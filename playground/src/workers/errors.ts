/** Finds the place in the program that an error comes from. */
import { KernelError } from 'runwide';
import type { Message, Place } from './protocol.js';
import { textOf } from './text.js';

const programUrls = new Set<string>();
const places = new WeakMap<object, Place>();

export function noteProgramUrl(url: string): void {
  programUrls.add(url);
}

/** For an error whose own stack does not pass through the program. */
export function notePlace(error: unknown, place: Place | undefined): void {
  if (place && error instanceof Object && !places.has(error)) places.set(error, place);
}

export function placeOf(error: unknown): Place | undefined {
  if (!(error instanceof Error)) return undefined;
  if (error instanceof KernelError && error.line) return { sourceLine: error.line };
  for (const [, url, line, column] of String(error.stack).matchAll(/(blob:[^\s()]+):(\d+):(\d+)/g)) {
    if (programUrls.has(url)) return { line: Number(line), column: Number(column) - 1 };
  }
  return places.get(error);
}

function placeOfEvent({ filename, lineno, colno }: ErrorEvent): Place | undefined {
  return programUrls.has(filename) ? { line: lineno, column: Math.max(colno - 1, 0) } : undefined;
}

let listener: (event: ErrorEvent) => void = () => {};

/** An error in parsing or linking has no stack. The browser tells its place only when it is reported. */
function reportedPlaceOf(error: unknown): Place | undefined {
  const usual = listener;
  let place: Place | undefined;
  listener = (event) => (place = placeOfEvent(event));
  reportError(error);
  listener = usual;
  return place;
}

export function messageOf(error: unknown, prefix = ''): Message {
  const isPlain = error instanceof KernelError || (error instanceof Error && error.name === 'Error');
  const text = prefix + (isPlain ? error.message : textOf(error));
  return {
    level: 'error',
    text,
    place: placeOf(error) ?? (error instanceof SyntaxError ? reportedPlaceOf(error) : undefined),
  };
}

/** Gives the errors that nothing catches: those of timers, and rejections that nobody awaits. */
export function watchUncaught(send: (message: Message) => void): void {
  listener = (event) => {
    const text = `Uncaught: ${event.error instanceof Error ? event.error.message : textOf(event.error)}`;
    send({ level: 'error', text, place: placeOf(event.error) ?? placeOfEvent(event) });
  };
  addEventListener('error', (event) => {
    event.preventDefault();
    listener(event);
  });
  addEventListener('unhandledrejection', (event) => {
    event.preventDefault();
    send(messageOf(event.reason, 'A promise that nobody awaited was rejected: '));
  });
}
