/**
 * Keeps a thread's private arrays within the 8,192 bytes that WGSL promises for a function's variables, and that Safari
 * allows. WGSL adds them all up, whatever their scopes.
 */
import { constant, countUp, int, store } from '../ir/build.js';
import type { Block, IrArray } from '../ir/nodes.js';
import { ELEMENT_BYTES, valueType } from '../ir/types.js';
import { arraysOf, blocksOf, rewriteAccesses, rewriteStmts, visitStmts, withoutBlocks } from '../ir/walk.js';

/** For the arrays of all the items that a thread interleaves. The rest is for queues and scalars. */
export const ITEMS_PRIVATE_BYTES = 4096;

const lengthOf = ({ length }: IrArray): number => (length?.kind === 'const' ? length.value : 0);

export function privateBytes(body: Block, elementsOf = lengthOf): number {
  let bytes = 0;
  visitStmts(body, (stmt) => {
    // A narrow element takes a word.
    if (stmt.kind === 'allocate') bytes += elementsOf(stmt.array) * Math.max(4, ELEMENT_BYTES[stmt.array.element]);
  });
  return bytes;
}

/** From each array's `allocate` to its last use, in statements. A use in a loop that it outlives lasts to that loop's end. */
function lifetimesIn(body: Block): Map<IrArray, { start: number; end: number }> {
  const lifetimes = new Map<IrArray, { start: number; end: number }>();
  let now = 0;
  const visit = (block: Block): void => {
    for (const stmt of block) {
      const start = ++now;
      if (stmt.kind === 'allocate') lifetimes.set(stmt.array, { start, end: start });
      blocksOf(stmt).forEach(visit);
      const isLoop = stmt.kind === 'loop';
      for (const array of arraysOf([isLoop ? stmt : withoutBlocks(stmt)])) {
        const lifetime = lifetimes.get(array);
        if (lifetime && lifetime.start < start) lifetime.end = Math.max(lifetime.end, isLoop ? now : start);
      }
    }
  };
  visit(body);
  return lifetimes;
}

/** Each copy of a loop or a branch has copies of its arrays. Those that are never in use together become one again. */
export function sharePrivateArrays(body: Block): Block {
  if (privateBytes(body) <= ITEMS_PRIVATE_BYTES) return body;
  const homes = new Map<IrArray, IrArray>();
  const busyUntil = new Map<IrArray, number>();
  for (const [array, { start, end }] of lifetimesIn(body)) {
    const suits = (home: IrArray): boolean => home.element === array.element && lengthOf(home) === lengthOf(array);
    const home = [...busyUntil].find(([each, until]) => until < start && suits(each))?.[0] ?? array;
    if (lengthOf(array) === 0) continue;
    homes.set(array, home);
    busyUntil.set(home, end);
  }
  const shared = new Set([...homes].flatMap(([array, home]) => (array === home ? [] : home)));
  const moved = rewriteAccesses(body, ({ array }) => ({ array: homes.get(array) ?? array }));
  const rewritten = rewriteStmts(moved, (stmt) => {
    const home = stmt.kind === 'allocate' && homes.get(stmt.array);
    if (!home || !shared.has(home)) return stmt;
    const zero = constant(valueType(home.element), 0);
    return countUp('clear', int(0), int(lengthOf(home)), (index) => [store(home, index, zero, true)]);
  });
  return [...[...shared].map((array) => ({ kind: 'allocate', array }) as const), ...rewritten];
}
