/** A kernel's own source reaches the user's arrays, so resident ones must hold the runtime's contents while it runs. */
import { haveSameBytes } from '../memory/baseline.js';
import { liveResidents, type ResidentArray } from '../memory/registry.js';

const PIECE_BYTES = 2 ** 16;

/** Gives whether they differed. Most pieces of most arrays do not, and comparing is quicker than copying. */
function exchange(a: Uint8Array, b: Uint8Array): boolean {
  let held: Uint8Array | undefined;
  for (let at = 0; at < a.length; at += PIECE_BYTES) {
    const [first, second] = [a.subarray(at, at + PIECE_BYTES), b.subarray(at, at + PIECE_BYTES)];
    if (haveSameBytes(first, second)) continue;
    (held ??= new Uint8Array(Math.min(a.length, PIECE_BYTES))).set(first);
    first.set(second);
    second.set(held.subarray(0, first.length));
  }
  return !!held;
}

const PLAIN_PROTOTYPES = new Set<unknown>([
  null,
  ...[Object, Array, Map, Set, Date, RegExp].map((type) => type.prototype),
]);

/** The buffers that can be reached from some values, or `undefined` if the way leads through code. */
function buffersIn(roots: readonly unknown[], kernel: object): Set<unknown> | undefined {
  const seen = new Set<unknown>([kernel]);
  const add = (value: unknown): unknown => typeof value !== 'number' && seen.add(value);
  roots.forEach(add);
  for (const value of seen) {
    if (typeof value === 'function') return undefined;
    if (typeof value !== 'object' || !value || /ArrayBuffer\]$/.test(Object.prototype.toString.call(value))) continue;
    if (ArrayBuffer.isView(value)) add(value.buffer);
    else if (value !== kernel && !PLAIN_PROTOTYPES.has(Object.getPrototypeOf(value))) return undefined;
    else if (Array.isArray(value) || value instanceof Set) value.forEach(add);
    else if (value instanceof Map) [...value].flat().forEach(add);
    else {
      for (const key of Reflect.ownKeys(value)) {
        const property = Object.getOwnPropertyDescriptor(value, key)!;
        add(property.get ?? property.value);
      }
    }
  }
  return seen;
}

/** The residents that a kernel's source may use. `captures` gives the variables that it names, if those are known. */
export function residentsWithinReach(kernel: object, captures: (() => unknown[]) | undefined): ResidentArray[] {
  let buffers: Set<unknown> | undefined;
  try {
    if (liveResidents.size > 0 && captures) buffers = buffersIn(captures(), kernel);
  } catch {
    // A variable is not initialised yet.
  }
  return [...liveResidents].filter(({ buffer }) => !buffers || buffers.has(buffer.deref()));
}

function exchangeAll(residents: Iterable<ResidentArray>): void {
  for (const resident of residents) {
    const buffer = resident.buffer.deref();
    if (!buffer || buffer.byteLength < resident.byteOffset + resident.byteLength) continue;
    if (!exchange(new Uint8Array(buffer, resident.byteOffset, resident.byteLength), resident.host)) continue;
    resident.newest = 'host';
    resident.diverged = true;
  }
}

/** Runs `work`, which must not await. The residents must be on the host, and keep what it writes to their arrays. */
export function withResidentContents<T>(residents: Iterable<ResidentArray>, work: () => T): T {
  exchangeAll(residents);
  try {
    return work();
  } finally {
    exchangeAll(residents);
  }
}
