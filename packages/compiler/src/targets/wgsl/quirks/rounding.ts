/**
 * Drivers treat floats as real numbers: `(x + 1e9) - 1e9` becomes `x`, and a compensated sum loses its
 * correction. This hides a sum from the driver wherever the next one could cancel a term or merge constants.
 * They merge constant factors too, so it hides a product where those would leave float32's range.
 * And they count a loop's `t += 0.1` as `t = 0.1 * trips`, so it hides each step that is the same on every trip.
 */
import { op } from '../../../ir/build.js';
import type { Block, Expr, Op, Variable } from '../../../ir/nodes.js';
import { assignedIn, declaredBy, mapBlocks, mapExprs, rewriteExpr, someExpr } from '../../../ir/walk.js';

/** A variable or a parameter's input with its sign, or a constant, whose sign does not matter. */
type Term = readonly [what: Variable | number | 'constant', sign: number];

const MAX_DEPTH = 3;
/** Factors within this, and their product, change an ordinary value by no more than a rounding when they are merged. */
const MAX_SCALE = 2 ** 60;

export function keepRounding(body: Block): Block {
  const latest = new Map<Variable, Expr>();
  const values = new Map<Variable, Expr>();
  const scales = new Map<Variable, number | undefined>();

  function termsOf(expr: Expr, sign: number, depth: number): Term[] {
    if (expr.kind === 'const') return expr.value === 0 ? [] : [['constant', 0]];
    if (expr.kind === 'param') return [[expr.input, sign]];
    if (expr.kind === 'variable') {
      const value = depth > 0 && latest.get(expr.variable);
      return [[expr.variable, sign], ...(value ? termsOf(value, sign, depth - 1) : [])];
    }
    if (!isSum(expr) || depth < 0) return [];
    const [a, b] = expr.args;
    return [...termsOf(a, sign, depth - 1), ...termsOf(b, expr.op === 'sub' ? -sign : sign, depth - 1)];
  }

  /** What the constants of a product come to, if it has any. */
  function scaleOf(expr: Expr): number | undefined {
    if (expr.kind === 'const') return Math.abs(expr.value);
    if (expr.kind === 'variable') return scales.get(expr.variable);
    if (!isProduct(expr)) return undefined;
    const [a, b] = expr.args.map(scaleOf);
    if (a === undefined && b === undefined) return undefined;
    return expr.op === 'mul' ? (a ?? 1) * (b ?? 1) : (a ?? 1) / (b ?? 1);
  }

  function protectProduct(expr: Op): Expr {
    const scales = expr.args.map(scaleOf);
    const isExtreme = (scale = 1): boolean => scale > MAX_SCALE || scale < 1 / MAX_SCALE;
    if (scales.includes(undefined) || ![...scales, scaleOf(expr)].some(isExtreme)) return expr;
    return { ...expr, args: expr.args.map((arg) => (arg.kind === 'const' ? arg : op('opaque', arg))) };
  }

  function protect(expr: Expr): Expr {
    if (isProduct(expr)) return protectProduct(expr);
    if (!isSum(expr)) return expr;
    const holdsSum = (arg: Expr): boolean => isSum(arg) || (arg.kind === 'variable' && latest.has(arg.variable));
    if (!expr.args.some(holdsSum)) return expr;
    const left = termsOf(expr.args[0], 1, MAX_DEPTH);
    const right = termsOf(expr.args[1], expr.op === 'sub' ? -1 : 1, MAX_DEPTH);
    const cancels = left.some(([a, sign]) => right.some(([b, other]) => a === b && sign + other === 0));
    return cancels ? { ...expr, args: expr.args.map((arg) => (holdsSum(arg) ? op('opaque', arg) : arg)) } : expr;
  }

  /** Whether the variable's new value is its old one, with a term or a factor that the loop does not change. */
  function isSteadyStep(target: Variable, value: Expr, varying: ReadonlySet<Variable>): boolean {
    const step = value.kind === 'variable' ? values.get(value.variable) : value;
    if (!step || !(isSum(step) || isProduct(step))) return false;
    const isOld = (arg: Expr): boolean => arg.kind === 'variable' && arg.variable === target;
    return step.args.some(isOld) && step.args.some((arg) => !varies(arg, varying));
  }

  /** `varying` has the variables that may differ between the trips of the loop around the block, if there is one. */
  function visit(block: Block, varying?: Set<Variable>): Block {
    return block.map((source) => {
      const within = source.kind === 'loop' ? assignedIn([source]) : varying;
      const stmt = mapBlocks(
        mapExprs(source, (root) => rewriteExpr(root, protect)),
        (inner) => visit(inner, within),
      );
      if (varying && (stmt.kind !== 'let' || varies(stmt.value, varying)))
        for (const declared of declaredBy(stmt)) varying.add(declared);
      if (stmt.kind !== 'let' && stmt.kind !== 'assign') return stmt;
      const isStep = varying && stmt.kind === 'assign' && isSteadyStep(stmt.variable, stmt.value, varying);
      const value = isStep ? op('opaque', stmt.value) : stmt.value;
      values.set(stmt.variable, value);
      scales.set(stmt.variable, isProduct(value) ? scaleOf(value) : undefined);
      if (isSum(value)) latest.set(stmt.variable, value);
      else latest.delete(stmt.variable);
      return isStep ? { ...stmt, value } : stmt;
    });
  }
  return visit(body);
}

function varies(root: Expr, varying: ReadonlySet<Variable>): boolean {
  return someExpr(root, (expr) => expr.kind === 'load' || (expr.kind === 'variable' && varying.has(expr.variable)));
}

function isProduct(expr: Expr): expr is Op & { op: 'mul' | 'div' | 'divExact' } {
  return expr.kind === 'op' && expr.type === 'f32' && ['mul', 'div', 'divExact'].includes(expr.op);
}

function isSum(expr: Expr): expr is Op & { op: 'add' | 'sub' } {
  return expr.kind === 'op' && expr.type === 'f32' && (expr.op === 'add' || expr.op === 'sub');
}
