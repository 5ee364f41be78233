const LEAST_NORMAL = 2 ** -126;
/** A product of three factors that lie within this, either way, stays in range. */
const GREATEST_FACTOR = 2 ** 42;

/**
 * Whether a float32 would turn the number into an infinity, or into a subnormal, which a GPU flushes to zero.
 * A factor, such as Planck's constant, counts as soon as its products are likely to go that way.
 */
export function isBeyondFloat32(value: number, isFactor = false): boolean {
  const size = Math.abs(value);
  if (isFactor) return size > 0 && size < Infinity && (size > GREATEST_FACTOR || size < 1 / GREATEST_FACTOR);
  return size < LEAST_NORMAL ? size > 0 : size < Infinity && Math.fround(size) === Infinity;
}

/** A number limits the steps of a float32 loop, says when it has converged, or scales a float32 into an integer. */
export type ScalarRole = 'limit' | 'tolerance' | 'scale';

/** Whether a limit is too large to end a loop in good time, a tolerance too fine to meet, or a scale leaves no units. */
export function defeatsFloat32(value: number, role: ScalarRole | undefined): boolean {
  const size = Math.abs(value);
  if (role === 'tolerance') return size > 0 && size < 1e-5;
  return role === 'limit' ? size >= 1e6 : role === 'scale' && size > 2 ** 24;
}
