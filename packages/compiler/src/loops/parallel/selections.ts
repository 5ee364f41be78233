/** Finds the variables that take their values from one iteration: the best by some measure, the first or the last. */
import { AffineAnalysis } from '../../analysis/affine.js';
import { allOf, assign, conjunctsOf, declare, isRead, op, read, variable, when } from '../../ir/build.js';
import { MIRRORED, NEGATED, type Ordering } from '../../ir/comparisons.js';
import { carriedBy, definedIn } from '../../ir/loops.js';
import type { Block, Expr, Stmt, StmtOf, Variable } from '../../ir/nodes.js';
import { sameExpr } from '../../ir/same.js';
import { isFloat } from '../../ir/types.js';
import { assignedIn, mapBlocks, rewriteExpr, rewriteStmts, someExpr, usesVariable, visitStmts } from '../../ir/walk.js';
import { negated } from '../../simplify/branches.js';
import { fold } from '../../simplify/fold.js';
import { countReads } from '../../simplify/shared.js';
import type { Memory } from '../context.js';
import { withSafeLoads } from '../item-analysis.js';
import { type Carrying, onlyTests, type Selection } from './carrying.js';
import { blockWith } from './independence.js';

const uses = (expr: Expr, target: Variable): boolean => usesVariable(expr, (used) => used === target);

/** Spells `best = better ? x : best; at = better ? k : at` as one `if`, with the comparison as its condition. */
export function withBranches(block: Block, targets: readonly Variable[]): Block {
  const out: Stmt[] = [];
  const made = new Set<Stmt>();
  for (const source of block) {
    const value = source.kind === 'assign' && targets.includes(source.variable) && source.value;
    const kept =
      value && value.kind === 'op' && value.op === 'select'
        ? value.args.findLastIndex((arg) => isRead(arg, source.variable))
        : 0;
    if (!value || value.kind !== 'op' || kept <= 0) {
      out.push(mapBlocks(source, (inner) => withBranches(inner, targets)));
      continue;
    }
    const condition = kept === 2 ? value.args[0] : negated(value.args[0]);
    const last = out.at(-1);
    const joins =
      last?.kind === 'if' &&
      made.has(last) &&
      sameExpr(last.condition, condition) &&
      !usesVariable(condition, (used) => assignedIn(last.then).has(used));
    if (joins) out.pop();
    out.push(when(condition, [...(joins ? last.then : []), assign(source.variable, value.args[3 - kept])]));
    made.add(out.at(-1)!);
  }
  const reads = countReads(out);
  return out.flatMap((stmt, i): Stmt | Block => {
    const isTest = (held: Stmt | undefined, user: Stmt | undefined): held is StmtOf<'let'> =>
      held?.kind === 'let' &&
      user?.kind === 'if' &&
      reads.get(held.variable) === 1 &&
      uses(user.condition, held.variable);
    const previous = out[i - 1];
    if (isTest(stmt, out[i + 1]) && stmt.variable.type === 'bool') return [];
    if (stmt.kind !== 'if' || !isTest(previous, stmt) || previous.variable.type !== 'bool') return stmt;
    const condition = rewriteExpr(stmt.condition, (expr) =>
      isRead(expr, previous.variable) ? previous.value : fold(expr),
    );
    return { ...stmt, condition };
  });
}

/** A test of a candidate against the best so far, as `candidate order held`. */
interface Comparison {
  readonly order: Ordering;
  readonly candidate: Expr;
  readonly held: Expr;
  /** The source tested the opposite, which differs where an operand is NaN. */
  readonly isNegated: boolean;
}

function comparisonIn(test: Expr, key: Variable): Comparison | undefined {
  const isNegated = test.kind === 'op' && test.op === 'not';
  const plain = isNegated ? test.args[0] : test;
  if (plain.kind !== 'op' || !MIRRORED[plain.op] || plain.args.every((arg) => uses(arg, key))) return undefined;
  const isMirrored = uses(plain.args[0], key);
  const [candidate, held] = isMirrored ? plain.args.toReversed() : plain.args;
  const order = (isMirrored ? MIRRORED[plain.op] : plain.op) as Ordering;
  return { order: isNegated ? NEGATED[order] : order, candidate, held, isNegated };
}

/** The one `if` that reads a variable, and the one block in it that makes the selection. */
interface Site {
  readonly choice: StmtOf<'if'>;
  /** The conjuncts of its condition that read the variable, and the rest. */
  readonly tests: readonly Expr[];
  readonly others: readonly Expr[];
  readonly setter: StmtOf<'assign'>;
  readonly followers: readonly Variable[];
}

