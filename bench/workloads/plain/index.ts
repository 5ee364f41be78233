import { multiply, otherMaps } from './maps.js';
import { distances, otherProducts, rowFirst, square, transposed, uneven, unevenTransposed } from './products.js';
import { gravity, kMeans, otherSearches } from './searches.js';
import { convolution, otherStencils } from './stencils.js';
import { dot, histogram256, otherTotals, sum } from './totals.js';
import type { Workload } from './workload.js';

/** Those that the benchmark measures against hand-tuned WGSL, or against each other. */
export const headline: readonly Workload[] = [
  multiply,
  sum,
  dot,
  histogram256,
  square,
  rowFirst,
  transposed,
  uneven,
  unevenTransposed,
  gravity,
  convolution,
  distances,
  kMeans,
];

/** Other ways to write such loops. */
export const others: readonly Workload[] = [
  ...otherMaps,
  ...otherTotals,
  ...otherProducts,
  ...otherStencils,
  ...otherSearches,
];
