/** The first steps of padding, on every target: a loop's body without its branches, and the sums in it. */
import { allOf, conjunctsOf, declare, isConstant, isRead, op, read, variable } from '../ir/build.js';
import { carriedBy } from '../ir/loops.js';
import type { Block, Expr, Stmt, Variable } from '../ir/nodes.js';
import { sameExpr } from '../ir/same.js';
import { mapExprs, rewriteExpr, rewriteStmts } from '../ir/walk.js';
import { negated } from '../simplify/branches.js';
import { countReads } from '../simplify/shared.js';
import { type ItemAnalysis, withSafeLoads } from './item-analysis.js';
import { countedLoops } from './iterations.js';

/** A statement, and the tests under which it runs. */
export interface Guarded {
  readonly stmt: Stmt;
  readonly tests: readonly Expr[];
}

/**
 * The body without its branches, if `mayMove` takes all their tests. Its own variables become constants. An inner loop stays
 * as it is, and must assign none of them but its counter. `around` are the tests under which the body runs.
 */
export function flattened(
  body: Block,
  mayMove: (test: Expr) => boolean,
  around: readonly Expr[] = [],
): Guarded[] | undefined {
  const counters = new Set([...countedLoops(body).values()].map(({ counter }) => counter));
  const out: Guarded[] = [];
  const locals = new Map<Variable, { value: Expr; depth: number }>();
  const current = (root: Expr): Expr =>
    rewriteExpr(root, (expr) => (expr.kind === 'variable' && locals.get(expr.variable)?.value) || expr);

  function define({ name, type }: Variable, value: Expr): Expr {
    const own = variable(name, type);
    out.push({ stmt: declare(own, value), tests: [] });
    return read(own);
  }

  const visit = (block: Block, tests: readonly Expr[]): boolean =>
    block.every((source) => {
      if (source.kind === 'if') {
        const condition = withSafeLoads(current(source.condition));
        const arm = (inner: Block, test: Expr): boolean => visit(inner, [...tests, ...conjunctsOf(test)]);
        return mayMove(source.condition) && arm(source.then, condition) && arm(source.else, negated(condition));
      }
      if (source.kind === 'loop') {
        const [stmt] = rewriteStmts([source], (inner) => mapExprs(inner, current));
        out.push({ stmt, tests });
        return !carriedBy([source]).some((each) => locals.has(each));
      }
      const stmt = mapExprs(source, (root) => (tests.length > 0 ? withSafeLoads(current(root)) : current(root)));
      if (stmt.kind === 'let' && stmt.variable.mutable && !counters.has(stmt.variable)) {
        locals.set(stmt.variable, { value: define(stmt.variable, stmt.value), depth: tests.length });
      } else if (stmt.kind === 'assign' && locals.has(stmt.variable)) {
        const { value, depth } = locals.get(stmt.variable)!;
        const chosen = tests.length > depth ? op('select', allOf(tests.slice(depth)), stmt.value, value) : stmt.value;
        locals.set(stmt.variable, { value: define(stmt.variable, chosen), depth });
      } else {
        out.push({ stmt, tests: stmt.kind === 'let' ? [] : tests });
      }
      return ['let', 'assign', 'check', 'comment'].includes(stmt.kind);
    });
  if (!visit(body, around)) return undefined;

  // `straighten` names each new value of an integer sum before it assigns it.
  const reads = countReads(body);
  return out.reduce<Guarded[]>((kept, { stmt, tests }) => {
    const last = kept.at(-1)?.stmt;
    const isNamed =
      stmt.kind === 'assign' &&
      last?.kind === 'let' &&
      isRead(stmt.value, last.variable) &&
      reads.get(last.variable) === 1;
    return isNamed ? kept.with(-1, { stmt: { ...stmt, value: last.value }, tests }) : [...kept, { stmt, tests }];
  }, []);
}

/** `variable += term`, or `-=`, where all the tests hold. */
export interface Addition {
  readonly variable: Variable;
  readonly op: 'add' | 'sub';
  /** A function of the ids and the counters. */
  readonly term: Expr;
  readonly tests: readonly Expr[];
}

/** A term that is `test ? x : 0` counts as `x`, under one more test. */
export function additionOf(
  source: Guarded,
  analysis: ItemAnalysis,
  counters: readonly Variable[],
): Addition | undefined {
  const { stmt } = source;
  if (stmt.kind !== 'assign' || stmt.value.kind !== 'op') return undefined;
  const { op: name, args } = stmt.value;
  const side = args.findIndex((arg) => isRead(arg, stmt.variable));
  if (side < 0 || (name !== 'add' && (name !== 'sub' || side > 0))) return undefined;
  let term = analysis.closed(args[1 - side], counters);
  const tests = source.tests.map((test) => analysis.expand(test));
  while (term?.kind === 'op' && term.op === 'select' && term.args.slice(1).some((arg) => isConstant(arg, 0))) {
    const [condition, then, otherwise]: readonly Expr[] = term.args;
    const isThen = isConstant(otherwise, 0);
    const own = conjunctsOf(isThen ? condition : negated(condition));
    tests.push(...own.filter((test) => !tests.some((known) => sameExpr(known, test))));
    term = isThen ? then : otherwise;
  }
  return term && { variable: stmt.variable, op: name, term, tests };
}
