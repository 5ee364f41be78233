/**
 * A package makes some functions, scratch arrays and objects once, as it loads. In a kernel each item makes them anew.
 * That is only right if they depend on nothing that varies, and if no call reads what an earlier one may have left.
 */
import { isLiteral, type Cell, type FlatArray } from '../../flat.js';
import type { Expansion } from '../expansion.js';
import { ifPresent, type Slot, type Value } from '../values.js';

const KEPT = "a variable that a package's function keeps from call to call";

type Holder = FlatArray | Slot;

export class MadeOnce {
  /** The variables that the function which is being inlined has declared. */
  private making?: Set<Slot>;
  /** All that has been made, and whether it has its first value unless this kernel changes it. */
  private readonly holders = new Map<Holder, boolean>();
  /** The variables of functions. Each use has its own, so it would miss what another stores. */
  private readonly fixed = new Set<Slot>();
  private readonly scratch = new Map<number, Value>();
  private readonly changed = new Set<Holder>();
  private readonly readEarly = new Set<Holder>();
  /** The variables and elements that have been stored on every path to here. */
  readonly stored: (readonly [Holder, number])[] = [];

  /** `run` inlines the function `id`. An item has one of each scratch variable, which it makes before all else. */
  make(x: Expansion, id: number, run: () => Value): Value {
    if (this.scratch.has(id)) return this.scratch.get(id)!;
    const { scratch } = x.source.tree.functions[id];
    const pooled = (): number => [...x.poolSizes.values()].reduce((sum, { size }) => sum + size, 0);
    const [outer, cells, arrays, places] = [this.making, x.cells.length, x.allocated.size, pooled()];
    const slots = (this.making = new Set());
    let value = run();
    this.making = outer;
    for (const holder of [...slots, ...[...x.allocated.keys()].slice(arrays)])
      this.holders.set(holder, scratch !== 'shared' || (this.holders.get(holder) ?? holdsNoData(holder)));
    const varies = ({ op, array }: Cell): boolean => op === 'random' || op === 'input' || array?.input !== undefined;
    if (x.cells.slice(cells).some(varies)) value = x.refuse('unknown-callee');
    // The loads and stores of a pool do not say which object they mean.
    if (pooled() > places) value = x.refuse('writes-host', KEPT);
    for (const slot of scratch ? [] : slots) this.fixed.add(slot);
    if (!scratch) return value;
    x.stale ||= !x.facts.scratch.has(id);
    x.facts.scratch.add(id);
    this.scratch.set(id, value);
    return value;
  }

  declare(slot: Slot): void {
    this.making?.add(slot);
  }

  read(x: Expansion, slot: Slot): void {
    if (this.holders.has(slot)) this.touch(x, slot, 0, false, 1);
  }

  assign(x: Expansion, slot: Slot): void {
    if (this.fixed.has(slot)) x.refuse('writes-host', KEPT);
    else if (this.holders.has(slot)) this.touch(x, slot, 0, true, 1);
  }

  access(x: Expansion, array: FlatArray, index: Cell, isStore: boolean): void {
    if (!this.holders.has(array)) return;
    const [place] = index.op === 'index' ? index.args : [index];
    this.touch(x, array, isLiteral(place) ? place.value : undefined, isStore, array.length?.value);
  }

  private touch(x: Expansion, holder: Holder, place: number | undefined, isStore: boolean, length?: number): void {
    if (isStore) {
      this.changed.add(holder);
      if (place !== undefined) this.stored.push([holder, place]);
    } else {
      const stored = new Set(this.stored.flatMap(([each, at]) => (each === holder ? at : [])));
      if (place === undefined ? stored.size !== length : !stored.has(place)) this.readEarly.add(holder);
    }
    if (this.readEarly.has(holder) && (this.changed.has(holder) || !this.holders.get(holder)))
      x.refuse('writes-host', KEPT);
  }
}

/** A property that leads to another object or array, whose own numbers are watched, or that tells an object's class. */
function holdsNoData(holder: Holder): boolean {
  if (!('value' in holder)) return false;
  const value = ifPresent(holder.value);
  return value.kind === 'object' || value.kind === 'array' || !!holder.isHidden;
}
