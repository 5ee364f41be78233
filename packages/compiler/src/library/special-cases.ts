/** Cheaper ways to compute an operation, open where an operand is constant or the kernel asks for `fastMath`. */
import { constant, convert, op } from '../ir/build.js';
import type { Expr, Op } from '../ir/nodes.js';
import type { Operation } from '../ir/operations.js';
import { sameExpr } from '../ir/same.js';
import { isFloat } from '../ir/types.js';
import type { LibraryCall } from './catalogue.js';
import { isWide, type Target } from './native.js';

export interface Linking {
  target: Target;
  fastMath: boolean;
}

/** An expression to link in its turn, or the function to call. */
type Replacement = Expr | LibraryCall | undefined;

const basic = (name: string, ...args: Expr[]): LibraryCall => ({ bundle: 'basic', name, args });
const scaled = (value: Expr, factor: number): Expr => op('mul', value, constant('f32', factor));
const valueOf = (expr: Expr): number => (expr.kind === 'const' ? expr.value : NaN);

/** The n of a constant ±2^n, if it is moderate. */
function powerOfTwo(expr: Expr): number | undefined {
  const size = Math.abs(valueOf(expr));
  const power = Math.round(Math.log2(size));
  return Math.abs(power) <= 64 && 2 ** power === size ? power : undefined;
}

const HARDWARE: Partial<Record<Operation, (a: Expr, b: Expr) => Expr>> = {
  sqrt: (x) => op('nativeSqrt', x),
  min: (a, b) => op('nativeMin', a, b),
  max: (a, b) => op('nativeMax', a, b),
  sin: (x) => op('nativeSin', x),
  cos: (x) => op('nativeCos', x),
  tan: (x) => op('div', op('nativeSin', x), op('nativeCos', x)),
  exp: (x) => op('nativeExp2', scaled(x, Math.LOG2E)),
  log: (x) => scaled(op('nativeLog2', x), Math.LN2),
  log2: (x) => op('nativeLog2', x),
  log10: (x) => scaled(op('nativeLog2', x), Math.log10(2)),
  pow: (x, y) => op('nativeExp2', op('mul', y, op('nativeLog2', x))),
};

function power(base: Expr, exponent: Expr): Replacement {
  const value = valueOf(exponent);
  if (value === 1) return base;
  if (value === -1) return op('div', constant(base.type, 1), base);
  if (value === 2) return basic(`square${base.type.toUpperCase()}`, base);
  if (value === 0.5) return basic(`halfPower${base.type.toUpperCase()}`, base);
  if (base.type !== 'f32') return undefined;
  if (value === 1.5) return basic('threeHalvesPowerF32', base);
  if (value === -0.5) return basic('inverseHalfPowerF32', base);
  if (value === -1.5) return basic('inverseThreeHalvesPowerF32', base);
  if (value === 3) return basic('cubeF32', base);
  if (value === 4) return basic('fourthPowerF32', base);
  return valueOf(base) === 2 ? { bundle: 'float-exponentials', name: 'exp2F32', args: [exponent] } : undefined;
}

/** Against a constant, one comparison is enough: a NaN fails it and passes through. */
function extreme(name: 'min' | 'max', a: Expr, b: Expr, target: Target): Replacement {
  const [value, limit] = a.kind === 'const' ? [b, a] : [a, b];
  if (Number.isNaN(valueOf(limit)) || Object.is(valueOf(limit), -0)) return undefined;
  if (target === 'wgsl') return basic(`${name}ConstantF32`, value, limit);
  if (name === 'min') return op('nativeMin', value, limit);
  const larger = op('nativeMax', value, limit);
  return valueOf(limit) === 0 ? op('add', larger, limit) : larger;
}

/** A GPU divides by multiplying with a reciprocal, which it flushes to zero for a divisor past 2^126. */
function floatQuotient(a: Expr, b: Expr, fastMath: boolean): Replacement {
  if (b.kind === 'op' && b.op === 'sqrt') {
    const reciprocal = op('nativeInverseSqrt', b.args[0]);
    return valueOf(a) === 1 ? reciprocal : op('mul', a, reciprocal);
  }
  const fromInteger = b.kind === 'op' && b.op === 'convert' && !isFloat(b.args[0].type);
  const safe = fastMath || fromInteger || Math.abs(valueOf(a)) <= 1 || Math.abs(valueOf(b)) <= 2 ** 126;
  return safe ? undefined : basic('divF32', a, b);
}

function scaledDouble(value: Expr, factor: Expr, invert = false): Replacement {
  if (powerOfTwo(factor) === undefined) return undefined;
  const args = [value, invert ? constant('f64', 1 / valueOf(factor)) : factor];
  return { bundle: 'soft-doubles', name: 'mulPowerOfTwoF64', args };
}

/** Operations that WGSL gets from their neighbours, so that the library need not define them. */
function derivedForWgsl({ op: name, type, args: [a, b] }: Op): Replacement {
  if (name === 'convert') return a.type === 'bool' && isWide(type) ? convert(convert(a, 'u32'), type) : undefined;
  if (!isFloat(a.type) && !isWide(a.type)) return undefined;
  // Drivers make `NaN != 1` false, and fold `x == x` to true.
  if (name === 'ne') return op('not', op('eq', a, b));
  if (name === 'eq' && a.type === 'f32' && sameExpr(a, b)) return op('not', op('isNaN', a));
  if (!isWide(a.type)) return undefined;
  if (name === 'gt') return op('lt', b, a);
  if (name === 'ge') return op('le', b, a);
  return name === 'divExact' ? op('div', a, b) : undefined;
}

/** What holds in a kernel and in the library's own code alike. */
export function rewriteOf(expr: Op, target: Target): Replacement {
  if (target !== 'wgsl') return undefined;
  const [a, b] = expr.args;
  if (expr.type === 'f64' && expr.op === 'mul') return scaledDouble(a, b) ?? scaledDouble(b, a);
  if (expr.type === 'f64' && expr.op === 'div') return scaledDouble(a, b, true);
  return derivedForWgsl(expr);
}

/** What applies only in a kernel: in the library, `/` on floats is the hardware's. */
export function specialCaseOf({ op: name, type, args: [a, b] }: Op, { target, fastMath }: Linking): Replacement {
  const hardware = type === 'f32' && target === 'wgsl' && fastMath ? HARDWARE[name] : undefined;
  if (name === 'pow' && isFloat(type))
    return hardware && valueOf(a) === 2 ? op('nativeExp2', b) : (power(a, b) ?? hardware?.(a, b));
  if (hardware) return hardware(a, b);
  if (type !== 'f32') return undefined;
  if (name === 'rem' && (powerOfTwo(b) ?? -1) >= 0) return basic('remPowerOfTwoF32', a, b);
  if (name === 'min' || name === 'max') return extreme(name, a, b, target);
  if (target !== 'wgsl') return undefined;
  return name === 'div' ? floatQuotient(a, b, fastMath) : undefined;
}
