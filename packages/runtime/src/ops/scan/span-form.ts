import type { NumberArray } from '../../types.js';
import { before, type ScanForm } from './form.js';
import { SPAN, SpanKernel } from './spans.js';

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
    const start = before(this.totals, this.getGlobalId());
    // Kept apart from the far larger `start`, so that a float result is rounded against that only once.
    let total = 0;
    this.visitSpan(this.x.length, (i) => {
      const previous = total;
      total += this.x[i];
      this.out[i] = start + (this.exclusive ? previous : total);
    });
  }
}

export const SPAN_FORM: ScanForm = { part: SPAN, range: (parts) => parts, Totals: SpanTotals, Scan: ScanSpans };
