/** JavaScript's `x ** y`, in either precision, given x's sign bit and the power of |x| where both are finite. */
export function powerAtEdges(x: number, y: number, negative: boolean, ordinary: number): number {
  const size = Math.abs(x);
  const finiteBase = Number.isFinite(x) && size !== 0;
  const whole = Math.trunc(y) === y;
  const odd = whole && (y & 1) === 1;
  const limit = size > 1 === y > 0 ? Infinity : 0;
  const result = finiteBase && Number.isFinite(y) ? ordinary : limit;
  const meaningless = (size === 1 && !Number.isFinite(y)) || (negative && finiteBase && !whole);
  const invalid = Number.isNaN(x) || Number.isNaN(y) || meaningless;
  return y === 0 ? 1 : invalid ? NaN : negative && odd ? -result : result;
}
