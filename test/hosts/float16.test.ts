/** `Float16Array`, on a Node that has it. */
import { expect, test } from 'vitest';
import { hosts } from '../../scripts/hosts.mjs';
import { Project } from '../builds/project.js';
import { backends } from '../support/index.js';

const MAIN = `import assert from 'node:assert/strict';
import { alloc, get, Kernel, put } from 'runwide';

const all = new Float16Array(Uint16Array.from({ length: 2 ** 16 }, (_, bits) => bits).buffer);
// Ties, and doubles so near them that rounding to float32 first would make a tie.
const ties = Array.from({ length: 2 ** 13 }, (_, i) => (all[8 * i - (i & 1)] + all[8 * i - (i & 1) + 1]) / 2);
const edges = [65520, 65520 - 2 ** -30, -1e300, -1e-300, 2 ** -25, Infinity];
const doubles = Float64Array.from([...ties.flatMap((x) => [x, x * (1 + 2 ** -50), x * (1 - 2 ** -50)]), ...edges]);

class Reads extends Kernel {
  out = new Float32Array(all.length);
  run() { this.out[this.getGlobalId()] = all[this.getGlobalId()]; }
}
class Writes extends Kernel {
  singles = Float32Array.from(doubles);
  out = new Float16Array(doubles.length);
  others = new Float16Array(3 * doubles.length);
  run() {
    const i = this.getGlobalId();
    this.out[i] = doubles[i];
    this.others[3 * i] = this.singles[i];
    this.others[3 * i + 1] = 3 * i;
    this.others[3 * i + 2] = all[i] * 1.1 + i / 3000;
  }
}
class Nested extends Kernel {
  out = new Float64Array(4);
  rows: Float16Array[] = [0, 1, 2, 3].map((i) => Float16Array.of(i / 3, -1));
  records = [0, 1, 2, 3].map((i) => ({ half: Float16Array.of(i / 7) }));
  run() {
    const i = this.getGlobalId();
    const own = Float16Array.of(i / 3, -2.2, 0.1).sort().map((x) => x / 3);
    this.rows[i][1] += own[2] + this.records[i].half[0];
    this.out[i] = Math.f16round(i / 9) + new Uint16Array(Float16Array.of(own[0]).buffer)[0];
  }
}
class Growth extends Kernel {
  now = put(Float16Array.of(1, 2, 3));
  next = put(alloc(Float16Array, 3));
  counts = put(BigInt64Array.of(1n, 2n, 3n));
  run() {
    const i = this.getGlobalId();
    this.next[i] = this.now[i] * 1.1;
    this.counts[i] *= -3n;
  }
}

const numbersOf = (kernel) => JSON.stringify(kernel, (_, x) => (typeof x === 'number' ? (Object.is(x, -0) ? '-0' : String(x)) : x));
const grown = (x) => Math.f16round(x * 1.1);
for (const backend of ${JSON.stringify(backends)}) {
  for (const Class of [Reads, Writes, Nested]) {
    const [kernel, plain] = [new Class(), new Class()];
    await kernel.execute(kernel.out.length, { backend });
    let id = 0;
    for (Object.defineProperty(plain, 'getGlobalId', { value: () => id }); id < plain.out.length; id++) plain.run();
    assert.ok(numbersOf(kernel) === numbersOf(plain), Class.name + ' on ' + backend);
  }
  const growth = new Growth();
  await growth.execute(3, { backend, passes: 3, swap: [growth.now, growth.next] });
  assert.deepEqual([...(await get(growth.now))], [1, 2, 3].map(grown).map(grown).map(grown));
  assert.deepEqual([...(await get(growth.counts))], [-27n, -54n, -81n]);
  console.log(backend);
}`;

test.runIf(hosts.newestNode)('reads, writes, rows, private arrays and residents round as in JavaScript', async () => {
  const outcome = await new Project({ 'main.ts': MAIN }).run(hosts.newestNode!, [
    '--import',
    'runwide/register',
    'main.ts',
  ]);
  expect(outcome.stdout, outcome.stderr).toBe(`${backends.join('\n')}\n`);
});
