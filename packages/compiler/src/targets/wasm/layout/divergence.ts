/**
 * Where the items of a gang take different branches, under masks, and the shape of each value.
 *
 * A shape describes only the items that are taking part. So the counter of a loop that items leave one
 * by one stays a scalar, unless those that have left read it afterwards.
 */
import { Variation, type Point, type Scope } from '../../../analysis/variation.js';
import type { Block, BuiltinName, Dimension, Expr, IrArray, Label, Stmt, Variable } from '../../../ir/nodes.js';
import { operandsOf } from '../../../ir/walk.js';
import type { Spread } from './gang-shape.js';
import { roleOf } from './loop-roles.js';
import { isUniform, join, shapeOfFunction, shapeOfOperation, UNIFORM, VARYING, type Shape } from './shapes.js';

export class Divergence extends Variation<Shape> {
  readonly #spread: Spread;
  readonly #own: Shape;
  /** Of the arrays that the block allocates: the position of that, and those whose contents differ between items. */
  readonly #allocatedAt = new Map<IrArray, number>();
  readonly #differing = new Set<IrArray>();
  readonly #blending = new Set<Stmt>();

  /** Variables from outside the block are uniform, apart from those in `given`. */
  constructor(block: Block, spread: Spread, given: Iterable<[Variable, Shape]> = []) {
    super(UNIFORM, join);
    this.#spread = spread;
    this.#own = spread.across === undefined ? UNIFORM : VARYING;
    for (const [variable, shape] of given) this.values.set(variable, shape);
    if (spread.across !== undefined) this.solve(block);
  }

  shapeOfVariable(variable: Variable): Shape {
    return this.values.get(variable) ?? UNIFORM;
  }

  /** Whether each lane has its own copy. Where lanes share an item, they share the arrays that it already has. */
  isOwn(array: IrArray): boolean {
    if (this.#allocatedAt.has(array)) return this.#differing.has(array);
    return this.#spread.id !== 'subgroupLane' && array.space === 'private';
  }

  /** Whether some items may wait at a label's target while others run on. */
  waitsAt(kind: 'break' | 'continue', label: Label): boolean {
    return !isUniform(this.targets[kind].get(label)?.parting ?? UNIFORM);
  }

  /** Whether fewer items may take part in a later round of a loop than in the first. */
  hasDivergentExit(loop: Label): boolean {
    return this.waitsAt('break', loop) || this.targets.break.get(loop)?.isCrossed === true;
  }

  /** Whether an assignment must keep the old value for the items that are waiting. */
  blends(assignment: Stmt): boolean {
    return this.#blending.has(assignment);
  }

  /** The statements that only some items may take part in. */
  maskedStatements(): Set<Stmt> {
    return new Set(this.points.flatMap((point) => (isUniform(this.partingAt(point, () => true)) ? [] : point.stmt)));
  }

  protected ofNode(expr: Expr, shapes: readonly Shape[]): Shape {
    if (expr.kind === 'builtin') return shapeOfBuiltin(expr.name, expr.dimension, this.#spread);
    const operands = operandsOf(expr).map((operand, i) => ({
      shape: shapes[i],
      constant: operand.kind === 'const' ? operand.value : undefined,
    }));
    if (expr.kind === 'load') {
      // Rows share a panel.
      const holder = expr.array.scratch ? { ...this.#own, byRow: false } : this.#own;
      return join(shapeOfFunction(operands), this.isOwn(expr.array) ? holder : UNIFORM);
    }
    if (expr.kind === 'op') return shapeOfOperation(expr.op, expr.type, operands);
    return isUniform(shapeOfFunction(operands)) ? UNIFORM : VARYING;
  }

  protected ofDefinition(stmt: Stmt, parting: Shape): Shape {
    if (!isUniform(parting)) this.#blending.add(stmt);
    if (stmt.kind === 'subgroup' && stmt.op !== 'shuffleXor') return UNIFORM;
    return (stmt.kind === 'let' || stmt.kind === 'assign') && !this.blends(stmt) ? this.ofExpr(stmt.value) : this.#own;
  }

  /** One copy serves for as long as all items store the same. */
  protected override widensArray(array: IrArray, point: Point<Shape>): boolean {
    const { stmt, position } = point;
    if (stmt.kind === 'allocate' && !this.#allocatedAt.has(array)) this.#allocatedAt.set(array, position);
    const since = this.#allocatedAt.get(array);
    if (since === undefined || this.#differing.has(array)) return false;
    const isAlike =
      stmt.kind === 'store'
        ? [this.ofExpr(stmt.index), this.ofExpr(stmt.value), this.partingAt(point, ({ start }) => start > since)].every(
            isUniform,
          )
        : stmt.kind === 'allocate' && !array.scratch;
    if (!isAlike) this.#differing.add(array);
    return !isAlike;
  }

  protected partingOf({ stmt, condition }: Scope<Shape>, found: Shape): Shape {
    const isAgreed = condition && stmt.kind === 'loop' && roleOf(stmt.label) === 'agreed';
    return isAgreed || isUniform(found) ? UNIFORM : VARYING;
  }

  protected override isAffected(variable: Variable, scope: Scope<Shape>): boolean {
    return this.isReadAfter(variable, scope);
  }
}

export function shapeOfBuiltin(name: BuiltinName, dimension: Dimension, spread: Spread): Shape {
  if (name !== spread.id) return UNIFORM;
  return { stride: dimension === spread.across ? 1 : 0, byRow: dimension === spread.down };
}
