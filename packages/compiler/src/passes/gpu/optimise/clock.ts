/** Tells whether an expression still has the value that it had earlier in a walk over statements. */
import type { Expr, IrArray, Stmt, Variable } from '../../../ir/nodes.js';
import { visitExpr, visitStmts } from '../../../ir/walk.js';
import type { Memory } from './context.js';

export class Clock {
  #now = 0;
  /** When other threads' writes last became visible. */
  #synchronised = 0;
  readonly #assigned = new Map<Variable, number>();
  readonly #written = new Map<IrArray, number>();

  constructor(private readonly memory: Memory) {}

  /** Records all that a statement may change. */
  pass(stmt: Stmt): void {
    const now = ++this.#now;
    visitStmts([stmt], (inner) => {
      if (inner.kind === 'assign') this.#assigned.set(inner.variable, now);
      if ('array' in inner && inner.kind !== 'loadVector') this.#written.set(inner.array, now);
      if (inner.kind === 'barrier' || inner.kind === 'vote' || inner.kind === 'atomic') this.#synchronised = now;
    });
  }

  /** When something that the expression reads last changed. */
  stamp(expr: Expr): number {
    let latest = 0;
    visitExpr(expr, (part) => {
      if (part.kind === 'variable') latest = Math.max(latest, this.#assigned.get(part.variable) ?? 0);
      if (part.kind !== 'load' || this.memory.isFixed(part.array)) return;
      latest = Math.max(latest, this.#synchronised);
      for (const [array, time] of this.#written) {
        if (this.memory.mayOverlap(array, part.array)) latest = Math.max(latest, time);
      }
    });
    return latest;
  }
}
