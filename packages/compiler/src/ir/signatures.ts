/** The operand types that each operation takes. */
import type { Type } from './nodes.js';
import type { Operation } from './operations.js';

const WORDS: readonly Type[] = ['i32', 'u32'];
const INTEGERS: readonly Type[] = [...WORDS, 'i64'];
const FLOATS: readonly Type[] = ['f32', 'f64'];
const NUMBERS = [...INTEGERS, ...FLOATS];
const ANY: readonly Type[] = ['bool', ...NUMBERS];

/** So many operands, all of the same type, which is one of these. */
type Signature = readonly [count: number, types: readonly Type[]];

const GROUPS: readonly (readonly [Signature, readonly Operation[]])[] = [
  [
    [2, NUMBERS],
    ['add', 'sub', 'mul', 'div', 'rem', 'min', 'max', 'lt', 'le', 'gt', 'ge'],
  ],
  [
    [1, NUMBERS],
    ['neg', 'abs'],
  ],
  [
    [2, ANY],
    ['eq', 'ne'],
  ],
  [
    [1, ANY],
    ['convert', 'opaque'],
  ],
  [
    [2, ['bool', ...WORDS]],
    ['and', 'or', 'xor'],
  ],
  [[1, ['bool', ...WORDS]], ['not']],
  [
    [2, WORDS],
    ['shl', 'shr'],
  ],
  [
    [1, WORDS],
    ['clz', 'countOnes'],
  ],
  [
    [2, ['u32']],
    ['mulHigh', 'fromWords'],
  ],
  [[4, ['u32']], ['random']],
  [[2, ['i32']], ['below']],
  [[3, INTEGERS], ['within']],
  [
    [2, ['i32', 'i64']],
    ['addFits', 'subFits', 'mulFits'],
  ],
  [[1, ['f32', 'u32']], ['bitcast']],
  [
    [1, ['f64', 'i64']],
    ['highWord', 'lowWord'],
  ],
  [
    [2, FLOATS],
    ['divExact', 'pow', 'atan2', 'hypot', 'nativeMin', 'nativeMax'],
  ],
  [[3, FLOATS], ['fma']],
];

const SIGNATURES = new Map(GROUPS.flatMap(([signature, ops]) => ops.map((op) => [op, signature] as const)));

export function acceptsOperands(op: Operation, operands: readonly Type[]): boolean {
  if (op === 'select') return operands.length === 3 && operands[0] === 'bool' && operands[1] === operands[2];
  const [count, types] = SIGNATURES.get(op) ?? [1, FLOATS];
  return operands.length === count && types.includes(operands[0]) && operands.every((type) => type === operands[0]);
}
