const LEAST_NORMAL = 2 ** -126;

/** Whether a float32 would turn the number into an infinity, or into a subnormal, which a GPU flushes to zero. */
export function isBeyondFloat32(value: number): boolean {
  const size = Math.abs(value);
  return size < LEAST_NORMAL ? size > 0 : size < Infinity && Math.fround(size) === Infinity;
}
