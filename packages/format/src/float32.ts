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

export type LoopRole = 'limit' | 'tolerance';

/** Whether a limit is too great to end a loop in good time, or a tolerance too fine for a float32 to meet. */
export function defeatsFloatLoop(value: number, role: LoopRole | undefined): boolean {
  const size = Math.abs(value);
  return role === 'limit' ? size >= 1e6 : role === 'tolerance' && size > 0 && size < 1e-5;
}
