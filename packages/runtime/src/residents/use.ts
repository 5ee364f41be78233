/** Notes what a call does to resident arrays, and under `debug` finds a forgotten `put`. */
import { KernelError } from '../errors.js';
import type { ResidentArray } from '../memory/registry.js';
import type { Resident } from '../memory/resident.js';
import { unfinishedWrites } from '../queue/writers.js';
import type { NumberArray } from '../types.js';
import { readsInput, writesInput, type Request } from '../call/call.js';

/** Where the user's array differs from what `put` or `get` last saw, in bytes. */
function firstChange(array: NumberArray, resident: ResidentArray): number {
  const own = new Uint8Array(array.buffer, resident.byteOffset, resident.byteLength);
  // What an earlier call has yet to write there is no change of the host's.
  if (!resident.lastSeen && unfinishedWrites(own).length > 0) return -1;
  // Once a kernel has written the host copy, only the user's array itself can say what `put` saw.
  const seen = (resident.lastSeen ??= (resident.diverged ? own : resident.host).slice());
  const start = array.byteOffset - resident.byteOffset;
  for (let i = start, end = start + array.byteLength; i < end; i++) if (own[i] !== seen[i]) return i - start;
  return -1;
}

function checkSent(kernel: string, name: string, array: NumberArray, resident: ResidentArray): void {
  const byte = firstChange(array, resident);
  if (byte < 0) return;
  const index = Math.floor(byte / array.BYTES_PER_ELEMENT);
  throw new KernelError(
    'bad-field',
    `${kernel}: the host changed \`${name}[${index}]\` after the last put() or get(), and the kernel would not ` +
      `see that, because the array is resident. Call put(${name}) first.`,
    { array: name, index },
  );
}

function note(request: Request, input: number, name: string, array: unknown, resident: ResidentArray): void {
  const { descriptor, capture, options } = request;
  const arrays = { descriptor, values: capture.values, swap: options.swap };
  resident.name = name;
  if (options.backend === 'debug') {
    if (readsInput(arrays, input)) checkSent(descriptor.name, name, array as NumberArray, resident);
    // It notes the contents before the kernel writes them.
    else if (!resident.lastSeen) firstChange(array as NumberArray, resident);
  }
  resident.diverged ||= writesInput(arrays, input);
}

/** Runs at the call, since the user may refill the array for a later `put` before the call's turn. */
export function noteResidentUse(request: Request): void {
  const { inputs } = request.descriptor;
  const { values, residents, nested } = request.capture;
  for (let i = 0; i < residents.length; i++)
    if (residents[i]) note(request, i, inputs[i].name, values[i], residents[i]!);
  for (const { input, items, residents: rows } of nested) {
    const { name } = inputs[input];
    rows?.forEach((resident, row) => resident && note(request, input, `${name}[${row}]`, items[row], resident));
  }
}

/** See `Task.residents`. */
export function residentsOf({ descriptor, capture, options }: Request): [Resident, boolean][] {
  const arrays = { descriptor, values: capture.values, swap: options.swap };
  const of = (residents: readonly (Resident | undefined)[], input: number): [Resident, boolean][] =>
    residents.filter((resident) => !!resident).map((resident) => [resident, writesInput(arrays, input)]);
  return [
    ...capture.residents.flatMap((resident, input) => of([resident], input)),
    ...capture.nested.flatMap(({ residents = [], input }) => of(residents, input)),
  ];
}

/** See `Task.plainWrites`. */
export function plainWritesOf({ descriptor, capture, options }: Request): ArrayBufferView[] {
  const { values, residents, nested } = capture;
  const arrays = { descriptor, values, swap: options.swap };
  const found: ArrayBufferView[] = [];
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (typeof value !== 'number' && !residents[i] && writesInput(arrays, i)) found.push(value);
  }
  for (const { input, items, residents: rows } of nested) {
    if (descriptor.inputs[input].shape !== 'rows' || !writesInput(arrays, input)) continue;
    rows?.forEach((resident, row) => resident || found.push(items[row] as NumberArray));
  }
  return found;
}
