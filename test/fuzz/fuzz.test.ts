import { expect, test } from 'vitest';
import { backends } from '../support/index.js';
import { check } from './check.js';
import { programFor } from './families.js';
import { load } from './load.js';
import { code, optional, textOf } from './program.js';
import { describe, shrink } from './shrink.js';

const BATCH = 15;
const SHRINKING_MS = 20_000;

test.each([1, 16, 31])(`${BATCH} random programs from seed %i give JavaScript's answer`, async (first) => {
  for (const [i, loaded] of load(Array.from({ length: BATCH }, (_, i) => programFor(first + i))).entries()) {
    const failure = await check(loaded, backends);
    if (!failure) continue;
    const finding = await shrink({ program: loaded.program, failure }, performance.now() + SHRINKING_MS);
    expect.fail(`Seed ${first + i}: ${describe(finding)}`);
  }
});

test("programs that mix integers and fractions give JavaScript's bits, and seldom an overflow", async () => {
  const faulted = new Set<number>();
  for (const [i, loaded] of load(Array.from({ length: BATCH }, (_, i) => programFor(1 + i, 'mixed'))).entries()) {
    expect(await check(loaded, backends, () => faulted.add(i)), `seed ${1 + i}`).toBeUndefined();
  }
  expect(faulted.size).toBeLessThan(BATCH / 4);
});

test("programs with classes, recursion, nested data, strings, packages and callbacks give JavaScript's answer", async () => {
  for (const [i, loaded] of load(Array.from({ length: 4 }, (_, i) => programFor(1 + i, 'ordinary'))).entries()) {
    expect(await check(loaded, backends), `seed ${1 + i}`).toBeUndefined();
  }
});

test('a difference is found, and shrunk to its cause', async () => {
  // A float32 cannot hold this sum, so the kernel and plain JavaScript do differ.
  const lines = ['this.out[0] = 1;', 'this.out[1] = this.out[2] + 1e8 - 1e8;', 'this.out[3] = 2;'];
  const body = code`return new (class extends Kernel {
    out = Float32Array.of(0, 0, 0.5, 0);
    run() {\n${lines.map((line) => optional(code`if (this.getGlobalId() === 0) ${line}`))}}
  })();`;
  const program = { body, size: [1] as const };
  const failure = await check(load([program])[0], ['js']);
  expect(failure?.detail).toContain('out[1] is 0, not 0.5');
  const shrunk = textOf((await shrink({ program, failure: failure! }, Infinity)).program.body);
  expect(lines.filter((line) => shrunk.includes(line))).toEqual([lines[1]]);
});
