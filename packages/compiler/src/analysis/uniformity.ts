/**
 * What is the same for every item of a group. It is no bolder than WGSL's analysis, so a barrier that it finds in uniform
 * control flow compiles. A variable is uniform everywhere or nowhere.
 */
import type { Block, BuiltinName, Expr, Stmt } from '../ir/nodes.js';
import { Variation, type Scope } from './variation.js';

const PER_ITEM: ReadonlySet<BuiltinName> = new Set<BuiltinName>(['globalId', 'localId', 'threadIndex', 'subgroupLane']);

function differsByItem(expr: Expr): boolean {
  return expr.kind === 'load' ? expr.array.space !== 'constant' : expr.kind === 'builtin' && PER_ITEM.has(expr.name);
}

/** A value is described by whether it varies. */
export class Uniformity extends Variation<boolean> {
  readonly #reachedByAll = new Map<Stmt, boolean>();

  constructor(
    body: Block,
    private readonly isSource: (expr: Expr) => boolean,
  ) {
    super(false, (a, b) => a || b);
    this.solve(body);
    for (const point of this.points)
      this.#reachedByAll.set(
        point.stmt,
        this.#reachedByAll.get(point.stmt) !== false && !this.partingAt(point, Boolean),
      );
  }

  isUniform(expr: Expr): boolean {
    return !this.ofExpr(expr);
  }

  /** Whether all items of a group reach this statement of the analysed body together, or none does. */
  isUniformControl(stmt: Stmt): boolean {
    return this.#reachedByAll.get(stmt) ?? false;
  }

  protected ofNode(expr: Expr, operands: readonly boolean[]): boolean {
    return this.isSource(expr) || operands.includes(true);
  }

  override ofExpr(expr: Expr): boolean {
    return expr.kind === 'variable' && this.isSource(expr) ? true : super.ofExpr(expr);
  }

  protected ofDefinition(stmt: Stmt, parting: boolean): boolean {
    return parting || (stmt.kind === 'let' || stmt.kind === 'assign' ? this.ofExpr(stmt.value) : stmt.kind !== 'vote');
  }

  /** After any jump that only some items take, WGSL counts all rounds of the loops around it as divergent. */
  protected partingOf(scope: Scope<boolean>, found: boolean): boolean {
    return found || (scope.stmt.kind === 'loop' && (scope.parting || !!scope.isCrossed || this.skipping(scope)));
  }

  protected override covers({ from }: Scope<boolean>, position: number): boolean {
    return position >= from;
  }
}

/** Given other sources, it finds what does not depend on those, by data or by control. */
export function analyseUniformity(body: Block, isSource = differsByItem): Uniformity {
  return new Uniformity(body, isSource);
}
