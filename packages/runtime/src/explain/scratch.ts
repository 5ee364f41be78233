/** A call's twin on memory of its own, so that it can be timed without a trace in the user's arrays. */
import type { RuntimeCall } from '../call/call.js';
import { releaseFromEngines } from '../engines/index.js';
import { ARRAY_TYPES, bytesOf, elementOf } from '../memory/arrays.js';
import { overlapsOf, type Overlap } from '../memory/overlaps.js';
import type { ResidentArray } from '../memory/registry.js';
import { createResident, freeResident } from '../memory/storage.js';
import { download } from '../memory/transfer.js';
import type { NumberArray } from '../types.js';
import { arraysOf, isInHeap, type ArrayUse } from '../choice/work.js';

/** The widest element. */
const ALIGNMENT = 8;

export class Scratch {
  readonly call: RuntimeCall;
  readonly #residents = new Map<ResidentArray, ResidentArray>();
  readonly #views = new Map<NumberArray, NumberArray>();
  /** Memory in the threads' heap, which stands in for what `alloc` gave. */
  readonly #blocks: ResidentArray[] = [];
  readonly #refills: (() => Promise<void> | void)[] = [];

  constructor(original: RuntimeCall) {
    const plain = arraysOf(original).filter(({ home }) => home !== 'resident');
    for (const group of overlapsOf(plain, ({ array }) => array)) {
      if (group.members.some(({ written }) => written)) this.#copyPlain(group);
    }
    const twin = (array: NumberArray): NumberArray => this.#views.get(array) ?? array;
    const values = original.values.map((value) => (typeof value === 'number' ? value : twin(value)));
    const residents = original.residents.map(
      (resident, i) => resident && this.#copyResident(resident, values[i] as NumberArray),
    );
    const inputs = { values, residents, kinds: [...original.kinds], hasResidents: original.inputs.hasResidents };
    const swap = original.swap && ([twin(original.swap[0]), twin(original.swap[1])] as const);
    this.call = { ...original, values, residents, inputs, swap, owner: this, onProgress: undefined, notes: [] };
  }

  /** Arrays that overlap go on overlapping. */
  #copyPlain({ members, start: first, end }: Overlap<ArrayUse>): void {
    const start = first - (first % ALIGNMENT);
    const size = end - start;
    const block = isInHeap(members[0].array) ? createResident(members[0].array.buffer, start, size) : undefined;
    if (block) this.#blocks.push(block);
    const { buffer, byteOffset } = block?.host ?? new Uint8Array(size);
    for (const { array, read } of members) {
      const view = new ARRAY_TYPES[elementOf(array)!](buffer, byteOffset + array.byteOffset - start, array.length);
      this.#views.set(array, view);
      if (read) this.#refills.push(() => bytesOf(view).set(bytesOf(array)));
    }
  }

  #copyResident(resident: ResidentArray, array: NumberArray): ResidentArray {
    const known = this.#residents.get(resident);
    if (known) return known;
    const twin = createResident(array.buffer, resident.byteOffset, resident.byteLength);
    twin.name = resident.name;
    this.#residents.set(resident, twin);
    this.#refills.push(async () => {
      twin.newest = 'host';
      if (resident.newest === 'device') await download(resident, twin.host, 0);
      else twin.host.set(resident.host);
    });
    return twin;
  }

  /** Gives it the contents of the user's arrays. */
  async fill(): Promise<void> {
    for (const refill of this.#refills) await refill();
  }

  free(): void {
    releaseFromEngines(this);
    [...this.#residents.values(), ...this.#blocks].forEach(freeResident);
  }
}
