/** The first stage of lowering: from a tree to a flat program. */
import type { FlatProgram } from '../flat.js';
import { callOnArray } from './array-calls.js';
import { provideFeatures } from './features.js';
import { expandProgram, type ExpandRequest } from './program.js';
import { enterRecursion, recurse, recursionOf } from './recursion.js';

export function expand(request: ExpandRequest): FlatProgram {
  provideFeatures({ arrayCalls: { callOnArray }, recursion: { enterRecursion, recurse, recursionOf } });
  return expandProgram(request);
}
