/** Works out what is known of an expression, and reports the obligations in it. */
import { lengthOf } from '../../ir/build.js';
import type { Access, BuiltinName, Dimension, Expr, IrArray, Op, Type, Variable } from '../../ir/nodes.js';
import { isFloat, isInteger, rangeOf } from '../../ir/types.js';
import type { AccessNode } from '../../ir/walk.js';
import { add, all, floorDiv, Host, min, mul, sub, typical } from './host.js';
import { operate } from './intervals.js';
import { Knowledge } from './knowledge.js';
import { isLoose, just, minus, scale, shift, type Range, type Unknown } from './linear.js';
import { mergeAbstract, type Abstract, type State } from './state.js';
import { and, compare, constantTruth, isPositive, not, or, same, unknownTruth, type Truth } from './truths.js';
import { current, known, opaque, rangeIf, typeRange, Unknowns, type Value } from './values.js';

/** Is told what the last pass over each place finds. */
export interface Observer {
  access(node: AccessNode, index: Value, inside: Truth, knowledge: Knowledge): void;
  /** An operation on integers or booleans. */
  operation(node: Op, operands: readonly Abstract[], result: Abstract | undefined, knowledge: Knowledge): void;
}

function isSignTest(expr: Expr): boolean {
  return expr.kind === 'op' && (expr.op === 'within' || (expr.op === 'eq' && expr.args.every(isSignTest)));
}

/** Whether a `select` only sets a rare case aside, as lowering does for a zero divisor or a negative quotient. */
function isUsuallyFirst([condition, first]: readonly Expr[]): boolean {
  const isDivisorTest = condition.kind === 'op' && condition.op === 'ne' && first.kind === 'op';
  return isSignTest(condition) || (isDivisorTest && (first.op === 'div' || first.op === 'rem'));
}

export class Evaluator {
  readonly unknowns = new Unknowns();
  /** What holds everywhere. */
  readonly root = new Knowledge();
  /** The global ids, by dimension. */
  readonly ids: readonly Unknown[];
  /** The element that each loaded integer came from. */
  readonly loads = new Map<Unknown, { readonly array: IrArray; readonly index: Value }>();
  /** Unset while a loop is only being probed. */
  observer: Observer | undefined;
  readonly #host = new Host();
  readonly #constants = new Map<Variable, Abstract | undefined>();
  readonly #builtins = new Map<string, Value>();

