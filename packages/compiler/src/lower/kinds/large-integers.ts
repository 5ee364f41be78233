/**
 * Integers that may pass 2^53, where JavaScript drops their low bits. Wrapping would keep those bits, so by default
 * they may not wrap. They are computed as doubles: always where a variable holds them, and otherwise only when they must.
 */
import { contains, INTEGER_RANGES } from '../../ir/types.js';
import { isBitwise, isComparison, isLiteral, isRingOp, type Cell } from '../flat.js';
import { Demand } from './demands.js';
import { raise, type Graph } from './graph.js';
import type { Typing } from './index.js';
import { elementOf } from './sorts.js';
import type { Widths } from './widths.js';

const SAFE = INTEGER_RANGES.i64;
/** It takes a million such terms to pass 2^53. */
export const SMALL_TERM = [-(2 ** 33), 2 ** 33] as const;
/** And over 10^11 of these, which no item lives to add. */
const TINY_TERM = [-(2 ** 16), 2 ** 16] as const;
/** A greater factor takes an ordinary 32-bit number past 2^53, as those of hashes do. */
const LARGE_FACTOR = 2 ** 21;

/** How a value that would wrap gets past 2^53. */
export const Growth = {
  /** It does not. */
  none: 0,
  /** It is a running total, which hardly ever gets there. It may wrap, with a check. */
  total: 1,
  steep: 2,
} as const;

const isAdditive = ({ op }: Cell): boolean =>
  op === '+' || op === '-' || op === 'neg' || op === 'copy' || op === 'merge';

const hasLargeFactor = (graph: Graph, term: Cell): boolean =>
  [...graph.upstream([term], isRingOp)].some((each) => isLiteral(each) && Math.abs(each.value) > LARGE_FACTOR);

/** By cell, given the ranges that cells have while they are free to wrap. */
export function findGrowth(graph: Graph, widths: Widths, isInteger: (cell: Cell) => boolean): Uint8Array {
  const isLarge = (cell: Cell): boolean => isInteger(cell) && !cell.boolean && !contains(SAFE, widths.range(cell));
  const isEndless = (cell: Cell): boolean => isLarge(cell) && !widths.range(cell).every(Number.isFinite);
  const growth = new Uint8Array(graph.order.length);
  const ofTerm = (term: Cell): number => {
    if (isEndless(term)) return growth[term.id];
    if (contains(SMALL_TERM, widths.range(term))) return Growth.none;
    return hasLargeFactor(graph, term) ? Growth.steep : Growth.total;
  };
  // As in `a + b`, where both are Fibonacci numbers.
  const doubles = (sum: Cell): boolean =>
    (sum.op === '+' || sum.op === '-') &&
    sum.args.every(isEndless) &&
    sum.args.every((arg) => graph.upstream([arg], isEndless).has(sum));
  const isRunning = (sum: Cell): boolean =>
    (sum.op === '+' || sum.op === '-') &&
    isEndless(sum) &&
    !sum.args.some((arg) => contains(TINY_TERM, widths.range(arg))) &&
    graph.upstream(sum.args, isEndless).has(sum);
  // The size of a total of totals, as in Fletcher's checksum, follows from theirs.
  for (const cell of graph.upstream(graph.order.filter(isRunning), isEndless))
    if (isEndless(cell) && !widths.isCutAsAssigned(cell)) raise(growth, cell, Growth.total);
  graph.forward((cell) => {
    if (!isLarge(cell) || widths.isCutAsAssigned(cell)) return false;
    if (cell.op === 'copy') return raise(growth, cell, growth[cell.args[0].id]);
    const isTotal = isAdditive(cell) && isEndless(cell) && !doubles(cell);
    return raise(growth, cell, isTotal ? Math.max(...cell.args.map(ofTerm)) : Growth.steep);
  });
  return growth;
}

/** Cells that are likely to pass 2^53 and cannot be recomputed, so are always doubles. A power is checked instead: engines disagree on its last bit. */
export function findLargeVariables(typing: Typing): Cell[] {
  const { graph, widths, demands, recomputable } = typing;
  const mayPass = (cell: Cell): boolean =>
    isRingOp(cell) && typing.isInteger(cell) && !widths.wraps(cell) && !contains(SAFE, widths.naturalRange(cell));
  const isLargeProduct = (cell: Cell): boolean => cell.op === '*' && mayPass(cell);
  function isLarge(cell: Cell): boolean {
    if (cell.op !== 'merge') return isLargeProduct(cell) && !recomputable.has(cell) && hasLargeFactor(graph, cell);
    if (widths.growth(cell) === Growth.steep || (widths.dividends.has(cell) && cell.args.some(mayPass))) return true;
    // As in a sum of squares that is bound for a fraction.
    const isTotal = graph.carried.has(cell) && typing.type(cell) === 'i64' && demands.of(cell) === Demand.none;
    return isTotal && [...graph.upstream(cell.args, isRingOp)].some(isLargeProduct);
  }
  return graph.order.filter(
    (cell) => typing.isInteger(cell) && !cell.boolean && !cell.annotation && !graph.indexes.has(cell) && isLarge(cell),
  );
}

/** The sums and products that need no check against 2^53, since each of their uses can compute them again as doubles. */
export function findRecomputable(typing: Typing): Set<Cell> {
  const { graph, widths, sinks } = typing;
  const found = new Set<Cell>();
  for (const cell of graph.order) {
    if (!(isRingOp(cell) || cell.op === 'abs') || typing.type(cell) !== 'i64') continue;
    if (!contains(SAFE, widths.naturalRange(cell)) || cell.args.some((arg) => found.has(arg))) found.add(cell);
  }
  if (found.size === 0) return found;
  // A quotient that is rounded, compared or cut is taken by integer division.
  const dividesIntegers = new Set([
    ...graph.order.flatMap((user) => (typing.isInteger(user) ? user.args : [])),
    ...sinks.flatMap(({ cell, role }) => (role === 'index' || role === 'whole' || role === 'cut' ? [cell] : [])),
  ]);
  // Any other comparison may be a guard or a loop's bound, which later passes must be able to read.
  const comparesData = ({ args }: Cell): boolean =>
    args.every((arg) => typing.isInteger(arg)) &&
    [
      ...graph.upstream(
        args.filter((arg) => found.has(arg)),
        isRingOp,
      ),
    ].some(({ op }) => op === 'element');
  const comparesDoubles = (test: Cell): boolean =>
    test.args.some((arg) => !typing.isInteger(arg) && !typing.sorts.isQuotient(arg)) &&
    typing.operandFloatType(test) === 'f64';
  const recomputes = (user: Cell, position: number): boolean => {
    if (found.has(user) || isBitwise(user) || widths.isCutAsAssigned(user) || widths.isWrappingTotal(user)) return true;
    if (isComparison(user)) return comparesData(user) || comparesDoubles(user);
    if (typing.isInteger(user)) return user.op === '%' && position === 0;
    return !typing.sorts.isQuotient(user) || !dividesIntegers.has(user);
  };
  for (const { cell, role, array } of sinks) {
    const isTyped = array !== undefined && array.elements.length > 0;
    if (!isTyped || role === 'whole' || elementOf(array, typing.kinds) === 'u8c') found.delete(cell);
  }
  graph.backward((user) => {
    const { size } = found;
    user.args.forEach((arg, position) => recomputes(user, position) || found.delete(arg));
    return found.size < size;
  });
  return found;
}
