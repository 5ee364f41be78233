/**
 * `put`, `get` and `release`. Each changes the registry at once, so that the next `execute` sees it,
 * and moves data at its turn in the queue.
 */
import { describe } from '../describe.js';
import { KernelError } from '../errors.js';
import { isIdle, markRewritten, pauseForEventLoop, submit } from '../queue/queue.js';
import type { Task } from '../queue/task.js';
import { unfinishedWrites } from '../queue/writers.js';
import type { ExecuteOptions, NumberArray, TypedArray } from '../types.js';
import { takeBack } from './alloc.js';
import { bytesOf, covers, elementOf, endOf, isDetached, storedView } from './arrays.js';
import {
  findResident,
  liveResidents,
  replaceResidents,
  residentsTouching,
  whyNotOwned,
  type ResidentArray,
} from './registry.js';
import { createResident, freeResident } from './storage.js';
import { bringToHost, download, namingLostData } from './transfer.js';

/** Finalisers run only between turns of the event loop, which a loop of `await`s may never reach. */
const BYTES_BETWEEN_TURNS = 64 * 2 ** 20;
/** What one resident costs besides its contents. */
const BOOKKEEPING_BYTES = 1024;
let bytesSinceTurn = 0;

function checkAttached(caller: string, array: NumberArray): void {
  if (isDetached(array)) throw new KernelError('bad-field', `${caller}() was given a detached array.`);
}

function checkArray(caller: string, array: NumberArray): void {
  if (!elementOf(array)) throw new KernelError('bad-field', `${caller}() takes a typed array, not ${describe(array)}.`);
  checkAttached(caller, array);
  const problem = whyNotOwned(array);
  if (problem) throw new KernelError('bad-field', `${caller}() was given an array that ${problem}.`);
}

/** A `put` has no promise. Its failure reaches the calls that read the array. */
function ignore(): void {}

/** Queues a task that no caller waits for, and that changes an array and its residents. */
function submitChange(array: NumberArray, residents: readonly ResidentArray[], run: () => unknown): void {
  const task: Task = {
    run,
    order: 'silent',
    writes: () => [array],
    residents: () => residents.map((resident) => [resident, true]),
  };
  submit(task).catch(ignore);
}

/** For a resident that has lost part of its contents. Reading it then gives this error. */
function markLost(resident: ResidentArray, error: Error): void {
  resident.device?.free();
  resident.newest = 'device';
  resident.device = { download: () => Promise.reject(error), upload: () => undefined, free: ignore };
}

async function overwriteOnDevice(resident: ResidentArray, contents: Uint8Array, offset: number): Promise<void> {
  try {
    await resident.device!.upload(contents, offset);
  } catch (error) {
    if (resident.newest === 'both') resident.newest = 'host';
    else markLost(resident, namingLostData(error, [resident]) as Error);
  }
}

/** Gives a promise only if the device has to take part. */
export function overwrite(resident: ResidentArray, contents: Uint8Array, offset: number): Promise<void> | undefined {
  const isWhole = contents.length === resident.byteLength;
  resident.exchanged += contents.length;
  if (isWhole) resident.newest = 'host';
  if (resident.newest !== 'device') resident.host.set(contents, offset);
  return resident.newest === 'host' ? undefined : overwriteOnDevice(resident, contents, offset);
}

/**
 * Copies an array into `target` now, and each part of it again as soon as an unfinished task has written
 * that part. Returns whether there is such a task.
 */
function copyWhenWritten(array: ArrayBufferView, target: Uint8Array): boolean {
  target.set(bytesOf(array));
  const writes = unfinishedWrites(array);
  for (const { array: written, followers } of writes) {
    const start = Math.max(0, written.byteOffset - array.byteOffset);
    const end = endOf(written) - array.byteOffset;
    // An array that is detached in the meantime has no bytes, and the task that was to write it has failed.
    followers.push(() => array.byteLength > 0 && target.set(bytesOf(array).subarray(start, end), start));
  }
  return writes.length > 0;
}

function sendAgain(array: NumberArray, resident: ResidentArray): void {
  const offset = array.byteOffset - resident.byteOffset;
  const hostOnly = isIdle() && (resident.newest === 'host' || array.byteLength === resident.byteLength);
  const contents = hostOnly ? bytesOf(array) : new Uint8Array(array.byteLength);
  const isLate = !hostOnly && copyWhenWritten(array, contents);
  resident.lastSeen?.set(contents, offset);
  if (!hostOnly) resident.diverged = true;
  else if (array.byteLength === resident.byteLength) resident.diverged = false;
  const run = (): Promise<void> | undefined => {
    if (!isLate) markRewritten(array);
    return overwrite(resident, contents, offset);
  };
  submitChange(array, [resident], run);
}

