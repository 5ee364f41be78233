/** How far one run's results are from another's. */

export interface Difference {
  /** The output, and its worst element. */
  readonly name: string;
  readonly index: number;
  readonly got: number;
  readonly want: number;
  /** Over the wanted value, or over the output's typical size if that is more: near zero, no digits are to be expected. */
  readonly relative: number;
}

const VALUES_FOR_MEDIAN = 1024;

/** The median size of the wanted values that were stored, apart from zeros. */
function typicalSize(before: ArrayLike<number>, want: ArrayLike<number>): number {
  const sizes: number[] = [];
  for (let i = 0, seen = 0, stride = 1; i < want.length; i++) {
    if (want[i] === before[i] || want[i] === 0 || !Number.isFinite(want[i]) || seen++ % stride > 0) continue;
    if (sizes.push(Math.abs(want[i])) % VALUES_FOR_MEDIAN === 0) stride *= 2;
  }
  return sizes.sort((a, b) => a - b)[sizes.length >> 1] ?? 0;
}

/** Both runs began with the values `before`. */
export function differenceOf(
  name: string,
  before: ArrayLike<number>,
  want: ArrayLike<number>,
  got: ArrayLike<number>,
): Difference {
  const typical = typicalSize(before, want);
  let [index, worst] = [0, 0];
  for (let i = 0; i < want.length; i++) {
    if (got[i] === want[i] || Object.is(got[i], want[i])) continue;
    const relative = Math.abs(got[i] - want[i]) / Math.max(Math.abs(want[i]), typical);
    if (!(relative <= worst) && worst < Infinity) [index, worst] = [i, Number.isNaN(relative) ? Infinity : relative];
  }
  return { name, index, got: got[index], want: want[index], relative: worst };
}

export function formatRatio(ratio: number): string {
  return ratio >= 0.01 && ratio < 1000 ? String(Number(ratio.toPrecision(2))) : ratio.toExponential(1);
}
