/**
 * Doubles that are only ever taken as float32s, and that rounding commutes with: a table of weights, a choice between
 * two literals, a random number. They are held as float32s from the start, so the rounding costs nothing as the kernel runs.
 */
import { isChoice, type Cell } from '../flat.js';
import type { Graph, Sink } from './graph.js';

export interface RoundingFacts {
  readonly graph: Graph;
  readonly sinks: readonly Sink[];
  /** A double that passes no precision on. */
  readonly isPlainDouble: (cell: Cell) => boolean;
  readonly takesFloats: (user: Cell) => boolean;
  readonly storesFloats: (sink: Sink) => boolean;
}

const commutes = (cell: Cell): boolean =>
  isChoice(cell) || cell.op === 'neg' || cell.op === 'abs' || cell.op === 'random';

export function findRoundedEarly(facts: RoundingFacts): Set<Cell> {
  const { graph, sinks } = facts;
  const found = new Set(graph.order.filter((cell) => commutes(cell) && facts.isPlainDouble(cell)));
  if (found.size === 0) return found;
  for (const sink of sinks) if (!facts.storesFloats(sink)) found.delete(sink.cell);
  graph.backward((user) => {
    const { size } = found;
    if (!found.has(user) && !facts.takesFloats(user)) for (const arg of user.args) found.delete(arg);
    return found.size < size;
  });
  return found;
}
