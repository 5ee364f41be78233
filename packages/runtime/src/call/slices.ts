/** Cuts a launch into parts: those that `js` runs and `auto` moves, the GPU's submits and chunks, and `wasm`'s slabs. */
import type { Launch, Triple } from '../../../format/src/formula.js';
import { itemCount } from './launch.js';

/** Vector code wants a start that is a multiple of its width. */
const VECTOR = 16;

/** Where a launch may be cut: along one dimension, at multiples of `step` from its start. */
export interface Grain {
  readonly dimension: number;
  readonly step: number;
}

export const extentOf = ({ start, end }: Launch, dimension: number): number => end[dimension] - start[dimension];

/** The part of a launch between two ids along a dimension. */
export function slice(launch: Launch, dimension: number, from: number, to = Infinity): Launch {
  const { size, localSize, start, end, passes } = launch;
  const edge = ([x, y, z]: Triple, id: number): Triple => {
    const ids: [number, number, number] = [x, y, z];
    ids[dimension] = Math.max(start[dimension], Math.min(id, end[dimension]));
    return ids;
  };
  // Spreading and `with` would take as long as a light part does.
  return { size, localSize, start: edge(start, from), end: edge(end, to), passes };
}

/** Of a slice with at most `items` items but at least one step. It is a round number, so that tiles and vectors divide it. */
export function thicknessFor(launch: Launch, { dimension, step }: Grain, items: number): number {
  const wanted = (extentOf(launch, dimension) * items) / itemCount(launch);
  const steps = Math.min(Math.max(1, Math.floor(wanted / step)), 2 ** 30);
  const unit = 2 ** Math.max(0, 30 - Math.clz32(steps));
  return step * (steps - (steps % unit));
}

/**
 * Cuts whole cells with about `items` items off the front of a launch, across the outermost loop that has several.
 * `order` has the innermost first. There is no rest if they are all of it.
 */
export function splitLaunch(
  launch: Launch,
  items: number,
  cell = launch.localSize,
  order: Triple = [0, 1, 2],
): [front: Launch, rest?: Launch] {
  const dimension = order.findLast((d) => extentOf(launch, d) > cell[d]);
  if (dimension === undefined || items >= itemCount(launch)) return [launch];
  const step = cell[dimension];
  const thickness = thicknessFor(launch, { dimension, step }, items);
  let cut = launch.start[dimension] + thickness;
  if (thickness >= 2 * VECTOR * step) cut -= cut % (VECTOR * step);
  return [slice(launch, dimension, 0, cut), slice(launch, dimension, cut)];
}
