/**
 * `Math.random()`: the Threefry-2×32 block function (Salmon, Moraes, Dror and Shaw) with 13 rounds, keyed by
 * the seed and the pass. It needs no wide multiply, which WGSL lacks.
 */
import {
  doubleFromWords,
  doubleHigh,
  doubleLow,
  nativeMax,
  wideFromWords,
  type f32,
  type f64,
  type u32,
} from '../intrinsics.js';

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

function block(seed: u32, pass: u32, item: u32, draw: u32): State {
  const parity = seed ^ pass ^ KEY_PARITY;
  const start = inject([item, draw], seed, pass);
  const first = inject(evenRounds(start), pass, parity + 1);
  const second = inject(oddRounds(first), parity, seed + 2);
  const third = inject(evenRounds(second), seed, pass + 3);
  return mix(third, 17);
}

/** 24 bits. Half a step stands in for 0, whose logarithm is infinite. */
export function randomF32(seed: u32, pass: u32, item: u32, draw: u32): f32 {
  const [word] = block(seed, pass, item, draw);
  return nativeMax(Math.fround(word >>> 8), 0.5) * 2 ** -24;
}

/** An odd multiple of 2^−53. */
export function randomF64(seed: u32, pass: u32, item: u32, draw: u32): f64 {
  const [high, low] = block(seed, pass, item, draw);
  const whole: f64 = wideFromWords(high >>> 11, ((high << 21) | (low >>> 11) | 1) >>> 0);
  return doubleFromWords((doubleHigh(whole) - (53 << 20)) >>> 0, doubleLow(whole));
}
