/** What comes from float32 data and is still computed in doubles, since float32 would not do. */
import { getOrAdd } from '../../../../format/src/maps.js';
import { findConverging } from '../features.js';
import { visitSteps, type Cell, type FlatProgram, type Step } from '../flat.js';
import type { LoopInput, Widening } from './converging.js';
import type { Graph } from './graph.js';
import { findFixedPoint } from './inexact.js';
import { ALWAYS, NEVER, Origins, precisionOf, type InputIs, type Tests } from './origins.js';

/** By cell: the inputs of which one must have the kind `f64` for it to be a double, or nothing if it always is. */
type Widenings = ReadonlyMap<Cell, readonly LoopInput[] | undefined>;

const byGraph = new WeakMap<Graph, Widenings>();

export const mayWiden = ({ library, options }: FlatProgram): boolean =>
  !library && options.precision !== 'f64' && !options.cutsRoundedFloats;

function find(graph: Graph): Widenings {
  const mayHoldFloats = (id: number): boolean => {
    const input = graph.program.inputs[id];
    return 'elements' in input && !!input.elements?.includes('f32');
  };
  const origins = new Origins(graph, (input, kind) => (kind === 'f32' && mayHoldFloats(input) ? ALWAYS : NEVER));
  const mayBeSingle = (cell: Cell): boolean => origins.isSingle(cell);
  const sinks = graph.sinks(({ elements }) => elements[0]);
  const loops: Extract<Step, { kind: 'loop' }>[] = [];
  if (precisionOf(graph.program) === 'default')
    visitSteps(graph.program.steps, (step) => step.kind === 'loop' && loops.push(step));
  const groups: Widening[] = [
    ...loops.flatMap((loop) => findConverging(graph, loop, mayBeSingle) ?? []),
    { cells: findFixedPoint(graph, sinks, mayBeSingle) },
  ];
  const found = new Map<Cell, readonly LoopInput[] | undefined>();
  for (const { cells, onlyFor } of groups.filter((group) => group.cells.length > 0)) {
    const widened = new Set(cells.filter((cell) => mayBeSingle(cell) && cell.op !== 'element'));
    for (const cell of graph.order) {
      if (!widened.has(cell) && !(cell.boolean && cell.args.some((arg) => widened.has(arg)))) continue;
      const others = found.has(cell) ? found.get(cell) : [];
      found.set(cell, onlyFor && others && [...others, ...onlyFor]);
    }
  }
  return found;
}

/** A widened cell does not make doubles of the fractions that it meets. */
export function wideningsOf(graph: Graph): Widenings {
  return getOrAdd(byGraph, graph, () => (mayWiden(graph.program) ? find(graph) : new Map()));
}

/** When the cell is widened. */
export function widenedIf(graph: Graph, cell: Cell, inputIs: InputIs): Tests {
  const widenings = wideningsOf(graph);
  if (!widenings.has(cell)) return NEVER;
  return widenings.get(cell)?.reduce((tests, { input }) => tests | inputIs(input, 'f64'), NEVER) ?? ALWAYS;
}
