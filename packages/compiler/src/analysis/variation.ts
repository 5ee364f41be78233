/**
 * Finds what varies between items that run together, and along which axes: each value, and each stretch of code that only
 * some of them take part in. This file follows values and control flow to a fixed point. A subclass says which items run
 * together, and what becomes of those that part: `Dependence`, `Uniformity` and Wasm's `Divergence`.
 */
import type { Block, Expr, IrArray, Label, Stmt, Variable } from '../ir/nodes.js';
import { declaredBy, exprsOf, isJump, operandsOf, visitExpr } from '../ir/walk.js';

/** A branch, a loop's body, a whole loop or a block: a stretch of code that some items may sit out. */
export interface Scope<T> {
  readonly stmt: Stmt;
  readonly outer?: Scope<T>;
  /** Items for which this differs part ways here. */
  readonly condition?: Expr;
  readonly start: number;
  /** The position at which those that sat out take part again. */
  end: number;
  /** How the items that sit it out differ from the rest, and the first position at which any may be doing so. */
  parting: T;
  from: number;
  /** Only some items take a jump that leads out of it. */
  isCrossed?: boolean;
}

/** Where a statement stands. One node may stand in several places. */
export interface Point<T> {
  readonly stmt: Stmt;
  readonly position: number;
  readonly scope?: Scope<T>;
}

/** `T` describes how a value varies. */
export abstract class Variation<T> {
  protected readonly values = new Map<Variable, T>();
  protected readonly points: Point<T>[] = [];
  protected readonly targets = { break: new Map<Label, Scope<T>>(), continue: new Map<Label, Scope<T>>() };
  /** Counts the sweeps. Within one, values have settled before any scope is asked who parts in it. */
  protected sweep = 0;
  readonly #scopes: Scope<T>[] = [];
  readonly #jumps: [Point<T>, target: Scope<T>][] = [];
  readonly #declaredAt = new Map<Variable, number>();
  readonly #lastRead = new Map<Variable, { end: number }>();
  #position = 0;
  #changed = true;

  /** `join` gives the narrowest description that holds for both, and its first operand itself if that one does. */
  constructor(
    protected readonly uniform: T,
    private readonly join: (a: T, b: T) => T,
  ) {}

  /** For any node but a variable. */
  protected abstract ofNode(expr: Expr, operands: readonly T[]): T;

  /** For the variables that a statement declares or assigns. `parting` is that of the items which may miss it. */
  protected abstract ofDefinition(stmt: Stmt, parting: T): T;

  /** How the items that sit out a scope differ from the rest. `found` is how its condition, or a jump to its end, varies. */
  protected abstract partingOf(scope: Scope<T>, found: T): T;

  ofExpr(expr: Expr): T {
    if (expr.kind === 'variable') return this.values.get(expr.variable) ?? this.uniform;
    return this.ofNode(
      expr,
      operandsOf(expr).map((operand) => this.ofExpr(operand)),
    );
  }

