/**
 * How the operands of an atomic combine among themselves. Each is first coded so that zero changes
 * nothing, which lets fresh registers and group memory start as they are.
 */
import { identityOf, isBitwise } from '../../ir/atomics.js';
import { uint } from '../../ir/bits.js';
import { constant, convert, op, typedOp } from '../../ir/build.js';
import type { AtomicOperation, Expr, Type } from '../../ir/nodes.js';

export interface Combiner {
  /** What coded values are combined by, and their type. */
  readonly op: 'add' | 'min' | 'max' | 'or' | 'xor';
  readonly type: 'u32' | 'f32' | 'f64';
  /** The coded value that changes nothing, if it is not zero. */
  readonly identity?: number;
  /** The atomic that applies a decoded total. */
  readonly atomic: AtomicOperation;
  /** It may use its operand several times. */
  encode(value: Expr): Expr;
  decode(total: Expr): Expr;
}

const SIGN = uint(0x80000000);
const same = (value: Expr): Expr => value;
const complement = (value: Expr): Expr => op('not', value);

/** A float's bits as a key in `Math.min`'s and `Math.max`'s order, where a NaN beats everything. */
function floatExtreme(name: 'min' | 'max'): Combiner {
  const direct = name === 'min' ? complement : same;
  return {
    op: 'max',
    type: 'u32',
    atomic: name,
    encode(value) {
      const bits = typedOp('bitcast', 'u32', value);
      const key = op('select', op('ge', bits, SIGN), complement(bits), op('or', bits, SIGN));
      const isNaN = op('gt', op('and', bits, uint(0x7fffffff)), uint(0x7f800000));
      return op('select', isNaN, uint(0xffffffff), direct(key));
    },
    decode(total) {
      const key = direct(total);
      return typedOp('bitcast', 'f32', op('select', op('ge', key, SIGN), op('xor', key, SIGN), complement(key)));
    },
  };
}

/** `undefined` for an atomic whose order matters. */
export function combinerOf(name: AtomicOperation, type: Type): Combiner | undefined {
  if (type === 'f32') {
    if (name === 'add') return { op: 'add', type, atomic: name, encode: same, decode: same };
    return name === 'min' || name === 'max' ? floatExtreme(name) : undefined;
  }
  if (type === 'f64' && (name === 'add' || name === 'min' || name === 'max')) {
    const identity = name === 'add' ? undefined : identityOf(name, type);
    return { op: name, type, identity, atomic: name, encode: same, decode: same };
  }
  if (type === 'f64' && !isBitwise(name)) return undefined;
  const coded = (by: Combiner['op'], code: (bits: Expr) => Expr): Combiner => ({
    op: by,
    type: 'u32',
    atomic: name,
    encode: (value) => code(convert(type === 'f64' ? op('cut', value) : value, 'u32')),
    decode: (total) => convert(type === 'f64' ? convert(code(total), 'i32') : code(total), type),
  });
  const ordered = type === 'i32' ? (bits: Expr): Expr => op('xor', bits, SIGN) : same;
  switch (name) {
    case 'add':
    case 'or':
    case 'xor':
      return coded(name, same);
    case 'sub':
      return { ...coded('add', same), atomic: 'add', encode: (value) => op('sub', uint(0), convert(value, 'u32')) };
    case 'and':
      return coded('or', complement);
    case 'max':
      return coded('max', ordered);
    case 'min':
      return coded('max', (bits) => complement(ordered(bits)));
    default:
      return undefined;
  }
}

export const neutralOf = ({ type, identity = 0 }: Combiner): Expr => constant(type, identity);

export function isSomething(total: Expr, combiner: Combiner): Expr {
  if (total.type === 'f64') return op('not', op('eq', total, neutralOf(combiner)));
  return op('ne', total.type === 'f32' ? typedOp('bitcast', 'u32', total) : total, uint(0));
}
