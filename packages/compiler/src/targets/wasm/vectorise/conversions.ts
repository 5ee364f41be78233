/** Conversions between types, and views of a number's bits. */
import type { Type } from '../../../ir/nodes.js';
import { isFloat } from '../../../ir/types.js';
import type { Code } from '../encode/binary.js';
import { i64, ins, pickWords } from '../encode/instructions.js';
import { isVector } from '../layout/shapes.js';
import { scalarType, type Cell, type Gang, type Value } from './gang.js';

export const signOf = (type: Type): string => (type === 'u32' || type === 'bool' ? '_u' : '_s');

/** The low or high words of the 64-bit lanes of a pack, as one vector. */
export function wordsOf([first, second]: Cell, half: 'low' | 'high'): Code {
  return pickWords(first, second, half === 'low' ? [0, 2, 4, 6] : [1, 3, 5, 7]);
}

/** A pack of 64-bit lanes, from vectors of their words. */
export function interleave(low: Code, high: Code): Cell {
  return [pickWords(low, high, [0, 4, 1, 5]), pickWords(low, high, [2, 6, 3, 7])];
}

export function convertScalar(code: Code, from: Type, to: Type): Code {
  const [source, target] = [scalarType(from), scalarType(to)];
  if (source === target) return code;
  if (isFloat(from) && isFloat(to)) return ins(to === 'f32' ? 'f32.demote_f64' : 'f64.promote_f32', code);
  if (isFloat(from)) return ins(`${target}.trunc_sat_${source}${signOf(to)}`, code);
  if (isFloat(to)) return ins(`${target}.convert_${source}${signOf(from)}`, code);
  return ins(to === 'i64' ? `i64.extend_i32${signOf(from)}` : 'i32.wrap_i64', code);
}

/** `undefined` where there is no vector instruction. */
function packConverter(from: Type, to: Type): ((pack: Cell) => Cell) | undefined {
  const toWide = (name: string) => (pack: Cell) => [ins(name, pack), ins(name, pickWords(pack, pack, [2, 3, 2, 3]))];
  const fromWide = (name: string) => (pack: Cell) => [pickWords(ins(name, pack[0]), ins(name, pack[1]), [0, 1, 4, 5])];
  switch (`${scalarType(from)} ${scalarType(to)}`) {
    case 'i32 f32':
      return (pack) => [ins(`f32x4.convert_i32x4${signOf(from)}`, pack)];
    case 'f32 i32':
      return (pack) => [ins(`i32x4.trunc_sat_f32x4${signOf(to)}`, pack)];
    case 'i32 f64':
      return toWide(`f64x2.convert_low_i32x4${signOf(from)}`);
    case 'f32 f64':
      return toWide('f64x2.promote_low_f32x4');
    case 'f64 i32':
      return fromWide(`i32x4.trunc_sat_f64x2${signOf(to)}_zero`);
    case 'f64 f32':
      return fromWide('f32x4.demote_f64x2_zero');
    case 'i32 i64':
      return (pack) => ['low', 'high'].map((half) => ins(`i64x2.extend_${half}_i32x4${signOf(from)}`, pack));
    case 'i64 i32':
      return (pack) => [wordsOf(pack, 'low')];
    default:
      return undefined;
  }
}

export function convert(gang: Gang, value: Value, to: Type): Value {
  const from = value.type;
  if (from === 'bool' && isVector(value.shape)) {
    const zeroOrOne = gang.mapVectors('i32', [value], (lanes) => ins('i32x4.neg', lanes));
    return convert(gang, zeroOrOne, to);
  }
  if (scalarType(from) === scalarType(to)) return { type: to, shape: value.shape, cells: value.cells };
  const converter = value.shape.stride === 0 ? undefined : packConverter(from, to);
  if (converter) return gang.mapPacks(to, [value], converter);
  return gang.mapLanes(to, [value], (code) => convertScalar(code, from, to));
}

export function bitcast(gang: Gang, value: Value, to: Type): Value {
  if (value.shape.stride !== 0) return { ...gang.vector(value), type: to };
  return gang.mapLanes(to, [value], (code) => ins(`${scalarType(to)}.reinterpret_${scalarType(value.type)}`, code));
}

export function word(gang: Gang, value: Value, half: 'low' | 'high'): Value {
  if (isVector(value.shape)) return gang.mapPacks('u32', [value], (pack) => [wordsOf(pack, half)]);
  return gang.mapLanes('u32', [value], (code) => {
    const bits = value.type === 'f64' ? ins('i64.reinterpret_f64', code) : code;
    return ins('i32.wrap_i64', half === 'low' ? bits : ins('i64.shr_u', bits, i64(32)));
  });
}

export function fromWords(gang: Gang, words: readonly Value[], to: Type): Value {
  if (words.some(({ shape }) => shape.stride !== 0))
    return gang.mapPacks(to, words, (high, low) => interleave(low, high));
  return gang.mapLanes(to, words, (high, low) => {
    const bits = ins('i64.or', ins('i64.shl', ins('i64.extend_i32_u', high), i64(32)), ins('i64.extend_i32_u', low));
    return to === 'f64' ? ins('f64.reinterpret_i64', bits) : bits;
  });
}