  constructor() {
    this.ids = [0, 1, 2].map((d) => {
      const range = { low: this.#host.launch(['start', d]), high: sub(this.#host.launch(['end', d]), 1) };
      return this.unknowns.fresh(range, false);
    });
  }

  define(variable: Variable, value: Abstract | undefined): void {
    this.#constants.set(variable, value);
  }

  anyOf(type: Type): Abstract | undefined {
    if (isFloat(type)) return undefined;
    return type === 'bool' ? unknownTruth() : this.unknowns.anyOf(type);
  }

  truth(expr: Expr, state: State): Truth {
    return this.evaluate(expr, state) as Truth;
  }

  evaluate(expr: Expr, state: State): Abstract | undefined {
    const { type } = expr;
    switch (expr.kind) {
      case 'const':
        if (type === 'bool') return constantTruth(expr.value !== 0);
        return isFloat(type) ? undefined : this.unknowns.fixed(`${expr.value}`, type, expr.value);
      case 'variable':
        return expr.variable.mutable ? state.variables.get(expr.variable) : this.#constants.get(expr.variable);
      case 'param': {
        if (isFloat(type)) return undefined;
        const value = this.#host.scalar(expr.input, rangeOf(type));
        return type === 'bool' ? isPositive(known(value)) : this.unknowns.fixed(`input ${expr.input}`, type, value);
      }
      case 'length': {
        const { input, length } = expr.array;
        if (input === undefined) return length ? this.evaluate(length, state) : this.anyOf(type);
        return this.unknowns.fixed(`input ${input}`, type, this.#host.length(input));
      }
      case 'builtin':
        return this.builtin(expr.name, expr.dimension, type);
      case 'load': {
        const { index, inside } = this.access(expr, state);
        const value = this.#loaded(expr, inside, state);
        if (value) this.loads.set(value.self, { array: expr.array, index });
        return value;
      }
      case 'op':
        return this.#operation(expr, state);
      case 'call':
        for (const arg of expr.args) this.evaluate(arg, state);
        return this.anyOf(type);
      case 'inputIs':
        return unknownTruth();
    }
  }

  access(node: AccessNode, state: State): { index: Value; inside: () => Truth } {
    const index = this.evaluate(node.index, state) as Value;
    const inside = (): Truth => {
      // A length's nodes belong to the array, and not to this place.
      const { observer } = this;
      this.observer = undefined;
      const length = this.evaluate(lengthOf(node.array), state) as Value;
      this.observer = observer;
      return compare('below', [index, length], state.knowledge);
    };
    this.observer?.access(node, index, inside(), state.knowledge);
    return { index, inside };
  }

  #loaded({ array, type }: Access & Expr, inside: () => Truth, { knowledge }: State): Value | undefined {
    if (isFloat(type)) return undefined;
    const [low, high] = rangeOf(array.element);
    if (!array.values?.length) return this.unknowns.anyOf(type, { low, high });
    const contents = {
      low: array.values.reduce((a, b) => Math.min(a, b)),
      high: array.values.reduce((a, b) => Math.max(a, b)),
    };
    return this.unknowns.anyOf(type, rangeIf(inside().yes.proof(knowledge), contents, type), false);
  }

  builtin(name: BuiltinName, dimension: Dimension, type: Type = 'i32'): Value {
    const key = name + dimension;
    let value = this.#builtins.get(key);
    if (!value) this.#builtins.set(key, (value = this.#newBuiltin(name, dimension, type)));
    return value;
  }

  #newBuiltin(name: BuiltinName, d: Dimension, type: Type): Value {
    const id = this.ids[d];
    const [size, localSize] = [this.#host.launch(['size', d]), this.#host.launch(['localSize', d])];
    const groups = { low: floorDiv(id.range.low, localSize), high: floorDiv(id.range.high, localSize) };
    const within = (range: Range): Value => this.unknowns.anyOf(type, range, false);
    switch (name) {
      case 'globalId':
        return opaque(type, id);
      case 'globalSize':
      case 'localSize':
        return this.unknowns.fixed(name + d, type, name === 'localSize' ? localSize : size);
      case 'numGroups':
        return this.unknowns.fixed(name + d, type, add(floorDiv(sub(size, 1), localSize), 1));
      case 'groupId':
        return within(groups);
      case 'localId': {
        const local = within({ low: 0, high: min(sub(localSize, 1), id.range.high) });
        const groupStart = minus(just(id), local.form);
        const forms = [
          shift(groupStart, mul(mul(groups.low, localSize), -1)),
          shift(scale(groupStart, -1), mul(groups.high, localSize)),
        ];
        this.root.note(
          local.self,
          local.self.range,
          forms.map((form) => ({ form, premise: 1 })),
        );
        return local;
      }
      case 'passId':
        return within({ low: 0, high: sub(this.#host.launch(['passes']), 1) });
      default:
        return this.unknowns.anyOf(type);
    }
  }

  #operation(expr: Op, state: State): Abstract | undefined {
    const operands = expr.args.map((arg) => this.evaluate(arg, state));
    if (!operands.every((operand) => operand !== undefined)) {
      return expr.op === 'clampToByte' ? this.unknowns.anyOf(expr.type, { low: 0, high: 255 }) : this.anyOf(expr.type);
    }
    const result = this.#apply(expr, operands, state.knowledge);
    this.observer?.operation(expr, operands, result, state.knowledge);
    return result;
  }

  #apply({ op, type, args }: Op, operands: readonly Abstract[], knowledge: Knowledge): Abstract | undefined {
    if (isFloat(type)) return undefined;
    if (isInteger(args[0].type)) {
      const values = operands as Value[];
      return type === 'bool' ? compare(op, values, knowledge) : operate(op, type, values, this.unknowns, knowledge);
    }
    const [a, b] = operands as Truth[];
    switch (op) {
      case 'select': {
        // Both operands are computed, whatever the condition, so it refines only the choice between them.
        const choices = [a.yes, a.no].map(({ facts }, i) => ({
          value: operands[i + 1],
          knowledge: knowledge.assume(facts),
        }));
        const merged = mergeAbstract(this.unknowns, choices, knowledge);
        const usual = isInteger(type) && isUsuallyFirst(args) ? a.yes.proof(knowledge) : 0;
        if (!typical(usual)) return merged;
        const { form, premise } = current(operands[1] as Value, knowledge);
        return {
          ...(merged as Value),
          self: this.unknowns.fresh(typeRange(type), isLoose(form)),
          form,
          premise: all(usual, premise),
        };
      }
      case 'convert':
        return this.unknowns.anyOf(type, typeRange('bool'), a.loose);
      case 'eq':
        return same(a, b);
      case 'not':
        return not(a);
      case 'and':
        return and(a, b);
      case 'or':
        return or(a, b);
      default:
        return this.anyOf(type);
    }
  }
}
