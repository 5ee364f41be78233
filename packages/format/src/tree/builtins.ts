/** The names that a tree's `builtin` nodes may carry. */

/** `Math` functions that give a fraction. Each is an IR operation of the same name. */
export const FRACTION_FUNCTIONS = [
  'sqrt',
  'cbrt',
  'exp',
  'expm1',
  'log',
  'log2',
  'log10',
  'log1p',
  'sin',
  'cos',
  'tan',
  'asin',
  'acos',
  'atan',
  'atan2',
  'sinh',
  'cosh',
  'tanh',
  'asinh',
  'acosh',
  'atanh',
  'hypot',
] as const;

export const ROUNDING_FUNCTIONS = ['floor', 'ceil', 'trunc', 'round'] as const;

const OTHER_MATH = ['abs', 'sign', 'min', 'max', 'pow', 'imul', 'clz32', 'fround', 'f16round', 'random'];

const ATOMIC_FUNCTIONS = ['add', 'sub', 'and', 'or', 'xor', 'exchange', 'compareExchange', 'load', 'store'] as const;

/** Methods of `Kernel`, under their own names. */
export const KERNEL_METHODS = [
  'getGlobalId',
  'getGlobalSize',
  'getLocalId',
  'getLocalSize',
  'getGroupId',
  'getNumGroups',
  'getPassId',
  'localBarrier',
  'globalBarrier',
  'atomicAdd',
  'atomicMin',
  'atomicMax',
];

/** Methods of arrays, as `Array.fill` and so on. `Array.from` takes its source first, as they do. */
export const ARRAY_METHODS = [
  ...['fill', 'set', 'subarray', 'slice', 'reverse', 'sort', 'at', 'indexOf', 'lastIndexOf', 'includes'],
  ...['copyWithin', 'toSorted', 'toReversed', 'entries', 'push', 'pop', 'shift'],
  ...['forEach', 'map', 'reduce', 'reduceRight', 'some', 'every', 'find', 'findIndex', 'findLast', 'findLastIndex'],
];

/**
 * Every public builtin. The private ones, exported by `library/intrinsics.ts`, are named
 * `intrinsic.NAME`. The global `isNaN` and `isFinite` are written as `Number`'s, and `Boolean(x)` as `!!x`.
 * `Number(x)`, `BigInt(x)` and `new ArrayBuffer(x)` are `Number.of` and so on. `a.push(...b)` is `Array.pushAll`. See `front/convert/bigints.ts` for `BigInt`'s others.
 */
export const BUILTINS: ReadonlySet<string> = new Set([
  ...[...FRACTION_FUNCTIONS, ...ROUNDING_FUNCTIONS, ...OTHER_MATH].map((name) => `Math.${name}`),
  ...['isNaN', 'isFinite', 'isInteger', 'isSafeInteger'].map((name) => `Number.${name}`),
  ...ATOMIC_FUNCTIONS.map((name) => `Atomics.${name}`),
  ...[...ARRAY_METHODS, 'from', 'isArray'].map((name) => `Array.${name}`),
  ...KERNEL_METHODS,
]);
