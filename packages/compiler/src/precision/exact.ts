/**
 * Doubles that float32 holds exactly: small multiples of a power of two, such as bytes weighted by quarters. Where
 * they only end in integers and comparisons they become float32, with no error to bound and no second try.
 */
import { getOrAdd } from '../../../format/src/maps.js';
import { constant, convert, op, read, variable } from '../ir/build.js';
import { mostTrips } from '../ir/loops.js';
import type { Block, Expr, Op, Stmt, Variable } from '../ir/nodes.js';
import type { Operation } from '../ir/operations.js';
import { isFloat, rangeOf } from '../ir/types.js';
import { blocksOf, exprsOf, mapExprs, mapOperands, operandsOf, rewriteStmts, visitStmts } from '../ir/walk.js';
import { isDouble } from './doubles.js';
import { placesOf } from './estimates.js';
import { floatTableOf, isDecision, ROUNDINGS } from './fast-path.js';
import { tidy } from './tidy.js';

/** A multiple of `2 ** -places` whose size is at most `most`. */
interface Grid {
  readonly most: number;
  readonly places: number;
}

const UNKNOWN: Grid = { most: Infinity, places: Infinity };
/** Keeps every value far above the subnormals, which a device may flush. */
const MOST_PLACES = 60;
/** Loops are followed iteration by iteration, up to this many in one nest. */
const MOST_TRIPS = 256;
const SELECTING: readonly Operation[] = ['neg', 'abs', 'min', 'max', 'select'];

const isExact = ({ most, places }: Grid): boolean => places <= MOST_PLACES && most * 2 ** places <= 2 ** 24;
const join = (a: Grid, b: Grid): Grid => ({ most: Math.max(a.most, b.most), places: Math.max(a.places, b.places) });

function ofNumber(value: number): Grid {
  return Number.isFinite(value) ? { most: Math.abs(value), places: placesOf(value) ?? Infinity } : UNKNOWN;
}

const tableGrids = new WeakMap<readonly number[], Grid>();

function ofTable(values: readonly number[]): Grid {
  return getOrAdd(tableGrids, values, () => values.map(ofNumber).reduce(join, ofNumber(0)));
}

/** The operands that are numbers: all but a select's condition. */
const numbersOf = ({ op: name, args }: Op): readonly Expr[] => (name === 'select' ? args.slice(1) : args);

/** The factor that stands for a division by a power of two. */
function inverseOf({ op: name, args: [, divisor], type }: Op): number | undefined {
  if ((name !== 'div' && name !== 'divExact') || type !== 'f64' || divisor.kind !== 'const') return undefined;
  return 2 ** Math.round(Math.log2(divisor.value)) === divisor.value ? 1 / divisor.value : undefined;
}

function ofOperation(expr: Op, operands: Grid[]): Grid {
  const [a, b] = operands;
  const inverse = inverseOf(expr);
  if (expr.op === 'mul' || inverse !== undefined) {
    const factor = inverse === undefined ? b : ofNumber(inverse);
    return { most: a.most * factor.most, places: a.places + factor.places };
  }
  if (expr.op === 'add' || expr.op === 'sub') return { ...join(a, b), most: a.most + b.most };
  if (expr.op === 'convert') return isFloat(expr.args[0].type) ? UNKNOWN : a;
  if (SELECTING.includes(expr.op)) return operands.reduce(join);
  if (ROUNDINGS.includes(expr.op)) return { most: a.most + 1, places: 0 };
  const mask = expr.op === 'and' && expr.args.find((arg) => arg.kind === 'const' && arg.value >= 0);
  return mask ? operands[expr.args.indexOf(mask)] : UNKNOWN;
}

function gridOf(expr: Expr, grids: ReadonlyMap<Variable, Grid>): Grid {
  let grid = UNKNOWN;
  if (expr.kind === 'const') grid = ofNumber(expr.value);
  else if (expr.kind === 'variable') grid = grids.get(expr.variable) ?? UNKNOWN;
  else if (expr.kind === 'load' && expr.array.values) grid = ofTable(expr.array.values);
  else if (expr.kind === 'load') grid = { most: Math.max(...rangeOf(expr.array.element).map(Math.abs)), places: 0 };
  else if (expr.kind === 'op') {
    const operands = numbersOf(expr).map((arg) => gridOf(arg, grids));
    // An unsigned integer may have wrapped round from below zero.
    const mayWrap = expr.type === 'u32' && ['sub', 'neg', 'convert'].includes(expr.op);
    if (!mayWrap) grid = ofOperation(expr, operands);
  }
  return isExact(grid) && expr.type !== 'f32' ? grid : UNKNOWN;
}

