/** The columns that say how a table's values are made up: their identities, classes, bounds, references, text, functions and BigInts. */
import type { FunctionFinder } from '../../../../format/src/descriptor.js';
import type { Derivation } from '../../../../format/src/tree/nodes.js';
import { describe } from '../../describe.js';
import type { NumberArray } from '../../types.js';
import { haveSameItems, type Nested } from '../capture.js';
import { isOfClass } from '../expectations.js';
import { wordsOfBigInts } from './bigints.js';
import type { Packing } from './packing.js';
import type { Fields, Table } from './tables.js';

export interface Derived {
  readonly table: Table;
  readonly derivation: Derivation;
  readonly data: NumberArray;
  readonly inputs: number[];
}

function unitsOf(packing: Packing, { items, name }: Table): Uint16Array {
  const wrong = items.findIndex((item) => typeof item !== 'string');
  if (wrong >= 0) throw packing.error(name(wrong), `must be a string, not ${describe(items[wrong])}.`);
  const texts = items as string[];
  const units = new Uint16Array(texts.reduce((sum, { length }) => sum + length, 0));
  let end = 0;
  for (const text of texts) for (let i = 0; i < text.length; i++) units[end++] = text.charCodeAt(i);
  return units;
}

function idsOfFunctions(
  packing: Packing,
  table: Table,
  { ids, finder }: { ids: number[]; finder: number },
): Int32Array {
  const [find, holders] = [packing.request.capture.roots[finder] as FunctionFinder, table.holders()];
  return Int32Array.from(table.items, (item, i) => {
    if (item === undefined || item === null) return -1;
    const place = find(item, holders[i][0]);
    if (place === undefined) throw packing.refusal(table.name(i), 'holds a function that it did not hold at the call.');
    return ids[place];
  });
}

function dataOf(packing: Packing, nested: Nested, derivation: Derivation, ids: Map<unknown, number>): NumberArray {
  const table = packing.table(nested);
  const each = (valueOf: (item: unknown) => number | boolean): Int32Array =>
    Int32Array.from(table.items, (item) => Number(valueOf(item)));
  switch (derivation.gives) {
    case 'text':
      return unitsOf(packing, table);
    case 'bounds': {
      const wrong = table.items.findIndex((item) => typeof item !== 'string' && !Array.isArray(item));
      if (wrong >= 0)
        throw packing.error(table.name(wrong), `must be an array or a string, not ${describe(table.items[wrong])}.`);
      return table.bounds();
    }
    case 'identity': {
      const { read, written } = packing.use(nested.input);
      // Often only its length is wanted.
      if (!read && !written) return new Int32Array(table.items.length);
      return each((item) => ids.get(item) ?? ids.set(item, ids.size).size - 1);
    }
    case 'maker':
      return new Int32Array(table.items.length);
    case 'bigint':
      return wordsOfBigInts(packing, nested.input, table);
    case 'function':
      return idsOfFunctions(packing, table, derivation.linked!);
    case 'presence':
      return each((item) => ((item as Fields | undefined)?.[derivation.key] ?? undefined) !== undefined);
    case 'instance':
      return each((item) => isOfClass(item, derivation.of, packing.request.capture.roots));
    case 'reference': {
      const { places } = packing.table(nested, derivation.table);
      return each((item) => places.get(item) ?? -1);
    }
  }
}

/** `ids` gains the identity of each object. */
export function packDerived(packing: Packing, ids: Map<unknown, number>): Derived[] {
  const all: Derived[] = [];
  for (const nested of packing.nested(({ shape }, { input }) => shape === 'derived' && packing.use(input).used)) {
    const began = performance.now();
    const [table, derivation] = [packing.table(nested), packing.input(nested.input) as Derivation];
    // Where one input stores to a property, another must see that it is there.
    const isSame = (other: Derived): boolean =>
      derivation.gives === 'presence' &&
      other.derivation.gives === 'presence' &&
      other.derivation.key === derivation.key &&
      haveSameItems(other.table.items, table.items);
    const derived = all.find(isSame) ?? {
      table,
      derivation,
      data: dataOf(packing, nested, derivation, ids),
      inputs: [],
    };
    if (derived.inputs.push(nested.input) === 1) all.push(derived);
    packing.values[nested.input] = derived.data;
    packing.kinds[nested.input] = derivation.gives === 'text' ? 'u16' : 'i32';
    if (derivation.gives === 'text') packing.copied([nested.input], began, derived.data.byteLength, () => {});
  }
  return all;
}
