/** Decides which buffer holds each region. A kernel can bind only a few, so the smallest regions may have to share. */
import { KernelError } from '../../../errors.js';
import type { Call } from '../../engine.js';
import type { Gpu } from '../device/device.js';
import type { PooledBuffer } from './buffers.js';
import type { Region } from './regions.js';
import { copyOn, fitsInSlab } from './copies.js';

/** One binding's buffer. */
export interface Store {
  /** A resident's own, or else borrowed for the call once that starts. */
  pooled: PooledBuffer | undefined;
  readonly isBorrowed: boolean;
  /** It holds several regions, so each is told where it starts. */
  readonly isShared: boolean;
  /** For a borrowed one. */
  bytes: number;
}

export interface Slot {
  readonly region: Region;
  store: Store;
  /** In bytes. */
  start: number;
}

/** Residents that have no copy yet are placed where `attach` would put them. */
export function slotsOf(gpu: Gpu, call: Call, regions: readonly Region[], mayShare: boolean): Slot[] {
  const slots: Slot[] = [];
  for (const region of regions) {
    const { resident, bytes } = region;
    const copy = resident && copyOn(gpu, resident);
    const isShared = copy ? !!copy.slab : !!resident && mayShare && fitsInSlab(resident);
    const pooled = copy?.pooled;
    const neighbour = isShared ? slots.find(({ store }) => store.isShared && store.pooled === pooled) : undefined;
    slots.push({
      region,
      store: neighbour?.store ?? { pooled, isBorrowed: !resident, isShared, bytes },
      start: copy?.start ?? 0,
    });
  }
  if (slots.length > gpu.maxBindings) pack(gpu, call, slots);
  return slots;
}

/** Written regions go apart from the rest, whose binding then stays read-only. */
function pack({ maxBindings, maxBytes }: Gpu, { descriptor }: Call, slots: readonly Slot[]): void {
  const fits = (): boolean => new Set(slots.map(({ store }) => store)).size <= maxBindings;
  const open = new Map<boolean, Store>();
  for (const slot of slots.toSorted((a, b) => a.region.bytes - b.region.bytes)) {
    if (fits()) return;
    const { bytes, isWritten } = slot.region;
    let store = open.get(isWritten);
    if (!store || store.bytes + bytes > maxBytes) {
      open.set(isWritten, (store = { pooled: undefined, isBorrowed: true, isShared: true, bytes: 0 }));
    }
    slot.store = store;
    slot.start = store.bytes;
    store.bytes += bytes;
  }
  if (fits()) return;
  const total = slots.reduce((sum, { region }) => sum + region.bytes, 0);
  const limit = `${maxBindings} bindings of ${maxBytes} bytes`;
  throw new KernelError(
    'out-of-memory',
    `The arrays of ${descriptor.name}, ${total} bytes in all, do not fit in ${limit}.`,
  );
}
