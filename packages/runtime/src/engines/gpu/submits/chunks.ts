/** Cuts a launch into chunks, so that copies overlap compute, or so that each chunk's arrays fit on the device. */
import type { Launch } from '../../../../../format/src/formula.js';
import { itemCount } from '../../../call/launch.js';
import { slice } from '../../../call/slices.js';
import { sizeOf } from '../../../memory/spans.js';
import type { Call } from '../../engine.js';
import type { Job } from '../job.js';
import { hullOf, needed, type Footprints, type Region } from '../memory/regions.js';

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

/** A chunk must be enough to fill a large device, and to repay a submit. */
const FEWEST_ITEMS = 2 ** 20;
/** The passes give a thread dozens of items if each has this many operations. */
const LONG_ITEM = 2048;
const FEWEST_LONG_ITEMS = 2 ** 22;
const FEWEST_BYTES = 4 * 2 ** 20;

const DIMENSIONS = [2, 1, 0];

export const extentOf = ({ start, end }: Launch, dimension: number): number => end[dimension] - start[dimension];

function grainAlong({ descriptor, launch }: Call, dimension: number): Grain {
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

export function cutUp(job: Job, grain: Grain, wanted: number): Chunking {
  const { launch } = job.call;
  const { dimension } = grain;
  const thickness = thicknessFor(grain, wanted);
  const chunks = [];
  for (let from = launch.start[dimension]; from < launch.end[dimension]; from += thickness) {
    const part = slice(launch, dimension, from, from + thickness);
    chunks.push({ launch: part, footprints: job.footprintsOf(part) });
  }
  return { grain, chunks };
}

/** The footprints of a slice from the middle of a launch, which no edge makes smaller than the rest. */
export function sample(job: Job, grain: Grain, wanted: number): Footprints {
  const { launch } = job.call;
  const { dimension, step } = grain;
  const thickness = thicknessFor(grain, wanted);
  const middle = step * Math.floor(Math.max(0, extentOf(launch, dimension) - thickness) / step / 2);
  const from = launch.start[dimension] + middle;
  return job.footprintsOf(slice(launch, dimension, from, from + thickness));
}

export function cheapestGrain(call: Call, cost: (grain: Grain) => number): [grain: Grain, cost: number] {
  const grains = DIMENSIONS.map((dimension) => grainAlong(call, dimension));
  return grains.map((grain): [Grain, number] => [grain, cost(grain)]).reduce((a, b) => (b[1] < a[1] ? b : a));
}

/** The bytes of plain arrays that go up and come down for these footprints. */
function bytesMoved({ regions }: Job, footprints: Footprints): number {
  const moved = (region: Region): number =>
    sizeOf(needed(region, footprints)) + sizeOf(hullOf(region, footprints, 'written'));
  return regions.reduce((sum, region) => sum + (region.host ? moved(region) : 0), 0);
}

/** Gives nothing if the call moves too little, or if each chunk would need most of it. */
export function chunksToOverlap(job: Job): Chunking | undefined {
  const { call, regions } = job;
  const { launch } = call;
  if (launch.passes > 1 || call.swap || itemCount(launch) < 2 * FEWEST_ITEMS || !regions.some(({ host }) => host))
    return undefined;
  const total = bytesMoved(job, job.footprints);
  const fewest = job.operations > LONG_ITEM ? FEWEST_LONG_ITEMS : FEWEST_ITEMS;
  const count = Math.min(itemCount(launch) / fewest, total / FEWEST_BYTES);
  if (count < 2) return undefined;
  const wanted = ({ dimension }: Grain): number => extentOf(launch, dimension) / count;
  const [grain, bytes] = cheapestGrain(call, (each) => bytesMoved(job, sample(job, each, wanted(each))));
  return bytes > 0.75 * total ? undefined : cutUp(job, grain, wanted(grain));
}

/** Whether no two chunks write the same part of a region. */
export function writesApart(region: Region, chunks: readonly Chunk[]): boolean {
  const spans = chunks.map(({ footprints }) => hullOf(region, footprints, 'written')).filter((span) => !!span);
  return spans.sort((a, b) => a[0] - b[0]).every((span, i) => i === 0 || spans[i - 1][1] <= span[0]);
}