/** Keeps what `older` holds outside `array`, in the larger resident that replaces it. */
async function absorb(resident: ResidentArray, array: NumberArray, older: readonly ResidentArray[]): Promise<void> {
  const [start, end] = [array.byteOffset, endOf(array)];
  const [first, last] = [older[0], older.at(-1)!];
  const before = first.host.subarray(0, Math.max(0, start - first.byteOffset));
  const after = last.host.subarray(Math.min(last.byteLength, end - last.byteOffset));
  try {
    await bringToHost([before.length > 0 ? first : undefined, after.length > 0 ? last : undefined]);
    resident.host.set(before);
    resident.host.set(after, end - resident.byteOffset);
  } catch (error) {
    markLost(resident, error as Error);
  }
  older.forEach(freeResident);
}

function makeResident(array: NumberArray): void {
  const older = residentsTouching(array);
  const spans = [array, ...older.slice(0, 1), ...older.slice(-1)];
  const start = Math.min(...spans.map((span) => span.byteOffset));
  const end = Math.max(...spans.map(endOf));
  const resident = createResident(array.buffer, start, end - start);
  const isLate = copyWhenWritten(array, resident.host.subarray(array.byteOffset - start));
  resident.diverged = isLate || older.length > 0;
  replaceResidents(array, older, resident);
  const run = (): Promise<void> | undefined => {
    liveResidents.add(resident);
    if (!isLate) markRewritten(array);
    return older.length > 0 ? absorb(resident, array, older) : undefined;
  };
  submitChange(array, [resident, ...older], run);
  bytesSinceTurn += resident.byteLength + BOOKKEEPING_BYTES;
  if (bytesSinceTurn < BYTES_BETWEEN_TURNS) return;
  bytesSinceTurn = 0;
  pauseForEventLoop();
}

/**
 * Copies an array's contents, now, into the runtime's memory and makes it resident, or sends it again.
 * From then on kernels on every back end use that copy, and move it only when the back end changes.
 * A view of a resident array is resident; `put` and `get` on a view move only that part.
 */
export function put<T extends TypedArray>(given: T): T {
  const array = storedView(given);
  checkArray('put', array);
  const found = findResident(array);
  if (typeof found === 'object') sendAgain(array, found);
  else if (array.length > 0) makeResident(array);
  return given;
}

async function fetchInto(array: NumberArray, resident: ResidentArray): Promise<void> {
  const start = Math.max(array.byteOffset, resident.byteOffset);
  const end = Math.min(endOf(array), endOf(resident));
  const target = new Uint8Array(array.buffer, start, end - start);
  const offset = start - resident.byteOffset;
  if (resident.newest === 'device') await download(resident, target, offset);
  else target.set(resident.host.subarray(offset, offset + target.length));
  resident.exchanged += target.length;
  resident.lastSeen?.set(target, offset);
}

/** Brings a resident array's current contents back into it. It stays resident. The number is for `arrays.map(get)`. */
export async function get<T extends TypedArray>(
  given: T,
  options?: Pick<ExecuteOptions, 'ordered'> | number,
): Promise<T> {
  const array = storedView(given);
  checkArray('get', array);
  const isUnordered = typeof options === 'object' && options?.ordered === false;
  const residents = residentsTouching(array);
  const run = async (): Promise<T> => {
    checkAttached('get', array);
    try {
      for (const resident of residents) await fetchInto(array, resident);
    } finally {
      checkAttached('get', array);
    }
    return given;
  };
  return submit({
    run,
    order: isUnordered ? 'unordered' : undefined,
    reads: () => [array],
    plainWrites: () => [array],
    residents: () => residents.map((resident) => [resident, false]),
  });
}

/**
 * Ends residency without reading back, and frees the runtime's copy, or what `alloc` gave.
 * Throws `bad-field` for a view that covers only part of a resident array.
 */
export function release(given: TypedArray): void {
  const array = storedView(given);
  if (!elementOf(array)) checkArray('release', array);
  const residents = residentsTouching(array);
  const larger = residents.find((resident) => !covers(array, resident));
  if (larger) {
    const extent = `bytes ${larger.byteOffset} to ${endOf(larger)} of its buffer`;
    throw new KernelError(
      'bad-field',
      `release() was given part of a resident array, and would discard the results in the rest. Release all of it: ${extent}.`,
    );
  }
  const freeBlock = takeBack(array);
  if (residents.length > 0) replaceResidents(array, residents);
  const run = (): void => {
    // A failure damaged the runtime's copy, never the user's.
    if (residents.length > 0) markRewritten(array);
    residents.forEach(freeResident);
    freeBlock?.();
  };
  // The task holds the array, so that the collector cannot free its residents first.
  submitChange(array, residents, run);
}
