/** Seeded inputs, and checks that stay cheap on huge outputs. */

function fillRandom<T extends Float32Array | Float64Array | Uint32Array>(
  array: T,
  seed: number,
  scale: number,
  dropBits: number,
): T {
  let state = Math.imul(seed + 1, 0x9e3779b1) | 1;
  for (let i = 0; i < array.length; i++) {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    array[i] = (state >>> dropBits) * scale;
  }
  return array;
}

/** Uniform in [0, 1). */
export const randomFloats = (length: number, seed: number) => fillRandom(new Float32Array(length), seed, 2 ** -24, 8);
export const randomDoubles = (length: number, seed: number) => fillRandom(new Float64Array(length), seed, 2 ** -32, 0);
export const randomWords = (length: number, seed: number) => fillRandom(new Uint32Array(length), seed, 1, 0);

export function total(length: number, term: (i: number) => number): number {
  let result = 0;
  for (let i = 0; i < length; i++) result += term(i);
  return result;
}

/** Throws unless the error is within the tolerance: relative above 1, absolute below. */
export function checkClose(got: number, want: number, tolerance = 0, what = 'the result'): void {
  if (Object.is(got, want) || Math.abs(got - want) <= tolerance * Math.max(1, Math.abs(want))) return;
  throw new Error(`${what} is ${got}, not ${want}`);
}

/** Checks the first element, the last, and about `samples` others that are spread evenly between. */
export function checkSamples(
  got: ArrayLike<number>,
  length: number,
  want: (index: number) => number,
  { tolerance = 0, samples = 1000 } = {},
): void {
  checkClose(got.length, length, 0, 'the length');
  const goldenRatio = (Math.sqrt(5) - 1) / 2;
  const spread = Array.from({ length: samples }, (_, k) => Math.floor(((k * goldenRatio) % 1) * length));
  for (const index of [...spread, length - 1]) checkClose(got[index], want(index), tolerance, `element ${index}`);
}
