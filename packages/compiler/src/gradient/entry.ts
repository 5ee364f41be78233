/** The runtime's one entry to differentiation. Only `runwide/gradient` imports it. */
export { choreOf, type Chore } from './chores.js';
export { ANSWER, type Derivative, type Question, type Step } from './derivative.js';
export { primalOf, type MemoryForm, type Primal } from './primal.js';
export { canRunOnJs } from './programs.js';
export { Undifferentiable } from './refusal.js';
export type { NumberOf, Scratch, Source } from './sources.js';
export { derivativeOf, type Derived } from './variants.js';
