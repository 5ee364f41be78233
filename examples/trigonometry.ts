// The products reach 1e10, where a GPU's own sine gives noise. runwide's gives JavaScript's answer.
import { Kernel, type Report } from 'runwide';
import { assertClose, count, show } from './support/show.js';

class Trigonometry extends Kernel {
  readonly a = new Float32Array(size).map((_, i) => i);
  readonly b = this.a.slice();
  readonly result = new Float32Array(size);

  run() {
    const i = this.getGlobalId();
    this.result[i] = Math.cos(Math.sin(Math.cos(Math.sin(this.a[i] * this.b[i]))));
  }
}

const size = 100_000;
const kernel = new Trigonometry();
const reports: Report[] = [];
for (let call = 0; call < 10; call++) reports.push(await kernel.execute(size));

kernel.result.forEach((value, i) => {
  // A product of two float32s is a float32.
  const angle = Math.fround(i * i);
  assertClose(value, Math.cos(Math.sin(Math.cos(Math.sin(angle)))), 5e-7, `element ${i}`);
});
show(`trigonometry ${count(size)}`, reports);
