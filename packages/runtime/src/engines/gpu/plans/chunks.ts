/** Cuts a launch into chunks, so that copies overlap compute, or so that each chunk's arrays fit on the device. */
import type { Launch } from '../../../../../format/src/formula.js';
import { itemCount } from '../../../call/launch.js';
import { extentOf, slice, thicknessFor, type Grain } from '../../../call/slices.js';
import { sizeOf } from '../../../memory/spans.js';
import type { Call } from '../../engine.js';
import type { Job } from '../job.js';
import { hullOf, needed, type Footprints, type Region } from '../memory/regions.js';
import { FEWEST_CHUNK_ITEMS } from './plan.js';
import { grainsOf } from './grains.js';

export interface Chunk {
  readonly launch: Launch;
  readonly footprints: Footprints;
}

export interface Chunking {
  readonly grain: Grain;
  readonly chunks: readonly Chunk[];
  /** The regions whose results come back after each chunk. The rest come back at the end. */
  readonly early: readonly Region[];
}

/** The passes give a thread dozens of items if each has this many operations. */
const LONG_ITEM = 2048;
const FEWEST_LONG_ITEMS = 2 ** 22;
/** A chunk must repay a submit. */
const FEWEST_BYTES = 4 * 2 ** 20;
/** A chunk's results wait in staging memory until all are there. */
const MAX_RESULT_BYTES = 16 * 2 ** 20;

export function chunksOf(job: Job, grain: Grain, items: number): Chunk[] {
  const { launch } = job.call;
  const { dimension } = grain;
  const thickness = thicknessFor(launch, grain, items);
  const chunks = [];
  for (let from = launch.start[dimension]; from < launch.end[dimension]; from += thickness) {
    const part = slice(launch, dimension, from, from + thickness);
    chunks.push({ launch: part, footprints: job.footprintsOf(part) });
  }
  return chunks;
}

export function chunkingOf({ regions }: Job, grain: Grain, chunks: readonly Chunk[]): Chunking {
  const comesInChunks = (region: Region): boolean => {
    const spans = chunks.map(({ footprints }) => hullOf(region, footprints, 'written')).filter((span) => !!span);
    const areApart = spans.sort((a, b) => a[0] - b[0]).every((span, i) => i === 0 || spans[i - 1][1] <= span[0]);
    return areApart && (region.isWindowed || spans.every((span) => sizeOf(span) <= MAX_RESULT_BYTES));
  };
  const written = regions.filter(({ host, isWritten }) => host && isWritten);
  const early = written.every(comesInChunks) ? written : written.filter(({ isWindowed }) => isWindowed);
  return { grain, chunks, early };
}

/** The footprints of a slice from the middle of a launch, which no edge makes smaller than the rest. */
export function sample(job: Job, grain: Grain, items: number): Footprints {
  const { launch } = job.call;
  const { dimension, step } = grain;
  const thickness = thicknessFor(launch, grain, items);
  const middle = step * Math.floor(Math.max(0, extentOf(launch, dimension) - thickness) / step / 2);
  const from = launch.start[dimension] + middle;
  return job.footprintsOf(slice(launch, dimension, from, from + thickness));
}

export function cheapestGrain(
  { launch, descriptor }: Call,
  cost: (grain: Grain) => number,
): [grain: Grain, cost: number] {
  const grains = grainsOf(launch, descriptor.summary.needsGroups);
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
  if (call.launch.passes > 1 || call.swap || !regions.some(({ host }) => host)) return undefined;
  const [items, total] = [itemCount(call.launch), bytesMoved(job, job.footprints)];
  const fewest = job.operations > LONG_ITEM ? FEWEST_LONG_ITEMS : FEWEST_CHUNK_ITEMS;
  const count = Math.min(items / fewest, total / FEWEST_BYTES);
  if (count < 2) return undefined;
  const [grain, bytes] = cheapestGrain(call, (each) => bytesMoved(job, sample(job, each, items / count)));
  return bytes > 0.75 * total ? undefined : chunkingOf(job, grain, chunksOf(job, grain, items / count));
}
