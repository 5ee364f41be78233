/** A rough count of machine instructions, for passes that trade the size of code against its speed. */
import { COSTS, GUESSED_TRIPS, type Measure } from '../../../format/src/costs.js';
import { FRACTION_FUNCTIONS } from '../../../format/src/tree/builtins.js';
import { constantTrips } from '../ir/loops.js';
import type { Block, Expr, Loop } from '../ir/nodes.js';
import { blocksOf, exprsOf, operandsOf } from '../ir/walk.js';
import { isNative, isWide } from '../library/native.js';

const POLYNOMIALS: ReadonlySet<string> = new Set([
  ...FRACTION_FUNCTIONS.filter((name) => name !== 'sqrt'),
  'pow',
  'random',
]);

/** Too few to stage. */
const SHORT_TRIPS = 4;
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
  return constantTrips(count) ?? (label.isShort ? SHORT_TRIPS : GUESSED_TRIPS.counted);
}

function ownWeight(expr: Expr): number {
  if (expr.kind === 'call') return COSTS.gpu.functions;
  if (expr.kind !== 'op') return Number(expr.kind === 'load');
  if (isNative(expr, 'wgsl')) return 1;
  const single = POLYNOMIALS.has(expr.op) ? COSTS.gpu.functions : EMULATED;
  return expr.type === 'f64' || isWide(expr.args[0].type) ? single * WIDE : single;
}

function exprWeight(expr: Expr): number {
  return operandsOf(expr).reduce((sum, operand) => sum + exprWeight(operand), ownWeight(expr));
}

/** The size of the code, or, given how often each loop goes round, the work that it does. */
export function weightOf(block: Block, trips: (loop: Loop) => number = () => 1): number {
  let total = 0;
  for (const stmt of block) {
    let weight = stmt.kind === 'let' || stmt.kind === 'assign' || stmt.kind === 'comment' ? 0 : 1;
    // A check's item is only computed when it fails.
    for (const expr of stmt.kind === 'check' ? [stmt.condition] : exprsOf(stmt)) weight += exprWeight(expr);
    for (const inner of blocksOf(stmt)) weight += weightOf(inner, trips);
    total += stmt.kind === 'loop' ? weight * trips(stmt) : weight;
  }
  return total;
}
