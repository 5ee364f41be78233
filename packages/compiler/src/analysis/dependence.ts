/**
 * Along which ids each value differs between the items of one thread, and so needs a copy for each. Where items take
 * different branches the whole statement is copied.
 */
import { reportedValues } from '../ir/reports.js';
import type { Block, Expr, IrArray, Stmt } from '../ir/nodes.js';
import { exprsOf, visitStmts } from '../ir/walk.js';
import { Variation, type Scope } from './variation.js';

/** Bit `d` is set if items that differ in id `d` may differ. */
export type Mask = number;

export class Dependence extends Variation<Mask> {
  readonly #wholes = new Map<Scope<Mask>, { sweep: number; mask: Mask }>();

  /** `all` has the ids in which a thread's items differ. */
  constructor(
    block: Block,
    private readonly all: Mask,
    private readonly isFixed: (array: IrArray) => boolean,
  ) {
    super(0, (a, b) => a | b);
    this.solve(block);
  }

  /** Whether a thread's items all take the same way through a branch, a loop or a block. */
  isShared(stmt: Stmt): boolean {
    if (stmt.kind === 'if') return this.ofExpr(stmt.condition) === 0;
    return (stmt.kind === 'loop' || stmt.kind === 'block') && !this.targets.break.get(stmt.label)?.parting;
  }

  /** The ids for whose values a statement that is not shared must run again, whole. */
  ofStmt(stmt: Stmt): Mask {
    let mask = 0;
    visitStmts([stmt], (inner) => (mask = this.ofDefinition(inner, mask)));
    return mask;
  }

  protected ofNode(expr: Expr, operands: readonly Mask[]): Mask {
    if (expr.kind === 'builtin')
      return expr.name === 'globalId' || expr.name === 'localId' ? (1 << expr.dimension) & this.all : 0;
    if (expr.kind === 'load' && !this.isFixed(expr.array) && !expr.array.scratch) return this.all;
    return operands.reduce((a, b) => a | b, 0);
  }

  protected ofDefinition(stmt: Stmt, parting: Mask): Mask {
    if (stmt.kind === 'log' || ('array' in stmt && !stmt.array.scratch)) return this.all;
    // Items that agree on a check fail it together, so one of them can report it.
    const exprs = stmt.kind === 'check' ? [stmt.condition, ...reportedValues(stmt)] : exprsOf(stmt);
    const own = ('variable' in stmt && this.values.get(stmt.variable)) || 0;
    return exprs.reduce((mask, expr) => mask | this.ofExpr(expr), own | parting);
  }

  protected partingOf(scope: Scope<Mask>, found: Mask): Mask {
    if (!(found | scope.parting | this.skipping(scope))) return 0;
    // Every jump to a block asks again.
    if (this.#wholes.get(scope)?.sweep !== this.sweep)
      this.#wholes.set(scope, { sweep: this.sweep, mask: this.ofStmt(scope.stmt) });
    return this.#wholes.get(scope)!.mask;
  }
}
