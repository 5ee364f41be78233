/** `number[]` and `number[][]`. A list that is reached in several ways is packed once. */
import { findResident } from '../../memory/registry.js';
import type { NumberArray } from '../../types.js';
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
  for (const input of inputs) if ('orList' in packing.input(input)) packing.kinds[input] = 'f64';
  // The host may change other elements meanwhile, so only those that the kernel changes go back.
  const sent = numbers.isWritten ? data.slice() : data;
  packing.copied(inputs, began, data.byteLength, () => {
    for (const [list, [start, length]] of places) {
      for (let i = 0; i < length; i++)
        if (!Object.is(data[start + i], sent[start + i])) numbers.store(list, i, data[start + i]);
    }
  });
}

/** Typed rows among lists are copied as doubles, which only serves to read them. */
function checkTypedAsLists(packing: Packing, { input, items }: Nested): void {
  const typed = packing.input(input).shape === 'rows' ? items.filter((row) => ArrayBuffer.isView(row)) : [];
  if (typed.length === 0) return;
  const written = [
    ...packing.request.capture.values.filter((_, each) => packing.use(each).written),
    ...packing.nested((_, each) => packing.use(each.input).written).flatMap((each) => each.items),
  ];
  const buffers = new Set(written.filter((each) => ArrayBuffer.isView(each)).map(({ buffer }) => buffer));
  if (typed.some((row) => buffers.has(row.buffer) || findResident(row as NumberArray)))
    throw packing.refusal(
      packing.input(input).name,
      'holds arrays of different types, and one is written or resident.',
    );
}

export function nestedLists(packing: Packing): Nested[] {
  return packing.nested((input, { residents }) =>
    input.shape === 'list'
      ? input.key === undefined
      : input.shape === 'array' || (input.shape === 'rows' && !residents),
  );
}

export function packLists(packing: Packing): void {
  const all = nestedLists(packing);
  for (const nested of all) checkTypedAsLists(packing, nested);
  const users = new Map<unknown[], Nested[]>();
  if (all.length > 1) {
    for (const nested of all) {
      for (const list of listsOf(packing, nested)) addTo(users, list, nested);
    }
  }
  for (const group of connect([...all.map((nested) => [nested]), ...users.values()])) packGroup(packing, group);
}
