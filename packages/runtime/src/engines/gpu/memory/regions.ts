/** Groups a call's arrays into regions, each one stretch of memory, and says which bytes of them a launch touches. */
import type { Footprint } from '../../../../../format/src/footprint.js';
import { readsInput, writesInput } from '../../../call/call.js';
import { overlapsOf, type Overlap } from '../../../memory/overlaps.js';
import type { Resident } from '../../../memory/resident.js';
import { hull, type Span } from '../../../memory/spans.js';
import type { NumberArray } from '../../../types.js';
import type { Call } from '../../engine.js';
import { roundUp } from './buffers.js';
import { ALIGNMENT, bytesFor, leadOf } from './copies.js';

export type Footprints = readonly (Footprint | undefined)[];
export interface Member {
  readonly input: number;
  readonly array: NumberArray;
  /** In bytes from the region's start. */
  offset: number;
  readonly isSwapped: boolean;
}

/** A resident, or plain arrays that overlap. */
export interface Region {
  readonly members: Member[];
  readonly resident: Resident | undefined;
  /** The plain arrays' bytes. */
  host: Uint8Array | undefined;
  /** What it takes on the device: all of it, or a window. */
  bytes: number;
  isWindowed: boolean;
  isWritten: boolean;
}

export function regionsOf(call: Call): Region[] {
  const { values, residents, swap } = call;
  const regions: Region[] = [];
  const plain: Member[] = [];
  for (let input = 0; input < values.length; input++) {
    const array = values[input];
    if (typeof array === 'number' || !(readsInput(call, input) || writesInput(call, input))) continue;
    const member = { input, array, offset: 0, isSwapped: swap?.includes(array) ?? false };
    const resident = array.length > 0 ? residents[input] : undefined;
    if (!resident) {
      plain.push(member);
      continue;
    }
    let region = regions.find((each) => each.resident === resident);
    if (!region) regions.push((region = createRegion([], resident, undefined, bytesFor(resident))));
    member.offset = array.byteOffset - resident.byteOffset + leadOf(resident);
    region.members.push(member);
  }
  for (const group of overlapsOf(plain, ({ array }) => array)) regions.push(plainRegion(group));
  for (const region of regions) region.isWritten = region.members.some(({ input }) => writesInput(call, input));
  return regions;
}

function createRegion(
  members: Member[],
  resident: Resident | undefined,
  host: Uint8Array | undefined,
  bytes: number,
): Region {
  return { members, resident, host, bytes, isWindowed: false, isWritten: false };
}

/** It starts where every member's elements lie on their own boundaries, up to a word. */
function plainRegion({ members, end }: Overlap<Member>): Region {
  const { buffer, byteOffset } = members[0].array;
  const unit = Math.min(4, Math.max(...members.map(({ array }) => array.BYTES_PER_ELEMENT)));
  const start = byteOffset - (byteOffset % unit);
  const host = new Uint8Array(buffer, start, end - start);
  for (const member of members) member.offset = member.array.byteOffset - start;
  return createRegion(members, undefined, host, roundUp(host.length || 1, ALIGNMENT));
}

/** That of an input that uses it in this way, if there is one. */
export function nameOf({ members }: Region, { descriptor }: Call, access: 'read' | 'written' = 'read'): string {
  const member = members.find(({ input }) => descriptor.summary.uses[input][access]) ?? members[0];
  return descriptor.inputs[member.input].name;
}

/** An array that trades places is read and written whole, whatever its own input does. */
function spanOf(member: Member, footprints: Footprints, access: 'read' | 'written'): Span | undefined {
  const { array, offset, input } = member;
  const elements = member.isSwapped ? [0, array.length] : footprints[input]?.[access];
  if (!elements || elements[0] >= elements[1]) return undefined;
  return [offset + elements[0] * array.BYTES_PER_ELEMENT, offset + elements[1] * array.BYTES_PER_ELEMENT];
}

export function hullOf({ members }: Region, footprints: Footprints, access: 'read' | 'written'): Span | undefined {
  let span;
  for (const member of members) span = hull(span, spanOf(member, footprints, access));
  return span;
}

export function touched(region: Region, footprints: Footprints): Span | undefined {
  return hull(hullOf(region, footprints, 'read'), hullOf(region, footprints, 'written'));
}

/** Whether some elements that come back may not have been stored. */
export function hasGaps({ members }: Region, footprints: Footprints): boolean {
  return members.some((member) => spanOf(member, footprints, 'written') && !footprints[member.input]?.covered);
}

/** What the device must be given: all that is read, and all that comes back unless it is certainly stored. */
export function needed(region: Region, footprints: Footprints): Span | undefined {
  return hasGaps(region, footprints) ? touched(region, footprints) : hullOf(region, footprints, 'read');
}

/** In order, and apart from one another. */
export function writtenSpans({ members }: Region, footprints: Footprints): Span[] {
  const spans = members.map((member) => spanOf(member, footprints, 'written')).filter((span) => !!span);
  const merged: Span[] = [];
  for (const span of spans.sort((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && span[0] <= last[1]) merged[merged.length - 1] = hull(last, span)!;
    else merged.push(span);
  }
  return merged;
}

/** The touched part of a member, from a multiple of 16 bytes of its array. */
export function memberWindow(member: Member, footprints: Footprints): Span | undefined {
  const span = hull(spanOf(member, footprints, 'read'), spanOf(member, footprints, 'written'));
  return span && [span[0] - ((span[0] - member.offset) % ALIGNMENT), span[1]];
}

/** The part of a region that the device must have room for, in whole vectors. */
export function windowOf({ members }: Region, footprints: Footprints): Span {
  const [start, end] = members.map((member) => memberWindow(member, footprints)).reduce(hull) ?? [0, 1];
  return [start - (start % ALIGNMENT), roundUp(end, ALIGNMENT)];
}
