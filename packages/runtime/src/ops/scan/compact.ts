import type { NumberArray } from '../../types.js';
import { Checks, typeOf, type Input, type OperationOptions, type OutputOptions, type Typed } from '../arguments.js';
import { Copy } from '../elementwise/map.js';
import { before } from './form.js';
import { scanSteps } from './scan.js';
import { spanCount, SpanKernel } from './spans.js';

class CountKept extends SpanKernel {
  constructor(
    private readonly keep: NumberArray,
    private readonly counts: Int32Array,
  ) {
    super();
  }

  run(): void {
    let count = 0;
    this.visitSpan(this.keep.length, (i) => {
      if (this.keep[i]) count++;
    });
    this.counts[this.getGlobalId()] = count;
  }
}

class MoveKept extends SpanKernel {
  constructor(
    private readonly x: NumberArray,
    private readonly keep: NumberArray,
    private readonly counts: Int32Array,
    private readonly out: NumberArray,
  ) {
    super();
  }

  run(): void {
    let next = before(this.counts, this.getGlobalId());
    this.visitSpan(this.keep.length, (i) => {
      if (this.keep[i]) this.out[next++] = this.x[i];
    });
  }
}

/** The elements of `x` where `keep` is neither 0 nor NaN, in order, as a view of the start of the output. */
export function compact<Out extends NumberArray>(
  x: Input,
  keep: Input,
  options: OperationOptions & { out: Out },
): Promise<Out>;
export function compact<X extends Input>(x: X, keep: Input, options?: OutputOptions<Typed<X>>): Promise<Typed<X>>;
export async function compact(
  values: Input,
  flags: Input,
  options: OutputOptions<NumberArray> = {},
): Promise<NumberArray> {
  const check = new Checks('compact', options, ['out']);
  const { x, keep } = check.arrays({ x: values, keep: flags });
  const { out = new (typeOf(x))(x.length) } = options;
  if (Array.isArray(out)) check.fail('out is a list, which has no views. Give a typed array');
  check.output(out);
  check.sameType({ x, out });
  check.sameLength({ x, keep, out });
  check.apart('out', out, { x, keep });

  const kept = new Int32Array(1);
  await check.run((steps) => {
    const spans = spanCount(x.length);
    const counts = steps.scratch(Int32Array, spans);
    steps.run(spans, CountKept, keep, counts);
    scanSteps(steps, counts, counts);
    steps.run(spans, MoveKept, x, keep, counts, out);
    if (spans > 0) steps.run(1, Copy, counts.subarray(-1), kept);
  });
  return out.subarray(0, kept[0]);
}
