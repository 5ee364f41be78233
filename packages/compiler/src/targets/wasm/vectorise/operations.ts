/** Chooses the instructions for each IR operation, on scalars and on vectors. */
import type { Type } from '../../../ir/nodes.js';
import { resultType, type Operation } from '../../../ir/operations.js';
import { isFloat, isInteger, toType } from '../../../ir/types.js';
import { isWide } from '../../../library/native.js';
import type { Code } from '../encode/binary.js';
import { hasInstruction, i32, i64, ins } from '../encode/instructions.js';
import { isVector, shapeOfFunction, shapeOfOperation } from '../layout/shapes.js';
import { bitcast, convert, fromWords, interleave, signOf, word, wordsOf } from './conversions.js';
import { constantValue, scalarType, vectorType, type Gang, type Value } from './gang.js';
import { expand, type Calculator, type Operand } from './recipes.js';

const ALIASES: Partial<Record<Operation, string>> = {
  divExact: 'div',
  nativeSqrt: 'sqrt',
  roundToEven: 'nearest',
  countOnes: 'popcnt',
  nativeMin: 'pmin',
  nativeMax: 'pmax',
};

const BITWISE: ReadonlySet<Operation> = new Set<Operation>(['and', 'or', 'xor', 'not']);

export class Arithmetic implements Calculator {
  constructor(readonly gang: Gang) {}

  /** For operations whose operands settle the type. A number takes the type of the values beside it. */
  op(op: Operation, ...operands: Operand[]): Value {
    const typed = operands.slice(op === 'select' ? 1 : 0).find((operand) => typeof operand !== 'number');
    const type = typed?.type ?? 'i32';
    const args = operands.map((arg) => (typeof arg === 'number' ? constantValue(type, toType(arg, type)) : arg));
    const types = args.map((arg) => arg.type);
    return this.operate(op, resultType(op, types) ?? type, args);
  }

  convert(value: Value, type: Type): Value {
    return convert(this.gang, value, type);
  }

  operate(op: Operation, type: Type, args: readonly Value[]): Value {
    const { gang } = this;
    switch (op) {
      case 'convert':
        return convert(gang, args[0], type);
      case 'bitcast':
        return bitcast(gang, args[0], type);
      case 'highWord':
      case 'lowWord':
        return word(gang, args[0], op === 'lowWord' ? 'low' : 'high');
      case 'fromWords':
        return fromWords(gang, args, type);
    }
    const shape = shapeOfOperation(op, type, args);
    const vector = isVector(shape) ? this.#onVectors(op, type, args) : undefined;
    const result = vector ?? expand(this, op, args, isVector(shape));
    if (result) return result;
    const make = (...codes: Code[]): Code => scalarCode(op, args, codes);
    if (isVector(shape)) return gang.mapLanes(type, args, make);
    return gang.build(type, shape, (row) => [make(...args.map((arg) => gang.lane(arg, row, 0)))]);
  }

