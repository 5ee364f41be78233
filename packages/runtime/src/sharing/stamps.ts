/** Runs a call with the code of a treatment, and gives that code the stamps by which it finds a race. */
import { MOST_EPOCHS, type Treatment } from '../../../format/src/contracts/sharing.js';
import type { ConvertedDescriptor, InputKind, InputUse } from '../../../format/src/descriptor.js';
import type { Input } from '../../../format/src/tree/nodes.js';
import type { RuntimeCall } from '../call/call.js';
import { itemCount } from '../call/launch.js';
import type { ResidentArray } from '../memory/registry.js';
import { createResident, freeResident } from '../memory/storage.js';
import type { NumberArray } from '../types.js';

const descriptors = new WeakMap<Treatment, ConvertedDescriptor>();

/** Engines keep their programs by descriptor, so each treatment has one of its own. See `hiddenInputs`. */
export function treatedDescriptor(original: ConvertedDescriptor, treatment: Treatment): ConvertedDescriptor {
  if (!descriptors.has(treatment)) {
    const { inputs, summary } = original;
    const scalars =
      treatment.stamped.length > 0 ? ['epoch', 'firstPass', ...inputs.map(({ name }) => `${name} stamps`)] : [];
    const hidden = scalars.map((name): Input => ({
      name,
      root: -1,
      shape: 'number',
      isChanging: name === 'epoch' || undefined,
    }));
    const uses = scalars.map((): InputUse => ({ used: true, read: false, written: false }));
    if (hidden.length > 0) {
      hidden.unshift({ name: 'stamps', root: -1, shape: 'array', elements: ['u32'] });
      uses.unshift({ used: true, read: true, written: true });
    }
    descriptors.set(treatment, {
      ...original,
      inputs: [...inputs, ...hidden],
      summary: { ...summary, uses: [...summary.uses, ...uses] },
      shader: undefined,
      treated: { original, treatment },
    });
  }
  return descriptors.get(treatment)!;
}

/** A kernel object's stamps. They stay wherever it last ran, and no one reads them back. */
interface Stamps {
  /** It only gives the length. */
  readonly array: Uint32Array;
  readonly resident: ResidentArray;
  /** What they have been used for: codes mean something else to another treatment, or another range. */
  treatment?: Treatment;
  owners: number;
  epoch: number;
}

const stampsByOwner = new WeakMap<object, Stamps>();

/** By kernel object: a second owner of stamps, for a call that may run beside the kernel's others. */
const standIns = new WeakMap<object, object>();

export function forgetStamps(owner: object): void {
  freeStamps(owner);
  if (standIns.has(owner)) freeStamps(standIns.get(owner)!);
}

/** Lends an owner of stamps that no other call uses meanwhile. */
export async function withStandIn(owner: object, work: (standIn: object) => Promise<void>): Promise<void> {
  const standIn = standIns.get(owner) ?? {};
  standIns.delete(owner);
  try {
    await work(standIn);
  } finally {
    if (standIns.has(owner)) freeStamps(standIn);
    else standIns.set(owner, standIn);
  }
}

export function freeStamps(owner: object): void {
  const stamps = stampsByOwner.get(owner);
  if (stamps) freeResident(stamps.resident);
  stampsByOwner.delete(owner);
}

function stampsFor(owner: object, length: number): Stamps {
  if (stampsByOwner.get(owner)?.array.length !== length) {
    freeStamps(owner);
    const array = new Uint32Array(length);
    const resident = Object.assign(createResident(array.buffer, 0, array.byteLength), { name: 'stamps' });
    stampsByOwner.set(owner, { array, resident, owners: 0, epoch: 0 });
  }
  return stampsByOwner.get(owner)!;
}

/** By input, the place of its first stamp, and then the number of all. */
function layOut({ values }: RuntimeCall, { stamped }: Treatment): { bases: number[]; length: number } {
  const bases = values.map(() => 0);
  let length = 0;
  for (const { inputs, cellBytes, words } of stamped) {
    const arrays = inputs.map((input) => values[input] as NumberArray);
    const start = Math.min(...arrays.map(({ byteOffset }) => byteOffset));
    const end = Math.max(...arrays.map(({ byteOffset, byteLength }) => byteOffset + byteLength));
    inputs.forEach(
      (input, i) => (bases[input] = length + Math.floor((arrays[i].byteOffset - start) / cellBytes) * words),
    );
    length += Math.ceil((end - start) / cellBytes) * words;
  }
  return { bases, length: Math.max(length, 1) };
}

/** How many passes the stamps can tell apart. An even number keeps swapped arrays in their places. */
function epochsFor({ launch }: RuntimeCall): number {
  const most = Math.min(MOST_EPOCHS, Math.floor((2 ** 32 - 1) / (2 * itemCount(launch) + 1)));
  return most > 1 ? most & ~1 : most;
}

/** Whether there is room to number the call's items and its elements. */
export function canStamp(call: RuntimeCall, treatment: Treatment): boolean {
  return epochsFor(call) >= (call.swap ? 2 : 1) && layOut(call, treatment).length < 2 ** 31;
}

/** Whether the call can use the stamps as earlier calls leave them, with no clearing between. */
export function fitsStamps(call: RuntimeCall, treatment: Treatment): boolean {
  const stamps = stampsByOwner.get(call.owner);
  if (treatment.stamped.length === 0) return true;
  const isSameUse = stamps?.treatment === treatment && stamps.owners === itemCount(call.launch);
  return (
    isSameUse &&
    stamps.array.length === layOut(call, treatment).length &&
    stamps.epoch + call.launch.passes <= epochsFor(call)
  );
}

/** The call with its hidden inputs, cut to as many passes from `firstPass` on as the stamps can tell apart. */
export function withStamps(call: RuntimeCall, treatment: Treatment, firstPass: number, onDevice: boolean): RuntimeCall {
  const descriptor = treatedDescriptor(call.descriptor, treatment);
  if (treatment.stamped.length === 0) return { ...call, descriptor, sharing: undefined };
  const { bases, length } = layOut(call, treatment);
  const passes = Math.min(call.launch.passes - firstPass, epochsFor(call));
  const launch = passes === call.launch.passes ? call.launch : { ...call.launch, passes };
  const isFit = fitsStamps({ ...call, launch }, treatment);
  const stamps = stampsFor(call.owner, length);
  const { array, resident } = stamps;
  if (!isFit) {
    Object.assign(stamps, { treatment, owners: itemCount(launch), epoch: 0 });
    resident.host.fill(0);
  }
  // Stamps of earlier passes mean nothing, so an older copy is as good as the newest.
  if (!isFit || !onDevice) resident.newest = 'host';
  const scalars = [stamps.epoch, firstPass, ...bases];
  stamps.epoch += passes;
  return {
    ...call,
    descriptor,
    launch,
    sharing: undefined,
    values: [...call.values, array, ...scalars],
    kinds: [...call.kinds, 'u32', ...scalars.map((): InputKind => 'i32')],
    residents: [...call.residents, resident, ...scalars.map(() => undefined)],
  };
}
