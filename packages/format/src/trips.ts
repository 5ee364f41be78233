/** How often a loop is taken to run, where nothing tells. */
export const GUESSED_TRIPS = {
  /** Its bounds are fixed when it starts, but not known. */
  counted: 128,
  /** Data ends it. */
  open: 32,
  /** Its counter doubles or halves. */
  geometric: 10,
  /** It is marked as too short to stage. */
  short: 4,
  /** For each round of the average item, where neighbouring items leave at different times and all wait for the last. */
  uneven: 1.6,
} as const;
