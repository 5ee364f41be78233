/** A rough count of machine instructions, for passes that trade the size of code against its speed. */
import { COSTS, type Measure } from '../../../format/src/costs.js';
import { GUESSED_TRIPS } from '../../../format/src/trips.js';
import { constantTrips } from '../ir/loops.js';
import type { Block, Expr, Loop } from '../ir/nodes.js';
import { ELEMENTARY } from '../ir/operations.js';
import { isFloat } from '../ir/types.js';
import { blocksOf, exprsOf, functionBlock, visitExpr } from '../ir/walk.js';
import { isNative, isWide } from '../library/native.js';

const POLYNOMIALS: ReadonlySet<string> = new Set([...ELEMENTARY, 'random']);

/** The code for an operation that WGSL lacks, and how much longer it is on 64 bits. */
const EMULATED = 3;
const WIDE = 10;

/** The row of the cost table that an expression's own operation counts in. */
export function measureOf(expr: Expr): Measure | undefined {
  if (expr.kind === 'load') return expr.array.space === 'global' ? 'accesses' : 'arithmetic';
  if (expr.kind !== 'op' && expr.kind !== 'call') return undefined;
  const isDouble = expr.type === 'f64' || expr.args[0]?.type === 'f64';
  if (expr.kind === 'call' || POLYNOMIALS.has(expr.op)) return isDouble ? 'doubleFunctions' : 'functions';
  return isDouble ? 'doubleArithmetic' : 'arithmetic';
}

/** How often a loop goes round, or a guess at it. */
export function likelyTrips({ count, label }: Loop): number {
  if (label.isRare) return 0;
  if (!count) return GUESSED_TRIPS.open;
  return constantTrips(count) ?? (label.isShort ? GUESSED_TRIPS.short : GUESSED_TRIPS.counted);
}

function ownWeight(expr: Expr): number {
  if (expr.kind === 'call') return COSTS.gpu.functions;
  if (expr.kind !== 'op') return Number(expr.kind === 'load');
  if (isNative(expr, 'wgsl')) return 1;
  const single = POLYNOMIALS.has(expr.op) ? COSTS.gpu.functions : EMULATED;
  const isWordByWord = !isFloat(expr.type) && !isFloat(expr.args[0].type) && !/mul|div|rem/.test(expr.op);
  return (expr.type === 'f64' || isWide(expr.args[0].type)) && !isWordByWord ? single * WIDE : single;
}

/** Adds up what each node of a block weighs, and `perStatement` for each statement that does more than set a variable. */
export function totalOf(
  block: Block,
  weigh: (expr: Expr) => number,
  trips: (loop: Loop) => number = () => 1,
  perStatement = 0,
): number {
  let total = 0;
  for (const stmt of block) {
    let weight = stmt.kind === 'let' || stmt.kind === 'assign' || stmt.kind === 'comment' ? 0 : perStatement;
    // A check's item is only computed when it fails.
    for (const root of stmt.kind === 'check' ? [stmt.condition] : exprsOf(stmt))
      visitExpr(root, (expr) => (weight += weigh(expr)));
    for (const inner of blocksOf(stmt)) weight += totalOf(inner, weigh, trips, perStatement);
    total += stmt.kind === 'loop' ? weight * trips(stmt) : weight;
  }
  return total;
}

/** The size of the code, or, given how often each loop goes round, the work that it does. */
export function weightOf(block: Block, trips?: (loop: Loop) => number): number {
  return totalOf(block, ownWeight, trips, 1);
}

/** The operations and loads in some code, and in the library functions that it calls. */
export function operationCount(block: Block): number {
  return totalOf(block, (expr) =>
    expr.kind === 'call'
      ? operationCount(functionBlock(expr.callee))
      : Number(expr.kind === 'op' || expr.kind === 'load'),
  );
}
