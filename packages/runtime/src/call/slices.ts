/** Cuts a launch into parts: the slices of `auto`, the GPU's submits and chunks, and the slabs that `wasm` copies. */
import type { Launch, Triple } from '../../../format/src/formula.js';
import { itemCount } from './launch.js';

/** Where a launch may be cut: along one dimension, at multiples of `step` from its start. */
export interface Grain {
  readonly dimension: number;
  readonly step: number;
}

export const extentOf = ({ start, end }: Launch, dimension: number): number => end[dimension] - start[dimension];

/** The part of a launch between two ids along a dimension. */
export function slice(launch: Launch, dimension: number, from: number, to = Infinity): Launch {
  const { start, end } = launch;
  const edge = (triple: Triple, id: number): Triple =>
    triple.with(dimension, Math.max(start[dimension], Math.min(id, end[dimension]))) as unknown as Triple;
  return { ...launch, start: edge(start, from), end: edge(end, to) };
}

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

/** Of a slice with at most `items` items but at least one step. It is a round number, so that tiles and vectors divide it. */
export function thicknessFor(launch: Launch, { dimension, step }: Grain, items: number): number {
  const wanted = (extentOf(launch, dimension) * items) / itemCount(launch);
  const steps = Math.min(Math.max(1, Math.floor(wanted / step)), 2 ** 30);
  const unit = 2 ** Math.max(0, 30 - Math.clz32(steps));
  return step * (steps - (steps % unit));
}

/** Cuts whole groups with about `items` items off the front of a launch. There is no rest if they are all of it. */
export function splitLaunch(launch: Launch, items: number): [front: Launch, rest?: Launch] {
  const grain = outerGrain(launch, true, 2);
  const { dimension } = grain;
  const cut = launch.start[dimension] + thicknessFor(launch, grain, items);
  if (items >= itemCount(launch) || cut >= launch.end[dimension]) return [launch];
  return [slice(launch, dimension, 0, cut), slice(launch, dimension, cut)];
}
