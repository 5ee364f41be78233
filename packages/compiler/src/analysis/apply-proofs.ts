/** Rewrites a body with what has been proven for a dispatch: see `Subject`. */
import { constant, convert, read, TRUE } from '../ir/build.js';
import type { Block, Expr, IrArray, Stmt, Variable } from '../ir/nodes.js';
import { fold } from '../simplify/fold.js';
import { isInteger } from '../ir/types.js';
import { mapBlocks, mapExprs, mapOperands, rewriteExpr as rewriteLeavesFirst } from '../ir/walk.js';
import { PREDICATES, type Subject } from './proofs.js';

type Narrow = 'i32' | 'u32';

/** For an `i64` that is known to fit. */
function narrowed(expr: Expr, type: Narrow): Expr {
  if (expr.type !== 'i64') return expr;
  if (expr.kind === 'const') return constant(type, expr.value);
  const isWidened = expr.kind === 'op' && expr.op === 'convert' && isInteger(expr.args[0].type);
  return convert(isWidened ? expr.args[0] : expr, type);
}

export interface Proven {
  isProven(subject: Subject): boolean;
  isUnsigned(subject: Subject): boolean;
}

/** `constants` are the scalars and the lengths to compile in, by input. */
export function applyProofs(
  body: Block,
  { isProven, isUnsigned }: Proven,
  constants?: ReadonlyMap<number, number>,
): Block {
  const narrowVariables = new Map<Variable, Variable>();
  /** The private arrays whose lengths have become constants. */
  const sized = new Map<IrArray, IrArray>();
  const resized = <Node extends { array: IrArray }>(node: Node): Node =>
    sized.has(node.array) ? { ...node, array: sized.get(node.array)! } : node;

  function rewriteExpr(original: Expr): Expr {
    const proven = isProven(original);
    if (proven && original.kind === 'op' && PREDICATES.has(original.op)) return TRUE;
    const expr = mapOperands(original, rewriteExpr);
    switch (expr.kind) {
      case 'param': {
        const value = constants?.get(expr.input);
        return value === undefined ? expr : constant(expr.type, value);
      }
      case 'length': {
        const value = expr.array.space === 'global' ? constants?.get(expr.array.input!) : undefined;
        return value === undefined ? expr : constant('i32', value);
      }
      case 'variable':
        return convert(read(narrowVariables.get(expr.variable) ?? expr.variable), expr.type);
      case 'load':
        return resized(proven ? { ...expr, inBounds: true } : expr);
      case 'op': {
        if (!proven && !isUnsigned(original)) return expr;
        const narrow = proven ? 'i32' : 'u32';
        const args = expr.args.map((arg) => narrowed(arg, narrow));
        const type = expr.type === 'i64' ? narrow : expr.type;
        return convert(expr.op === 'convert' ? args[0] : { ...expr, type, args }, expr.type);
      }
      default:
        return expr;
    }
  }

  function rewriteStmt(original: Stmt): Stmt[] {
    const proven = isProven(original);
    if (proven && original.kind === 'check') return [];
    const stmt = mapBlocks(mapExprs(original, rewriteExpr), (block) => block.flatMap(rewriteStmt));
    if (stmt.kind === 'let' && isProven(stmt.variable))
      narrowVariables.set(stmt.variable, { ...stmt.variable, type: 'i32' });
    if (stmt.kind === 'let' || stmt.kind === 'assign') {
      const variable = narrowVariables.get(stmt.variable);
      return [variable ? { ...stmt, variable, value: narrowed(stmt.value, 'i32') } : stmt];
    }
    if (stmt.kind === 'allocate' && stmt.array.length && stmt.array.length.kind !== 'const') {
      const length = rewriteLeavesFirst(rewriteExpr(stmt.array.length), fold);
      if (length.kind === 'const') sized.set(stmt.array, { ...stmt.array, length });
    }
    if (!('array' in stmt)) return [stmt];
    return [resized(proven && stmt.kind !== 'allocate' ? { ...stmt, inBounds: true } : stmt)];
  }

  return body.flatMap(rewriteStmt);
}
