/** Looks for two items that are sure to depend on each other, among a few that are likely to. */
import type { Conflict } from '../../../../format/src/contracts/sharing.js';
import type { InputValue, Launch, Triple } from '../../../../format/src/formula.js';
import { DIMENSIONS } from '../../ir/ids.js';
import type { IrArray } from '../../ir/nodes.js';
import { ELEMENT_BYTES } from '../../ir/types.js';
import type { AccessNode } from '../../ir/walk.js';
import type { Code } from './code.js';
import { trace, type Step } from './trace.js';
import { mayKeepValue, overwritesForAll, type Hazards, type Use } from './uses.js';

export interface Search {
  readonly code: Code;
  readonly values: readonly InputValue[];
  readonly launch: Launch;
  readonly hazards: Hazards;
  /** Where an array starts in the memory, in bytes. */
  offsetOf(array: IrArray): number;
  contentsOf(array: IrArray): ArrayLike<number> | undefined;
  /** Only items next to each other count, as they are in any range. */
  readonly neighboursOnly: boolean;
}

interface Touch extends Step {
  readonly use: Use;
  readonly item: Triple;
  readonly byte: number;
}

const MOST_GUESSES = 8;

function samples({ start, end }: Launch): Triple[] {
  const clamp = (item: readonly number[]): Triple =>
    DIMENSIONS.map((d) => Math.max(start[d], Math.min(item[d], end[d] - 1))) as unknown as Triple;
  const anchors = [
    start,
    start.map((id) => id + 1),
    start.map((id, d) => (id + end[d]) >> 1),
    end.map((id) => id - 2),
    end,
  ];
  return anchors.flatMap((anchor) => [anchor, ...DIMENSIONS.map((d) => anchor.with(d, anchor[d] + 1))]).map(clamp);
}

class WitnessFinder {
  readonly #uses = new Map<AccessNode, Use>();
  readonly #traces = new Map<string, Touch[]>();
  /** By their first byte, rounded down to the widest element. */
  readonly #touches = new Map<number, Touch[]>();
  found: Conflict | undefined;

  constructor(private readonly search: Search) {
    for (const use of search.hazards.uses) this.#uses.set(use.node, use);
  }

  visit(item: Triple): Touch[] {
    const known = this.#traces.get(item.join());
    if (known || this.found) return known ?? [];
    const { code, offsetOf, contentsOf } = this.search;
    const touches = trace(code.body, this.search, item, contentsOf).flatMap((step) => {
      const use = this.#uses.get(step.node);
      const { array } = step.node;
      return use ? { ...step, use, item, byte: offsetOf(array) + step.index * ELEMENT_BYTES[array.element] } : [];
    });
    this.#traces.set(item.join(), touches);
    for (const touch of touches) {
      const near = this.#touches.get(touch.byte >> 3) ?? [];
      const rival = near.find((other) => this.#conflicts(other, touch));
      if (rival) this.found ??= conflictOf(rival, touch);
      if (
        !near.some(
          (other) =>
            other.item === item && other.use === touch.use && other.byte === touch.byte && other.phase === touch.phase,
        )
      )
        this.#touches.set(touch.byte >> 3, [...near, touch]);
    }
    return touches;
  }

  /** The items that would write what an item reads, if the first write moves evenly with the ids. */
  ownersNear(item: Triple): Triple[] {
    const { start, end } = this.search.launch;
    const touches = this.visit(item);
    const write = touches.find(({ use }) => use.writes);
    if (!write) return [];
    const strides = DIMENSIONS.filter((d) => item[d] + 1 < end[d])
      .map((d) => {
        const next = this.visit(item.with(d, item[d] + 1) as unknown as Triple).find(({ use }) => use === write.use);
        return { d, stride: next ? next.byte - write.byte : 0 };
      })
      .filter(({ stride }) => stride !== 0)
      .sort((a, b) => Math.abs(b.stride) - Math.abs(a.stride));
    const others = touches.filter(({ byte }) => byte !== write.byte).slice(0, MOST_GUESSES);
    return others.flatMap(({ byte }) => {
      const owner: [number, number, number] = [...item];
      let left = byte - write.byte;
      for (const { d, stride } of strides) {
        owner[d] += Math.round(left / stride);
        left -= Math.round(left / stride) * stride;
      }
      return owner.every((id, d) => id >= start[d] && id < end[d]) ? [owner] : [];
    });
  }

  #conflicts(a: Touch, b: Touch): boolean {
    const { code, launch, hazards, neighboursOnly } = this.search;
    const size = ({ node }: Touch): number => ELEMENT_BYTES[node.array.element];
    if (a.item === b.item || a.byte >= b.byte + size(b) || b.byte >= a.byte + size(a)) return false;
    if (neighboursOnly && DIMENSIONS.reduce<number>((sum, d) => sum + Math.abs(a.item[d] - b.item[d]), 0) > 1)
      return false;
    const isOneGroup = launch.localSize.every(
      (local, d) => Math.floor(a.item[d] / local) === Math.floor(b.item[d] / local),
    );
    if (isOneGroup ? a.phase !== b.phase : a.node.array.space === 'group') return false;
    if (hazards.between(a.use, b.use) !== 'conflict') return false;
    if (a.use.writes && b.use.writes) {
      if (a.value !== undefined && b.value !== undefined) return !Object.is(a.value, b.value);
      return (
        a.node === b.node && a.node.kind === 'store' && overwritesForAll(code, a.node) && !mayKeepValue(code, a.use)
      );
    }
    // A mark, such as a wall's, may be there already.
    const { use } = a.use.writes ? a : b;
    return !mayKeepValue(code, use) && !(use.node.kind === 'store' && code.closed(use.node.value));
  }
}

function conflictOf(a: Touch, b: Touch): Conflict {
  const [write, other] = a.use.writes ? [a, b] : [b, a];
  const side = ({ use, item, index }: Touch): Conflict['write'] => ({
    array: use.node.array.name,
    index,
    item,
    site: use.site,
    writes: use.writes,
  });
  return { write: side(write), other: side(other) };
}

export function findWitness(search: Search): Conflict | undefined {
  const finder = new WitnessFinder(search);
  const items = samples(search.launch);
  for (const item of items) finder.visit(item);
  if (!search.neighboursOnly)
    for (const item of items) for (const owner of finder.ownersNear(item)) finder.visit(owner);
  return finder.found;
}
