/** Finds races: two items touch one element, at least one changes it, and nothing orders them. */
import type { ArrayWatch } from '../../../../format/src/contracts/js.js';
import type { Site } from '../../../../format/src/contracts/values.js';
import type { Triple } from '../../../../format/src/formula.js';
import { writesInput } from '../../call/call.js';
import { overlapsOf } from '../../memory/overlaps.js';
import type { NumberArray } from '../../types.js';
import type { Call } from '../engine.js';
import type { PassWatch } from '../js/sweep.js';
import type { Values } from '../js/values.js';
import { Clock } from './clock.js';
import { raceError, type Party } from './race-error.js';
import { ATOMIC, Shadow, WRITE, type Touch } from './shadow.js';

interface Memory {
  /** Where it starts in its buffer, and the size of its narrowest element. Every element is a whole number of these. */
  readonly start: number;
  readonly cellBytes: number;
  readonly shadow: Shadow;
}

export class RaceWatch implements PassWatch {
  readonly #call: Call;
  readonly #size: Triple;
  readonly #clock = new Clock();
  /** The arrays whose memory the call may write. Swapping moves arrays between inputs, but keeps the set. */
  #memories: Map<NumberArray, Memory> | undefined;
  #values: Values = [];
  #watches: (ViewWatch | undefined)[] = [];

  constructor(call: Call) {
    this.#call = call;
    this.#size = call.launch.size;
  }

  pass(values: Values): void {
    const memories = (this.#memories ??= this.#findMemories(values));
    this.#clock.startPass();
    if (values === this.#values) return;
    this.#values = values;
    this.#watches = values.map((array, input) => {
      const memory = typeof array === 'number' ? undefined : memories.get(array);
      return memory && new ViewWatch(this, array as NumberArray, memory, input, values.length, this.#totalsIn(input));
    });
  }

  array(input: number): ArrayWatch | undefined {
    return this.#watches[input];
  }

  group(): void {
    this.#clock.startGroup();
  }

  item(x: number, y: number, z: number): void {
    this.#clock.item = (z * this.#size[1] + y) * this.#size[0] + x;
  }

  barrier(scope: 'local' | 'global'): void {
    this.#clock.barrier(scope);
  }

  /** The error for the running item's access to a cell, which races with an earlier one. */
  race(earlier: Touch, cell: number, sort: number, tag: number): Error {
    const { epoch, item } = this.#clock;
    const party = (touch: Touch): Party => {
      const input = touch.tag % this.#values.length;
      const place = (touch.tag - input) / this.#values.length;
      return { ...touch, input, place, index: this.#watches[input]!.indexOf(cell) };
    };
    return raceError(this.#call, this.#clock, party(earlier), party({ epoch, item, tag, sort }));
  }

  /** By place: whether an access there is part of a total, which is atomic on the other back ends. */
  #totalsIn(input: number): boolean[] {
    const { js } = this.#call.descriptor;
    const total = this.#call.sharing?.totals.find((each) => each.input === input);
    return js.places.map(([file, line, column]) => {
      const isOnLine = (site: Site): boolean => site.file === js.files[file] && site.line === line;
      // This body may make a load that the analysed one shares with another place.
      return (
        !!total &&
        total.sites.some((site) => isOnLine(site) && (site.column === column || !total.others.some(isOnLine)))
      );
    });
  }

  #findMemories(values: Values): Map<NumberArray, Memory> {
    const written = new Set(values.filter((_, input) => writesInput(this.#call, input)));
    const memories = new Map<NumberArray, Memory>();
    const arrays = values.filter((value) => typeof value !== 'number');
    for (const { members, start, end } of overlapsOf(arrays, (array) => array)) {
      if (!members.some((view) => written.has(view))) continue;
      const local = this.#call.descriptor.inputs[values.indexOf(members[0])].shape === 'local';
      const cellBytes = Math.min(...members.map((view) => view.BYTES_PER_ELEMENT));
      const shadow = new Shadow(this.#clock, (end - start) / cellBytes, local);
      for (const view of members) memories.set(view, { start, cellBytes, shadow });
    }
    return memories;
  }
}

class ViewWatch implements ArrayWatch {
  readonly #owner: RaceWatch;
  readonly #array: NumberArray;
  readonly #length: number;
  readonly #shadow: Shadow;
  readonly #firstCell: number;
  readonly #cellsPerElement: number;
  readonly #input: number;
  readonly #inputs: number;
  #direction = 0;

  constructor(
    owner: RaceWatch,
    array: NumberArray,
    { start, cellBytes, shadow }: Memory,
    input: number,
    inputs: number,
    private readonly totals: readonly boolean[],
  ) {
    this.#owner = owner;
    this.#array = array;
    this.#length = array.length;
    this.#shadow = shadow;
    this.#firstCell = (array.byteOffset - start) / cellBytes;
    this.#cellsPerElement = array.BYTES_PER_ELEMENT / cellBytes;
    this.#input = input;
    this.#inputs = inputs;
  }

  read(index: number, place: number, atomic?: boolean): void {
    if (index >= 0 && index < this.#length) this.#touch(index, atomic || this.totals[place] ? ATOMIC : 0, place);
  }

  write(index: number, value: number, place: number, atomic?: boolean): void {
    const array = this.#array;
    const old = array[index];
    array[index] = value;
    if (Object.is(old, array[index])) return;
    const isTotal = this.totals[place] && this.#keepsDirection(Math.sign(array[index] - old));
    this.#touch(index, atomic || isTotal ? WRITE | ATOMIC : WRITE, place);
  }

  /** Clamping makes the order matter, where some items add and others subtract. */
  #keepsDirection(direction: number): boolean {
    return !(this.#array instanceof Uint8ClampedArray) || (this.#direction ||= direction) === direction;
  }

  indexOf(cell: number): number {
    return Math.floor((cell - this.#firstCell) / this.#cellsPerElement);
  }

  #touch(index: number, sort: number, place: number): void {
    const tag = place * this.#inputs + this.#input;
    const first = this.#firstCell + index * this.#cellsPerElement;
    for (let cell = first; cell < first + this.#cellsPerElement; cell++) {
      const earlier = this.#shadow.touch(cell, sort, tag);
      if (earlier) throw this.#owner.race(earlier, cell, sort, tag);
    }
  }
}
