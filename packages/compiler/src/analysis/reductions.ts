/** Finds the variables that a loop only combines values into, as in `sum += x` or `least = Math.min(least, x)`. */
import { isRead } from '../ir/build.js';
import { carriedBy, hasLoops } from '../ir/loops.js';
import type { Block, Expr, Loop, Op, Stmt, Variable } from '../ir/nodes.js';
import { isFloat } from '../ir/types.js';
import { blocksOf, exprsOf, someExpr, someStmt, usesVariable, visitStmts } from '../ir/walk.js';

const OPERATIONS = ['add', 'mul', 'min', 'max', 'and', 'or', 'xor'] as const;
export type ReducingOperation = (typeof OPERATIONS)[number];

/** An operation that combines the running value, its operand number `side`, with another. */
export interface Combination {
  readonly node: Op;
  readonly side: number;
}

export interface Reduction {
  readonly variable: Variable;
  /** A subtraction counts as an addition. */
  readonly op: ReducingOperation;
  readonly combinations: readonly Combination[];
  /** The loop also uses the running value, as a prefix sum does. What it combines never depends on that. */
  readonly isObserved: boolean;
  /** The running value passes through another type, as in `sum = Math.fround(sum + x)` on doubles. */
  readonly isConverted: boolean;
}

/** How an expression derives from a running value. */
export interface Derivation {
  readonly combinations: readonly Combination[];
  /** The reads of the running value, and the operands that are not on the way from one. */
  readonly sources: readonly Expr[];
  readonly others: readonly Expr[];
}

const operationOf = ({ node }: Combination): string => (node.op === 'sub' ? 'add' : node.op);

/** Gives nothing unless the expression is the running value, combined with others. It may choose between two such. */
export function derivationOf(expr: Expr, isRunning: (expr: Expr) => boolean): Derivation | undefined {
  if (isRunning(expr)) return { combinations: [], sources: [expr], others: [] };
  if (expr.kind !== 'op') return undefined;
  const { op, args } = expr;
  if (op === 'convert')
    return isFloat(expr.type) && isFloat(args[0].type) ? derivationOf(args[0], isRunning) : undefined;
  if (op === 'select') {
    const [a, b] = args.slice(1).map((arg) => derivationOf(arg, isRunning));
    if (!a || !b) return undefined;
    return {
      combinations: [...a.combinations, ...b.combinations],
      sources: [...a.sources, ...b.sources],
      others: [args[0], ...a.others, ...b.others],
    };
  }
  if (op !== 'sub' && !OPERATIONS.some((each) => each === op)) return undefined;
  for (const side of op === 'sub' ? [0] : [0, 1]) {
    const inner = derivationOf(args[side], isRunning);
    if (!inner) continue;
    const combinations = [...inner.combinations, { node: expr, side }];
    return { combinations, sources: inner.sources, others: [...inner.others, args[1 - side]] };
  }
  return undefined;
}

/** The variables whose values follow from this one's, itself included. */
export function dependentsOf(variable: Variable, block: Block): Set<Variable> {
  const dependents = new Set([variable]);
  for (let known = 0; known < dependents.size;) {
    known = dependents.size;
    visitStmts(block, (stmt) => {
      if ((stmt.kind === 'let' || stmt.kind === 'assign') && readsAny(stmt.value, dependents))
        dependents.add(stmt.variable);
    });
  }
  return dependents;
}

export function readsAny(root: Expr, variables: ReadonlySet<Variable>): boolean {
  return usesVariable(root, (used) => variables.has(used));
}

function reductionOf(variable: Variable, loop: Loop): Reduction | undefined {
  const updates = new Map<Stmt, Derivation>();
  /** The variable, and the constants that hold its running value on the way to an assignment. */
  const holders = new Set([variable]);
  /** The constants that derive from the variable, until an inner loop may have moved it on. */
  const open = new Map<Variable, { stmt: Stmt; derivation: Derivation }>();
  const isRunning = (expr: Expr): boolean =>
    isRead(expr, variable) || (expr.kind === 'variable' && open.has(expr.variable));

  function accept(stmt: Stmt, derivation: Derivation): void {
    updates.set(stmt, derivation);
    for (const source of derivation.sources) {
      if (source.kind !== 'variable' || holders.has(source.variable)) continue;
      holders.add(source.variable);
      accept(open.get(source.variable)!.stmt, open.get(source.variable)!.derivation);
    }
  }

  const onlyUpdates = (block: Block): boolean =>
    block.every((stmt) => {
      const derivation = (stmt.kind === 'let' || stmt.kind === 'assign') && derivationOf(stmt.value, isRunning);
      if (derivation && stmt.kind === 'let' && !stmt.variable.mutable) open.set(stmt.variable, { stmt, derivation });
      if (stmt.kind === 'assign' && stmt.variable === variable) {
        if (!derivation) return false;
        accept(stmt, derivation);
      }
      if (hasLoops([stmt])) open.clear();
      return blocksOf(stmt).every(onlyUpdates);
    });
  if (!onlyUpdates([...loop.body, ...loop.update])) return undefined;

  const combinations = [...updates.values()].flatMap((derivation) => derivation.combinations);
  const op = OPERATIONS.find((each) => combinations.every((combination) => operationOf(combination) === each));
  const dependents = dependentsOf(variable, [loop]);
  const feedsBack = [...updates.values()].some(({ others }) => others.some((other) => readsAny(other, dependents)));
  if (!op || combinations.length === 0 || feedsBack) return undefined;
  const isObserved = someStmt(
    [loop],
    (stmt) => !updates.has(stmt) && exprsOf(stmt).some((root) => readsAny(root, holders)),
  );
  const converts = (expr: Expr): boolean => expr.type !== variable.type && readsAny(expr, holders);
  const isConverted = [...updates.keys()].some((stmt) => exprsOf(stmt).some((root) => someExpr(root, converts)));
  return { variable, op, combinations, isObserved, isConverted };
}

/** The reductions among the values that a loop carries, or among `candidates`. */
export function reductionsOf(loop: Loop, candidates: readonly Variable[] = carriedBy(loop.body)): Reduction[] {
  return candidates.flatMap((variable) => reductionOf(variable, loop) ?? []);
}

/** Whether the loop only adds to each of these, and reads none of them for anything else. */
export function areSums(loop: Loop, carried: readonly Variable[]): boolean {
  const sums = reductionsOf(loop, carried).filter(({ op, isObserved }) => op === 'add' && !isObserved);
  return sums.length === carried.length;
}

/** Whether the iterations may make their contributions in any order. Sums of doubles keep JavaScript's. */
export function isReorderable({ variable: { type }, op, isObserved, isConverted }: Reduction): boolean {
  if (isObserved || isConverted) return false;
  if (op === 'add') return type !== 'f64' && type !== 'i64';
  return op !== 'mul' || type === 'i32' || type === 'u32';
}
