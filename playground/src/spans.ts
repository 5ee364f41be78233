export interface Span {
  readonly start: number;
  readonly end: number;
}

/** The time during which any of them was under way. */
export function busyTime(spans: readonly Span[]): number {
  let [total, reached] = [0, -Infinity];
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    total += Math.max(0, end - Math.max(start, reached));
    reached = Math.max(reached, end);
  }
  return total;
}
