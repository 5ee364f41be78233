/** Each IR operation as JavaScript. A `bool` is a boolean, and all other types are numbers. */
import type { Type } from '../../ir/nodes.js';
import type { Operation } from '../../ir/operations.js';
import { isFloat, isInteger } from '../../ir/types.js';
import type { Bindings } from './bindings.js';
import { call, choose, infix, number, prefix, type Code } from './code.js';
import { helper } from './helpers.js';

const COMPARISONS = { eq: '===', ne: '!==', lt: '<', le: '<=', gt: '>', ge: '>=' } as const;
const ARITHMETIC = { add: '+', sub: '-', mul: '*', div: '/', divExact: '/' } as const;
const FITS = { addFits: '+', subFits: '-', mulFits: '*' } as const;
const BITS = { and: '&', or: '|', xor: '^', shl: '<<' } as const;
const LOGIC = { and: '&&', or: '||', xor: '!==' } as const;
const NATIVE = { nativeSqrt: 'sqrt', nativeLog2: 'log2', nativeSin: 'sin', nativeCos: 'cos' } as const;

const isIn = <T extends object>(table: T, key: PropertyKey): key is keyof T => key in table;

/** Wraps or rounds a number into a type. An `i64` is already whole, but may be −0 or NaN. */
export function narrow(bindings: Bindings, value: Code, type: Type): Code {
  switch (type) {
    case 'bool':
      return infix(value, '!==', 0);
    case 'i32':
      return infix(value, '|', 0);
    case 'u32':
      return infix(value, '>>>', 0);
    case 'i64':
      return infix(value, '||', 0);
    case 'f32':
      return call(bindings.standard('Math', 'fround'), value);
    case 'f64':
      return value;
  }
}

/** `type` is the result's and `from` the first operand's. */
export function printOperation(
  bindings: Bindings,
  op: Exclude<Operation, 'random'>,
  args: readonly Code[],
  type: Type,
  from: Type,
): Code {
  const [a, b, c] = args;
  const math = (name: string, ...values: Code[]): Code => call(bindings.standard('Math', name), ...values);
  const typed = (value: Code): Code => narrow(bindings, value, type);
  /** For a result that is right as it stands in a float. */
  const wrapped = (value: Code): Code => (isInteger(type) ? typed(value) : value);
  /** For an `i32` result. */
  const signed = (value: Code): Code => (type === 'u32' ? typed(value) : value);

  if (isIn(COMPARISONS, op)) return infix(a, COMPARISONS[op], b);
  if (type === 'bool' && isIn(LOGIC, op)) return infix(a, LOGIC[op], b);
  if (isIn(BITS, op)) return signed(infix(a, BITS[op], b));
  if (isIn(NATIVE, op)) return typed(math(NATIVE[op], a));
  if (isIn(FITS, op)) {
    const exact = infix(a, FITS[op], b);
    if (from === 'i32') return call(helper(bindings, 'isInt32'), exact);
    return infix(math('abs', exact), '<=', Number.MAX_SAFE_INTEGER);
  }
  if (op === 'mul' && (type === 'i32' || type === 'u32')) return signed(math('imul', a, b));
  if (op === 'div' && type === 'i64') return typed(math('trunc', infix(a, '/', b)));
  if (isIn(ARITHMETIC, op)) {
    const exact = infix(a, ARITHMETIC[op], b);
    return type === 'i64' && op !== 'mul' ? exact : typed(exact);
  }

  switch (op) {
    case 'rem':
      return wrapped(infix(a, '%', b));
    case 'neg':
      return wrapped(prefix('-', a));
    case 'abs':
      return type === 'i32' ? typed(math(op, a)) : math(op, a);
    case 'min':
    case 'max':
    case 'floor':
    case 'ceil':
    case 'trunc':
    case 'round':
    case 'sign':
      return math(op, ...args);
    case 'not':
      return type === 'bool' ? prefix('!', a) : signed(prefix('~', a));
    case 'shr':
      return infix(a, type === 'u32' ? '>>>' : '>>', b);
    case 'clz':
      return math('clz32', a);
    case 'isNaN':
    case 'isFinite':
      return call(bindings.standard('Number', op), a);
    case 'below':
      return infix(infix(a, '>>>', 0), '<', b);
    case 'select':
      return choose(a, b, c);
    case 'convert':
      return convert(bindings, a, type, from);
    case 'cut':
      return typed(a);
    case 'bitcast':
      return call(helper(bindings, type === 'f32' ? 'floatFromBits' : 'floatBits'), a);
    case 'highWord':
      return from === 'f64' ? call(helper(bindings, op), a) : typed(math('floor', infix(a, '/', 2 ** 32)));
    case 'lowWord':
      return from === 'f64' ? call(helper(bindings, op), a) : typed(a);
    case 'fromWords':
      return type === 'f64' ? call(helper(bindings, op), a, b) : infix(infix(infix(a, '|', 0), '*', 2 ** 32), '+', b);
    case 'within':
    case 'countOnes':
    case 'mulHigh':
    case 'clampToByte':
    case 'roundToEven':
    case 'nativeMin':
    case 'nativeMax':
      return call(helper(bindings, op), ...args);
    case 'fma':
      return typed(infix(infix(a, '*', b), '+', c));
    case 'nativeInverseSqrt':
      return typed(infix(number(1), '/', math('sqrt', a)));
    case 'nativeExp2':
      return typed(math('pow', number(2), a));
    case 'opaque':
      return a;
    default:
      // `pow` and the functions that give a fraction.
      return typed(math(op satisfies keyof Math, ...args));
  }
}

function convert(bindings: Bindings, value: Code, type: Type, from: Type): Code {
  if (from === 'bool') return choose(value, number(1), number(0));
  if (type !== 'i64') return narrow(bindings, value, type);
  return isFloat(from) ? narrow(bindings, call(bindings.standard('Math', 'trunc'), value), type) : value;
}
