/**
 * Arrays of typed arrays. Rows that already lie together, such as views of one matrix, are used in
 * place. Others are copied end to end, along with any field that overlaps them, so aliases stay aliases.
 */
import type { ElementType } from '../../../../format/src/tree/nodes.js';
import { ARRAY_TYPES } from '../../memory/arrays.js';
import { copyBack } from '../../memory/baseline.js';
import { overlapsOf, type Overlap } from '../../memory/overlaps.js';
import type { ResidentArray } from '../../memory/registry.js';
import { bringToHost } from '../../memory/transfer.js';
import { hostView } from '../../residents/host-view.js';
import type { NumberArray } from '../../types.js';
import { connect, type Packing } from './packing.js';

/** A row, or a flat array. */
interface Piece {
  readonly input: number;
  readonly array: NumberArray;
  readonly resident: ResidentArray | undefined;
  /** Its position in the memory that the engine gets, in bytes. */
  offset: number;
}

type Segment = Overlap<Piece>;

/** A gap is the user's own memory, which an engine may not copy back over, unless it is resident too. */
function lieTogether(segments: readonly Segment[]): boolean {
  const [{ array, resident }] = segments[0].members;
  return segments.every(({ start, members: [piece] }, i) => {
    const follows = i === 0 || resident !== undefined || start === segments[i - 1].end;
    return follows && piece.array.buffer === array.buffer && piece.resident === resident;
  });
}

function setRows(packing: Packing, input: number, rows: readonly Piece[], buffer: ArrayBufferLike): void {
  const Type = ARRAY_TYPES[packing.kinds[input] as ElementType];
  const size = Type.BYTES_PER_ELEMENT;
  const filled = rows.filter(({ array }) => array.length > 0);
  const start = filled.reduce((least, { offset }) => Math.min(least, offset), filled[0]?.offset ?? 0);
  const end = filled.reduce((most, { offset, array }) => Math.max(most, offset + array.byteLength), start);
  const bounds = new Int32Array(2 * rows.length);
  rows.forEach(
    ({ offset, array: { length } }, r) => length > 0 && bounds.set([(offset - start) / size, length], 2 * r),
  );
  packing.values[input] = new Type(buffer, start, (end - start) / size);
  packing.bounds.set(input, bounds);
}

function contentsOf({ start, end, members: [{ array, resident }] }: Segment): Uint8Array {
  const { buffer, byteOffset } = hostView(array, resident);
  return new Uint8Array(buffer, byteOffset, end - start);
}

/** Copies the segments into a new buffer, each at the alignment that its pieces need. */
async function gather(packing: Packing, inputs: readonly number[], segments: readonly Segment[]): Promise<ArrayBuffer> {
  await bringToHost(
    segments.map(({ members }) => members[0].resident),
    packing.profile,
  );
  const began = performance.now();
  let size = 0;
  for (const { start, end, members } of segments) {
    const alignment = members.reduce((most, { array }) => Math.max(most, array.BYTES_PER_ELEMENT), 1);
    size += (start - size) & (alignment - 1);
    for (const piece of members) piece.offset = size + piece.array.byteOffset - start;
    size += end - start;
  }
  const bytes = new Uint8Array(size);
  for (const segment of segments) bytes.set(contentsOf(segment), segment.members[0].offset);
  const sent = packing.isWritten(inputs) ? bytes.slice() : bytes;
  packing.copied(inputs, began, size, () => {
    for (const segment of segments) {
      if (!segment.members.some(({ input }) => packing.use(input).written)) continue;
      const [{ offset, resident }] = segment.members;
      const end = offset + segment.end - segment.start;
      const elementBytes = segment.members.reduce((least, { array }) => Math.min(least, array.BYTES_PER_ELEMENT), 8);
      copyBack(contentsOf(segment), bytes.subarray(offset, end), { bytes: sent.subarray(offset, end), elementBytes });
      if (resident) resident.newest = 'host';
    }
  });
  return bytes.buffer;
}

async function packGroup(
  packing: Packing,
  piecesOf: ReadonlyMap<number, Piece[]>,
  inputs: number[],
  segments: Segment[],
): Promise<void> {
  const inPlace = segments.length > 0 && lieTogether(segments);
  const first = segments[0]?.members[0];
  const buffer = inPlace ? first.array.buffer : await gather(packing, inputs, segments);
  for (const input of inputs) {
    const pieces = piecesOf.get(input)!;
    packing.residents[input] = inPlace ? first.resident : undefined;
    if (packing.input(input).shape === 'rows') setRows(packing, input, pieces, buffer);
    else if (!inPlace) {
      const [{ array, offset }] = pieces;
      if (packing.request.options.swap?.includes(array)) {
        throw packing.error(packing.input(input).name, 'is swapped between passes, so it cannot also be a row.');
      }
      packing.values[input] = new ARRAY_TYPES[packing.kinds[input] as ElementType](buffer, offset, array.length);
    }
  }
}

export async function packTypedRows(packing: Packing): Promise<void> {
  const rows = packing.nested((input, { residents }) => input.shape === 'rows' && !!residents);
  if (rows.length === 0) return;
  const piecesOf = new Map<number, Piece[]>();
  const pieceOf = (input: number, array: NumberArray, resident?: ResidentArray): Piece => ({
    input,
    array,
    resident,
    offset: array.byteOffset,
  });
  for (const { input, items, residents } of rows) {
    piecesOf.set(
      input,
      items.map((row, r) => pieceOf(input, row as NumberArray, residents![r])),
    );
  }
  packing.values.forEach((value, input) => {
    if (typeof value !== 'number') piecesOf.set(input, [pieceOf(input, value, packing.residents[input])]);
  });
  const filled = [...piecesOf.values()].flat().filter(({ array }) => array.length > 0);
  const segments = overlapsOf(filled, ({ array }) => array);
  const sharing = segments.map(({ members }) => members.map(({ input }) => input));
  for (const inputs of connect([...rows.map(({ input }) => [input]), ...sharing])) {
    if (!rows.some(({ input }) => inputs.includes(input))) continue;
    await packGroup(
      packing,
      piecesOf,
      inputs,
      segments.filter(({ members }) => inputs.includes(members[0].input)),
    );
  }
}
