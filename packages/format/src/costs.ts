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
