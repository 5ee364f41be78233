/** Turns `if (c) t = a; else t = b` into `t = select(c, a, b)`, where both sides are cheap and safe to run. */
import { op, read, variable } from '../ir/build.js';
import { COMPARISONS } from '../ir/comparisons.js';
import type { Block, Expr, IrFunction, Stmt, StmtOf } from '../ir/nodes.js';
import type { Operation } from '../ir/operations.js';
import { operandsOf } from '../ir/walk.js';
import { fold } from './fold.js';
import { isKept, type Settings } from './shared.js';

const FREE = new Set<Operation>(['bitcast', 'highWord', 'lowWord', 'fromWords', 'not']);
const CHEAP = new Set<Operation>([
  ...(['add', 'sub', 'mul', 'neg', 'abs', 'min', 'max', 'fma', 'nativeMin', 'nativeMax', 'opaque'] as const),
  ...(['and', 'or', 'xor', 'shl', 'shr', 'clz', 'select', 'convert', 'floor', 'ceil', 'trunc', 'roundToEven'] as const),
  ...([...COMPARISONS, 'isNaN', 'isFinite', 'below', 'within'] as const),
]);
/** A GPU builds these from many integer operations. */
const DOUBLE_ARITHMETIC = new Set<Operation>(['add', 'sub', 'mul', 'convert', 'floor', 'ceil', 'trunc']);

const MOST_TARGETS = 4;

function ownCost(expr: Expr): number {
  // Even `inBounds` may hold only under the branch's condition.
  if (expr.kind === 'load') return expr.array.space === 'constant' && !expr.inBounds ? 2 : Infinity;
  if (expr.kind === 'call') return costOfCall(expr.callee);
  if (expr.kind !== 'op') return 0;
  if (FREE.has(expr.op)) return 0;
  if (expr.op === 'div' && expr.type === 'f32') return 4;
  const onDoubles = expr.type === 'f64' || expr.args[0].type === 'f64';
  return !CHEAP.has(expr.op) || (onDoubles && DOUBLE_ARITHMETIC.has(expr.op)) ? Infinity : 1;
}

function costOfCall({ body, result }: IrFunction): number {
  return body.reduce((sum, stmt) => sum + (stmt.kind === 'let' ? costOf(stmt.value) : Infinity), costOf(result));
}

function costOf(expr: Expr): number {
  return operandsOf(expr).reduce((sum, operand) => sum + costOf(operand), ownCost(expr));
}

/** Splits a side into declarations and the assignments after them. */
function split(side: Block, settings: Settings): { before: Block; assignments: StmtOf<'assign'>[] } | undefined {
  const start = side.findIndex((stmt) => stmt.kind !== 'let' && stmt.kind !== 'comment');
  const assignments = side.slice(start);
  if (start < 0 || assignments.length > MOST_TARGETS || !assignments.every((stmt) => stmt.kind === 'assign'))
    return undefined;
  let cost = 0;
  for (const stmt of side) {
    if (stmt.kind === 'let' || stmt.kind === 'assign')
      cost += isKept(stmt.variable, settings) ? Infinity : costOf(stmt.value);
  }
  return cost <= settings.selectBudget ? { before: side.slice(0, start), assignments } : undefined;
}

/** After `let t = 0`, an empty side is as good as `t = 0`. */
function secondSide(stmt: StmtOf<'if'>, previous: Stmt | undefined): Block {
  const isImplied = stmt.else.length === 0 && previous?.kind === 'let' && previous.value.kind === 'const';
  return isImplied ? [{ ...previous, kind: 'assign' }] : stmt.else;
}

export function toSelects(stmt: StmtOf<'if'>, previous: Stmt | undefined, settings: Settings): Block | undefined {
  const [{ condition, then, at }, otherwise] = [stmt, secondSide(stmt, previous)];
  const first = otherwise.length > 0 && split(then, settings);
  const second = first && split(otherwise, settings);
  if (!second || first.assignments.length !== second.assignments.length) return undefined;
  if (first.assignments.some(({ variable }, i) => variable !== second.assignments[i].variable)) return undefined;

  const test = first.assignments.length > 1 ? variable('', 'bool') : undefined;
  const selects = first.assignments.map((each, i): Stmt => {
    const value = fold(op('select', test ? read(test) : condition, each.value, second.assignments[i].value));
    return { ...each, value, at: at ?? each.at };
  });
  const held: Block = test ? [{ kind: 'let', variable: test, value: condition, at }] : [];
  return [...held, ...first.before, ...second.before, ...selects];
}
