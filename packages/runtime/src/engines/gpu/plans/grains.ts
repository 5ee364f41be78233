/** Where the GPU's launches may be cut into submits and chunks. */
import type { Launch } from '../../../../../format/src/formula.js';
import { extentOf, type Grain } from '../../../call/slices.js';

/** One for each dimension, from the outermost. Vectors need starts that are multiples of 4. */
export function grainsOf(launch: Launch, keepsGroups: boolean): Grain[] {
  return [2, 1, 0].map((dimension) => ({
    dimension,
    step: keepsGroups ? launch.localSize[dimension] : extentOf(launch, dimension) >= 256 ? 4 : 1,
  }));
}

/** The outermost grain that gives this many parts, or else the one that gives most. */
export function outerGrain(launch: Launch, keepsGroups: boolean, parts: number): Grain {
  const most = ({ dimension, step }: Grain): number => Math.min(parts, extentOf(launch, dimension) / step);
  return grainsOf(launch, keepsGroups).reduce((best, grain) => (most(grain) > most(best) ? grain : best));
}
