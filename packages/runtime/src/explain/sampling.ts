/** Finds the steady time of a call that may be run freely, from as much of it as fits in a few hundredths of a second. */
import type { Launch } from '../../../format/src/formula.js';
import type { RuntimeCall } from '../call/call.js';
import { itemCount } from '../call/launch.js';
import { splitLaunch } from '../call/slices.js';
import type { Processor } from '../choice/rates.js';
import { runTimed } from '../plan/timing.js';
import { yieldToEventLoop } from '../platform/event-loop.js';

/** How long a sample should take. A GPU compiles anew for each size, so it gets fewer and larger ones. */
const SAMPLE_MS: Record<Processor, number> = { js: 8, wasm: 16, gpu: 60 };
/** Repeats go on for this long, and at least twice, so that the last ones run optimised code. */
const REPEAT_MS = 20;
const OVERHEAD_ROUNDS = 4;
const MOST_GROWTH = 16;
/** Where loops depend on data, a sample takes items from this many places. */
const PLACES = 8;

export interface Subject {
  readonly call: RuntimeCall;
  /** Restores its inputs, if running it changes how long it takes. */
  reset?(): Promise<void>;
}

/** About `size` items in all, counting each pass. */
export function sampleOf(launch: Launch, size: number, places: number): Launch[] {
  const items = itemCount(launch);
  if (size >= items) return [{ ...launch, passes: Math.min(launch.passes, Math.round(size / items)) }];
  return Array.from({ length: places }, (_, place) => {
    const skipped = 16 * Math.floor(((place + 0.5) * (items - size)) / places / 16 + (place * size) / places / 16);
    const from = (skipped > 0 && splitLaunch(launch, skipped)[1]) || launch;
    // One row may be far too much, and one plane too.
    let [part] = splitLaunch(from, size / places);
    for (let cut = 0; cut < 2 && itemCount(part) > (4 * size) / places; cut++)
      [part] = splitLaunch(part, size / places);
    return { ...part, passes: 1 };
  });
}

export function sizeOf(sample: readonly Launch[]): number {
  return sample.reduce((sum, launch) => sum + itemCount(launch) * launch.passes, 0);
}

class Sampler {
  constructor(
    private readonly processor: Processor,
    private readonly subject: Subject,
  ) {}

  async once(sample: readonly Launch[]): Promise<number> {
    const { call } = this.subject;
    call.signal?.throwIfAborted();
    await this.subject.reset?.();
    let time = 0;
    for (const launch of sample) time += await runTimed(this.processor, { ...call, launch, profile: [], notes: [] });
    return time;
  }

  async steady(sample: readonly Launch[], duration = REPEAT_MS): Promise<number> {
    const times: number[] = [];
    await yieldToEventLoop();
    const end = performance.now() + duration;
    while (times.length < 2 || performance.now() < end) times.push(await this.once(sample));
    const later = times.slice((times.length - 1) >> 1).sort((a, b) => a - b);
    return later[(later.length - 1) >> 1];
  }
}

/** For a call that does nothing. The runtime's own code takes many calls to reach its speed. */
export async function sampleOverhead(processor: Processor, call: RuntimeCall): Promise<number> {
  const sampler = new Sampler(processor, { call });
  let time = Infinity;
  for (let round = 0; round < OVERHEAD_ROUNDS; round++) time = Math.min(time, await sampler.steady([call.launch]));
  return time;
}

/** `guess` is the expected time. It only saves a few steps. */
export async function sampleTime(processor: Processor, subject: Subject, guess: number): Promise<number> {
  const { launch, descriptor } = subject.call;
  const sampler = new Sampler(processor, subject);
  const { dataDependent } = descriptor.summary.cost;
  const places = dataDependent ? PLACES : 1;
  const [total, enough] = [sizeOf([launch]), SAMPLE_MS[processor]];
  let size = Math.max(1, (total * enough) / guess / (dataDependent ? 64 : 4));
  // The smallest sample of the same form shows what does not grow with the size.
  let floor: { size: number; time: number } | undefined;
  for (;;) {
    if (2 * size >= total) {
      await sampler.once([launch]);
      return sampler.steady([launch]);
    }
    const sample = sampleOf(launch, size, places);
    let time = await sampler.once(sample);
    if (time >= enough) time = await sampler.steady(sample, 0);
    if (time >= enough) {
      const smallest =
        size >= 2 * itemCount(launch) ? sampleOf(launch, itemCount(launch), 1) : sampleOf(launch, 1, places);
      if (sizeOf(smallest) >= sizeOf(sample) && time >= 8 * enough) return (time * total) / sizeOf(sample);
      if (floor?.size !== sizeOf(smallest)) floor = { size: sizeOf(smallest), time: await sampler.steady(smallest, 0) };
      const slope = (time - floor.time) / (sizeOf(sample) - floor.size);
      if (time >= 2.5 * floor.time) return time + slope * (total - sizeOf(sample));
    }
    size = Math.max(size, sizeOf(sample)) * Math.max(3, Math.min(MOST_GROWTH, (1.5 * enough) / time));
  }
}
