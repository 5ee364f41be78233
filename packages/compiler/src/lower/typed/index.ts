/** The last stage of lowering: from a flat program's steps to the typed IR. */
import { pushTo } from '../../../../format/src/maps.js';
import { assign, FALSE, TRUE, variable, when } from '../../ir/build.js';
import type { Block, Expr, Fault, Variable } from '../../ir/nodes.js';
import type { Cell, Step } from '../flat.js';
import type { Graph } from '../kinds/graph.js';
import { Clamps } from './clamps.js';
import { Memory } from './memory.js';
import type { NumberRules } from './rules.js';
import { Values } from './values.js';
import { overflow, Writer } from './writer.js';

export interface TypedBody {
  readonly parameters: readonly Variable[];
  readonly body: Block;
  readonly result?: Expr;
}

export function writeBody(graph: Graph, createRules: (writer: Writer) => NumberRules): TypedBody {
  const { program, loaded } = graph;
  const writer: Writer = new Writer(program, (array) => memory.length(array));
  const rules = createRules(writer);
  const values = new Values(writer, rules);
  const memory = new Memory(writer, rules, values, loaded);
  const clamps = new Clamps(writer, graph, (cell) => values.of(cell));

  const lifetimes = new Map<Cell, Cell[]>();
  for (const cell of program.cells) if (cell.variable) pushTo(lifetimes, cell.variable, cell);

  /** A variable's lifetimes never overlap, so those of one type share a place. */
  function define(cell: Cell, value: Expr): void {
    const places = [writer.declare(cell.name, value, cell.op === 'merge')];
    writer.variables.set(cell, places[0]);
    for (const later of lifetimes.get(cell) ?? []) {
      const shared = places.find(({ type }) => type === rules.typeOf(later));
      if (!shared) places.push(writer.declare(cell.name, values.compute(later), true));
      writer.variables.set(later, shared ?? places[places.length - 1]);
    }
  }
  const block = (steps: readonly Step[]): Block =>
    writer.nested(() => {
      for (const step of steps) {
        writer.at = step.at;
        clamps.write(step, steps, () => write(step));
      }
    });

  function write(step: Step): void {
    switch (step.kind) {
      case 'define':
        return define(step.cell, values.compute(step.cell));
      case 'assign':
        return writer.emit(assign(writer.variables.get(step.cell)!, values.held(step.from, step.cell)));
      case 'allocate':
        return writer.emit({ kind: 'allocate', array: memory.array(step.array) });
      case 'load':
        return define(step.cell, memory.load(step));
      case 'store':
        return memory.store(step);
      case 'atomic':
        return define(step.cell, memory.atomic(step));
      case 'require':
        return writer.check(values.of(step.condition), overflow(step.what));
      case 'throw': {
        const fault: Fault = { code: 'thrown', what: step.what };
        const shown = step.values.map((cell) => values.of(cell));
        return writer.emit({ kind: 'check', condition: FALSE, fault, values: shown, at: step.at });
      }
      case 'if':
        return writer.emit(when(values.of(step.condition), block(step.then), block(step.else)));
      case 'loop':
        return writer.emit({
          kind: 'loop',
          label: step.label,
          condition: TRUE,
          body: block(step.body),
          update: block(step.update),
        });
      case 'block':
        return writer.emit({ kind: 'block', label: step.label, body: block(step.body) });
      case 'log':
        return writer.emit({
          ...step,
          parts: step.parts.map((part) => (typeof part === 'string' ? part : values.of(part))),
        });
      default:
        return writer.emit(step);
    }
  }

  const parameters = program.parameters.map((cell) => {
    const parameter = variable(cell.name, rules.typeOf(cell));
    writer.variables.set(cell, parameter);
    return parameter;
  });
  const body = block(program.steps);
  return { parameters, body: [...writer.prologue, ...body], result: program.result && values.of(program.result) };
}
