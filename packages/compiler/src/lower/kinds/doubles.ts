/** Fractions that meet form a family. One that touches a `Float64Array` or an `f64` is doubles throughout. */
import type { InputKind } from '../../../../format/src/descriptor.js';
import { DisjointSets } from '../disjoint-sets.js';
import { isComparison, operandType, type Cell } from '../flat.js';
import type { Graph, Sink } from './graph.js';
import { givenKind } from './sorts.js';

/** Literals and scalar inputs take the type of each use. */
export function isTypeless(cell: Cell): boolean {
  return cell.op === 'literal' || (cell.op === 'input' && !cell.array && !cell.annotation);
}

/** A value that is fixed as a float32 widens exactly wherever it is used, so it passes no type on. */
export function findFamilies(
  graph: Graph,
  kinds: readonly InputKind[],
  isFraction: (cell: Cell) => boolean,
): DisjointSets<Cell> {
  const isMember = (cell: Cell): boolean =>
    isFraction(cell) && !isTypeless(cell) && (cell.op === 'input' || givenKind(cell, kinds) !== 'f32');
  const families = new DisjointSets<Cell>();
  for (const cell of graph.order) {
    if (operandType(cell, 0) || !(isMember(cell) || isComparison(cell))) continue;
    for (const arg of cell.args) if (isMember(arg)) families.join(cell, arg);
  }
  return families;
}

/** The cells that are doubles at their source, or are used as doubles. */
export function doubleRoots(graph: Graph, kinds: readonly InputKind[], sinks: readonly Sink[]): Cell[] {
  return [
    ...sinks.flatMap(({ cell, role }) => (role === 'double' ? [cell] : [])),
    ...graph.order.filter((cell) => givenKind(cell, kinds) === 'f64'),
    ...graph.order.flatMap((cell) => cell.args.filter((_, position) => operandType(cell, position) === 'f64')),
  ];
}
