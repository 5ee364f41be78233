/** The operations that each emitter prints itself. `linkLibrary` leaves no others. */
import type { Op, Type } from '../ir/nodes.js';
import type { Operation } from '../ir/operations.js';

export type Target = 'wgsl' | 'wasm';

type Operations = readonly Operation[];

const LOGIC: Operations = ['and', 'or', 'xor', 'not', 'eq', 'ne'];
const ORDER: Operations = ['eq', 'lt', 'le', 'gt', 'ge'];
const ARITHMETIC: Operations = ['add', 'sub', 'mul', 'div', 'neg', 'abs', ...ORDER];
const INTEGER: Operations = [
  ...ARITHMETIC,
  ...LOGIC,
  ...(['rem', 'min', 'max', 'shl', 'shr', 'countOnes', 'below', 'within', 'bitcast', 'fromWords'] as const),
];
const FLOAT: Operations = [
  ...ARITHMETIC,
  ...(['floor', 'ceil', 'trunc', 'bitcast', 'fma', 'roundToEven', 'opaque'] as const),
  ...(['nativeSqrt', 'nativeInverseSqrt', 'nativeMin', 'nativeMax'] as const),
];
const WORDS: Operations = ['highWord', 'lowWord'];

const WASM_INTEGER: Operations = [...INTEGER, ...WORDS, 'clz', 'mulHigh', 'addFits', 'subFits', 'mulFits'];
const WASM_FLOAT: Operations = [
  ...FLOAT,
  ...WORDS,
  ...(['ne', 'divExact', 'min', 'max', 'isNaN', 'isFinite', 'cut', 'clampToByte', 'round', 'sign', 'sqrt'] as const),
];

/** By the type of the first operand. In WGSL an `f64` or an `i64` is a `vec2<u32>`, with the low word in x. */
const NATIVE: Record<Target, Record<Type, Operations>> = {
  wgsl: {
    bool: LOGIC,
    i32: INTEGER.filter((name) => name !== 'abs'),
    u32: INTEGER,
    i64: WORDS,
    f32: [...FLOAT, 'nativeExp2', 'nativeLog2', 'nativeSin', 'nativeCos'],
    f64: WORDS,
  },
  wasm: { bool: LOGIC, i32: WASM_INTEGER, u32: WASM_INTEGER, i64: WASM_INTEGER, f32: WASM_FLOAT, f64: WASM_FLOAT },
};

export function isWide(type: Type): boolean {
  return type === 'i64' || type === 'f64';
}

/** Beyond the table: `select` on every type, and `convert`, in WGSL only where neither type is wide. */
export function isNative({ op, type, args }: Op, target: Target): boolean {
  const from = args[0].type;
  if (op === 'select') return true;
  if (op === 'convert') return target === 'wasm' || !(isWide(from) || isWide(type));
  return NATIVE[target][from].includes(op);
}
