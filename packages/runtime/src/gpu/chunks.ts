/** Cuts a launch into chunks, so that copies overlap compute, or so that each chunk's arrays fit on the device. */
import type { Launch } from '../../../compiler/src/analysis/formula.js';
import { mapTriple } from '../../../compiler/src/passes/gpu/contract.js';
import type { Call } from '../engine.js';
import { itemCount } from '../queue/launch.js';
import type { Gpu } from './device.js';
import { hullOf, nameOf, needed, sizeOf, windowOf, type Footprints, type Region } from './regions.js';
import { tooLarge } from './residents.js';

export interface Chunk {
  readonly launch: Launch;
  readonly footprints: Footprints;
}

/** Where a launch may be cut: along one dimension, at multiples of `step` from its start. */
export interface Grain {
  readonly dimension: number;
  readonly step: number;
}

export interface Chunking {
  readonly grain: Grain;
  readonly chunks: readonly Chunk[];
}

type FootprintsOf = (launch: Launch) => Footprints;

/** A chunk must be enough to fill a large device, and to repay a submit. */
const FEWEST_ITEMS = 2 ** 20;
const FEWEST_BYTES = 4 * 2 ** 20;
const WINDOW_BYTES = 16 * 2 ** 20;
const DIMENSIONS = [2, 1, 0];

export const extentOf = ({ start, end }: Launch, dimension: number): number => end[dimension] - start[dimension];

export function grainAlong({ descriptor, launch }: Call, dimension: number): Grain {
  if (descriptor.summary.needsGroups) return { dimension, step: launch.localSize[dimension] };
  // Vectors need starts that are multiples of 4.
  return { dimension, step: extentOf(launch, dimension) >= 256 ? 4 : 1 };
}

/** The outermost dimension that can be cut this many times, or else the one that can be cut most. */
export function outerGrain(call: Call, parts: number): Grain {
  const grains = DIMENSIONS.map((dimension) => grainAlong(call, dimension));
  const most = ({ dimension, step }: Grain): number => Math.min(parts, extentOf(call.launch, dimension) / step);
  return grains.reduce((best, grain) => (most(grain) > most(best) ? grain : best));
}

/** At most `wanted` but at least one step, and a round number, so that the compiler's tiles divide it. */
export function thicknessFor({ step }: Grain, wanted: number): number {
  const steps = Math.min(Math.max(1, Math.floor(wanted / step)), 2 ** 30);
  const unit = 2 ** Math.max(0, 30 - Math.clz32(steps));
  return step * (steps - (steps % unit));
}

/** The part of a launch from `from` on, along a dimension. */
export function slice(launch: Launch, dimension: number, from: number, thickness = Infinity): Launch {
  const { start, end } = launch;
  return {
    ...launch,
    start: mapTriple((d) => (d === dimension ? from : start[d])),
    end: mapTriple((d) => (d === dimension ? Math.min(end[d], from + thickness) : end[d])),
  };
}

function cutUp(launch: Launch, grain: Grain, thickness: number, footprintsOf: FootprintsOf): Chunking {
  const { dimension } = grain;
  const chunks = [];
  for (let from = launch.start[dimension]; from < launch.end[dimension]; from += thickness) {
    const part = slice(launch, dimension, from, thickness);
    chunks.push({ launch: part, footprints: footprintsOf(part) });
  }
  return { grain, chunks };
}

/** The footprints of a slice from the middle of a launch, which no edge makes smaller than the rest. */
function sample(launch: Launch, grain: Grain, wanted: number, footprintsOf: FootprintsOf): Footprints {
  const { dimension, step } = grain;
  const thickness = thicknessFor(grain, wanted);
  const middle = step * Math.floor(Math.max(0, extentOf(launch, dimension) - thickness) / step / 2);
  return footprintsOf(slice(launch, dimension, launch.start[dimension] + middle, thickness));
}

function cheapestGrain(call: Call, cost: (grain: Grain) => number): [grain: Grain, cost: number] {
  const grains = DIMENSIONS.map((dimension) => grainAlong(call, dimension));
  return grains.map((grain): [Grain, number] => [grain, cost(grain)]).reduce((a, b) => (b[1] < a[1] ? b : a));
}

/** Gives nothing if the call moves too little, or if each chunk would need most of it. */
export function chunksToOverlap(call: Call, plain: readonly Region[], whole: Footprints, footprintsOf: FootprintsOf): Chunking | undefined {
  const { launch } = call;
  if (launch.passes > 1 || call.swap || itemCount(launch) < 2 * FEWEST_ITEMS) return undefined;
  const moved = (footprints: Footprints): number =>
    plain.reduce((sum, region) => sum + sizeOf(needed(region, footprints)) + sizeOf(hullOf(region, footprints, 'written')), 0);
  const total = moved(whole);
  const count = Math.min(itemCount(launch) / FEWEST_ITEMS, total / FEWEST_BYTES);
  if (count < 2) return undefined;
  const wanted = ({ dimension }: Grain): number => extentOf(launch, dimension) / count;
  const [grain, bytes] = cheapestGrain(call, (each) => moved(sample(launch, each, wanted(each), footprintsOf)));
  return bytes > 0.75 * total ? undefined : cutUp(launch, grain, thicknessFor(grain, wanted(grain)), footprintsOf);
}

/** Gives each of `large` a window that every chunk fits in. Throws `out-of-memory` if one would pass the limit. */
export function chunksToStream(gpu: Gpu, call: Call, large: readonly Region[], footprintsOf: FootprintsOf): Chunking {
  const { launch } = call;
  const widest = (footprints: Footprints): number => Math.max(...large.map((region) => sizeOf(windowOf(region, footprints))));
  const [grain, least] = cheapestGrain(call, (each) => widest(sample(launch, each, 1, footprintsOf)));
  const target = least > gpu.maxBytes ? Infinity : Math.min(gpu.maxBytes, Math.max(WINDOW_BYTES, 2 * least));
  let wanted = extentOf(launch, grain.dimension);
  while (wanted > grain.step && widest(sample(launch, grain, wanted, footprintsOf)) > target) wanted /= 2;
  const chunking = cutUp(launch, grain, thicknessFor(grain, wanted), footprintsOf);
  for (const region of large) {
    region.isWindowed = true;
    region.bytes = chunking.chunks.reduce((most, { footprints }) => Math.max(most, sizeOf(windowOf(region, footprints))), 0);
    const name = nameOf(region, call);
    if (region.bytes > gpu.maxBytes) throw tooLarge(gpu, `\`${name}\` cannot be cut into chunks: it`, region.bytes, name);
  }
  return chunking;
}

/** Whether no two chunks write the same part of a region. */
export function writesApart(region: Region, chunks: readonly Chunk[]): boolean {
  const spans = chunks.map(({ footprints }) => hullOf(region, footprints, 'written')).filter((span) => !!span);
  return spans.sort((a, b) => a[0] - b[0]).every((span, i) => i === 0 || spans[i - 1][1] <= span[0]);
}
