/** The WebAssembly binary format: numbers, sections and a module's imports. */
import type { MemoryType } from '../../../../../format/src/contracts/wasm.js';

/** Bytes, nested so that an instruction can hold its operands without copying them. */
export type Code = number | readonly Code[];

const VALUE_TYPES = { i32: 0x7f, i64: 0x7e, f32: 0x7d, f64: 0x7c, v128: 0x7b } as const;
export type ValueType = keyof typeof VALUE_TYPES;

export interface WasmFunction {
  readonly parameters: readonly ValueType[];
  readonly results: readonly ValueType[];
  readonly locals: readonly ValueType[];
  readonly code: Code;
  readonly exportAs?: string;
}

export function unsigned(value: number): Code {
  return value < 0x80 ? value : [0x80 | (value & 0x7f), unsigned(value >>> 7)];
}

/** For any safe integer. */
export function signed(value: number): Code {
  const rest = Math.floor(value / 0x80);
  const low = value - rest * 0x80;
  return rest === (low < 0x40 ? 0 : -1) ? low : [0x80 | low, signed(rest)];
}

function flatten(code: Code, bytes: number[] = []): number[] {
  // This runs once and unoptimised, where a call or an iterator for each byte is costly.
  const parts = typeof code === 'number' ? [code] : code;
  for (let i = 0; i < parts.length; i++) {
    const part = parts[i];
    if (typeof part === 'number') bytes.push(part);
    else flatten(part, bytes);
  }
  return bytes;
}

function list(items: readonly Code[]): Code {
  return [unsigned(items.length), items];
}

const sized = (code: Code): Code => list(flatten(code));
const section = (id: number, items: readonly Code[]): Code => [id, sized(list(items))];
const name = (text: string): Code => list([...text].map((letter) => letter.charCodeAt(0)));
const types = (names: readonly ValueType[]): Code => list(names.map((type) => VALUE_TYPES[type]));

const PREAMBLE = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
const SECTION = { type: 1, import: 2, function: 3, export: 7, code: 10 };
const FUNCTION_TYPE = 0x60;
const KIND = { function: 0, memory: 2 };
export const END = 0x0b;

/** The index of the one imported function, which gives the time in milliseconds. The module's own follow it. */
export const NOW = 0;

/** The module imports `host.memory` and `host.now`. */
export function encodeModule(functions: readonly WasmFunction[], memory: MemoryType): Uint8Array<ArrayBuffer> {
  const limits = [memory.shared ? 3 : 1, 1, unsigned(memory.maximumPages)];
  const signatures = [{ parameters: [], results: ['f64'] } as const, ...functions].map((fn) => [
    FUNCTION_TYPE,
    types(fn.parameters),
    types(fn.results),
  ]);
  const indexes = functions.map((_, index) => unsigned(NOW + 1 + index));
  const exports = functions.flatMap((fn, i) => (fn.exportAs ? [[name(fn.exportAs), KIND.function, indexes[i]]] : []));
  const bodies = functions.map((fn) => sized([list(fn.locals.map((type) => [1, VALUE_TYPES[type]])), fn.code, END]));
  return Uint8Array.from(
    flatten([
      PREAMBLE,
      section(SECTION.type, signatures),
      section(SECTION.import, [
        [name('host'), name('memory'), KIND.memory, limits],
        [name('host'), name('now'), KIND.function, NOW],
      ]),
      section(SECTION.function, indexes),
      section(SECTION.export, exports),
      section(SECTION.code, bodies),
    ]),
  );
}
