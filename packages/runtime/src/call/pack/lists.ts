/** `number[]` and `number[][]`. A list that is reached in several ways is packed once. */
import { findResident } from '../../memory/registry.js';
import type { NumberArray } from '../../types.js';
import { haveSameItems, type Nested } from '../capture.js';
import { Numbers } from './numbers.js';
import { addTo, connect, type Packing } from './packing.js';

export function listsOf(packing: Packing, { input, items }: Nested): unknown[][] {
  return packing.input(input).shape === 'rows' ? (items as unknown[][]) : [items];
}

/** Where the lists of a group lie in its one array. It serves later calls while they have the same lists. */
class Layout {
  /** Each list once, in the order of the array. */
  readonly lists: unknown[][] = [];
  readonly length: number;
  /** By member of the group: its lists, and the start and the length of each. */
  readonly members: { readonly lists: readonly unknown[][]; readonly bounds: Int32Array }[];

  constructor(members: readonly unknown[][][]) {
    const starts = new Map<unknown[], number>();
    let end = 0;
    this.members = members.map((lists) => {
      const bounds = new Int32Array(2 * lists.length);
      for (let r = 0; r < lists.length; r++) {
        const list = lists[r];
        let start = starts.get(list);
        if (start === undefined) {
          starts.set(list, (start = end));
          this.lists.push(list);
          end += list.length;
        }
        bounds[2 * r] = start;
        bounds[2 * r + 1] = list.length;
      }
      return { lists, bounds };
    });
    this.length = end;
  }

  fits(members: readonly unknown[][][]): boolean {
    if (members.length !== this.members.length) return false;
    return this.members.every(({ lists, bounds }, m) => {
      const now = members[m];
      if (now.length !== lists.length) return false;
      for (let r = 0; r < now.length; r++) if (now[r] !== lists[r] || now[r].length !== bounds[2 * r + 1]) return false;
      return true;
    });
  }
}

/** Gives false at the first element that is not a number. */
function copyNumbers(lists: readonly unknown[][], data: Float64Array): boolean {
  let end = 0;
  for (let r = 0; r < lists.length; r++) {
    const list = lists[r];
    for (let i = 0; i < list.length; i++) {
      const value = list[i];
      if (typeof value !== 'number') return false;
      data[end++] = value;
    }
  }
  return true;
}

function nameOfRow(packing: Packing, { input }: Nested, row: number): string {
  const { name, shape } = packing.input(input);
  return shape === 'rows' ? `${name}[${row}]` : name;
}

function packGroup(packing: Packing, group: readonly Nested[]): void {
  const began = performance.now();
  const { spares } = packing;
  const inputs = group.map(({ input }) => input);
  const numbers = new Numbers(packing, inputs);
  const members = group.map((nested) => listsOf(packing, nested));
  const layout = spares.take<Layout>(
    `layout ${inputs[0]}`,
    (spare) => spare.fits(members),
    () => new Layout(members),
  );
  const data = spares.array(`data ${inputs[0]}`, Float64Array, layout.length);
  const isCopied = numbers.arePlain && copyNumbers(layout.lists, data);
  if (isCopied) numbers.noteAll(data);
  group.forEach((nested, m) => {
    const { input } = nested;
    const { lists, bounds } = layout.members[m];
    const frozen = packing.use(input).written
      ? lists.findIndex((list) => list.length > 0 && Object.isFrozen(list))
      : -1;
    if (frozen >= 0) throw packing.error(nameOfRow(packing, nested, frozen), 'is frozen, and the kernel writes it.');
    for (let r = 0; r < lists.length && !isCopied; r++) {
      const nameOf = (i: number): string => `${nameOfRow(packing, nested, r)}[${i}]`;
      for (let i = 0; i < lists[r].length; i++) data[bounds[2 * r] + i] = numbers.take(lists[r][i], i, nameOf);
    }
    const isRows = packing.input(input).shape === 'rows';
    if (isRows) packing.bounds.set(input, bounds);
    packing.values[input] =
      isRows || bounds[1] === data.length ? data : data.subarray(bounds[0], bounds[0] + bounds[1]);
  });
  numbers.setKinds();
  for (const input of inputs) if ('orList' in packing.input(input)) packing.kinds[input] = 'f64';
  // The host may change other elements meanwhile, so only those that the kernel changes go back.
  const sent = numbers.isWritten ? spares.copyOf(`sent ${inputs[0]}`, Float64Array, data) : data;
  packing.copied(inputs, began, data.byteLength, () => {
    for (const { lists, bounds } of layout.members) {
      for (let r = 0; r < lists.length; r++)
        numbers.storeChanges(lists[r], bounds[2 * r], bounds[2 * r + 1], data, sent);
    }
  });
}

/** Typed rows among lists are copied as doubles, which only serves to read them. */
function checkTypedAsLists(packing: Packing, { input, items }: Nested): void {
  const typed =
    'orList' in packing.input(input) && packing.input(input).shape === 'rows'
      ? items.filter((row) => ArrayBuffer.isView(row))
      : [];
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

interface Sharing {
  readonly members: readonly unknown[][][];
  /** The members that have a list in common, by index. */
  readonly groups: readonly number[][];
}

function sharingOf(members: readonly unknown[][][]): Sharing {
  const users = new Map<unknown[], number[]>();
  if (members.length > 1) members.forEach((lists, m) => lists.forEach((list) => addTo(users, list, m)));
  const shared = [...users.values()].filter((each) => each.length > 1);
  return { members, groups: connect([...members.map((_, m) => [m]), ...shared]) };
}

export function packLists(packing: Packing): void {
  const all = nestedLists(packing);
  for (const nested of all) checkTypedAsLists(packing, nested);
  const members = all.map((nested) => listsOf(packing, nested));
  const fits = (spare: Sharing): boolean =>
    spare.members.length === members.length && members.every((lists, m) => haveSameItems(lists, spare.members[m]));
  const { groups } =
    members.length > 1 ? packing.spares.take('sharing', fits, () => sharingOf(members)) : sharingOf(members);
  for (const group of groups)
    packGroup(
      packing,
      group.map((m) => all[m]),
    );
}
