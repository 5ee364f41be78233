/** Parts of buffers, in bytes. */

export type Span = readonly [start: number, end: number];

export const sizeOf = (span: Span | undefined): number => (span ? span[1] - span[0] : 0);

export function hull(a: Span | undefined, b: Span | undefined): Span | undefined {
  return a && b ? [Math.min(a[0], b[0]), Math.max(a[1], b[1])] : (a ?? b);
}
