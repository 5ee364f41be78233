/** The 32-bit cells through which the pool and its workers talk. They lie outside the heap. */

/** What the workers that are asked must know. Addresses and sizes are unsigned. */
export const CONTROL = {
  program: 0,
  code: 1,
  codeBytes: 2,
  job: 3,
  pages: 4,
  /** 1 if the workers are to leave the job, with the rest of it undone. */
  recalled: 5,
  /** 1 if the calling thread wants a message at the next news. */
  listening: 16,
  /** Each worker has a cache line from here on. */
  seats: 32,
} as const;

export const SEAT_CELLS = 16;
export const SEAT = { state: 0, ready: 1, busyNanoseconds: 2, busySeconds: 3 } as const;
export const STATE = { idle: 0, asked: 1, busy: 2 } as const;

/** A worker watches this long for the next pass or call before it sleeps, since waking takes tens of microseconds. */
export const WATCH_MS = 0.15;