  #onVectors(op: Operation, type: Type, args: readonly Value[]): Value | undefined {
    const { gang } = this;
    const from = args[0].type;
    if (BITWISE.has(op)) return gang.mapVectors(type, args, (...codes) => ins(`v128.${op}`, codes));
    if (op === 'select') return this.#select(type, args);
    if (op === 'shl' || op === 'shr') return this.#shift(op, args);
    // A sum is quicker, and needs no register for the constant.
    const two = op === 'mul' ? args.findIndex(({ constant }) => constant === 2) : -1;
    if (two >= 0) return this.#onVectors('add', type, [args[1 - two], args[1 - two]]);
    if (op === 'mulHigh') return this.highProduct(args[0], args[1]);
    if (op === 'countOnes') return gang.mapVectors(type, args, countOnes);
    if ((op === 'min' || op === 'max') && isFloat(type))
      return args.some(isPlainBound) ? undefined : this.#extreme(op, type, args);
    const name = op === 'abs' && from === 'u32' ? undefined : instructionFor(vectorType(from), op, from);
    if (!name) return undefined;
    if (isWide(from) && type === 'bool') {
      return gang.mapPacks(type, args, (a, b) => [wordsOf([ins(name, a[0], b[0]), ins(name, a[1], b[1])], 'low')]);
    }
    return gang.mapVectors(type, args, (...codes) => ins(name, codes));
  }

  /** The high words of the products of 32-bit lanes. */
  highProduct(a: Value, b: Value): Value {
    return this.gang.mapPacks(a.type, [a, b], (x, y) => {
      const products = ['low', 'high'].map((half) => ins(`i64x2.extmul_${half}_i32x4${signOf(a.type)}`, x, y));
      return [wordsOf(products, 'high')];
    });
  }

  /**
   * Shorter than an engine's own, which must also make each NaN quiet. Taken both ways round, the one-sided
   * instructions differ only for a NaN, which survives an `or`, and for zeros of two signs.
   */
  #extreme(op: 'min' | 'max', type: Type, args: readonly Value[]): Value {
    const lanes = vectorType(type);
    return this.gang.mapVectors(type, args, (a, b) => {
      const [one, other] = [ins(`${lanes}.p${op}`, a, b), ins(`${lanes}.p${op}`, b, a)];
      const either = ins('v128.or', one, other);
      return op === 'min' ? either : ins(`${lanes}.sub`, either, ins('v128.xor', one, other));
    });
  }

  #select(type: Type, args: readonly Value[]): Value {
    const [, then, otherwise] = args;
    return this.gang.mapPacks(type, args, (condition, a, b) => {
      const masks = isWide(type) ? interleave(condition, condition) : condition;
      if (Object.is(otherwise.constant, 0)) return masks.map((mask, i) => ins('v128.and', a[i], mask));
      if (Object.is(then.constant, 0)) return masks.map((mask, i) => ins('v128.andnot', b[i], mask));
      return masks.map((mask, i) => ins('v128.bitselect', a[i], b[i], mask));
    });
  }

  /** A vector shifts all its lanes by one count. */
  #shift(op: 'shl' | 'shr', [value, count]: readonly Value[]): Value | undefined {
    if (count.shape.stride !== 0) return undefined;
    const { gang } = this;
    const name = op === 'shl' ? 'i32x4.shl' : `i32x4.shr${signOf(value.type)}`;
    const lanes = gang.vector(value);
    return gang.build(value.type, shapeOfFunction([lanes, count]), (row, pack) => [
      ins(name, gang.cell(lanes, row, pack), gang.cell(count, row)),
    ]);
  }
}

/** A constant against which `min` and `max` need none of their costly care for NaN and −0. */
function isPlainBound({ constant }: Value): boolean {
  return constant !== undefined && !Number.isNaN(constant) && !Object.is(constant, -0);
}

function countOnes(lanes: Code): Code {
  return ins('i32x4.extadd_pairwise_i16x8_u', ins('i16x8.extadd_pairwise_i8x16_u', ins('i8x16.popcnt', lanes)));
}

function instructionFor(prefix: string, op: Operation, type: Type): string | undefined {
  const name = `${prefix}.${ALIASES[op] ?? op}`;
  return [name, name + signOf(type)].find(hasInstruction);
}

function scalarCode(op: Operation, args: readonly Value[], codes: readonly Code[]): Code {
  const [a, b, c] = codes;
  const { type } = args[0];
  const prefix = scalarType(type);
  if (op === 'select') return ins('select', b, c, a);
  if (op === 'not') return type === 'bool' ? ins('i32.eqz', a) : ins('i32.xor', a, i32(-1));
  if (op === 'neg' && isInteger(type)) return ins(`${prefix}.sub`, (type === 'i64' ? i64 : i32)(0), a);
  if (op === 'mulHigh') {
    const product = ins('i64.mul', ins('i64.extend_i32_u', a), ins('i64.extend_i32_u', b));
    return ins('i32.wrap_i64', ins('i64.shr_u', product, i64(32)));
  }
  const name = instructionFor(prefix, op, type);
  if (!name) throw new Error(`${op} on ${type} must be linked from the library`);
  const divisor = args[1]?.constant;
  const mayTrap = (op === 'div' || op === 'rem') && isInteger(type) && (!divisor || divisor === -1);
  return mayTrap ? divideWithoutTraps(name, type, a, b) : ins(name, codes);
}

/** Division traps on 0, and a signed quotient on the lowest number over −1. */
function divideWithoutTraps(name: string, type: Type, a: Code, b: Code): Code {
  const prefix = scalarType(type);
  const number = type === 'i64' ? i64 : i32;
  if (!name.endsWith('div_s')) return ins(name, a, ins('select', number(1), b, ins(`${prefix}.eqz`, b)));
  const isUnsafe = ins(`${prefix}.le_u`, ins(`${prefix}.add`, b, number(1)), number(1));
  const quotient = ins(name, a, ins('select', number(1), b, isUnsafe));
  return ins('select', ins(`${prefix}.sub`, number(0), a), quotient, isUnsafe);
}
