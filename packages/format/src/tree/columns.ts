/**
 * The names of a table's columns. A name is a path of keys, and the last key says what the column holds. So
 * `at → x` is a number of an inner object, and `near → BOUNDS` and `near → DATA` are an array in each record.
 */

/** These lead from a property into the object or the tuple that it holds. */
export const INTO_OBJECT = '\t';
export const INTO_TUPLE = '\n';

/** Starts the keys that are not the source's. */
export const HIDDEN = '\0';
/** Tells objects apart. */
export const IDENTITY = `${HIDDEN}identity`;
/** Tells apart the objects that different items have made. */
export const MAKER = `${HIDDEN}maker`;
/** Whether the number at this path is there. */
export const PRESENT = `${HIDDEN}present`;
/** The start and the length of each array or string, within `DATA`, `TEXT` or the table under `ITEM`. */
export const BOUNDS = `${HIDDEN}bounds`;
export const DATA = `${HIDDEN}data`;
export const TEXT = `${HIDDEN}text`;
/** A function's id in the linked tree, or −1. */
export const FUNCTION = `${HIDDEN}function`;
export const BIGINT = `${HIDDEN}bigint`;
export const BIGINT_FLAGS = { negative: 1, inexact: 2, absent: 4 } as const;
/** The place of a value in the table under `ITEM`, or −1. */
export const INDEX = `${HIDDEN}index`;
export const ITEM = `${HIDDEN}item`;

/** In a recursive type, `selfKey(n)` is an `INDEX` into the table further out that has the key `tableKey(n)`. */
export const selfKey = (table: number | string): string => `${HIDDEN}self${table}`;
export const tableKey = (table: number | string): string => `${HIDDEN}table${table}`;

/** Whether an object is of one of the tree's classes. */
export const classKey = (id: number | string): string => `${HIDDEN}class${id}`;
