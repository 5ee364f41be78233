/**
 * Functions that a package makes as it loads, and that each use in a kernel makes anew. That comes to the same only if the
 * making depends on nothing that varies, and the function keeps nothing in its variables. Scratch arrays are allowed.
 */
import { isLiteral, type Cell, type FlatArray } from '../flat.js';
import type { Expansion } from './expansion.js';
import type { Slot, Value } from './values.js';

const KEPT = "a variable that a package's function keeps from call to call";

export class MadeOnce {
  /** The variables of the making that is under way. */
  private making?: Set<Slot>;
  private readonly slots = new Set<Slot>();
  private readonly arrays = new Set<FlatArray>();
  private readonly changed = new Set<FlatArray>();
  private readonly readEarly = new Set<FlatArray>();
  /** The elements that have been stored on every path to here. */
  readonly stored: (readonly [FlatArray, number])[] = [];

  make(x: Expansion, run: () => Value): Value {
    const [outer, cells, arrays] = [this.making, x.cells.length, x.allocated.size];
    const slots = (this.making = new Set());
    const value = run();
    this.making = outer;
    for (const slot of slots) this.slots.add(slot);
    for (const array of [...x.allocated.keys()].slice(arrays)) this.arrays.add(array);
    const varies = ({ op, array }: Cell): boolean => op === 'random' || op === 'input' || array?.input !== undefined;
    return x.cells.slice(cells).some(varies) ? x.refuse('unknown-callee') : value;
  }

  declare(slot: Slot): void {
    this.making?.add(slot);
  }

  assign(x: Expansion, slot: Slot): void {
    if (this.slots.has(slot)) x.refuse('writes-host', KEPT);
  }

  access(x: Expansion, array: FlatArray, index: Cell, isStore: boolean): void {
    if (!this.arrays.has(array)) return;
    const [place] = index.op === 'index' ? index.args : [index];
    if (isStore) this.changed.add(array);
    if (isStore && isLiteral(place)) this.stored.push([array, place.value]);
    if (!isStore && !this.stored.some(([each, at]) => each === array && at === place.value)) this.readEarly.add(array);
    if (this.changed.has(array) && this.readEarly.has(array)) x.refuse('writes-host', KEPT);
  }
}
