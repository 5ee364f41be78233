/** Cuts a launch into parts. */
import type { Launch, Triple } from '../../../format/src/formula.js';
import { itemCount } from './launch.js';

/** The part of a launch between two ids along a dimension. Every cut of a range into slices, chunks or slabs is made here. */
export function slice(launch: Launch, dimension: number, from: number, to = Infinity): Launch {
  const { start, end } = launch;
  const edge = (triple: Triple, id: number): Triple =>
    triple.with(dimension, Math.max(start[dimension], Math.min(id, end[dimension]))) as unknown as Triple;
  return { ...launch, start: edge(start, from), end: edge(end, to) };
}

/** Cuts whole groups with about `items` items off the front of a launch. There is no rest if they are all of it. */
export function splitLaunch(launch: Launch, items: number): [front: Launch, rest?: Launch] {
  const { start, end, localSize } = launch;
  const d = [2, 1].find((each) => end[each] - start[each] > localSize[each]) ?? 0;
  const steps = items / ((itemCount(launch) / (end[d] - start[d])) * localSize[d]);
  // Vector code wants a start that is a multiple of its width.
  const cut = start[d] + (steps > 16 ? 16 * Math.round(steps / 16) : Math.max(1, Math.round(steps))) * localSize[d];
  return cut >= end[d] ? [launch] : [slice(launch, d, start[d], cut), slice(launch, d, cut)];
}
