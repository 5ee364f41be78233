/** The host's values that a table's steps lead to. */
import type { Step, Tabled } from './nodes.js';

export function lengthOf(value: unknown): number {
  return (value as ArrayLike<unknown> | undefined)?.length ?? 0;
}

export function stepFrom(items: readonly unknown[], step: Step): unknown[] {
  if (typeof step === 'string') return items.map((item) => (item as Record<string, unknown> | undefined)?.[step]);
  if (step === 0) {
    const all: unknown[] = [];
    for (const item of items) for (let i = 0; i < lengthOf(item); i++) all.push((item as unknown[])[i]);
    return all;
  }
  const found = new Set<unknown>();
  for (let fresh = items; fresh.length > 0;) {
    const added = fresh.filter((item) => item !== undefined && item !== null && !found.has(item) && found.add(item));
    fresh = step.follow.flatMap((path) => path.reduce(stepFrom, added));
  }
  return [...found];
}

/** `source` is what the table's input holds. */
export function itemsOf(source: unknown, { within = [], single }: Tabled): unknown[] {
  return within.reduce(stepFrom, single ? [source] : stepFrom([source], 0));
}
