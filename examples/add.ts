// An anonymous kernel that captures three small arrays. Copying them to a GPU would take far longer than adding them.
import assert from 'node:assert/strict';
import { Kernel, type Report } from 'runwide';
import { show, small } from './support/show.js';

const size = 512;
const a = new Float32Array(size);
const b = new Float32Array(size);
const sum = new Float32Array(size);

const kernel = new (class extends Kernel {
  run() {
    const i = this.getGlobalId();
    sum[i] = a[i] + b[i];
  }
})();

const reports: Report[] = [];
for (let call = 0; call < (small ? 20 : 1000); call++) {
  for (let i = 0; i < size; i++) {
    a[i] = Math.random() * 100;
    b[i] = Math.random() * 100;
  }
  reports.push(await kernel.execute(size));
  for (let i = 0; i < size; i++) assert.equal(sum[i], Math.fround(a[i] + b[i]));
}
show(`add ${size}`, reports);
