/** The values of cells, by the rules that hold whatever the kinds of input. */
import { assign, builtin, constant, convert, declare, int, op, read, typedOp, variable } from '../../ir/build.js';
import { INTRINSICS } from '../../ir/intrinsics.js';
import type { Expr, Fault, Type, Variable } from '../../ir/nodes.js';
import { isFloat } from '../../ir/types.js';
import { isBitwise, operandType, type Cell } from '../flat.js';
import { FLOAT_EXACT } from '../kinds/ranges.js';
import { operationOf, type NumberRules } from './rules.js';
import { within, type Writer } from './writer.js';

export function leafOfType({ program }: Writer, { input, value }: Cell, type: Type): Expr {
  return input === undefined
    ? constant(type, value!)
    : { kind: 'param', type, input, name: program.inputs[input].name };
}

export function cellValue(writer: Writer, rules: NumberRules, cell: Cell): Expr {
  const known = writer.variables.get(cell);
  if (known) return read(known);
  if (cell.op === 'length') return writer.lengthOf(cell.array!);
  if (cell.annotation) return leafOfType(writer, cell, cell.annotation);
  if (!cell.boolean) return rules.leaf(cell);
  return cell.op === 'literal' ? constant('bool', cell.value!) : op('ne', leafOfType(writer, cell, 'i32'), int(0));
}

export class Values {
  /** How many random numbers the item has drawn. */
  private draws?: Variable;

  constructor(
    private readonly writer: Writer,
    private readonly rules: NumberRules,
  ) {}

  of(cell: Cell): Expr {
    return cellValue(this.writer, this.rules, cell);
  }

  /** As a store into a typed array converts a number. */
  as(cell: Cell, type: Type): Expr {
    if (type === 'i32' || type === 'u32') return convert(this.rules.cut(cell), type);
    return isFloat(type) ? this.rules.float(cell, type) : convert(this.of(cell), type);
  }

  held(cell: Cell, holder: Cell): Expr {
    return holder.boolean ? this.of(cell) : this.rules.hold(cell, holder);
  }

  compute(cell: Cell): Expr {
    const { op: name, args } = cell;
    const { rules } = this;
    if (isBitwise(cell)) return this.bitwise(cell);
    const fixedOperands = (): Expr[] => args.map((arg, i) => this.as(arg, operandType(cell, i)!));
    switch (name) {
      case 'merge':
        rules.declare?.(cell);
        return constant(rules.typeOf(cell), 0);
      case 'copy':
        return this.held(args[0], cell);
      case 'builtin':
        return builtin(...cell.builtin!);
      case 'index':
        return this.index(cell);
      case 'offset':
        return op('add', rules.whole(args[0], 'i32'), rules.whole(args[1], 'i32'));
      case 'fromBoolean':
        return op('select', this.of(args[0]), int(1), int(0));
      case 'random':
        return this.random(cell);
      case 'intrinsic':
        return typedOp(INTRINSICS[cell.intrinsic!][0], INTRINSICS[cell.intrinsic!][2], ...fixedOperands());
      case 'call':
        return { kind: 'call', type: cell.callee!.result.type, callee: cell.callee!, args: fixedOperands() };
      default:
        return args[0].boolean ? op(operationOf(cell), ...args.map((arg) => this.of(arg))) : rules.compute(cell);
    }
  }

  private bitwise(cell: Cell): Expr {
    const result = op(operationOf(cell), ...cell.args.map((arg) => this.as(arg, cell.op === '>>>' ? 'u32' : 'i32')));
    const type = this.rules.typeOf(cell);
    return isFloat(type) ? result : convert(result, type);
  }

  private index({ args: [index, length], arrayName }: Cell): Expr {
    const fault: Fault = { code: 'out-of-bounds', array: arrayName! };
    const { writer, rules } = this;
    const size = rules.whole(length, 'i32');
    // Only a very long array has room for a float32 that has lost its units, and a dispatch knows the length.
    const position = writer.leniently(
      (_, isExact) => op('or', within(size, FLOAT_EXACT), isExact),
      () => writer.keep(rules.whole(index, 'i32', fault)),
    );
    writer.check(op('below', position, size), fault, position);
    return position;
  }

  private random(cell: Cell): Expr {
    if (!this.draws)
      this.writer.prologue.push(declare((this.draws = variable('draws', 'u32', true)), constant('u32', 0)));
    const plane = op('add', builtin('globalId', 1), op('mul', builtin('globalSize', 1), builtin('globalId', 2)));
    const item = op('add', builtin('globalId', 0), op('mul', builtin('globalSize', 0), plane));
    const operands = [builtin('seed'), convert(builtin('passId'), 'u32'), convert(item, 'u32'), read(this.draws)];
    const number = this.writer.keep(this.rules.draw(cell, (type) => typedOp('random', type, ...operands)));
    this.writer.emit(assign(this.draws, op('add', read(this.draws), constant('u32', 1))));
    return number;
  }
}
