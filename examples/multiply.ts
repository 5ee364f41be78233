// One multiplication for every twelve bytes: the time goes into moving memory, wherever it runs.
import assert from 'node:assert/strict';
import { Kernel, Range, type Report } from 'runwide';
import { count, show, small } from './support/show.js';

class Multiply extends Kernel {
  constructor(
    readonly a: Float32Array,
    readonly b: Float32Array,
    readonly product: Float32Array,
  ) {
    super();
  }

  run() {
    const i = this.getGlobalId();
    this.product[i] = this.a[i] * this.b[i];
  }
}

const size = small ? 144_777 : 14_447_777;
const a = new Float32Array(size).map(Math.random);
const b = new Float32Array(size).map(Math.random);
const kernel = new Multiply(a, b, new Float32Array(size));

// The size need not divide by the local size: exactly the range runs.
const range = Range.create(size, 256);
const reports: Report[] = [];
for (let call = 0; call < 5; call++) reports.push(await kernel.execute(range));

assert(kernel.product.every((value, i) => value === Math.fround(a[i] * b[i])));
show(`multiply ${count(size)}`, reports);