/** What holds of each variable at all times. An assignment only ever widens, so branches and jumps need no care. */
function gridsIn(body: Block): Map<Variable, Grid> {
  const [now, ever] = [new Map<Variable, Grid>(), new Map<Variable, Grid>()];
  function set(target: Variable, grid: Grid): void {
    now.set(target, grid);
    ever.set(target, join(ever.get(target) ?? grid, grid));
  }
  function follow(stmt: Stmt, repeats: number): void {
    if (stmt.kind === 'let') return set(stmt.variable, gridOf(stmt.value, now));
    if (stmt.kind === 'assign')
      return set(stmt.variable, join(now.get(stmt.variable) ?? UNKNOWN, gridOf(stmt.value, now)));
    const inner = blocksOf(stmt).flat();
    let trips = mostTrips(stmt);
    if (trips * repeats > MOST_TRIPS) {
      // What the loop declares for itself is set again where that happens.
      visitStmts(
        inner,
        (each) => void (each.kind === 'assign' && now.has(each.variable) && set(each.variable, UNKNOWN)),
      );
      trips = 1;
    }
    for (let trip = 0; trip < Math.max(1, trips); trip++)
      for (const each of inner) follow(each, repeats * Math.max(1, trips));
  }
  for (const stmt of body) follow(stmt, 1);
  return ever;
}

class Narrowing {
  readonly #grids: ReadonlyMap<Variable, Grid>;
  /** The doubles that become float32, and what stands for each. */
  readonly #floats = new Map<Variable, Variable>();

  constructor(body: Block) {
    this.#grids = gridsIn(body);
    for (const [each, grid] of this.#grids) {
      if (isDouble(each) && isExact(grid)) this.#floats.set(each, variable(each.name, 'f32', each.mutable));
    }
    for (let before = Infinity; this.#floats.size < before;) {
      before = this.#floats.size;
      visitStmts(body, (stmt) => this.#dropMisfits(stmt));
    }
  }

  /** A double stays one if it is given a double that stays one, or is needed as one. */
  #dropMisfits(stmt: Stmt): void {
    const drop = (expr: Expr, isNarrowed: boolean): void => {
      if (expr.kind === 'variable' && !isNarrowed) this.#floats.delete(expr.variable);
      const narrows = this.#decidesExactly(expr) || (isNarrowed && isDouble(expr));
      for (const operand of operandsOf(expr)) drop(operand, narrows);
    };
    const defines = (stmt.kind === 'let' || stmt.kind === 'assign') && this.#floats.has(stmt.variable);
    if (defines && !this.#fits(stmt.value)) this.#floats.delete(stmt.variable);
    for (const root of exprsOf(stmt)) drop(root, defines && this.#floats.has(stmt.variable));
  }

  /** Whether a double can be computed from float32s alone. Its size is known from `gridsIn` if it is assigned. */
  #fits(expr: Expr): boolean {
    if (expr.kind === 'variable') return this.#floats.has(expr.variable);
    return operandsOf(expr).every((operand) => !isDouble(operand) || this.#fits(operand));
  }

  #decidesExactly(expr: Expr): boolean {
    return isDecision(expr) && expr.args.every((arg) => this.#fits(arg) && isExact(gridOf(arg, this.#grids)));
  }

  #narrowed(expr: Expr): Expr {
    if (!isDouble(expr)) return this.#rewritten(expr);
    if (expr.kind === 'const') return constant('f32', expr.value);
    if (expr.kind === 'variable') return read(this.#floats.get(expr.variable)!);
    const narrow = mapOperands(expr, (operand) => this.#narrowed(operand));
    if (narrow.kind === 'load') return { ...narrow, type: 'f32', array: floatTableOf(narrow.array) };
    const [inverse, { op: name, args }] = [inverseOf(expr as Op), narrow as Op];
    if (inverse !== undefined) return op('mul', args[0], constant('f32', inverse));
    return name === 'convert' ? convert(args[0], 'f32') : op(name, ...args);
  }

  #rewritten(expr: Expr): Expr {
    const isExactly = this.#decidesExactly(expr);
    return mapOperands(expr, (operand) => (isExactly ? this.#narrowed(operand) : this.#rewritten(operand)));
  }

  rewrite(stmt: Stmt): Stmt {
    const float = (stmt.kind === 'let' || stmt.kind === 'assign') && this.#floats.get(stmt.variable);
    if (float) return { ...stmt, variable: float, value: this.#narrowed(stmt.value) };
    return mapExprs(stmt, (root) => this.#rewritten(root));
  }
}

export function narrowExactDoubles(body: Block): Block {
  const narrowing = new Narrowing(body);
  const result = rewriteStmts(body, (stmt) => narrowing.rewrite(stmt));
  return result === body ? body : tidy(result);
}
