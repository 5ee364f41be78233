import type { NumberArray } from '../types.js';

/** Bytes of one buffer that a chain of overlapping views covers. */
export interface Region {
  readonly views: NumberArray[];
  readonly start: number;
  end: number;
  /** The size of the narrowest element. Every element is a whole number of these. */
  cellBytes: number;
}

export function regionsOf(arrays: readonly NumberArray[]): Region[] {
  const regions: Region[] = [];
  const open = new Map<ArrayBufferLike, Region>();
  for (const view of [...new Set(arrays)].sort((a, b) => a.byteOffset - b.byteOffset)) {
    let region = open.get(view.buffer);
    if (!region || view.byteOffset >= region.end) {
      region = { views: [], start: view.byteOffset, end: 0, cellBytes: Infinity };
      regions.push(region);
      open.set(view.buffer, region);
    }
    region.views.push(view);
    region.end = Math.max(region.end, view.byteOffset + view.byteLength);
    region.cellBytes = Math.min(region.cellBytes, view.BYTES_PER_ELEMENT);
  }
  return regions;
}
