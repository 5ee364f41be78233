/** Keeps the values that the backward sweep will read. One is copied only when a later call is about to overwrite it. */
import { getOrAdd } from '../../../format/src/maps.js';
import { isSameView, overlaps } from '../memory/arrays.js';
import type { NumberArray } from '../types.js';
import type { Held } from './held.js';
import type { Machine, Setting } from './machine.js';

export interface Version {
  /** Where the values now are. */
  held: Held;
}

interface Unsaved extends Version {
  /** The part that matters. */
  readonly read: NumberArray;
  readonly setting: Setting;
}

export class Versions {
  readonly #unsaved = new Map<ArrayBufferLike, Unsaved[]>();

  constructor(private readonly machine: Machine) {}

  /** What an array holds at this point of the calls. Only the part `read` will be looked at. */
  keep(held: Held, read: NumberArray, setting: Setting): Version {
    const { buffer } = held.array;
    const unsaved = getOrAdd(this.#unsaved, buffer, () => []);
    const isSame = (each: Unsaved): boolean =>
      each.held.resident === held.resident && isSameView(each.held.array, held.array) && isSameView(each.read, read);
    return unsaved.findLast(isSame) ?? unsaved[unsaved.push({ held, read, setting }) - 1];
  }

  beforeWrite(array: NumberArray): void {
    const unsaved = this.#unsaved.get(array.buffer);
    if (!unsaved?.some(({ read }) => overlaps(read, array))) return;
    const left = unsaved.filter((version) => {
      if (!overlaps(version.read, array)) return true;
      version.held = this.machine.copyOf(version.held, version.setting);
      return false;
    });
    this.#unsaved.set(array.buffer, left);
  }
}
