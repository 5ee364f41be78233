/**
 * Divergence analysis for SIMD lanes: where the items of a gang take different branches, and the shape of each value.
 *
 * A shape describes only the items that are taking part. So the counter of a loop that items leave one
 * by one stays a scalar, unless those that have left read it afterwards.
 */
import type { Block, BuiltinName, Dimension, Expr, Label, Stmt, Variable } from '../../../ir/nodes.js';
import type { Spread } from './gang-shape.js';
import { Scopes, type Definition, type Scope } from './scopes.js';
import {
  isUniform,
  join,
  sameShape,
  shapeOfFunction,
  shapeOfLoad,
  shapeOfOperation,
  UNIFORM,
  VARYING,
  type Shape,
  type Shaped,
} from './shapes.js';

export class Divergence {
  readonly #spread: Spread;
  readonly #own: Shape;
  readonly #scopes: Scopes;
  readonly #shapes: Map<Variable, Shape>;
  readonly #waiting = new Set<Scope>();
  readonly #crossed = new Set<Scope>();
  readonly #blending = new Set<Stmt>();

  /** Variables from outside the block are uniform, apart from those in `given`. */
  constructor(block: Block, spread: Spread, given: Iterable<[Variable, Shape]> = []) {
    this.#spread = spread;
    this.#own = spread.across === undefined ? UNIFORM : VARYING;
    this.#shapes = new Map(given);
    this.#scopes = new Scopes(spread.across === undefined ? [] : block);
    while (this.#refine());
  }

  shapeOfVariable(variable: Variable): Shape {
    return this.#shapes.get(variable) ?? UNIFORM;
  }

  shapeOf(expr: Expr): Shape {
    switch (expr.kind) {
      case 'variable':
        return this.shapeOfVariable(expr.variable);
      case 'builtin':
        return shapeOfBuiltin(expr.name, expr.dimension, this.#spread);
      case 'load':
        return shapeOfLoad(expr.array, this.#shaped(expr.index), this.#own);
      case 'op':
        return shapeOfOperation(expr.op, expr.type, this.#operands(expr.args));
      case 'call': {
        const shape = shapeOfFunction(this.#operands(expr.args));
        return isUniform(shape) ? shape : VARYING;
      }
      default:
        return UNIFORM;
    }
  }

  /** Whether some items may wait at a label's target while others run on. */
  waitsAt(kind: 'break' | 'continue', label: Label): boolean {
    const scope = this.#scopes.targets[kind].get(label);
    return scope !== undefined && this.#waiting.has(scope);
  }

  /** Whether fewer items may take part in a later round of a loop than in the first. */
  hasDivergentExit(loop: Label): boolean {
    const scope = this.#scopes.targets.break.get(loop);
    return scope !== undefined && (this.#waiting.has(scope) || this.#crossed.has(scope));
  }

  /** Whether an assignment must keep the old value for the items that are waiting. */
  blends(assignment: Stmt): boolean {
    return this.#blending.has(assignment);
  }

  #shaped(expr: Expr): Shaped {
    return { shape: this.shapeOf(expr), constant: expr.kind === 'const' ? expr.value : undefined };
  }

  #operands(args: readonly Expr[]): Shaped[] {
    return args.map((arg) => this.#shaped(arg));
  }

  /** Facts only ever widen, so this reaches a fixed point. Returns whether anything changed. */
  #refine(): boolean {
    const waiting = this.#waiting;
    const known = waiting.size;
    const widened = this.#scopes.definitions.filter((definition) => this.#define(definition));
    for (const scope of this.#scopes.all) {
      if (scope.condition && !isUniform(this.shapeOf(scope.condition))) waiting.add(scope);
    }
    for (const { target, crossed } of this.#scopes.jumps) {
      if (!crossed.some((scope) => waiting.has(scope))) continue;
      waiting.add(target);
      for (const scope of crossed) this.#crossed.add(scope);
    }
    return widened.length > 0 || waiting.size > known;
  }

  #define({ stmt, variable, within }: Definition): boolean {
    if (within.some((scope) => this.#waiting.has(scope) && this.#scopes.isReadAfter(variable, scope))) {
      this.#blending.add(stmt);
    }
    const follows = (stmt.kind === 'let' || stmt.kind === 'assign') && !this.blends(stmt);
    const value = follows ? this.shapeOf(stmt.value) : this.#own;
    const before = this.#shapes.get(variable);
    const shape = before ? join(before, value) : value;
    this.#shapes.set(variable, shape);
    return !before || !sameShape(before, shape);
  }
}

export function shapeOfBuiltin(name: BuiltinName, dimension: Dimension, spread: Spread): Shape {
  if (name !== spread.id) return UNIFORM;
  return { stride: dimension === spread.across ? 1 : 0, byRow: dimension === spread.down };
}
