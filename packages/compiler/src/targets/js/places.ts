import type { JsProgram } from '../../../../format/src/contracts/js.js';
import { getOrAdd } from '../../../../format/src/maps.js';
import type { Fault, Site } from '../../ir/nodes.js';

type Tables = Pick<JsProgram, 'files' | 'places' | 'faults'>;

/** Collects a program's tables of places and faults, which its bodies share. */
export class Places {
  readonly tables: Tables = { files: [], places: [], faults: [] };
  readonly #indexes = new Map<string, number>();

  place({ file, line, column, function: name, caller }: Site): number {
    const fileIndex = this.#intern('files', file);
    return this.#intern(
      'places',
      caller ? [fileIndex, line, column, name, this.place(caller)] : [fileIndex, line, column, name],
    );
  }

  fault(fault: Fault, site: Site): number {
    const place = this.place(site);
    if (fault.code === 'race') throw new Error('Items that run in order need no check for races');
    if (fault.code === 'divergent-barrier') return this.#intern('faults', [fault.code, place]);
    return this.#intern('faults', [fault.code, place, 'what' in fault ? fault.what : fault.array]);
  }

  #intern<T extends keyof Tables>(table: T, entry: Tables[T][number]): number {
    const key = JSON.stringify(entry);
    return getOrAdd(this.#indexes, key, () => (this.tables[table] as unknown[]).push(entry) - 1);
  }
}
