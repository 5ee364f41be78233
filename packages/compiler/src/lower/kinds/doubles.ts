/** Fractions that meet form a family. One that touches a double from memory, or flows into one, is doubles throughout. */
import type { InputKind } from '../../../../format/src/descriptor.js';
import { DisjointSets } from '../disjoint-sets.js';
import { isComparison, operandType, type Cell } from '../flat.js';
import type { Graph, Sink } from './graph.js';
import { ALWAYS, isTypeless, precisionOf, type Origins } from './origins.js';
import { givenKind } from './sorts.js';

/** A value that is fixed as a float32 widens exactly wherever it is used, so it passes no type on. Nor does a plain one. */
export function findFamilies(
  graph: Graph,
  kinds: readonly InputKind[],
  origins: Origins,
  isFraction: (cell: Cell) => boolean,
): DisjointSets<Cell> {
  const isMember = (cell: Cell): boolean =>
    isFraction(cell) &&
    !isTypeless(cell) &&
    !origins.isPlain(cell) &&
    (cell.op === 'input' || givenKind(cell, kinds) !== 'f32');
  const families = new DisjointSets<Cell>();
  for (const cell of graph.order) {
    if (operandType(cell, 0) || !(isMember(cell) || isComparison(cell))) continue;
    for (const arg of cell.args) if (isMember(arg)) families.join(cell, arg);
  }
  return families;
}

/** The cells that are doubles at their source, or are used as doubles. */
export function doubleRoots(
  graph: Graph,
  kinds: readonly InputKind[],
  origins: Origins,
  sinks: readonly Sink[],
): Cell[] {
  const listsHoldDoubles = precisionOf(graph.program) === 'default';
  const isDouble = ({ role, array }: Sink): boolean =>
    role === 'double' || (role === 'list' && listsHoldDoubles && !array?.content?.annotation);
  return [
    ...sinks.filter(isDouble).map(({ cell }) => cell),
    ...graph.order.filter((cell) => givenKind(cell, kinds) === 'f64' || origins.doubleIf(cell) === ALWAYS),
    ...graph.order.flatMap((cell) => cell.args.filter((_, position) => operandType(cell, position) === 'f64')),
  ];
}
