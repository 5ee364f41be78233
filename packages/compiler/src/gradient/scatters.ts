/** A GPU needs much code for an atomic sum of doubles. So a block's sums into one array wait for its last, and run as one loop. */
import { countUp, int, load, store } from '../ir/build.js';
import { jumpsOut } from '../ir/loops.js';
import type { Atomic, Block, IrArray, Stmt } from '../ir/nodes.js';
import { accessesIn, mapBlocks } from '../ir/walk.js';
import { accumulate } from './places.js';

const SUMS = { least: 3, most: 32 };

function inLoop(block: Block, sums: readonly Atomic[]): Block {
  const { array } = sums[0];
  const queue = (name: string, element: 'i32' | 'f64'): IrArray => ({
    name: `${array.name}${name}`,
    element,
    space: 'private',
    length: int(sums.length),
  });
  const [places, amounts] = [queue('Places', 'i32'), queue('Amounts', 'f64')];
  const inBounds = sums.every((sum) => sum.inBounds);
  const loop = countUp('sum', int(0), int(sums.length), (at) => [
    accumulate({ array, index: load(places, at, true), inBounds }, load(amounts, at, true)),
  ]);
  return block.flatMap((stmt): Block => {
    const at = sums.indexOf(stmt as Atomic);
    if (at < 0) return [stmt];
    return [
      ...(at === 0 ? [places, amounts] : []).map((each): Stmt => ({ kind: 'allocate', array: each })),
      store(places, int(at), sums[at].index, true),
      store(amounts, int(at), sums[at].operands[0], true),
      ...(at === sums.length - 1 ? loop : []),
    ];
  });
}

/** The only atomics in the body must be sums into adjoints. */
export function withScatterLoops(body: Block): Block {
  const others = new Set(accessesIn(body).flatMap(({ kind, array }) => (kind === 'atomic' ? [] : array)));
  function rewrite(given: Block): Block {
    const block = given.map((stmt) => mapBlocks(stmt, rewrite));
    const groups: Atomic[][] = [];
    const open = new Map<IrArray, Atomic[]>();
    for (const stmt of block) {
      if (jumpsOut([stmt])) open.clear();
      if (stmt.kind !== 'atomic' || stmt.array.element !== 'f64' || others.has(stmt.array)) continue;
      if ((open.get(stmt.array)?.length ?? SUMS.most) === SUMS.most) open.set(stmt.array, groups[groups.push([]) - 1]);
      open.get(stmt.array)!.push(stmt);
    }
    return groups.filter(({ length }) => length >= SUMS.least).reduce<Block>(inLoop, block);
  }
  return rewrite(body);
}
