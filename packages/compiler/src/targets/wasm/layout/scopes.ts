/** Flattens a block into the facts from which divergence follows: its scopes, jumps and definitions. */
import type { Block, Expr, Label, Stmt, Variable } from '../../../ir/nodes.js';
import { declaredBy, exprsOf, visitExpr } from '../../../ir/walk.js';
import { roleOf } from './loop-roles.js';

/** A branch, a loop's body, a whole loop or a block: a stretch of code that some items may sit out. */
export interface Scope {
  /** Items for which this differs part ways here. */
  readonly condition?: Expr;
  /** The position at which those that sat out take part again. */
  end: number;
}

export interface Jump {
  readonly target: Scope;
  readonly crossed: readonly Scope[];
}

export interface Definition {
  readonly stmt: Stmt;
  readonly variable: Variable;
  /** The scopes around the statement. */
  readonly within: readonly Scope[];
}

export class Scopes {
  readonly all: Scope[] = [];
  readonly jumps: Jump[] = [];
  readonly definitions: Definition[] = [];
  readonly targets = { break: new Map<Label, Scope>(), continue: new Map<Label, Scope>() };
  readonly #declaredAt = new Map<Variable, number>();
  readonly #lastRead = new Map<Variable, { end: number }>();
  readonly #loops: { start: number; end: number }[] = [];
  #open: readonly Scope[] = [];
  #position = 0;

  constructor(block: Block) {
    this.#visit(block);
  }

  /** Whether an item that sat out the scope may still read the variable. */
  isReadAfter(variable: Variable, scope: Scope): boolean {
    return (this.#lastRead.get(variable)?.end ?? 0) > scope.end;
  }

  #visit(block: Block): void {
    for (const stmt of block) {
      this.#position++;
      if (stmt.kind === 'loop') this.#visitLoop(stmt);
      else this.#visitOther(stmt);
    }
  }

  #visitOther(stmt: Stmt): void {
    this.#noteReads(stmt);
    for (const variable of declaredBy(stmt)) {
      this.#declaredAt.set(variable, this.#position);
      this.definitions.push({ stmt, variable, within: [] });
    }
    if (stmt.kind === 'assign') {
      this.definitions.push({ stmt, variable: stmt.variable, within: this.#open });
    } else if (stmt.kind === 'if') {
      this.#enter(stmt.condition, () => this.#visit(stmt.then));
      this.#enter(stmt.condition, () => this.#visit(stmt.else));
    } else if (stmt.kind === 'block') {
      this.#enterTarget('break', stmt.label, undefined, () => this.#visit(stmt.body));
    } else if (stmt.kind === 'break' || stmt.kind === 'continue') {
      const target = this.targets[stmt.kind].get(stmt.label);
      if (target) this.jumps.push({ target, crossed: this.#open.slice(this.#open.indexOf(target) + 1) });
    }
  }

  #visitLoop(stmt: Extract<Stmt, { kind: 'loop' }>): void {
    const loop = { start: this.#position, end: Infinity };
    this.#enterTarget('break', stmt.label, roleOf(stmt.label) === 'agreed' ? undefined : stmt.condition, () => {
      this.#loops.push(loop);
      this.#noteReads(stmt);
      this.#enterTarget('continue', stmt.label, undefined, () => this.#visit(stmt.body));
      this.#visit(stmt.update);
      this.#loops.pop();
      loop.end = ++this.#position;
    });
  }

  #enterTarget(kind: 'break' | 'continue', label: Label, condition: Expr | undefined, visit: () => void): void {
    this.#enter(condition, (scope) => {
      this.targets[kind].set(label, scope);
      visit();
    });
  }

  #enter(condition: Expr | undefined, visit: (scope: Scope) => void): void {
    const outer = this.#open;
    const scope = { condition, end: Infinity };
    this.all.push(scope);
    this.#open = [...outer, scope];
    visit(scope);
    this.#open = outer;
    scope.end = ++this.#position;
  }

  /** A read inside a loop that the variable outlives may happen again until that loop ends. */
  #noteReads(stmt: Stmt): void {
    for (const root of exprsOf(stmt)) {
      visitExpr(root, (expr) => {
        if (expr.kind !== 'variable') return;
        const declaredAt = this.#declaredAt.get(expr.variable) ?? 0;
        const loop = this.#loops.find(({ start }) => start > declaredAt);
        this.#lastRead.set(expr.variable, loop ?? { end: this.#position });
      });
    }
  }
}
