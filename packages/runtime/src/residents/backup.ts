import { writesInput } from '../call/call.js';
import type { Call } from '../engines/engine.js';
import { bytesOf } from '../memory/arrays.js';
import type { Resident } from '../memory/resident.js';
import { hostView } from './host-view.js';

/** What a call writes, as it was before. */
export class Backup {
  /** An array's bytes are found again each time, since the heap's growth may detach them. */
  readonly #copies: [bytes: () => Uint8Array, copy: Uint8Array, resident: Resident | undefined][] = [];

  /** Of the arrays that the host has. */
  async take(call: Call): Promise<void> {
    for (const [input, array] of call.values.entries()) {
      const resident = call.residents[input];
      if (typeof array === 'number' || !writesInput(call, input) || resident?.newest === 'device') continue;
      const bytes = (): Uint8Array => bytesOf(hostView(array, resident));
      this.#copies.push([bytes, bytes().slice(), resident]);
    }
  }

  async restore(): Promise<void> {
    for (const [bytes, copy, resident] of this.#copies) {
      bytes().set(copy);
      if (resident) resident.newest = 'host';
    }
  }

  free(): void {}
}
