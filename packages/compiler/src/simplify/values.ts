/** What is known of each variable at one point of a walk. Expressions that must be equal get one number. */
import { changedBy } from '../ir/effects.js';
import type { Expr, Stmt, Variable } from '../ir/nodes.js';
import { describeNode } from '../ir/same.js';
import { operandsOf } from '../ir/walk.js';

export interface Known {
  readonly number: number;
  /** A leaf that had this value when the variable got it. */
  readonly alias?: Expr;
}

/** How one path has changed the variables since a mark. */
export type Path = ReadonlyMap<Variable, Known>;

export class Values {
  private readonly known = new Map<Variable, Known>();
  private readonly trail: [Variable, Known][] = [];
  private readonly numbers = new Map<unknown, number>();
  private count = 0;
  /** Changes whenever memory may. */
  private epoch = 0;

  private intern(key: unknown): number {
    let number = this.numbers.get(key);
    if (number === undefined) this.numbers.set(key, (number = ++this.count));
    return number;
  }

  unknown(): Known {
    return { number: ++this.count };
  }

  numberOf(expr: Expr): number {
    if (expr.kind === 'variable') return this.get(expr.variable).number;
    let key = describeNode(expr, (thing) => this.intern(thing));
    for (const operand of operandsOf(expr)) key += ` ${this.numberOf(operand)}`;
    return this.intern(
      expr.kind === 'load' ? `${key} ${this.epoch}` : expr.kind === 'param' ? `${key} ${expr.name}` : key,
    );
  }

  noteWrites(stmt: Stmt): void {
    if (stmt.kind !== 'assign' && changedBy(stmt)) this.epoch++;
  }

  get(variable: Variable): Known {
    let known = this.known.get(variable);
    if (!known) this.known.set(variable, (known = this.unknown()));
    return known;
  }

  declare(variable: Variable, known: Known): void {
    this.known.set(variable, known);
  }

  assign(variable: Variable, known: Known): void {
    this.trail.push([variable, this.get(variable)]);
    this.known.set(variable, known);
  }

  mark(): number {
    return this.trail.length;
  }

  pathSince(mark: number): Path {
    const path = new Map<Variable, Known>();
    for (let i = mark; i < this.trail.length; i++) path.set(this.trail[i][0], this.get(this.trail[i][0]));
    return path;
  }

  /** Goes back to the mark, and on to where these paths from it meet. */
  join(mark: number, paths: readonly Path[]): void {
    while (this.trail.length > mark) this.known.set(...this.trail.pop()!);
    const changed = new Set(paths.flatMap((path) => [...path.keys()]));
    for (const variable of changed) {
      const before = this.get(variable);
      const first = paths[0].get(variable) ?? before;
      const agree = paths.every((path) => (path.get(variable) ?? before).number === first.number);
      this.assign(variable, agree ? first : this.unknown());
    }
  }
}
