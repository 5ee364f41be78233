import type { Label } from '../../../ir/nodes.js';

/**
 * Marks the two loops that `splitAgreedRounds` makes of one. An `agreed` loop ends for the whole gang as
 * soon as its condition fails for any item. The `rest` then seldom has a round to run.
 */
export type Role = 'agreed' | 'rest';

export function roleOf(label: Label): Role | undefined {
  return (label as { role?: Role }).role;
}
