/** Prepares for the filter: gives names to the values where doubles start and end, and finds how each double is used. */
import { pushTo } from '../../../format/src/maps.js';
import { allOf, conjunctsOf, declare, op, read, variable, when } from '../ir/build.js';
import type { Block, Expr, Loop, Stmt, StmtOf, Variable } from '../ir/nodes.js';
import { exprsOf, mapExprs, mapOperands, operandsOf, rewriteStmts, someExpr, visitStmts } from '../ir/walk.js';
import { isDouble, variablesIn } from './doubles.js';
import { isDecision, isEstimable } from './fast-path.js';

/** Moves the decisions in a loop's condition to the top of its body. A counted loop's bounds can go before it. */
function withPlainCondition(loop: Loop, name: (stmt: Stmt) => Block): Stmt {
  const conjuncts = conjunctsOf(loop.condition);
  const decisions = conjuncts.filter((test) => someExpr(test, isDecision));
  if (decisions.length === 0) return loop;
  const rest = conjuncts.filter((test) => !decisions.includes(test));
  const exits = decisions.flatMap((test) => name(when(op('not', test), [{ kind: 'break', label: loop.label }])));
  const condition = allOf(rest);
  return { ...loop, condition, body: [...exits, ...loop.body] };
}

/**
 * Afterwards each decision is the whole value of a `let`. Arithmetic on doubles reads no memory, and no mutable
 * variable but doubles, so it gives the same value wherever it is computed again.
 */
export function isolate(body: Block, fastMath: boolean): Block {
  function withNames(source: Stmt): Block {
    const head: Stmt[] = [];
    const name = (value: Expr): Expr => {
      head.push(declare(variable('', value.type), value));
      return read((head.at(-1) as StmtOf<'let'>).variable);
    };
    const asOperand = (operand: Expr): Expr => {
      const expr = rewrite(operand);
      const isSteady =
        expr.kind === 'variable' ? isDouble(expr) || !expr.variable.mutable : operandsOf(expr).length === 0;
      return isSteady || isEstimable(expr, fastMath) ? expr : name(expr);
    };
    const rewrite = (expr: Expr): Expr => {
      if (isDecision(expr)) return name(mapOperands(expr, asOperand));
      return mapOperands(expr, isEstimable(expr, fastMath) ? asOperand : rewrite);
    };
    const isNamed = source.kind === 'let' && !source.variable.mutable && isDecision(source.value);
    const stmt = mapExprs(source, (root) => (isNamed ? mapOperands(root, asOperand) : rewrite(root)));
    return [...head, stmt];
  }
  return rewriteStmts(body, (stmt) =>
    stmt.kind === 'loop' && !stmt.count ? withPlainCondition(stmt, withNames) : withNames(stmt),
  );
}

export class Uses {
  /** What each double is given. */
  readonly #values = new Map<Variable, Expr[]>();
  readonly #exact = new Set<Variable>();

  constructor(
    private readonly body: Block,
    private readonly fastMath: boolean,
  ) {
    const needed: Variable[] = [];
    visitStmts(body, (stmt) => {
      const target = 'variable' in stmt && isDouble(stmt.variable) ? stmt.variable : undefined;
      // What a check reports is needed only if it fails, and the fast path leaves that to the slow one.
      for (const root of stmt.kind === 'check' ? [stmt.condition] : exprsOf(stmt)) {
        if (target) pushTo(this.#values, target, root);
        const isEstimated = target ? isEstimable(root, fastMath) || operandsOf(root).length === 0 : isDecision(root);
        if (isEstimated) continue;
        needed.push(...variablesIn(root).filter(isDouble));
        // A loaded double is held as it is, but a variable that only starts as one may go on as an estimate.
        if (target && !target.mutable) needed.push(target);
      }
      if ('result' in stmt && stmt.result && isDouble(stmt.result)) needed.push(stmt.result);
    });
    for (const double of needed) this.keepExact(double);
  }

  copy(): Uses {
    const copy = new Uses(this.body, this.fastMath);
    for (const double of this.#exact) copy.keepExact(double);
    return copy;
  }

  /** Whether all its digits are needed, or it cannot be estimated. */
  isExact(double: Variable): boolean {
    return this.#exact.has(double);
  }

  keepExact(double: Variable): void {
    if (this.#exact.has(double)) return;
    this.#exact.add(double);
    for (const source of this.#sourcesOf(double)) this.keepExact(source);
  }

  /** Whether it is an estimated double that cannot be computed again elsewhere. */
  isPinned(target: Variable): boolean {
    if (!isDouble(target) || this.isExact(target)) return false;
    const reached = [target, ...this.estimatedBehind([target])];
    return reached.some((each) => each.mutable || this.#sourcesOf(each).some(({ mutable }) => mutable));
  }

  definitionOf(double: Variable): Expr | undefined {
    return double.mutable ? undefined : this.#values.get(double)?.[0];
  }

  /** The estimated doubles among these, and those that the immutable ones come from. Each is after its sources. */
  estimatedBehind(variables: Iterable<Variable>, found = new Set<Variable>()): Set<Variable> {
    for (const each of variables) {
      if (!isDouble(each) || this.isExact(each) || found.has(each)) continue;
      if (!each.mutable) this.estimatedBehind(this.#sourcesOf(each), found);
      found.add(each);
    }
    return found;
  }

  #sourcesOf(double: Variable): Variable[] {
    return (this.#values.get(double) ?? []).flatMap(variablesIn).filter(isDouble);
  }
}
