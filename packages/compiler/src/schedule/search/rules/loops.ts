/** Items that each run a long loop, and share at most what all of them load. */
import { product } from '../../grid.js';
import { FEW_ITEMS } from '../../staging/shared-loads.js';
import { FULL_THREADS, MAX_CARRIED, type Pair, type Rule, type Sketch, sketch, type Space } from '../space.js';

/** From this weight on, an iteration is busy with arithmetic. A lighter one waits for memory. */
const HEAVY_ITERATION = 64;

/** A thread waits for the longest of its items, so it takes one. */
export const divergentLoops: Rule = ({ traits }) => {
  const unroll = traits.hasLongLoops ? 4 : 1;
  return traits.divergent ? [32, 16, 8].map((along) => sketch([along, 8], [1, 1], { unroll })) : undefined;
};

export const uniformLoops: Rule = (space) => {
  const { traits, context, count } = space;
  const { tiles, tilesAllLoads, vectors, reuse, hasLongLoops, loopWeight } = traits;
  if (!traits.hasUniformLoops) return undefined;
  // An iteration on an array in registers is long already, and small groups fill what registers are left.
  if (traits.carried > MAX_CARRIED / 2 && !tiles) return [4, 2, 8].map((warps) => sketch([32, warps], [1, 1]));
  // Copies of double arithmetic would soon outgrow the cache of instructions. SwiftShader takes minutes to compile
  // some dozens of stores into an item's own array.
  const isCostlyToCopy = traits.loopsOnDoubles || (context.device.software && traits.privateBytes > 0);
  const unroll = !hasLongLoops || isCostlyToCopy ? 1 : loopWeight > HEAVY_ITERATION ? 4 : 16;
  const threads: Pair = [32, count >= FULL_THREADS ? 8 : count >= FULL_THREADS / 8 ? 4 : 1];
  const block = (along: number): Pair => [along, space.isFlat || reuse[1] === 0 ? 1 : along];
  const items = space.filling(block(vectors || reuse[0] > 0 ? 4 : 1));
  const cached = [
    sketch(threads, items, { unroll }),
    ...[1, 2, 4].map((along) => sketch([32, 4], space.affordable(block(along)), { unroll })),
  ];
  if (!tiles || !context.enabled('tile')) return cached;

  const staged =
    tiles === 'own'
      ? withOwnRows(space)
      : [items, space.affordable([2, 1]), [1, 1] as const].map((each) =>
          sketch([32, 4], each, { unroll: unroll === 16 ? 32 : unroll, staged: 128 }),
        );
  const stagesFirst = tilesAllLoads && (context.eager || !context.device.software);
  return stagesFirst ? [...staged, ...cached] : [...cached, staged[0]];
};

function withOwnRows({ sizes, traits, allowsFetchers }: Space): Sketch[] {
  const rows = (warps: number, along: number, staged: number, fetchers?: number): Sketch =>
    sketch([32, warps], [along, 1], { unroll: 32, staged, fetchers });
  const areFew = product(sizes) <= FEW_ITEMS;
  const plain = [rows(4, 1, 64), rows(2, 1, 32)];
  if (traits.loopWeight > HEAVY_ITERATION) return areFew ? plain : [rows(4, 2, 32), ...plain];
  return areFew && allowsFetchers ? [rows(1, 1, 128, 128), ...plain] : plain;
}
