/** Instructions by their names in the specification, built as folded expressions: operands first. */
import { signed, unsigned, type Code } from './binary.js';

const INTEGER_TESTS = 'eq ne lt_s lt_u gt_s gt_u le_s le_u ge_s ge_u';
const FLOAT_TESTS = 'eq ne lt gt le ge';
const INTEGER_ARITHMETIC = 'clz ctz popcnt add sub mul div_s div_u rem_s rem_u and or xor shl shr_s shr_u';
const FLOAT_ARITHMETIC = 'abs neg ceil floor trunc nearest sqrt add sub mul div min max';
const FLOAT_LANES = 'abs neg - sqrt add sub mul div min max pmin pmax';

/** Consecutive opcodes: the first, the type that prefixes the names, and the names, with `-` for a gap. */
type Run = readonly [first: number, type: string, names: string];

const PLAIN: readonly Run[] = [
  [0x00, '', 'unreachable - block loop if else - - - - - - br br_if - - call'],
  [0x1a, '', 'drop select - - - - local.get local.set'],
  [0x28, '', 'i32.load i64.load f32.load f64.load i32.load8_s i32.load8_u i32.load16_s i32.load16_u'],
  [0x36, '', 'i32.store i64.store f32.store f64.store i32.store8 i32.store16'],
  [0x41, '', 'i32.const i64.const f32.const f64.const'],
  [0x45, 'i32.', `eqz ${INTEGER_TESTS}`],
  [0x50, 'i64.', `eqz ${INTEGER_TESTS}`],
  [0x5b, 'f32.', FLOAT_TESTS],
  [0x61, 'f64.', FLOAT_TESTS],
  [0x67, 'i32.', INTEGER_ARITHMETIC],
  [0x79, 'i64.', INTEGER_ARITHMETIC],
  [0x8b, 'f32.', FLOAT_ARITHMETIC],
  [0x99, 'f64.', FLOAT_ARITHMETIC],
  [0xa7, '', 'i32.wrap_i64 - - - - i64.extend_i32_s i64.extend_i32_u'],
  [0xb2, 'f32.', 'convert_i32_s convert_i32_u convert_i64_s - demote_f64'],
  [0xb7, 'f64.', 'convert_i32_s convert_i32_u convert_i64_s - promote_f32'],
  [0xbc, '', 'i32.reinterpret_f32 i64.reinterpret_f64 f32.reinterpret_i32 f64.reinterpret_i64'],
];

const EXTENDED: readonly Run[] = [
  [0x00, 'i32.trunc_sat_', 'f32_s f32_u f64_s f64_u'],
  [0x04, 'i64.trunc_sat_', 'f32_s - f64_s'],
  [0x0a, 'memory.', 'copy'],
];

const VECTOR: readonly Run[] = [
  [0x00, 'v128.', 'load - - load16x4_s load16x4_u - - - - load32_splat load64_splat store const'],
  [0x0d, '', 'i8x16.shuffle - - - i32x4.splat i64x2.splat f32x4.splat f64x2.splat'],
  [0x1b, 'i32x4.', 'extract_lane replace_lane'],
  [0x1d, 'i64x2.', 'extract_lane replace_lane'],
  [0x1f, 'f32x4.', 'extract_lane replace_lane'],
  [0x21, 'f64x2.', 'extract_lane replace_lane'],
  [0x37, 'i32x4.', INTEGER_TESTS],
  [0x41, 'f32x4.', FLOAT_TESTS],
  [0x47, 'f64x2.', FLOAT_TESTS],
  [0x4d, 'v128.', 'not and andnot or xor bitselect any_true - - load32_lane load64_lane'],
  [0x58, 'v128.', 'store8_lane store16_lane store32_lane store64_lane load32_zero load64_zero'],
  [0x5e, '', 'f32x4.demote_f64x2_zero f64x2.promote_low_f32x4 - - i8x16.popcnt - - - i8x16.narrow_i16x8_u'],
  [0x67, 'f32x4.', 'ceil floor trunc nearest'],
  [0x74, 'f64x2.', 'ceil floor - - - - trunc'],
  [0x7d, '', 'i16x8.extadd_pairwise_i8x16_u - i32x4.extadd_pairwise_i16x8_u'],
  [0x86, 'i16x8.', 'narrow_i32x4_u extend_low_i8x16_s - extend_low_i8x16_u'],
  [0x94, 'f64x2.', 'nearest'],
  [0xa0, 'i32x4.', 'abs neg - all_true bitmask - - extend_low_i16x8_s - extend_low_i16x8_u - shl shr_s shr_u add'],
  [0xb1, 'i32x4.', 'sub - - - mul min_s min_u max_s max_u'],
  [0xc0, 'i64x2.', 'abs neg'],
  [0xc7, 'i64x2.extend_', 'low_i32x4_s high_i32x4_s low_i32x4_u high_i32x4_u'],
  [0xce, 'i64x2.', 'add - - sub - - - mul eq ne lt_s gt_s le_s ge_s'],
  [0xdc, 'i64x2.extmul_', 'low_i32x4_s high_i32x4_s low_i32x4_u high_i32x4_u'],
  [0xe0, 'f32x4.', FLOAT_LANES],
  [0xec, 'f64x2.', FLOAT_LANES],
  [0xf8, '', 'i32x4.trunc_sat_f32x4_s i32x4.trunc_sat_f32x4_u f32x4.convert_i32x4_s f32x4.convert_i32x4_u'],
  [0xfc, 'i32x4.trunc_sat_', 'f64x2_s_zero f64x2_u_zero'],
  [0xfe, 'f64x2.convert_low_', 'i32x4_s i32x4_u'],
];

