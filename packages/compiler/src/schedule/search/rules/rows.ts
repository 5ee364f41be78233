/** Items that each write a row of their own. */
import { product } from '../../grid.js';
import { FEW_ITEMS } from '../../staging/shared-loads.js';
import { type Sketch, sketch, type Space } from '../space.js';

/** A chunk of a long row fills one line of the cache. */
const CHUNK = 32;

/** Adds sketches that stage the stores to those of another rule. */
export function withStagedRows(sketches: readonly Sketch[], { traits, context, sizes }: Space): readonly Sketch[] {
  const { rows, tiles, hasUniformLoops, divergent } = traits;
  // Beside a long loop, a short row's stores do not count.
  const pays = rows === 'long' ? tiles !== 'line' : rows === 'short' && !hasUniformLoops;
  if (!pays || divergent || !context.enabled('tile')) return sketches;
  const loop = rows === 'long' ? { unroll: CHUNK, staged: CHUNK } : {};
  const { software } = context.device;
  const warps = software ? [1] : rows === 'long' && product(sizes) <= FEW_ITEMS ? [1, 4] : [4, 1];
  const staged = warps.map((count) => ({ ...sketch([32, count], [1, 1], loop), stagesStores: true }));
  return software && !context.eager ? [...sketches, ...staged] : [...staged, ...sketches];
}
