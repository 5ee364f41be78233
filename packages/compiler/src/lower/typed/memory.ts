/** Arrays, and their loads, stores and atomics. */
import { getOrAdd } from '../../../../format/src/maps.js';
import { assign, constant, convert, int, lengthOf, load, op, read, store, variable, when } from '../../ir/build.js';
import type { ElementType, Expr, IrArray } from '../../ir/nodes.js';
import { isFloat, toType, valueType } from '../../ir/types.js';
import type { Cell, FlatArray, Step } from '../flat.js';
import { hostSize } from '../host-size.js';
import type { NumberRules } from './rules.js';
import type { Values } from './values.js';
import type { Writer } from './writer.js';

type StepOf<Kind extends Step['kind']> = Extract<Step, { kind: Kind }>;

export class Memory {
  private readonly arrays = new Map<string, IrArray>();

  constructor(
    private readonly writer: Writer,
    private readonly rules: NumberRules,
    private readonly values: Values,
    private readonly loaded: ReadonlySet<FlatArray>,
  ) {}

  /** Where the type is open, JavaScript's own conversions make the array act as one of doubles. */
  private elementOf(array: FlatArray): ElementType {
    if (array.elements.length > 0) {
      const elements = this.rules.elementsOf(array);
      return elements.length === 1 ? elements[0] : 'f64';
    }
    if (array.space === 'global') return this.rules.listElement(array.input!);
    const type = array.content ? this.rules.typeOf(array.content) : 'i32';
    return type === 'bool' ? 'i32' : type === 'i64' ? 'f64' : type;
  }

  array(source: FlatArray, element = this.elementOf(source)): IrArray {
    const key = `${source.tag} ${element}`;
    const { name, space, input } = source;
    return getOrAdd(this.arrays, key, () => ({
      name,
      element,
      space,
      input,
      length: source.length && hostSize(source.length, (leaf) => this.hostNumber(leaf)),
      values: source.values?.map((value) => toType(value, valueType(element))),
    }));
  }

  /** A length or a scalar input, in an expression that stands outside the body. */
  private hostNumber(cell: Cell): Expr {
    if (cell.op === 'length') return this.length(cell.array!);
    const value = this.rules.leaf(cell, this.rules.typeOf(cell));
    return isFloat(value.type) ? op('cut', value) : convert(value, 'i32');
  }

  length(source: FlatArray): Expr {
    return lengthOf(this.array(source));
  }

  load({ cell, array, index }: StepOf<'load'>): Expr {
    const element = { ...load(this.array(array), this.rules.whole(index, 'i32')), at: this.writer.at };
    if (array.elements.length > 0) return element;
    return cell.boolean ? op('ne', element, constant(element.type, 0)) : this.rules.loaded(element, cell, array);
  }

  store({ array, index, value }: StepOf<'store'>): void {
    const target = this.array(array);
    const { writer } = this;
    const position = this.rules.whole(index, 'i32');
    const put = (element: ElementType) => (): void =>
      writer.emit(store(target, position, convert(this.stored(value, array, element), valueType(target.element))));
    // Where the type is open, an array of integers must still get its value as a cut sees it.
    const elements = array.elements.length > 0 ? this.rules.elementsOf(array) : [];
    const kinds = elements.filter((element) => !isFloat(valueType(element)) && element !== 'u8c');
    if (elements.length < 2 || kinds.length === 0) return put(target.element)();
    const cuts: Expr = { kind: 'inputIs', type: 'bool', input: array.input!, kinds };
    writer.emit(when(cuts, writer.nested(put('i32')), writer.nested(put(target.element))));
  }

  private stored(cell: Cell, array: FlatArray, element: ElementType): Expr {
    const type = valueType(element);
    if (cell.boolean) return op('select', this.values.of(cell), constant(type, 1), constant(type, 0));
    if (array.elements.length === 0) {
      const readBack = array.space !== 'global' || this.loaded.has(array) || array.content!.annotation;
      return convert(readBack ? this.values.held(cell, array.content!) : this.values.of(cell), type);
    }
    if (element !== 'u8c') return this.values.as(cell, type);
    const value = this.values.of(cell);
    if (isFloat(value.type)) return op('clampToByte', value);
    return convert(op('min', op('max', value, constant(value.type, 0)), constant(value.type, 255)), 'i32');
  }

  atomic(step: StepOf<'atomic'>): Expr {
    const { array, cell } = step;
    if (array.elements.length === 0) return this.rules.loaded(this.atomicOn(step, this.elementOf(array)), cell, array);
    const elements = this.rules.elementsOf(step.array);
    if (elements.length === 1) return this.atomicOn(step, elements[0]);
    const { writer } = this;
    const old = writer.declare('', constant('f64', 0), true);
    for (const element of elements) {
      const update = writer.nested(() => writer.emit(assign(old, convert(this.atomicOn(step, element), 'f64'))));
      writer.emit(when({ kind: 'inputIs', type: 'bool', input: step.array.input!, kinds: [element] }, update));
    }
    return read(old);
  }

  private atomicOn(step: StepOf<'atomic'>, element: ElementType): Expr {
    const type = valueType(element);
    const ordered = !isFloat(type) && (step.op === 'min' || step.op === 'max');
    const operands = step.operands.map((cell) => {
      if (!ordered) return this.values.as(cell, type);
      const value = this.values.of(cell);
      if (!isFloat(value.type)) return this.rules.whole(cell, type);
      this.rules.guardDigits(cell, value);
      return this.writer.toInteger(op('trunc', value), type);
    });
    const result = step.op === 'store' ? undefined : variable('', type);
    const index = this.rules.whole(step.index, 'i32');
    this.writer.emit({ kind: 'atomic', op: step.op, array: this.array(step.array, element), index, operands, result });
    return result ? read(result) : convert(int(0), type);
  }
}
