/** Calls of library functions. Each is written once for each gang and each pattern of uniform arguments. */
import { LANE_COSTS } from '../../../../../format/src/contracts/wasm.js';
import { getOrAdd } from '../../../../../format/src/maps.js';
import { operationCount } from '../../../analysis/weight.js';
import type { IrArray, IrFunction, Variable } from '../../../ir/nodes.js';
import { functionBlock } from '../../../ir/walk.js';
import { call, FunctionWriter } from '../encode/function-writer.js';
import type { ModuleWriter } from '../encode/module-writer.js';
import { Divergence } from '../layout/divergence.js';
import { ALONE, type GangShape } from '../layout/gang-shape.js';
import { isUniform, UNIFORM, VARYING, type Shape } from '../layout/shapes.js';
import { Gang, placeIn, registersOf, type Value } from './gang.js';
import { BodyWriter } from './statements.js';
import { Storage } from './storage.js';

export class LibraryCalls {
  readonly #written = new Map<IrFunction, Map<string, number>>();

  constructor(
    readonly module: ModuleWriter,
    readonly lengthOf: (array: IrArray) => number,
  ) {}

  call(caller: Gang, callee: IrFunction, args: readonly Value[], active: Value | undefined): Value {
    const uniform = args.every((arg) => isUniform(arg.shape));
    const gangShape = uniform ? ALONE : caller.gangShape;
    const mask = uniform || !active ? undefined : caller.widen(active, VARYING);
    const given = args.map((arg) => (isUniform(arg.shape) ? arg : caller.widen(arg, VARYING)));
    const result = caller.place(callee.result.type, uniform ? UNIFORM : VARYING);
    caller.fn.scoped(() => {
      if (operationCount(functionBlock(callee)) <= LANE_COSTS.call) {
        return caller.write(result, this.#body(new Gang(this.module, caller.fn, gangShape), callee, given, mask));
      }
      const operands = mask ? [...given, mask] : given;
      const index = this.#functionFor(callee, gangShape, operands);
      caller.fn.emit(call(index, caller.frame, ...operands.map((operand) => operand.cells)));
      for (const local of result.locals.toReversed()) caller.fn.set(local, []);
    });
    return result;
  }

  /** `operands` are the arguments, and then the mask if there is one. */
  #functionFor(callee: IrFunction, gangShape: GangShape, operands: readonly Value[]): number {
    const versions = getOrAdd(this.#written, callee, () => new Map<string, number>());
    const key = [gangShape.packs, gangShape.rows, ...operands.map(({ shape }) => isUniform(shape))].join();
    return getOrAdd(versions, key, () => this.#write(callee, gangShape, operands));
  }

  #write(callee: IrFunction, gangShape: GangShape, operands: readonly Value[]): number {
    const registers = operands.map(({ type, shape }) => registersOf(type, shape, gangShape));
    const fn = new FunctionWriter(['i32', ...registers.flat()]);
    const gang = new Gang(this.module, fn, gangShape);
    const parameters = fn.parameters.slice(1);
    const values = operands.map(({ type, shape }, i) =>
      placeIn(parameters.splice(0, registers[i].length), type, shape),
    );
    const count = callee.parameters.length;
    const result = this.#body(gang, callee, values.slice(0, count), values.at(count));
    fn.emit(gang.widen(result, gang.own).cells);
    return this.module.add(fn.finish(registersOf(result.type, gang.own, gangShape)));
  }

  #body(gang: Gang, callee: IrFunction, args: readonly Value[], mask: Value | undefined): Value {
    const { parameters } = callee;
    const shapes = parameters.map((parameter, i): [Variable, Shape] => [parameter, args[i].shape]);
    const divergence = new Divergence(functionBlock(callee), gang.gangShape, shapes);
    const variables = new Map<Variable, Value>(
      parameters.map((name, i) => [
        name,
        name.mutable ? gang.copy(args[i], divergence.shapeOfVariable(name)) : args[i],
      ]),
    );
    const unavailable = (): never => {
      throw new Error(`The library function ${callee.name} is not pure`);
    };
    const around = {
      storage: new Storage(this.lengthOf),
      variables,
      accumulators: new Map(),
      unbounded: new Map<never, never>(),
      builtin: unavailable,
      eachItem: unavailable,
      call: this.call.bind(this),
    };
    const writer = new BodyWriter(gang, divergence, around, mask);
    writer.statements(callee.body);
    return writer.expressions.value(callee.result);
  }
}
