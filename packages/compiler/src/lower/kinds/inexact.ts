/** Float32s on their way to an index or an integer. Past 2^24 those that were computed have lost whole units. */
import { isBitwise, isChoice, isLiteral, isPowerOfTwo, isRingOp, isRounding, type Cell } from '../flat.js';
import type { Graph, Sink } from './graph.js';
import { isTypeless, precisionOf } from './origins.js';

/** From here on a factor, as in `sample * 2147483647` or `x * 1e6`, is meant to give more than seven digits. */
const LARGE_FACTOR = 2 ** 16;

const isExactFactor = (cell: Cell): boolean => isLiteral(cell) && isPowerOfTwo(Math.abs(cell.value));

/** Its result is exact if its operands are. */
function keepsDigits(cell: Cell): boolean {
  const { op, args } = cell;
  if (op === '*') return args.some(isExactFactor);
  if (op === '/') return isExactFactor(args[1]);
  return isChoice(cell) || isRounding(cell) || op === 'neg' || op === 'abs' || op === '%';
}

/** Arithmetic, or a `Math` function, whose result must be rounded. */
export function roundsResult(cell: Cell): boolean {
  const { op, args } = cell;
  const isWhole = isBitwise(cell) || op === 'index' || op === 'offset' || op === 'fromBoolean' || op === 'sign';
  return args.length > 0 && !cell.boolean && !isWhole && op !== 'fround' && !keepsDigits(cell);
}

/** The cells that hold a rounded result, unless the source asked for the rounding. */
function findInexact(graph: Graph, isFloat: (cell: Cell) => boolean, rounds = isFloat): Set<Cell> {
  const found = new Set<Cell>();
  graph.forward((cell) => {
    if (found.has(cell) || cell.annotation || !isFloat(cell)) return false;
    const inherits = keepsDigits(cell) && cell.args.some((arg) => found.has(arg));
    return (inherits || (roundsResult(cell) && rounds(cell))) && !!found.add(cell);
  });
  return found;
}

/** Where inexact float32s need a check before their last step to an integer, which has one of its own. */
export class Inexact {
  private readonly cells: ReadonlySet<Cell>;
  private readonly bound: ReadonlySet<Cell>;

  constructor(
    private readonly graph: Graph,
    sinks: readonly Sink[],
    isFloat: (cell: Cell) => boolean,
    rounds: (cell: Cell) => boolean,
  ) {
    this.cells = findInexact(graph, isFloat, rounds);
    this.bound = findBoundForIntegers(graph, sinks);
  }

  has(cell: Cell): boolean {
    return this.cells.has(cell);
  }

  isBoundForInteger(cell: Cell): boolean {
    return this.bound.has(cell);
  }

  /** A remainder of an inexact float32. It looks small enough to be exact. */
  isRemainder(cell: Cell): boolean {
    return cell.op === '%' && this.bound.has(cell) && this.has(cell.args[0]);
  }

  /** A sum whose inexact terms may cancel, and so look exact. */
  mayCancel(cell: Cell): boolean {
    const { op, args } = cell;
    if ((op !== '+' && op !== '-') || !this.has(cell) || !this.bound.has(cell)) return false;
    // A check on a running total would fix the order of its terms.
    const isTotal = (arg: Cell): boolean => arg.op === 'copy' && this.graph.carried.has(arg.args[0]);
    const isSmall = (arg: Cell): boolean => isLiteral(arg) && Math.abs(arg.value) < LARGE_FACTOR;
    return args.some((arg) => this.has(arg)) && !args.some((arg) => isTotal(arg) || isSmall(arg));
  }
}

/** The cells that become integers, and the terms, factors and choices that they are made of. */
function findBoundForIntegers(graph: Graph, sinks: readonly Sink[]): Set<Cell> {
  const takesIntegers = (cell: Cell): boolean =>
    isBitwise(cell) || cell.op === 'index' || cell.annotation === 'i32' || cell.annotation === 'u32';
  const ends = [
    ...sinks.filter(({ role }) => role === 'cut' || role === 'whole').map(({ cell }) => cell),
    ...graph.order.filter(takesIntegers).flatMap(({ args }) => args),
  ];
  return graph.upstream(ends, (cell) => isRingOp(cell) || keepsDigits(cell));
}

/** Products of an exact float32 and a large literal, and their last steps to an integer. In doubles they are right. */
export function findFixedPoint(graph: Graph, sinks: readonly Sink[], mayBeSingle: (cell: Cell) => boolean): Cell[] {
  // Where the user asked for float32, only what would otherwise overflow.
  const least = precisionOf(graph.program) === 'default' ? LARGE_FACTOR : 2 ** 24;
  const isLarge = (cell: Cell): boolean => isLiteral(cell) && Math.abs(cell.value) > least;
  const bound = findBoundForIntegers(graph, sinks);
  const inexact = findInexact(graph, mayBeSingle);
  const isScaled = (cell: Cell): boolean =>
    cell.op === '*' &&
    inexact.has(cell) &&
    cell.args.some(isLarge) &&
    !cell.args.some((arg) => inexact.has(arg) || isRounding(arg));
  const found = new Set([...bound].filter(isScaled));
  if (found.size === 0) return [];
  graph.forward((cell) => {
    const follows = bound.has(cell) && (isRingOp(cell) || keepsDigits(cell)) && cell.args.some((arg) => found.has(arg));
    return follows && !found.has(cell) && !!found.add(cell);
  });
  return [...found];
}

/** The scalar inputs that multiply a fraction in float32 on its way to an integer. */
export function findScales(graph: Graph, sinks: readonly Sink[], isFloat: (cell: Cell) => boolean): number[] {
  const products = [...findBoundForIntegers(graph, sinks)].filter((cell) => cell.op === '*' && isFloat(cell));
  const factors = graph.upstream(
    products.flatMap(({ args }) => args),
    ({ op }) => op === 'copy',
  );
  return [...factors].filter(isTypeless).flatMap(({ input }) => input ?? []);
}
