import { describe } from '../describe.js';
import { Kernel } from '../kernel.js';
import type { f64, NumberArray } from '../types.js';
import { Checks, type Input, type OutputOptions } from './arguments.js';
import { Fill } from './elementwise/in-place.js';

export interface HistogramOptions extends OutputOptions<Uint32Array> {
  /** Split evenly among the bins; the last bin includes `high`. Without it, a value's bin is its floor. */
  range?: readonly [low: number, high: number];
}

// The compiler's passes give each group its own bins.
class CountFloors extends Kernel {
  constructor(
    protected readonly x: NumberArray,
    protected readonly counts: Uint32Array,
  ) {
    super();
  }

  run(): void {
    const value = this.x[this.getGlobalId()];
    if (value >= 0 && value < this.counts.length) Atomics.add(this.counts, Math.floor(value), 1);
  }
}

/** Keeps the products of a range that is near the largest double finite. As a power of two, it changes no digit. */
const SHRINK = 2 ** -40;

class CountInRange extends Kernel {
  private readonly unit: number;

  constructor(
    private readonly x: NumberArray,
    private readonly counts: Uint32Array,
    private readonly low: f64,
    private readonly high: f64,
  ) {
    super();
    this.unit = Number.isFinite((high - low) * counts.length) ? 1 : SHRINK;
  }

  run(): void {
    const { counts, low, high, unit } = this;
    const value: f64 = this.x[this.getGlobalId()];
    if (value >= low && value <= high) {
      const bin = Math.floor(((value * unit - low * unit) * counts.length) / (high * unit - low * unit));
      Atomics.add(counts, Math.min(bin, counts.length - 1), 1);
    }
  }
}

/** Counts the values in each bin. Those outside all bins, and NaN, are left out. */
export async function histogram(given: Input, bins: number, options: HistogramOptions = {}): Promise<Uint32Array> {
  const check = new Checks('histogram', options, ['out', 'range']);
  const { x } = check.arrays({ x: given });
  check.counts({ bins }, 1);
  const { out = new Uint32Array(bins), range } = options;
  check.output(out, [Uint32Array]);
  if (out.length !== bins) check.fail(`there are ${bins} bins but out has length ${out.length}`);
  check.apart('out', out, { x });
  if (range !== undefined && !(range?.length === 2 && range.every(Number.isFinite) && range[0] < range[1])) {
    const given = Array.isArray(range) ? `[${range.map(describe).join(', ')}]` : describe(range);
    check.fail(`range is ${given}, not two finite numbers of which the first is less`);
  }

  await check.run((steps) => {
    steps.run(bins, Fill, out, 0);
    if (range) steps.run(x.length, CountInRange, x, out, ...range);
    else steps.run(x.length, CountFloors, x, out);
  });
  return out;
}
