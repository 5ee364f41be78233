import { elementOf } from '../../memory/arrays.js';
import type { NumberArray } from '../../types.js';
import { Checks, typeOf, type Input, type OperationOptions, type Output, type Typed } from '../arguments.js';
import { Copy } from '../elementwise/map.js';
import type { Steps } from '../steps.js';
import { SPAN_FORM } from './span-form.js';
import { TILE_FORM } from './tile-form.js';

export interface ScanOptions extends OperationOptions {
  /** Leaves each element out of its own sum, so that the result starts with 0. */
  exclusive?: boolean;
}

/** Roughly, on a few cores. */
const CPU_MS_PER_ELEMENT = 1e-6;

/** Adds the steps that scan `x` into `out`, which has its type and may be `x` itself. */
export function scanSteps(steps: Steps, x: NumberArray, out: NumberArray, exclusive = false): void {
  const { part, range, Totals, Scan } = steps.suitGpu(x, CPU_MS_PER_ELEMENT) ? TILE_FORM : SPAN_FORM;
  const parts = Math.ceil(x.length / part);
  const totals = steps.scratch(typeOf(x), parts);
  if (parts > 1) {
    steps.run(range(parts), Totals, x, totals);
    scanSteps(steps, totals, totals);
  }
  steps.run(range(parts), Scan, x, totals, out, exclusive);
}

/** Running totals, summed in the type of the output. */
export function scan<Out extends Output>(x: Input, options: ScanOptions & { out: Out }): Promise<Out>;
export function scan<X extends Input>(x: X, options?: ScanOptions): Promise<Typed<X>>;
export async function scan(given: Input, options: ScanOptions & { out?: Output } = {}): Promise<Output> {
  const check = new Checks('scan', options, ['out', 'exclusive']);
  const { x } = check.arrays({ x: given });
  const { out: result = new (typeOf(x))(x.length), exclusive = false } = options;
  check.booleans({ exclusive });
  const out = check.output(result);
  check.sameLength({ x, out });
  check.apartOrSame('out', out, { x });
  await check.run((steps) => {
    const converts = elementOf(x) !== elementOf(out);
    const source = converts ? steps.scratch(typeOf(out), x.length) : x;
    if (converts) steps.run(x.length, Copy, x, source);
    scanSteps(steps, source, out, exclusive);
  });
  return result;
}
