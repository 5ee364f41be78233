/**
 * The format of a call's status, where the device leaves faults and logs. It starts as zeros.
 * A header is followed by the fault records, and then by the log records.
 */
import type { Type } from './values.js';

/** The first two hold complements, so that `max` finds the lowest and zero means none. */
export const HEADER = { earliestPass: 0, lowestItem: 1, faults: 2, logs: 3, words: 4 } as const;

/** The check's number from 1, and the item's three ids. The values follow. */
export const FAULT_HEAD_WORDS = 4;
/** An item is recorded only if no lower one has been, so a few dozen records nearly always hold the lowest of all. */
export const FAULT_WORDS = 256;
export const LOG_WORDS = 2 ** 18 - FAULT_WORDS;

/** The log's number, the pass and the item's three ids. The values follow. */
export const LOG_HEAD_WORDS = 5;

export const wordsIn = (type: Type): number => (type === 'i64' || type === 'f64' ? 2 : 1);

/** All log records of a kernel are as long as its longest. */
export function logRecordWords(logs: readonly { parts: readonly (string | { type: Type })[] }[]): number {
  const lengths = logs.map(({ parts }) =>
    parts.reduce((words, part) => words + (typeof part === 'string' ? 0 : wordsIn(part.type)), 0),
  );
  return LOG_HEAD_WORDS + Math.max(0, ...lengths);
}

/** All fault records of a kernel are as long as its longest. */
export function faultRecords(checks: readonly { valueTypes: readonly Type[] }[]): { words: number; count: number } {
  const lengths = checks.map(({ valueTypes }) => valueTypes.reduce((words, type) => words + wordsIn(type), 0));
  const words = FAULT_HEAD_WORDS + Math.max(2, ...lengths);
  return { words, count: Math.floor((FAULT_WORDS - HEADER.words) / words) };
}
