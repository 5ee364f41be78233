/** How many of an integer's bits its uses can see. */
import { isBitwise, isComparison, isRingOp, isRounding, operandType, type Cell } from '../flat.js';
import { raise, type Graph, type Sink } from './graph.js';

export const Need = {
  /** It goes straight into a cut, where NaN and Infinity become 0. */
  cutAtOnce: 0,
  /** Only its low 32 bits. */
  cut: 1,
  /** All of it, in a place that holds an `i32`. */
  narrow: 2,
  /** All of it, for a comparison. */
  compared: 3,
  wide: 4,
} as const;

export interface NeedFacts {
  readonly graph: Graph;
  readonly sinks: readonly Sink[];
  readonly isInteger: (cell: Cell) => boolean;
  /** Cells that are known to take more than 32 bits. */
  readonly wide: ReadonlySet<Cell>;
  /** Those of them that may not wrap, even where they are only cut. */
  readonly unwrapped: ReadonlySet<Cell>;
}

const TESTS = new Set(['truthy', 'isNaN', 'isFinite', 'isInteger']);

function needOfArgument({ graph, isInteger, wide }: NeedFacts, cell: Cell, position: number, own: number): number {
  const fixed = cell.annotation ?? operandType(cell, position);
  if (fixed === 'i32' || fixed === 'u32') {
    if (graph.program.library || cell.op === 'intrinsic') return Need.cut;
    return fixed === 'i32' ? Need.narrow : Need.wide;
  }
  if (isBitwise(cell)) return Need.cutAtOnce;
  if (isComparison(cell) || TESTS.has(cell.op)) return Need.compared;
  if (cell.op === 'index' || cell.op === 'offset') return Need.narrow;
  if (fixed || !isInteger(cell) || wide.has(cell)) return Need.wide;
  if (isRingOp(cell)) return Math.max(own, Need.cut);
  if (cell.op === 'copy' || isRounding(cell)) return own;
  if (cell.op === 'merge') return own === Need.compared || graph.carried.has(cell) ? Math.min(own, Need.narrow) : own;
  const keepsSize = cell.op === 'min' || cell.op === 'max' || cell.op === 'abs';
  return keepsSize && own > Need.cut ? own : Need.wide;
}

export function findNeeds(facts: NeedFacts): Uint8Array {
  const needs = new Uint8Array(facts.graph.order.length);
  for (const { cell, role } of facts.sinks) {
    raise(needs, cell, role === 'cut' ? Need.cutAtOnce : role === 'index' ? Need.narrow : Need.wide);
  }
  for (const cell of facts.unwrapped) raise(needs, cell, Need.wide);
  facts.graph.backward((cell) =>
    cell.args.reduce(
      (changed, arg, i) => raise(needs, arg, needOfArgument(facts, cell, i, needs[cell.id])) || changed,
      false,
    ),
  );
  return needs;
}
