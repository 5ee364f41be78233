/** Seeded test data. */

export function generator(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
  };
}

export function randomFloats(length: number, seed = 1, low = 0, high = 1): Float32Array {
  const next = generator(seed);
  return new Float32Array(length).map(() => low + next() * (high - low));
}

/** From `low` up to, but not including, `high`. */
export function randomIntegers(length: number, seed = 1, low = 0, high = 100): Int32Array {
  const next = generator(seed);
  return new Int32Array(length).map(() => low + Math.floor(next() * (high - low)));
}
