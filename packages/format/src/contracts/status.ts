/**
 * The format of a call's status, where the device leaves faults and logs. It starts as zeros.
 * A header is followed by the fault records, and then by the log records.
 */
import type { Type } from './values.js';

/** The first two hold complements, so that `max` finds the lowest and zero means none. */
export const HEADER = { earliestPass: 0, lowestItem: 1, faults: 2, logs: 3, words: 4 } as const;

/** An item is recorded only if no lower one has been, so a few records nearly always hold the lowest of all. */
export const FAULT_RECORDS = 42;
/** The check's number from 1, the item's three ids, and the index's two words. */
export const FAULT_RECORD_WORDS = 6;

export const FAULT_WORDS = HEADER.words + FAULT_RECORDS * FAULT_RECORD_WORDS;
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