  /** Facts only ever widen, so this ends. Variables from outside the block are uniform, unless `values` has them. */
  protected solve(block: Block): void {
    this.#visit(block);
    while (this.#changed) {
      this.#changed = false;
      this.sweep++;
      for (const point of this.points) this.#define(point);
      for (const scope of this.#scopes)
        this.#part(scope, scope.condition ? this.ofExpr(scope.condition) : this.uniform, scope.start);
      for (const [point, target] of this.#jumps) this.#jump(point, target);
    }
  }

  /** For a statement that allocates or writes an array. Gives whether loads from that now vary more than they did. */
  protected widensArray(_array: IrArray, _point: Point<T>): boolean {
    return false;
  }

  /** Whether it matters to a variable that some items sat out a scope in which it is set. */
  protected isAffected(_variable: Variable, _scope: Scope<T>): boolean {
    return true;
  }

  /** Whether items may be sitting out a scope at a position in it. */
  protected covers(_scope: Scope<T>, _position: number): boolean {
    return true;
  }

  /** How the items that miss a point differ from those that reach it, by the scopes around it that `count`. */
  protected partingAt({ position, scope }: Point<T>, count: (scope: Scope<T>) => boolean): T {
    let parting = this.uniform;
    for (let around = scope; around; around = around.outer)
      if (this.covers(around, position) && count(around)) parting = this.join(parting, around.parting);
    return parting;
  }

  /** Those that skip the rest of some round of a loop. */
  protected skipping({ stmt }: Scope<T>): T {
    return stmt.kind === 'loop' ? this.targets.continue.get(stmt.label)!.parting : this.uniform;
  }

  /** Whether an item that sat out the scope may still read the variable. */
  protected isReadAfter(variable: Variable, scope: Scope<T>): boolean {
    return (this.#lastRead.get(variable)?.end ?? 0) > scope.end;
  }

  #define(point: Point<T>): void {
    const { stmt } = point;
    if ('array' in stmt && this.widensArray(stmt.array, point)) this.#changed = true;
    for (const variable of stmt.kind === 'assign' ? [stmt.variable] : declaredBy(stmt)) {
      const parting = this.partingAt(point, (scope) => this.isAffected(variable, scope));
      const [before, value] = [this.values.get(variable), this.ofDefinition(stmt, parting)];
      const after = before === undefined ? value : this.join(before, value);
      this.#changed ||= after !== before;
      this.values.set(variable, after);
    }
  }

  #part(scope: Scope<T>, found: T, position: number): void {
    const added = this.partingOf(scope, found);
    if (added === this.uniform) return;
    const [parting, from] = [this.join(scope.parting, added), Math.min(scope.from, position)];
    this.#changed ||= parting !== scope.parting || from !== scope.from;
    [scope.parting, scope.from] = [parting, from];
  }

  /** Those that take a jump wait at its target. */
  #jump(point: Point<T>, target: Scope<T>): void {
    const parting = this.partingAt(point, ({ start }) => start > target.start);
    if (parting === this.uniform) return;
    for (let scope = point.scope!; scope !== target; scope = scope.outer!) {
      this.#changed ||= !scope.isCrossed;
      scope.isCrossed = true;
    }
    this.#part(target, parting, point.position);
  }

  #visit(block: Block, scope?: Scope<T>, loops: readonly Scope<T>[] = []): void {
    for (const stmt of block) {
      const point = { stmt, position: ++this.#position, scope };
      this.points.push(point);
      for (const variable of declaredBy(stmt)) this.#declaredAt.set(variable, point.position);
      if (stmt.kind !== 'loop') this.#noteReads(stmt, loops);
      if (stmt.kind === 'if') {
        for (const arm of [stmt.then, stmt.else])
          this.#enter(stmt, scope, stmt.condition, (inner) => this.#visit(arm, inner, loops));
      } else if (stmt.kind === 'block') {
        this.#enter(stmt, scope, undefined, (inner) => {
          this.targets.break.set(stmt.label, inner);
          this.#visit(stmt.body, inner, loops);
        });
      } else if (stmt.kind === 'loop') {
        this.#enter(stmt, scope, stmt.condition, (loop) => {
          const inside = [...loops, loop];
          this.targets.break.set(stmt.label, loop);
          this.#noteReads(stmt, inside);
          this.#enter(stmt, loop, undefined, (round) => {
            this.targets.continue.set(stmt.label, round);
            this.#visit(stmt.body, round, inside);
          });
          this.#visit(stmt.update, loop, inside);
        });
      } else if (isJump(stmt)) {
        const target = this.targets[stmt.kind].get(stmt.label);
        if (target) this.#jumps.push([point, target]);
      }
    }
  }

  #enter(stmt: Stmt, outer: Scope<T> | undefined, condition: Expr | undefined, visit: (scope: Scope<T>) => void): void {
    const start = ++this.#position;
    const scope = { stmt, outer, condition, start, end: Infinity, parting: this.uniform, from: Infinity };
    this.#scopes.push(scope);
    visit(scope);
    scope.end = ++this.#position;
  }

  /** A read inside a loop that the variable outlives may happen again until that loop ends. */
  #noteReads(stmt: Stmt, loops: readonly Scope<T>[]): void {
    for (const root of exprsOf(stmt)) {
      visitExpr(root, (expr) => {
        if (expr.kind !== 'variable') return;
        const declaredAt = this.#declaredAt.get(expr.variable) ?? 0;
        this.#lastRead.set(expr.variable, loops.find(({ start }) => start > declaredAt) ?? { end: this.#position });
      });
    }
  }
}
