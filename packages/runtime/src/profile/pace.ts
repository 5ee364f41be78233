/** How long one kernel takes for a simple operation on one processor, in milliseconds. Engines size their work by it. */
import type { ConvertedDescriptor } from '../../../format/src/descriptor.js';
import { JS_OPERATION_MS } from '../call/counts.js';
import type { Report } from '../types.js';
import { Samples } from './samples.js';

/**
 * By processor: the pace until one is measured, and the least time that says more about the work than about the clock
 * and the call. `wasm` is one thread, and `gpu` the whole of a slow card.
 */
const TERMS = {
  js: { guess: JS_OPERATION_MS, shortestMs: 0.004 },
  wasm: { guess: 1.2e-7, shortestMs: 0.004 },
  gpu: { guess: 1e-9, shortestMs: 0.05 },
  softwareGpu: { guess: 1e-6, shortestMs: 0.05 },
};

export class Pace extends Samples {
  readonly shortestMs: number;

  constructor(processor: keyof typeof TERMS) {
    super(TERMS[processor].guess);
    this.shortestMs = TERMS[processor].shortestMs;
  }

  /** Gives whether the time counts. One that may be mostly overhead only bounds the latest pace from above. */
  measure(ms: number, operations: number, isWellTimed = true): boolean {
    const counts = isWellTimed && ms > this.shortestMs;
    if (counts) this.add(ms / operations);
    else this.latest = Math.min(this.latest, Math.max(ms, 1e-3) / operations);
    return counts;
  }
}

const paces = { js: new WeakMap<object, Pace>(), wasm: new WeakMap<object, Pace>() };

/** A GPU's belongs to its device. */
export function paceOf(processor: keyof typeof paces, descriptor: ConvertedDescriptor): Pace {
  let pace = paces[processor].get(descriptor);
  if (!pace) paces[processor].set(descriptor, (pace = new Pace(processor)));
  return pace;
}

export function timeOfItems({ profile }: Pick<Report, 'profile'>): number {
  return profile.reduce((sum, { type, start, end }) => sum + (type === 'execute' ? end - start : 0), 0);
}
