import type { Launch, Triple } from '../../../format/src/formula.js';

/** One pass over a range that a schedule makes up, in place of the call's own. */
export function launchOver(size: Triple): Launch {
  return { size, localSize: [1, 1, 1], start: [0, 0, 0], end: size, passes: 1 };
}
