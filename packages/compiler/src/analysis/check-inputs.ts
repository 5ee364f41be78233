/** What decides whether a kernel's bounds checks pass. */
import type { Input } from '../../../format/src/tree/nodes.js';
import type { Block, Expr, Variable } from '../ir/nodes.js';
import { blocksOf, declaredBy, exprsOf, visitExpr } from '../ir/walk.js';

const DATA = -1;

/**
 * The scalar inputs on which the outcome of the checks depends, besides the range and the lengths of arrays and rows.
 * Gives `undefined` if it may depend on an element too.
 */
export function inputsOfBoundsChecks(body: Block, inputs: readonly Input[]): number[] | undefined {
  const sources = new Map<Variable, Set<number>>();
  /** What decides whether some jump is taken, and so, at worst, whether any statement runs. */
  const jumps = new Set<number>();
  const checks = new Set<number>();
  let hasGrown = true;

  const include = (target: Set<number>, added: Iterable<number>): void => {
    for (const each of added) if (!target.has(each)) hasGrown = !!target.add(each);
  };
  const sourcesOf = (variable: Variable): Set<number> =>
    sources.get(variable) ?? sources.set(variable, new Set()).get(variable)!;
  const inputsIn = (root: Expr): number[] => {
    const found: number[] = [];
    visitExpr(root, (expr) => {
      if (expr.kind === 'param') found.push(expr.input);
      else if (expr.kind === 'variable') found.push(...sourcesOf(expr.variable));
      else if (expr.kind === 'load' && expr.array.space !== 'constant') {
        if (inputs[expr.array.input ?? -1]?.shape !== 'rowBounds') found.push(DATA);
      }
    });
    return found;
  };
  const visit = (block: Block, control: readonly number[]): void => {
    for (const stmt of block) {
      const own = [...new Set([...control, ...exprsOf(stmt).flatMap(inputsIn)])];
      if (stmt.kind === 'let' || stmt.kind === 'assign') include(sourcesOf(stmt.variable), own);
      else if (stmt.kind === 'break' || stmt.kind === 'continue') include(jumps, own);
      else if (stmt.kind === 'check' && stmt.fault.code === 'out-of-bounds') include(checks, [...own, ...jumps]);
      else for (const result of declaredBy(stmt)) include(sourcesOf(result), [DATA]);
      for (const inner of blocksOf(stmt)) visit(inner, own);
    }
  };
  while (hasGrown) {
    hasGrown = false;
    visit(body, []);
  }
  return checks.has(DATA) ? undefined : [...checks];
}
