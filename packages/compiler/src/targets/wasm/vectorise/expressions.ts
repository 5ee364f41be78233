/** Computes expressions for a gang. */
import { isComputedParam } from '../../../ir/computed.js';
import { INPUT, inputSlot, SLOT_BYTES } from '../../../../../format/src/contracts/frame.js';
import type { Access, BuiltinName, Dimension, Expr, IrFunction, Variable } from '../../../ir/nodes.js';
import { INTEGER_RANGES } from '../../../ir/types.js';
import { isVector } from '../layout/shapes.js';
import { constantValue, scalar, type Gang, type Value } from './gang.js';
import type { Masks } from './masks.js';
import { Memory, type Reach } from './memory.js';
import { Arithmetic } from './operations.js';
import type { Storage } from './storage.js';

/** What a body needs from around it. */
export interface Surroundings {
  readonly storage: Storage;
  readonly variables: Map<Variable, Value>;
  builtin(gang: Gang, name: BuiltinName, dimension: Dimension): Value;
  call(gang: Gang, callee: IrFunction, args: readonly Value[], active: Value | undefined): Value;
}

function isWidenedWord(expr: Expr): boolean {
  return expr.type === 'i64' && expr.kind === 'op' && expr.op === 'convert' && expr.args[0].type === 'i32';
}

export class Expressions {
  readonly math: Arithmetic;
  readonly memory: Memory;

  constructor(
    readonly gang: Gang,
    readonly masks: Masks,
    readonly around: Surroundings,
  ) {
    this.math = new Arithmetic(gang);
    this.memory = new Memory(this.math);
  }

  #slotOf(param: Extract<Expr, { kind: 'param' }>): number {
    if (!isComputedParam(param)) return inputSlot(param.input, INPUT.value);
    return this.gang.module.computedConstant(param.computation) / SLOT_BYTES;
  }

  value(expr: Expr): Value {
    const { gang, around } = this;
    switch (expr.kind) {
      case 'const':
        return constantValue(expr.type, expr.value);
      case 'variable':
        return around.variables.get(expr.variable)!;
      case 'param':
        return scalar(expr.type, gang.number(this.#slotOf(expr), expr.type));
      case 'builtin':
        return around.builtin(gang, expr.name, expr.dimension);
      case 'length':
        return scalar('i32', around.storage.lengthCode(gang, expr.array));
      case 'load':
        return this.memory.load(expr.inBounds ? this.#reachSum(expr) : this.reach(expr));
      case 'op':
        if (expr.op === 'mulFits' && expr.args.every(isWidenedWord)) return this.#productFits(expr.args);
        return this.math.operate(expr.op, expr.type, this.values(expr.args));
      case 'call':
        return around.call(gang, expr.callee, this.values(expr.args), this.masks.active);
      case 'inputIs':
        throw new Error('WebAssembly is compiled for known kinds of input');
    }
  }

  values(exprs: readonly Expr[]): Value[] {
    return exprs.map((expr) => this.value(expr));
  }

  /** A product of two `i32`s cannot wrap in 64 bits, so it needs no detour through doubles. */
  #productFits(factors: readonly Expr[]): Value {
    const product = this.math.op('mul', ...this.values(factors));
    return this.math.op('within', product, ...INTEGER_RANGES.i64);
  }

  #reachSum({ array, index }: Access): Reach {
    const termsOf = (sum: Expr): Expr[] =>
      sum.kind === 'op' && sum.op === 'add' ? [...termsOf(sum.args[0]), sum.args[1]] : [sum];
    const location = this.around.storage.locate(this.gang, array);
    const terms = this.values(termsOf(index));
    if (!terms.some(({ shape }) => isVector(shape)))
      return this.memory.reachSum(array.element, location, terms, this.masks.active);
    const sum = terms.reduce((a, b) => this.math.op('add', a, b));
    return this.memory.reach(array.element, location, sum, true, this.masks.active);
  }

  /** A thread's own copy of an array may have another `element`. */
  reach({ array, index, inBounds }: Access, element = array.element): Reach {
    const location = this.around.storage.locate(this.gang, array);
    return this.memory.reach(element, location, this.value(index), inBounds === true, this.masks.active);
  }
}
