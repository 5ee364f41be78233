/**
 * Plans the copies of arrays that lie outside the heap. An array of which each slab of the range touches
 * its own part goes through a ring of small windows, while other slabs run. Any other is copied whole.
 */
import { footprintsAt, type FootprintFormulas } from '../../../../format/src/footprint.js';
import type { Launch } from '../../../../format/src/formula.js';
import { overlapsOf } from '../../memory/overlaps.js';
import { hull, sizeOf, type Span } from '../../memory/spans.js';
import type { NumberArray } from '../../types.js';
import type { Call } from '../engine.js';
import type { Units } from './units.js';

/** What some items need of a region. A span is absent if it would be empty. */
export interface Traffic {
  readonly touched?: Span;
  readonly upload?: Span;
  readonly download?: Span;
  /** Some elements of the download may not have been stored. */
  readonly hasGaps: boolean;
}

/** Inputs that overlap, and so must share one copy. */
export interface Region {
  readonly inputs: readonly number[];
  readonly buffer: ArrayBufferLike;
  /** Of its narrowest array. */
  readonly elementBytes: number;
  readonly whole: Traffic;
  /** By stage, if it is streamed. */
  readonly windows?: readonly Traffic[];
}

export interface Staging {
  readonly regions: readonly Region[];
  /** 1 if nothing is streamed. */
  readonly chunks: number;
  readonly chunkLayers: number;
  readonly bytes: number;
}

/** A chunk's windows together fit the second-level cache. */
const CHUNK_BYTES = 2 ** 19;
/** Windows may overlap, as a stencil's do, until they add up to this many times the whole. */
const MOST_OVERLAP = 1.5;

function hullOf(spans: readonly (Span | undefined)[]): Span | undefined {
  return spans.filter((span) => sizeOf(span) > 0).reduce(hull, undefined);
}

/** Gives a function from some items to their traffic in each group of inputs. */
function trafficMeter(
  { values, swap }: Call,
  arrays: readonly (NumberArray | undefined)[],
  formulas: FootprintFormulas,
) {
  return (launch: Launch): ((inputs: readonly number[]) => Traffic) => {
    const footprints = footprintsAt(formulas, values, launch);
    const partsOf = (input: number): { read?: Span; written?: Span; covered?: boolean } => {
      const { byteOffset, length, BYTES_PER_ELEMENT: size } = arrays[input]!;
      const inBytes = (span: Span | undefined): Span | undefined =>
        span && [byteOffset + span[0] * size, byteOffset + span[1] * size];
      if (swap?.includes(values[input] as NumberArray)) return { written: inBytes([0, length]) };
      const { read, written, covered } = footprints[input] ?? {};
      return { read: inBytes(read), written: inBytes(written), covered };
    };
    return (inputs) => {
      const parts = inputs.map(partsOf);
      const read = hullOf(parts.map((part) => part.read));
      const download = hullOf(parts.map((part) => part.written));
      const touched = hullOf([read, download]);
      const isOverwritten = parts.length === 1 && parts[0].covered;
      const isSwapped = inputs.some((input) => swap?.includes(values[input] as NumberArray));
      const stored = parts.filter(({ written }) => written);
      const hasGaps = !!download && !isSwapped && !(stored.length === 1 && stored[0].covered);
      return { touched, upload: isOverwritten ? read : touched, download, hasGaps };
    };
  };
}

/** Windows that are written must not overlap, or a later one would bring back old values. */
function canStream({ whole }: Region, windows: readonly Traffic[]): boolean {
  const spans = windows.flatMap(({ touched }) => (touched ? [touched] : [])).sort((a, b) => a[0] - b[0]);
  if (whole.download) return spans.every(([start], i) => i === 0 || start >= spans[i - 1][1]);
  return spans.reduce((sum, span) => sum + sizeOf(span), 0) <= MOST_OVERLAP * sizeOf(whole.touched);
}

/** `arrays` has, by input, those that lie outside the heap. */
export function planStaging(
  call: Call,
  arrays: readonly (NumberArray | undefined)[],
  formulas: FootprintFormulas,
  units: Units,
  threads: number,
): Staging {
  const { launch, swap } = call;
  const inputs = arrays.flatMap((array, input) => (array ? [input] : []));
  const groups = overlapsOf(inputs, (input) => arrays[input]!).map(({ members }) => members);
  if (groups.length === 0) return { regions: [], chunks: 1, chunkLayers: units.layers, bytes: 0 };
  const trafficOf = trafficMeter(call, arrays, formulas);
  const wholeOf = trafficOf(launch);
  const regions = groups
    .map((inputs): Region => ({
      inputs,
      buffer: arrays[inputs[0]]!.buffer,
      elementBytes: Math.min(...inputs.map((input) => arrays[input]!.BYTES_PER_ELEMENT)),
      whole: wholeOf(inputs),
    }))
    .filter(({ whole }) => whole.touched);
  const bytes = regions.reduce((sum, { whole }) => sum + sizeOf(whole.upload) + sizeOf(whole.download), 0);
  const atOnce = { regions, chunks: 1, chunkLayers: units.layers, bytes };
  if (launch.passes > 1 || swap || bytes < 2 * CHUNK_BYTES) return atOnce;

  const half = Math.ceil(units.layers / 2);
  const halves = [units.slab(0, half), units.slab(half, units.layers)].map(trafficOf);
  const divisible =
    half === units.layers
      ? []
      : regions.filter((region) =>
          canStream(
            region,
            halves.map((of) => of(region.inputs)),
          ),
        );
  const divisibleBytes = divisible.reduce((sum, { whole }) => sum + sizeOf(whole.touched), 0);
  const layersForThreads = (threads * units.layers) / units.count;
  const chunkLayers = Math.ceil(Math.max((units.layers * CHUNK_BYTES) / divisibleBytes, layersForThreads));
  const chunks = Math.ceil(units.layers / chunkLayers);
  if (chunks <= 1) return atOnce;

  const slabs = Array.from({ length: chunks }, (_, i) => trafficOf(units.slab(i * chunkLayers, (i + 1) * chunkLayers)));
  const streamed = regions.map((region) => {
    const windows = divisible.includes(region) ? slabs.map((of) => of(region.inputs)) : undefined;
    return windows && canStream(region, windows) ? { ...region, windows } : region;
  });
  return streamed.some((region) => region.windows) ? { regions: streamed, chunks, chunkLayers, bytes } : atOnce;
}
