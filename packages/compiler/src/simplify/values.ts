/** What is known of each variable at one point of a walk. Expressions that must be equal get one number. */
import { changedBy } from '../ir/effects.js';
import type { Expr, Stmt, Variable } from '../ir/nodes.js';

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
    switch (expr.kind) {
      case 'variable':
        return this.get(expr.variable).number;
      case 'const':
        return this.intern(`${expr.type} ${Object.is(expr.value, -0) ? '-0' : expr.value}`);
      case 'param':
        return this.intern(`param ${expr.type} ${expr.input} ${expr.name}`);
      case 'inputIs':
        return this.intern(`is ${expr.input} ${expr.kinds.join()}`);
      case 'builtin':
        return this.intern(`${expr.name}.${expr.dimension}`);
      case 'length':
        return this.intern(expr.array);
      case 'load':
        return this.intern(`load ${this.intern(expr.array)} ${this.numberOf(expr.index)} ${this.epoch}`);
      default: {
        let key = `${expr.kind === 'op' ? expr.op : this.intern(expr.callee)} ${expr.type}`;
        for (const arg of expr.args) key += ` ${this.numberOf(arg)}`;
        return this.intern(key);
      }
    }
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
