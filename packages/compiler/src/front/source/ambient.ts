/**
 * As much of the types of `runwide` and `runwide/canvas` as a kernel can depend on. Reading these instead of the real
 * declarations is quicker, and works where the package is not on a disk.
 */
import { KERNEL_METHODS } from '../../../../format/src/tree/builtins.js';

export const AMBIENT_FILE = '/node_modules/runwide/ambient.d.ts';

const declareMethod = (name: string): string =>
  `protected ${name}(...values: unknown[]): ${name.endsWith('Barrier') ? 'void' : 'number'};`;

export const AMBIENT_TEXT = `
export type i32 = number & { readonly __i32?: never };
export type u32 = number & { readonly __u32?: never };
export type f32 = number & { readonly __f32?: never };
export type f64 = number & { readonly __f64?: never };
export type NumberArray =
  | Int8Array | Uint8Array | Uint8ClampedArray | Int16Array | Uint16Array
  | Int32Array | Uint32Array | Float32Array | Float64Array;
export type TypedArray = NumberArray | Float16Array | BigInt64Array | BigUint64Array;
export declare abstract class Kernel {
  abstract run(): void;
  ${KERNEL_METHODS.map(declareMethod).join('\n  ')}
}
export declare function localArray<T extends NumberArray>(type: new (length: number) => T, length: number): T;
export declare function alloc<T extends TypedArray>(type: { readonly prototype: T }, length: number): T;
export declare function put<T extends TypedArray>(array: T): T;
export declare function get<T extends TypedArray>(array: T): Promise<T>;
export declare function adopt<T extends TypedArray>(buffer: unknown, type: { readonly prototype: T }): T;
export interface Pixels { data: Uint8ClampedArray; width: number; height: number }
export declare function pixelsOf(source: unknown, into?: Pixels): Promise<Pixels>;
`;
