/** Running products, such as the factorial in a series, which pass 2^53 within a few steps. */
import { isArithmetic, isLiteral, isPowerOfTwo, type Cell } from '../flat.js';
import { Demand } from './demands.js';
import type { Typing } from './index.js';
import { precisionOf } from './origins.js';
import { Sort } from './sorts.js';

/** Doubling takes 53 steps to pass 2^53, and is common in loops that must be quick. */
const multiplies = ({ op, args }: Cell): boolean =>
  op === '*' && !args.some((arg) => isLiteral(arg) && isPowerOfTwo(Math.abs(arg.value)));

/** Running products, and the whole numbers that are made from them. As doubles they cannot overflow. */
export function findGrowingProducts(typing: Typing): Set<Cell> {
  const { graph, sorts, demands } = typing;
  const isDefault = precisionOf(graph.program) === 'default';
  const feedsItself = (variable: Cell): boolean => {
    // Where its digits are wanted, a power of a literal is most likely a place value, which stays small.
    const counts = (product: Cell): boolean =>
      demands.of(variable) === Demand.none ||
      (isDefault && !graph.indexes.has(variable) && !product.args.some(isLiteral));
    const products = [...graph.upstream(variable.args, isArithmetic)].filter(
      (cell) => multiplies(cell) && counts(cell),
    );
    return graph.upstream(products, isArithmetic).has(variable);
  };
  const growing = new Set([...graph.carried].filter((cell) => typing.type(cell) === 'i64' && feedsItself(cell)));
  if (growing.size === 0) return growing;
  const grows = (cell: Cell): boolean => growing.has(cell);
  graph.forward((cell) => {
    if (grows(cell) || sorts.of(cell) === Sort.fraction) return false;
    const follows = cell.op === '/' ? cell.args.every(grows) : isArithmetic(cell) && cell.args.some(grows);
    if (follows) growing.add(cell);
    return follows;
  });
  return growing;
}
