import { get, Profile, put, release } from 'runwide';
import * as ops from 'runwide/ops';
import { expect, test } from 'vitest';

const floats = (length) => new Float32Array(length);
const matrix = (rows, columns, data = floats(rows * columns)) => ({ data, rows, columns });
const shared = floats(8);

test.each([
  [() => ops.add(floats(3), floats(4)), 'add: a has length 3 but b has length 4.'],
  [() => ops.add(1, 2), 'one must be an array'],
  [() => ops.sin('12'), 'not a typed array or a list'],
  [() => ops.sin([1, '2']), 'sin: x[1] is'],
  [() => ops.sin([1], [0]), 'Give an output as { out }'],
  [() => ops.compact([1], [1], { out: [0] }), 'out is a list'],
  [() => ops.sin(floats(2), floats(2)), 'Give an output as { out }'],
  [() => ops.sin(floats(2), { output: floats(2) }), 'sin has no option "output"'],
  [() => ops.sin(floats(2), { backend: 'cuda' }), 'cuda'],
  [() => ops.sum(floats(2), { profile: true }), 'not a Profile'],
  [() => ops.dot(floats(2), new Int32Array(2)), 'y is an Int32Array, not a Float32Array or a Float64Array'],
  [() => ops.axpy('2', floats(2), floats(2)), 'alpha is'],
  [() => ops.sum(floats(2), { out: floats(2) }), 'out has length 2'],
  [() => ops.copy(shared.subarray(0, 4), shared.subarray(2, 6)), 'y overlaps x'],
  [() => ops.gemm(matrix(2, 3), matrix(4, 5)), 'a is 2×3 and b is 4×5'],
  [() => ops.gemm(matrix(2, 3), matrix(3, 5), { transposeB: true }), 'a is 2×3 and b transposed is 5×3'],
  [() => ops.gemm(matrix(2, 3), matrix(3, 5), { out: matrix(5, 2) }), 'the result is 2×5 but out is 5×2'],
  [() => ops.gemm(matrix(2, 3, floats(5)), matrix(3, 5)), 'a is 2×3 but a.data has length 5'],
  [() => ops.gemv(matrix(2, 3), floats(2)), 'a is 2×3 but x has length 2'],
  [() => ops.transpose(floats(4)), 'not a matrix'],
  [() => ops.histogram(floats(4), 0), 'bins is'],
  [() => ops.histogram(floats(4), 2, { range: [1, 1] }), 'range is'],
  [() => ops.sort(floats(4), { values: floats(3) }), 'keys has length 4 but values has length 3'],
  [() => ops.sort(floats(4), { descending: 'yes' }), 'not a boolean'],
  [() => ops.topK(floats(4), 5), 'k is 5 but x has length 4'],
])('bad arguments are named (%#)', async (call, message) => {
  await expect(call()).rejects.toMatchObject({ name: 'KernelError', message: expect.stringContaining(message) });
});

test('an aborted operation does not fail the next, which shares its scratch memory', async () => {
  const x = floats(40_000).fill(1);
  const [aborted, next] = await Promise.allSettled([ops.sum(x, { signal: AbortSignal.abort() }), ops.sum(x)]);
  expect(aborted.reason.name).toBe('AbortError');
  expect(next.value).toBe(40_000);
});

test('an operation that reads the output of a failed one fails with it', async () => {
  const [x, out] = [floats(100), floats(100)];
  const calls = [ops.scan(x, { out, signal: AbortSignal.abort() }), ops.sum(out)];
  expect((await Promise.allSettled(calls)).map(({ reason }) => reason?.name)).toEqual(['AbortError', 'AbortError']);
});

test('an operation that is refused writes nothing', async () => {
  const [keys, values] = [Float32Array.of(4, 3, 2, 1), put(Int32Array.of(1, 2, 3, 4))];
  put(keys.subarray(0, 2));
  await expect(ops.sort(keys, { values })).rejects.toThrow('sort: keys is resident only in part.');
  release(keys);
  put(keys)[0] = 5;
  await expect(ops.sort(keys, { values, backend: 'debug' })).rejects.toThrow(/the host changed/);
  expect([...(await get(keys)), ...(await get(values))]).toEqual([4, 3, 2, 1, 1, 2, 3, 4]);
});

test('a profile gets every step', async () => {
  const profile = new Profile();
  await ops.dot(floats(40_000), floats(40_000), { profile, backend: 'js' });
  expect(profile.totals.filter(({ type }) => type === 'execute').map(({ label }) => label)).toEqual(['Dot', 'Sum']);
});
