/** Prefix sums: total each span, scan the totals in the same way, then scan each span from its start. */
import { elementOf } from '../../memory/arrays.js';
import type { NumberArray } from '../../types.js';
import { Checks, typeOf, type OperationOptions } from '../arguments.js';
import { Copy } from '../elementwise/in-place.js';
import { runSteps, type Steps } from '../steps.js';
import { spanCount, SpanKernel } from './spans.js';

export interface ScanOptions extends OperationOptions {
  /** Leaves each element out of its own sum, so that the result starts with 0. */
  exclusive?: boolean;
}

class SpanTotals extends SpanKernel {
  constructor(
    private readonly x: NumberArray,
    private readonly totals: NumberArray,
  ) {
    super();
  }

  run(): void {
    let total = 0;
    this.visitSpan(this.x.length, (i) => {
      total += this.x[i];
    });
    this.totals[this.getGlobalId()] = total;
  }
}

class ScanSpans extends SpanKernel {
  constructor(
    private readonly x: NumberArray,
    private readonly totals: NumberArray,
    private readonly out: NumberArray,
    private readonly exclusive: boolean,
  ) {
    super();
  }

  run(): void {
    const start = this.before(this.totals);
    // Kept apart from the far larger `start`, so that a float result is rounded against that only once.
    let total = 0;
    this.visitSpan(this.x.length, (i) => {
      const previous = total;
      total += this.x[i];
      this.out[i] = start + (this.exclusive ? previous : total);
    });
  }
}

/** Adds the steps that scan `x` into `out`, which has its type and may be `x` itself. */
export function scanSteps(steps: Steps, x: NumberArray, out: NumberArray, exclusive = false): void {
  const spans = spanCount(x.length);
  const totals = steps.scratch(typeOf(x), spans);
  if (spans > 1) {
    steps.run(new SpanTotals(x, totals), spans);
    scanSteps(steps, totals, totals);
  }
  steps.run(new ScanSpans(x, totals, out, exclusive), spans);
}

/** Running totals, summed in the type of the output. */
export function scan<Out extends NumberArray>(x: NumberArray, options: ScanOptions & { out: Out }): Promise<Out>;
export function scan<X extends NumberArray>(x: X, options?: ScanOptions): Promise<X>;
export async function scan(x: NumberArray, options: ScanOptions & { out?: NumberArray } = {}): Promise<NumberArray> {
  const check = new Checks('scan', options, 'out', 'exclusive');
  check.arrays({ x });
  const { out = new (typeOf(x))(x.length), exclusive = false } = options;
  check.booleans({ exclusive });
  check.arrays({ out });
  check.sameLength({ x, out });
  check.apartOrSame('out', out, { x });
  await runSteps(options, (steps) => {
    const converts = elementOf(x) !== elementOf(out);
    const source = converts ? steps.scratch(typeOf(out), x.length) : x;
    if (converts) steps.run(new Copy(x, source), x.length);
    scanSteps(steps, source, out, exclusive);
  });
  return out;
}
