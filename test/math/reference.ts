const POINT = 200n;
const ONE = 1n << POINT;

const fixed = (x: number) => BigInt(x * 2 ** Number(POINT));

/** For a base near 1 and an exponent past 2^31, where V8's own `**` can be over 100 steps from the true value. */
export function needsPrecisePower(x: number, y: number): boolean {
  return (
    Math.abs(Math.abs(x) - 1) < 2 ** -19 &&
    Math.abs(y) > 2 ** 31 &&
    Math.abs(y * (Math.abs(x) - 1)) < 800 &&
    Math.abs(x) !== 1
  );
}

/** `x ** y` from the series of log and exp, in fixed point. */
export function precisePower(x: number, y: number): number {
  if (x < 0) return Number.isInteger(y) ? (y % 2 === 0 ? 1 : -1) * precisePower(-x, y) : NaN;
  const offset = fixed(x - 1);
  let logarithm = 0n;
  for (let n = 1n, power = offset; n < 12n; n++, power = -(power * offset) / ONE) logarithm += power / n;
  const exponent = (logarithm * fixed(y)) / ONE;

  let ln2 = 0n;
  for (let n = 1n; n < POINT; n++) ln2 += (ONE >> n) / n;
  const [twos, rest] = [Number(exponent / ln2), exponent % ln2];
  let sum = 0n;
  for (let n = 1n, term = ONE; n < 40n; term = (term * rest) / ONE / n++) sum += term;
  return (Number(sum) / Number(ONE)) * 2 ** (twos >> 1) * 2 ** (twos - (twos >> 1));
}
