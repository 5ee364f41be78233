/** Takes out of each loop the adjoints' elements that it only adds to or only reads, where their indexes stay the same. */
import { assign, declare, op, read, variable } from '../ir/build.js';
import { definedIn } from '../ir/loops.js';
import type { Access, Block, Expr, IrArray, Loop, Stmt, Variable } from '../ir/nodes.js';
import { sameExpr } from '../ir/same.js';
import { valueType } from '../ir/types.js';
import { rewriteExprs, rewriteStmts, visitAccesses, visitStmts } from '../ir/walk.js';
import { accumulate, zero } from './places.js';

const MOST_DEFINITIONS = 16;

function promoteIn(loop: Loop, isAdjoint: (array: IrArray) => boolean): Block {
  const defined = definedIn([loop]);
  const definitions = new Map<Variable, Expr>();
  const kinds = new Map<IrArray, string>();
  visitAccesses([loop], ({ array, kind }) => kinds.set(array, (kinds.get(array) ?? kind) === kind ? kind : 'mixed'));
  visitStmts(loop.body, (stmt) => {
    if (stmt.kind === 'let' && !stmt.variable.mutable) definitions.set(stmt.variable, stmt.value);
    if (stmt.kind === 'allocate') kinds.delete(stmt.array);
  });

  /** The expression as it can be computed before the loop. */
  function invariant(expr: Expr, budget: { left: number }): Expr | undefined {
    if (expr.kind === 'variable' && defined.has(expr.variable)) {
      const definition = budget.left-- > 0 && definitions.get(expr.variable);
      return definition ? invariant(definition, budget) : undefined;
    }
    if (expr.kind !== 'op') return expr.kind === 'load' || expr.kind === 'call' ? undefined : expr;
    const args = expr.args.map((arg) => invariant(arg, budget));
    return args.every((arg) => !!arg) ? { ...expr, args } : undefined;
  }

  // The loop may never reach the access, so the index is no longer known to be in bounds.
  const held: (Access & { readonly holder: Variable })[] = [];
  const [before, after]: Stmt[][] = [[], []];
  function holderOf({ array, index: own }: Access, kind: 'load' | 'atomic'): Variable | undefined {
    const index = kinds.get(array) === kind && invariant(own, { left: MOST_DEFINITIONS });
    if (!index) return undefined;
    const known = held.find((each) => each.array === array && sameExpr(each.index, index));
    if (known) return known.holder;
    const type = valueType(array.element);
    const holder = variable(array.name, type, kind === 'atomic');
    held.push({ array, index, holder });
    before.push(declare(holder, kind === 'atomic' ? zero(type) : { kind, type, array, index }));
    if (kind === 'atomic') after.push(accumulate({ array, index }, read(holder)));
    return holder;
  }

  const loads = rewriteExprs(loop.body, (expr) => {
    const holder = expr.kind === 'load' && isAdjoint(expr.array) && holderOf(expr, 'load');
    return holder ? read(holder) : expr;
  });
  const body = rewriteStmts(loads, (stmt) => {
    const holder = stmt.kind === 'atomic' && holderOf(stmt, 'atomic');
    return holder ? assign(holder, op('add', read(holder), stmt.operands[0])) : stmt;
  });
  return [...before, { ...loop, body }, ...after];
}

/** The only atomics in the body must be sums into adjoints. */
export function inRegisters(body: Block, isAdjoint: (array: IrArray) => boolean): Block {
  return rewriteStmts(body, (stmt) => (stmt.kind === 'loop' ? promoteIn(stmt, isAdjoint) : stmt));
}
