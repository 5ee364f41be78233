/**
 * `Math.random()`: the Threefry-2×32 block function (Salmon, Moraes, Dror and Shaw) with 13 rounds, keyed by
 * the seed and the pass. It needs no wide multiply, which WGSL lacks.
 */
import type { f32, u32 } from '../intrinsics.js';

type State = [number, number];

const KEY_PARITY = 0x1bd11bda;

function mix([a, b]: State, rotation: number): State {
  const sum = (a + b) | 0;
  return [sum, ((b << rotation) | (b >>> (32 - rotation))) ^ sum];
}

function inject([a, b]: State, first: number, second: number): State {
  return [(a + first) | 0, (b + second) | 0];
}

const evenRounds = (state: State): State => mix(mix(mix(mix(state, 13), 15), 26), 6);
const oddRounds = (state: State): State => mix(mix(mix(mix(state, 17), 29), 16), 24);

export function randomU32(seed: u32, pass: u32, item: u32, draw: u32): f32 {
  const parity = seed ^ pass ^ KEY_PARITY;
  const start = inject([item, draw], seed, pass);
  const first = inject(evenRounds(start), pass, parity + 1);
  const second = inject(oddRounds(first), parity, seed + 2);
  const third = inject(evenRounds(second), seed, pass + 3);
  const [word] = mix(third, 17);
  return Math.fround(word >>> 8) * 2 ** -24;
}
