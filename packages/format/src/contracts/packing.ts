/** The type in which a list, a column of records or `number[]` rows are packed at one call. */
import type { InputKind, InputUse } from '../descriptor.js';
export function packedElement(use: InputUse, kinds: readonly InputKind[], input: number): 'i32' | 'f32' | 'f64' {
  const kind = kinds[input];
  return use.mayNarrow && (kind === 'i32' || kind === 'f32') && !kinds.includes('f64') ? kind : 'f64';
}
