/** What operations cost. The compiler, `auto`, `explain` and the pacing of long calls all read this one table. */

export const MEASURES = [
  'arithmetic',
  'functions',
  'doubleArithmetic',
  'doubleFunctions',
  'accesses',
  'atomics',
] as const;
export type Measure = (typeof MEASURES)[number];

/** As multiples of a simple float32 operation on the same processor. A GPU builds doubles from integers. */
export const COSTS = {
  js: { arithmetic: 1, functions: 36, doubleArithmetic: 1, doubleFunctions: 36, accesses: 1, atomics: 3 },
  wasm: { arithmetic: 1, functions: 50, doubleArithmetic: 2, doubleFunctions: 250, accesses: 1, atomics: 20 },
  gpu: { arithmetic: 1, functions: 30, doubleArithmetic: 60, doubleFunctions: 3600, accesses: 1, atomics: 60 },
} as const satisfies Record<string, Record<Measure, number>>;

/** What running items in Wasm's SIMD lanes adds or saves, in the same unit. */
export const LANE_COSTS = {
  /** Taking a lane out of a vector, working on it, and putting it back. */
  laneByLane: 2.5,
  /** What a lone item loses on average at a branch on which items differ. */
  misprediction: 2,
  /** Testing a mask, and mispredicting now and then. */
  branch: 12,
  /** A call saves every live vector. */
  call: 48,
  /** Bringing one value together from all lanes, after a loop. */
  merge: 10,
} as const;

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
