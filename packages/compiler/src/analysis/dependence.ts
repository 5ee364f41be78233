/**
 * Finds along which ids each value differs between the items of one thread, and so needs a copy for each. Where items take
 * different branches the whole statement is copied. Wasm's `Divergence` answers for lanes, which run it once under a mask.
 */
import { reportedValues } from '../ir/reports.js';
import type { Block, Expr, IrArray, Label, Stmt, Variable } from '../ir/nodes.js';
import { assignedIn, blocksOf, declaredBy, exprsOf, operandsOf, visitStmts } from '../ir/walk.js';

/** Bit `d` is set if items that differ in id `d` may differ. */
export type Mask = number;

export class Dependence {
  readonly #masks = new Map<Variable | Label, Mask>();
  /** The ids in which a thread's items differ. */
  readonly #all: Mask;
  readonly #isFixed: (array: IrArray) => boolean;
  #changed = true;

  constructor(block: Block, all: Mask, isFixed: (array: IrArray) => boolean) {
    this.#all = all;
    this.#isFixed = isFixed;
    while (this.#changed) {
      this.#changed = false;
      this.#visit(block);
    }
  }

  ofExpr(expr: Expr): Mask {
    if (expr.kind === 'variable') return this.#maskOf(expr.variable);
    if (expr.kind === 'builtin') {
      return expr.name === 'globalId' || expr.name === 'localId' ? (1 << expr.dimension) & this.#all : 0;
    }
    if (expr.kind === 'load' && !this.#isFixed(expr.array) && !expr.array.scratch) return this.#all;
    return operandsOf(expr).reduce((mask, operand) => mask | this.ofExpr(operand), 0);
  }

  /** Whether a thread's items all take the same way through a branch, a loop or a block. */
  isShared(stmt: Stmt): boolean {
    if (stmt.kind === 'if') return this.ofExpr(stmt.condition) === 0;
    if (stmt.kind === 'loop') return (this.ofExpr(stmt.condition) | this.#maskOf(stmt.label)) === 0;
    return stmt.kind === 'block' && this.#maskOf(stmt.label) === 0;
  }

  /** The ids for whose values a statement that is not shared must run again, whole. */
  ofStmt(stmt: Stmt): Mask {
    let mask = 0;
    visitStmts([stmt], (inner) => (mask |= this.#ownMask(inner)));
    return mask;
  }

  #ownMask(stmt: Stmt): Mask {
    // Items that agree on a check fail it together, so one of them can report it.
    if (stmt.kind === 'check')
      return reportedValues(stmt).reduce((all, value) => all | this.ofExpr(value), this.ofExpr(stmt.condition));
    if (stmt.kind === 'log' || ('array' in stmt && !stmt.array.scratch)) return this.#all;
    const own = 'variable' in stmt ? this.#maskOf(stmt.variable) : 0;
    return exprsOf(stmt).reduce((mask, expr) => mask | this.ofExpr(expr), own);
  }

  #maskOf(key: Variable | Label): Mask {
    return this.#masks.get(key) ?? 0;
  }

  #join(key: Variable | Label, mask: Mask): void {
    if ((mask & ~this.#maskOf(key)) === 0) return;
    this.#masks.set(key, mask | this.#maskOf(key));
    this.#changed = true;
  }

  #visit(block: Block): void {
    for (const stmt of block) {
      if (this.isShared(stmt)) {
        for (const inner of blocksOf(stmt)) this.#visit(inner);
        continue;
      }
      const mask = this.ofStmt(stmt);
      for (const target of [...declaredBy(stmt), ...assignedIn([stmt])]) this.#join(target, mask);
      visitStmts([stmt], (inner) => {
        if (inner.kind === 'break' || inner.kind === 'continue') this.#join(inner.label, mask);
      });
    }
  }
}
