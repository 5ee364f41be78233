/** The runtime's one entry to differentiation. Only `runwide/gradient` imports it. */
export { choreOf, NAN_SITE, type Chore } from './chores.js';
export { ANSWER, type Derivative, type Question } from './derivative.js';
export { primalOf, type MemoryForm, type Primal } from './primal.js';
export { canRunOnJs } from './programs.js';
export { Undifferentiable } from './refusal.js';
export type { NumberOf, Scratch, Source } from './sources.js';
export type { Step } from './steps.js';
export { derivativeOf, type Derived } from './variants.js';
