/** `number[]` and `number[][]`. A list that is reached in several ways is packed once. */
import type { Nested } from '../capture.js';
import { Numbers } from './numbers.js';
import { addTo, connect, type Packing } from './packing.js';

export function listsOf(packing: Packing, { input, items }: Nested): unknown[][] {
  return packing.input(input).shape === 'rows' ? (items as unknown[][]) : [items];
}

function packGroup(packing: Packing, group: readonly Nested[]): void {
  const began = performance.now();
  const inputs = group.map(({ input }) => input);
  const numbers = new Numbers(packing, inputs);
  const unique = new Set(group.flatMap((nested) => listsOf(packing, nested)));
  const data = new Float64Array([...unique].reduce((sum, list) => sum + list.length, 0));
  const places = new Map<unknown[], [start: number, length: number]>();
  let end = 0;
  const place = (list: unknown[], input: number, name: () => string): [number, number] => {
    if (packing.use(input).written && list.length > 0 && Object.isFrozen(list)) {
      throw packing.error(name(), 'is frozen, and the kernel writes it.');
    }
    if (!places.has(list)) {
      const nameOf = (i: number): string => `${name()}[${i}]`;
      places.set(list, [end, list.length]);
      for (let i = 0; i < list.length; i++) data[end++] = numbers.take(list[i], i, nameOf);
    }
    return places.get(list)!;
  };
  for (const { input, items } of group) {
    const { name, shape } = packing.input(input);
    if (shape === 'rows') {
      packing.values[input] = data;
      packing.bounds.set(
        input,
        Int32Array.from(items.flatMap((row, r) => place(row as unknown[], input, () => `${name}[${r}]`))),
      );
    } else {
      const [start, length] = place(items, input, () => name);
      packing.values[input] = length === data.length ? data : data.subarray(start, start + length);
    }
  }
  numbers.setKinds();
  // The host may change other elements meanwhile, so only those that the kernel changes go back.
  const sent = numbers.isWritten ? data.slice() : data;
  packing.copied(inputs, began, data.byteLength, () => {
    for (const [list, [start, length]] of places) {
      for (let i = 0; i < length; i++)
        if (!Object.is(data[start + i], sent[start + i])) numbers.store(list, i, data[start + i]);
    }
  });
}

export function nestedLists(packing: Packing): Nested[] {
  return packing.nested((input) =>
    input.shape === 'list' ? input.key === undefined : input.shape === 'rows' && !input.elements,
  );
}

export function packLists(packing: Packing): void {
  const all = nestedLists(packing);
  const users = new Map<unknown[], Nested[]>();
  if (all.length > 1) {
    for (const nested of all) {
      for (const list of listsOf(packing, nested)) addTo(users, list, nested);
    }
  }
  for (const group of connect([...all.map((nested) => [nested]), ...users.values()])) packGroup(packing, group);
}
