/**
 * The generator's types. These programs read `Float32Array`s or say `precision: 'f32'`, so every number carries
 * a size, and only operations that are exact in float32 too are written. `../mixed.ts` has the others.
 */
import { code, type Piece } from '../program.js';

export interface Size {
  /** The greatest magnitude. */
  readonly bound: number;
  /** The most bits after the point. With 0 it is whole. */
  readonly bits: number;
}

export type Num = Piece & Size;

/** `int` and `real` are small. The two words take all 32 bits. */
export type Sort = 'int' | 'real' | 'signed' | 'unsigned' | 'bool';

/** What an assignment puts in a variable, and what compound assignments may add to that. */
export const ASSIGNED = { int: { bound: 255, bits: 0 }, real: { bound: 63, bits: 3 } } as const;
export const GROWTH = { int: 3000, real: 400 } as const;
export const HELD = { int: { bound: 4095, bits: 0 }, real: { bound: 511, bits: 3 } } as const;
export const WORD: Size = { bound: 2 ** 32, bits: 0 };

export const isExact = ({ bound, bits }: Size): boolean => bound * 2 ** bits < 2 ** 23;
export const fitsIn = (size: Size, limit: Size): boolean => size.bound <= limit.bound && size.bits <= limit.bits;

/** Shrinking may replace it by 1, or by an operand that is no greater. */
export function sized(piece: Piece, bound: number, bits = 0, operands: readonly Num[] = []): Num {
  const size = { bound: Math.max(bound, 1), bits };
  return { parts: [piece], simpler: [code`1`, ...operands.filter((operand) => fitsIn(operand, size))], ...size };
}

export function literal(value: number): Num {
  const bits = [0, 1, 2, 3].find((each) => Number.isInteger(value * 2 ** each))!;
  return { parts: [value < 0 ? `(${value})` : `${value}`], bound: Math.abs(value), bits };
}

export const widest = (...sizes: Size[]): [bound: number, bits: number] => [
  Math.max(...sizes.map(({ bound }) => bound)),
  Math.max(...sizes.map(({ bits }) => bits)),
];
