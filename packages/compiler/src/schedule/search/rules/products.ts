/** Loops whose loads are shared by rows and by columns. Large tiles load least, but must share out evenly and fit in registers. */
import { product } from '../../grid.js';
import { MAX_CARRIED, type Pair, type Rule, type Sketch, sketch, type Space } from '../space.js';
import { fastestFirst, splitTilings, turnsOf } from '../tilings.js';

const MAX_ITERATION_WEIGHT = 1200;
/** With more tiles than this for each processor, the last few leave little of the device idle. */
const SPREAD_TURNS = 4;

export const products: Rule = (space) => {
  const { traits, context } = space;
  if (traits.tiles !== 'line' || !context.enabled('tile')) return undefined;
  return context.device.software ? inSoftware(space) : inHardware(space);
};

function inHardware(space: Space): Sketch[] {
  const { carriedByEach, loopWeight } = space.traits;
  const fits = (items: Pair, registers = MAX_CARRIED): boolean =>
    product(items) * carriedByEach <= registers && product(items) * loopWeight <= MAX_ITERATION_WEIGHT;
  const tiled = (threads: Pair, items: Pair, staged: number): Sketch =>
    space.fit(sketch(threads, items, { unroll: staged, staged }));
  const byTurns = [
    tiled([16, 8], [8, 8], 16),
    tiled([16, 8], [4, 8], 16),
    tiled([16, 16], [4, 4], 32),
    tiled([8, 8], [4, 4], 16),
    tiled([16, 16], [2, 2], 32),
  ].filter(({ items }) => fits(items));
  const { shape, device, eager } = space.context;
  const split = space.allowsFetchers && shape.size && shape.whole ? splitTilings(space.sizes, device, fits) : [];
  // One item a thread suits only a tiny range, or a loop too large for more.
  const single = eager && byTurns.length > 0 ? [] : [tiled([16, 16], [1, 1], 32)];
  // The rating knows only plain fetches. More work than that is better spread over all threads, if there are tiles enough.
  const isSpread = space.traits.isIndirect && byTurns.length > 0 && turnsOf(byTurns[0], space.sizes) > SPREAD_TURNS;
  const ranked = fastestFirst([...byTurns, ...single, ...(isSpread ? [] : split)], space.sizes);
  // Whatever the rating says, another device may prefer the plainest tiles or the largest.
  const larger = [tiled([16, 8], [8, 16], 16)].filter(({ items }) => fits(items, 2 * MAX_CARRIED));
  return [
    ...ranked.slice(0, 3),
    ...byTurns.slice(0, 2),
    ...(isSpread ? split.slice(0, 1) : []),
    ...(ranked[0].loop.fetchers ? [] : larger),
  ];
}

function inSoftware(space: Space): Sketch[] {
  const items = space.affordable([4, 4]);
  const inRegisters = sketch([8, 8], items, { unroll: 4 });
  const withFetchers = sketch([6, 4], space.affordable([4, 1]), { unroll: 2, staged: 8, fetchers: 32 });
  const staged = [
    sketch([8, 8], items, { unroll: 2, staged: 8 }),
    sketch([4, 4], space.affordable([8, 2]), { staged: 4 }),
    ...(space.allowsFetchers ? [withFetchers] : []),
  ];
  return space.context.eager ? [...staged, inRegisters] : [inRegisters, ...staged];
}
