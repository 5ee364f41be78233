/** What comes from float32 data and is still computed in doubles by default, since float32 would not do. */
import type { Cell } from '../flat.js';
import { findConverging } from './converging.js';
import type { Graph } from './graph.js';
import { findFixedPoint } from './inexact.js';
import { ALWAYS, NEVER, Origins, precisionOf } from './origins.js';

const byGraph = new WeakMap<Graph, ReadonlySet<Cell>>();

function find(graph: Graph): Cell[] {
  const mayHoldFloats = (id: number): boolean => {
    const input = graph.program.inputs[id];
    return 'elements' in input && !!input.elements?.includes('f32');
  };
  const origins = new Origins(graph, (input, kind) => (kind === 'f32' && mayHoldFloats(input) ? ALWAYS : NEVER));
  const mayBeSingle = (cell: Cell): boolean => origins.isSingle(cell);
  const sinks = graph.sinks(({ elements }) => elements[0]);
  const found = new Set([...findConverging(graph, mayBeSingle), ...findFixedPoint(graph, sinks, mayBeSingle)]);
  const isWidened = (cell: Cell): boolean => found.has(cell) && mayBeSingle(cell) && cell.op !== 'element';
  return graph.order.filter((cell) => isWidened(cell) || (cell.boolean && cell.args.some(isWidened)));
}

/** They pass no precision on, and do not depend on the inputs' kinds. */
export function widenedCells(graph: Graph): ReadonlySet<Cell> {
  if (!byGraph.has(graph)) byGraph.set(graph, new Set(precisionOf(graph.program) === 'default' ? find(graph) : []));
  return byGraph.get(graph)!;
}