const ATOMIC: readonly Run[] = [
  [0x00, 'memory.atomic.', 'notify'],
  [0x10, '', 'i32.atomic.load i64.atomic.load i32.atomic.load8_u i32.atomic.load16_u - - - i32.atomic.store'],
  [0x49, 'i64.atomic.rmw.', 'cmpxchg'],
  // Each operation has seven widths.
  ...['add', 'sub', 'and', 'or', 'xor', 'xchg', 'cmpxchg'].map((name, i): Run => [
    0x1e + 7 * i,
    'i32.atomic.',
    `rmw.${name} - rmw8.${name}_u rmw16.${name}_u`,
  ]),
];

function opcodes(runs: readonly Run[], prefix?: number): [string, Code][] {
  return runs.flatMap(([first, type, names]) =>
    names
      .split(' ')
      .map((name, i): [string, Code] => [type + name, prefix ? [prefix, unsigned(first + i)] : first + i]),
  );
}

const OPCODES = new Map([
  ...opcodes(PLAIN),
  ...opcodes(EXTENDED, 0xfc),
  ...opcodes(VECTOR, 0xfd),
  ...opcodes(ATOMIC, 0xfe),
]);

export function hasInstruction(name: string): boolean {
  return OPCODES.has(name);
}

export function ins(name: string, ...operands: Code[]): Code {
  const opcode = OPCODES.get(name);
  if (opcode === undefined) throw new Error(`WebAssembly has no instruction ${name}`);
  return [operands, opcode];
}

/** A load, store or atomic at `address + offset`. That sum does not wrap. */
export function access(name: string, address: Code, offset: number, ...operands: Code[]): Code {
  // An atomic must state its own width.
  const bits = /(?:load|rmw)(8|16)/.exec(name)?.[1] ?? (name.startsWith('i64') ? 64 : 32);
  const alignment = name.includes('atomic') ? Math.log2(Number(bits) / 8) : 0;
  return [ins(name, address, ...operands), alignment, unsigned(offset)];
}

/** An instruction that names a lane. */
export function onLane(instruction: Code, lane: number): Code {
  return [instruction, lane];
}

export function i32(value: number): Code {
  return [ins('i32.const'), signed(value | 0)];
}

export function i64(value: number): Code {
  return [ins('i64.const'), signed(value)];
}

function bytesOf(numbers: Float32Array | Float64Array | Int32Array): number[] {
  return [...new Uint8Array(numbers.buffer)];
}

export function float(type: 'f32' | 'f64', value: number): Code {
  return [ins(`${type}.const`), bytesOf((type === 'f32' ? Float32Array : Float64Array).of(value))];
}

export const NO_BITS: Code = [ins('v128.const'), bytesOf(new Int32Array(4))];
export const ALL_BITS: Code = [ins('v128.const'), bytesOf(new Int32Array(4).fill(-1))];

/** Four of the eight 32-bit words of two vectors. */
export function pickWords(a: Code, b: Code, words: readonly number[]): Code {
  return [ins('i8x16.shuffle', a, b), words.map((word) => [0, 1, 2, 3].map((byte) => word * 4 + byte))];
}

/** Combines operands with one instruction, as a balanced tree. */
export function fold(name: string, operands: readonly Code[]): Code {
  if (operands.length === 1) return operands[0];
  const half = operands.length >> 1;
  return ins(name, fold(name, operands.slice(0, half)), fold(name, operands.slice(half)));
}