function siteOf(body: Block, key: Variable): Site | undefined {
  const choices: StmtOf<'if'>[] = [];
  const setters: StmtOf<'assign'>[] = [];
  visitStmts(body, (stmt) => {
    if (stmt.kind === 'if' && uses(stmt.condition, key)) choices.push(stmt);
    if (stmt.kind === 'assign') setters.push(stmt);
  });
  const [choice] = choices;
  if (choices.length !== 1 || choice.else.length > 0 || !onlyTests(choice.then)) return undefined;
  const [reads, carried, variables] = [countReads(body), carriedBy(body), carriedBy(choice.then)];
  const followers = variables.filter((each) => each !== key);
  const isOnlyUse = reads.get(key) === countReads([when(choice.condition, [])]).get(key);
  if (!isOnlyUse || !variables.includes(key) || followers.some((each) => reads.has(each) || !carried.includes(each)))
    return undefined;

  const own = setters.filter((stmt) => variables.includes(stmt.variable));
  const setter = own.find((stmt) => stmt.variable === key)!;
  const block = blockWith(setter, choice.then);
  const isAtOnce = block?.every(({ kind }) => ['let', 'assign', 'check', 'comment'].includes(kind));
  if (!isAtOnce || own.length !== variables.length || !own.every((stmt) => block!.includes(stmt))) return undefined;
  const conjuncts = conjunctsOf(choice.condition);
  const tests = conjuncts.filter((each) => uses(each, key));
  return { choice, tests, others: conjuncts.filter((each) => !tests.includes(each)), setter, followers };
}

/** Makes a selection of a variable that decides whether the loop assigns it, and of those that are assigned with it. */
export function takeSelection(carrying: Carrying, key: Variable, memory: Memory): boolean {
  const { loop } = carrying;
  const [affine, defined] = [new AffineAnalysis([loop], memory.isFixed), definedIn([loop])];
  defined.delete(key);
  const isOfKeyAlone = (root: Expr): boolean => memory.isInvariant(root, defined);
  // The checks of `x[at]` hold if they do for its first value, and for each that it is given.
  const checks = loop.body.flatMap((stmt) =>
    stmt.kind === 'check' && uses(stmt.condition, key) && isOfKeyAlone(stmt.condition) ? stmt : [],
  );
  const body = loop.body.filter((stmt) => !checks.some((check) => check === stmt));
  const site = siteOf(body, key);
  if (!site) return false;
  const { choice, tests, others, setter, followers } = site;
  const afterwards = (root: Expr): Expr => rewriteExpr(root, (expr) => (isRead(expr, key) ? setter.value : fold(expr)));

  function take(selection: Selection, test: Expr, before: Block, beside: Block): boolean {
    const doubts = (valueOf: (test: Expr) => Expr): Block =>
      checks.map(({ condition }) => carrying.doubtIf(op('not', withSafeLoads(valueOf(condition)))));
    carrying.before.push(...doubts((test) => test));
    const marked = rewriteStmts(choice.then, (stmt) =>
      stmt === setter ? [...doubts(afterwards), ...beside, stmt] : stmt,
    );
    const replacement = [...before, when(allOf([...others, test]), carrying.speculative(marked))];
    carrying.body = rewriteStmts(body, (stmt) => (stmt === choice ? replacement : stmt));
    carrying.selections.push(selection);
    return true;
  }

  const comparison = tests.length === 1 ? comparisonIn(tests[0], key) : undefined;
  if (comparison && isOfKeyAlone(comparison.held)) {
    const { order, candidate, held, isNegated } = comparison;
    if (affine.keyOf(afterwards(held)) === affine.keyOf(candidate)) {
      // In `if (x[k] > x[at]) at = k` the measure has no variable of its own.
      const measure = isRead(held, key) ? key : variable('best', held.type, true);
      if (measure !== key) carrying.before.push(declare(measure, withSafeLoads(held)));
      const isNaN = op('or', op('isNaN', candidate), op('isNaN', read(measure)));
      return take(
        {
          variables: [...new Set([measure, key, ...followers])],
          prefers: order === 'lt' || order === 'le' ? 'lt' : 'gt',
          tie: order === 'lt' || order === 'gt' ? 'first' : 'last',
        },
        op(order, candidate, read(measure)),
        isNegated && isFloat(held.type) ? [carrying.doubtIf(isNaN)] : [],
        measure === key ? [] : [assign(measure, candidate)],
      );
    }
  }

  // As in `if (at < 0 && …) at = k`, the first assignment must end them.
  const isOpen = allOf(tests);
  const staysOpen = afterwards(isOpen);
  if (!isOfKeyAlone(isOpen) || someExpr(isOpen, ({ kind }) => kind === 'load')) return false;
  const beside = staysOpen.kind === 'const' && !staysOpen.value ? [] : [carrying.doubtIf(staysOpen)];
  return take({ variables: [key, ...followers], tie: 'first' }, isOpen, [], beside);
}
