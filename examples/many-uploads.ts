// The same values as one array and as many arrays of one element. Each array and each call has a fixed cost,
// and the profile shows it. `--all` tries the whole million one by one.
import assert from 'node:assert/strict';
import { get, Kernel, Profile, put, release, type Report } from 'runwide';
import { count, small } from './support/show.js';

class Accumulate extends Kernel {
  readonly total = put(new Int32Array(1));
  values = new Int32Array(0);

  run() {
    Atomics.add(this.total, 0, this.values[this.getGlobalId()]);
  }
}

const values = new Int32Array(small ? 10_000 : 1_000_000).map((_, i) => i % 100);
const ROUND = 1000;

/** This example is about uploads, so it asks for the GPU where there is one. */
const backend = await new Accumulate().compile({ backend: 'gpu' }).then(
  () => 'gpu' as const,
  (error: Error) => void console.log(`${error.message} The copies below stay in host memory.`),
);

/** Sums the first `length` values, in arrays of `each`. Gives the microseconds for one value. */
async function sumInArrays(length: number, each: number): Promise<number> {
  const kernel = new Accumulate();
  const profile = new Profile();
  const start = performance.now();
  for (let first = 0; first < length; first += ROUND * each) {
    const arrays = Array.from({ length: Math.min(ROUND, (length - first) / each) }, (_, k) =>
      put(values.slice(first + k * each, first + (k + 1) * each)),
    );
    const calls = arrays.map((array): Promise<Report> => {
      kernel.values = array;
      return kernel.execute(each, { backend });
    });
    arrays.forEach(release);
    for (const report of await Promise.all(calls)) profile.add(report);
  }
  const [total] = await get(kernel.total);
  const elapsed = performance.now() - start;
  assert.equal(
    total,
    values.subarray(0, length).reduce((sum, value) => sum + value),
  );
  console.log(`\n== ${count(length)} values in ${count(length / each)} ${each > 1 ? 'array' : 'arrays'}\n${profile}`);
  return (1000 * elapsed) / length;
}

const whole = await sumInArrays(values.length, values.length);
const tiny = await sumInArrays(process.argv.includes('--all') ? values.length : values.length / 50, 1);
console.log(
  `\nA value costs ${whole.toPrecision(2)} µs in one array, and ${tiny.toPrecision(2)} µs in an array of its own.`,
);
