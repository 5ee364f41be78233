/** The instructions that move elements of each type between memory and scalars or packs. */
import type { ElementType } from '../../../ir/nodes.js';
import { ELEMENT_BYTES, valueType } from '../../../ir/types.js';
import type { Code } from '../encode/binary.js';
import { access, i32, ins, onLane, pickWords } from '../encode/instructions.js';
import { scalarType, type Cell, type Gang } from './gang.js';

const bitsOf = (element: ElementType): number => ELEMENT_BYTES[element] * 8;
const signOf = (element: ElementType): string => (element.startsWith('i') ? '_s' : '_u');

export function loadScalar(element: ElementType, address: Code, offset = 0): Code {
  const bits = bitsOf(element);
  const name = bits < 32 ? `i32.load${bits}${signOf(element)}` : `${scalarType(valueType(element))}.load`;
  return access(name, address, offset);
}

export function loadSplat(element: 'f32' | 'f64', address: Code, offset: number): Code {
  return access(`v128.load${bitsOf(element)}_splat`, address, offset);
}

export function storeScalar(element: ElementType, address: Code, value: Code): Code {
  const bits = bitsOf(element);
  return access(bits < 32 ? `i32.store${bits}` : `${scalarType(valueType(element))}.store`, address, 0, value);
}

/** Puts an element into one lane of a vector, or into the first lane of a new one. */
export function loadLane(element: ElementType, address: Code, offset: number, lane: number, vector?: Code): Code {
  const bits = bitsOf(element);
  if (bits < 32) {
    const value = loadScalar(element, address, offset);
    return vector === undefined ? ins('i32x4.splat', value) : onLane(ins('i32x4.replace_lane', vector, value), lane);
  }
  if (vector === undefined) return access(`v128.load${bits}_zero`, address, offset);
  return onLane(access(`v128.load${bits}_lane`, address, offset, vector), lane);
}

export function storeLane(element: ElementType, address: Code, vector: Code, lane: number): Code {
  const bits = bitsOf(element);
  return onLane(access(`v128.store${bits}_lane`, address, 0, vector), bits < 32 ? (lane * 32) / bits : lane);
}

/** Whether `loadPack` can read elements that lie this many apart. */
export function isDense(element: ElementType, stride: number): boolean {
  const step = stride * ELEMENT_BYTES[element];
  return stride === 1 || step === 4 || step === 8;
}

/** Four elements, from `offset` on. With a stride above 1 it also reads the gaps, as in an RGBA image. */
export function loadPack(gang: Gang, element: ElementType, stride: number, address: Code, offset: number): Cell {
  const bits = bitsOf(element);
  const sign = signOf(element);
  const [first, second] = [0, 16].map((extra) => access('v128.load', address, offset + extra));
  if (bits === 64) return [first, second];
  if (stride * bits === 16) return [access(`v128.load16x4${sign}`, address, offset)];
  if (stride * bits === 8) {
    const bytes = access('v128.load32_zero', address, offset);
    return [ins(`i32x4.extend_low_i16x8${sign}`, ins(`i16x8.extend_low_i8x16${sign}`, bytes))];
  }
  const words = stride * bits === 32 ? first : pickWords(first, second, [0, 2, 4, 6]);
  if (bits === 32) return [words];
  if (sign === '_u') return [lowBits(gang, words, bits)];
  return [ins('i32x4.shr_s', ins('i32x4.shl', words, i32(32 - bits)), i32(32 - bits))];
}

/** Four neighbouring elements. */
export function storePack(gang: Gang, element: ElementType, address: Code, offset: number, pack: Cell): Code {
  const bits = bitsOf(element);
  if (bits >= 32) return pack.map((vector, i) => access('v128.store', address, offset + i * 16, vector));
  const narrow = (name: string, lanes: Code): Code => {
    const { get } = gang.fn.hold('v128', lanes);
    return ins(name, get, get);
  };
  const halves = narrow('i16x8.narrow_i32x4_u', lowBits(gang, pack, bits));
  const packed = bits === 16 ? halves : narrow('i8x16.narrow_i16x8_u', halves);
  return onLane(access(`v128.store${bits * 4}_lane`, address, offset, packed), 0);
}

function lowBits(gang: Gang, words: Code, bits: number): Code {
  return ins('v128.and', words, gang.pooled('i32', Array<number>(4).fill(2 ** bits - 1)));
}
