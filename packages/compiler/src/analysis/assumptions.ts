/**
 * Some spellings are a plain counted loop only given a fact: `k !== n` needs `k <= n` at the start, and the walk over a
 * `subarray` needs its ends inside the array. This makes a second kernel that takes such facts for granted. A dispatch
 * that proves them all runs that one, and any other runs the first.
 */
import { evaluateFormulas } from '../../../format/src/formula.js';
import { getOrAdd } from '../../../format/src/maps.js';
import { constant, convert, countUp, int, isConstant, named, op, TRUE, when } from '../ir/build.js';
import { COMPARISONS } from '../ir/comparisons.js';
import { needsUserGroups } from '../ir/ids.js';
import { bodyWithoutContinue, hasLoops } from '../ir/loops.js';
import type { Block, Expr, Fault, IrKernel, Loop, Site, Stmt } from '../ir/nodes.js';
import { isInteger, rangeOf } from '../ir/types.js';
import { arraysOf, hasExpr, mapBlocks, mapExprs, mapOperands, someExpr } from '../ir/walk.js';
import { negated } from '../simplify/branches.js';
import { startOf } from '../simplify/count-loops.js';
import { fold } from '../simplify/fold.js';
import { simplify } from '../simplify/index.js';
import { incrementOf, inductionOf, isExit, isInvariant, type Induction } from '../simplify/induction.js';
import { argsOf } from '../simplify/rules/rule.js';
import { unwidened } from '../simplify/widening.js';
import { all, toSteps, TYPICAL_LAUNCH, type Formula } from './bounds/host.js';
import { typicalInputs } from './bounds/typical.js';
import { Proofs, proofsOf, type Subject } from './proofs.js';

export interface Assumed {
  /** Of the second kernel, in which each assumption is a check. */
  readonly proofs: Proofs;
  readonly checks: ReadonlySet<Subject>;
  /** Holds at a dispatch that proves all of those checks. */
  readonly holds: Formula;
  /** Nearly every call meets them. That is not so for the ends of a `subarray`, which may rightly lie past the array's. */
  readonly isExpected: boolean;
}

/** Each round gives up the assumptions that failed in the one before. */
const MOST_ROUNDS = 4;

/** An assumption is never reported. */
const NOWHERE: Site = { file: '', line: 0, column: 0, function: '' };

const isLength = (expr: Expr): boolean => (unwidened(expr) ?? expr).kind === 'length';
const clampsToLength = (expr: Expr): boolean => expr.kind === 'op' && expr.op === 'min' && expr.args.some(isLength);
const wide = (expr: Expr): Expr => fold(convert(expr, 'i64'));

class Assumer {
  /** What each assumption is about, by the fault of its check. */
  readonly subjects = new Map<Fault, Expr | Stmt>();
  isExpected = true;

  constructor(
    private readonly refused: ReadonlySet<Expr | Stmt>,
    private readonly takesClamps: boolean,
    private readonly takesStrides: boolean,
  ) {}

  block(block: Block): Block {
    const out: Stmt[] = [];
    for (const stmt of block) this.#stmt(stmt, out);
    return out;
  }

  #assume(subject: Expr | Stmt, condition: Expr, out: Stmt[]): void {
    const fault: Fault = { code: 'overflow', what: '' };
    this.subjects.set(fault, subject);
    out.push({ kind: 'check', condition, fault, at: NOWHERE });
  }

  #stmt(stmt: Stmt, out: Stmt[]): void {
    const isOpen = !this.refused.has(stmt);
    // A negative end counts back from the array's.
    const test = stmt.kind === 'if' && stmt.else.length > 0 && stmt.condition;
    const isSignTest =
      test && test.kind === 'op' && test.op === 'lt' && isInteger(test.args[0].type) && isConstant(test.args[1], 0);
    if (isSignTest && isOpen && this.takesClamps) {
      this.#assume(stmt, op('not', test), out);
      return stmt.else.forEach((inner) => this.#stmt(inner, out));
    }
    const header = this.takesClamps ? mapExprs(stmt, (root) => this.#unclamped(root, stmt, out)) : stmt;
    const rewritten = mapBlocks(header, (inner) => this.block(inner));
    const counted = rewritten.kind === 'loop' && isOpen && this.#loop(stmt, rewritten, out);
    out.push(...(counted || [rewritten]));
  }

  #loop(subject: Stmt, source: Loop, out: Stmt[]): Block | undefined {
    const induction = source.count ? undefined : inductionOf(source);
    if (induction?.relation === 'ne') return this.#ordered(subject, induction, out);
    const strided = this.takesStrides && this.#strided(subject, source, out);
    if (strided || induction || source.count) return strided || undefined;
    const loop = this.#withExactTests(subject, source);
    const exact = inductionOf(loop);
    if (exact) return exact.relation === 'ne' ? this.#ordered(subject, exact, out) : [loop];
    for (const [fault, about] of this.subjects) if (about === subject) this.subjects.delete(fault);
    return undefined;
  }

  /** The loop with its tests in 64 bits, where terms can cross from one side to the other. */
  #withExactTests(subject: Stmt, loop: Loop): Loop {
    const exact = (expr: Expr, out: Stmt[]): Expr => {
      const isTerm = expr.kind === 'op' && ['add', 'sub', 'convert'].includes(expr.op) && isInteger(expr.args[0].type);
      if (!isTerm || expr.type === 'i64') return wide(expr);
      const operands = expr.args.map((arg) => exact(arg, out));
      const value = expr.op === 'convert' ? operands[0] : op(expr.op, ...operands);
      this.#assume(subject, op('within', value, ...rangeOf(expr.type).map((end) => constant('i64', end))), out);
      return value;
    };
    const rewrite = (block: Block): Block =>
      block.flatMap((stmt) => {
        const test = isExit(stmt, loop) && stmt.condition;
        if (!test || test.kind !== 'op' || !COMPARISONS.includes(test.op) || !isInteger(test.args[0].type)) return stmt;
        const checks: Stmt[] = [];
        const condition = fold(op(test.op, ...test.args.map((arg) => exact(arg, checks))));
        return [...checks, { ...stmt, condition }];
      });
    const exit = isConstant(loop.condition, 1)
      ? []
      : [when(negated(loop.condition), [{ kind: 'break', label: loop.label }])];
    return { ...loop, condition: TRUE, body: rewrite([...exit, ...loop.body]), update: rewrite(loop.update) };
  }

  #unclamped(source: Expr, stmt: Stmt, out: Stmt[]): Expr {
    const expr = mapOperands(source, (operand) => this.#unclamped(operand, stmt, out));
    const isClamp = expr.kind === 'op' && (expr.op === 'min' || expr.op === 'max') && isInteger(expr.type);
    if (!isClamp || this.refused.has(source) || (stmt.kind === 'loop' && !isInvariant(expr, stmt))) return expr;
    const [value, limit] = isLength(expr.args[0]) ? expr.args.toReversed() : expr.args;
    this.#assume(source, op(expr.op === 'min' ? 'le' : 'ge', value, limit), out);
    return value;
  }

  /** A walk down a column, `for (at = column; at < size; at += width)`, as `size / width` iterations for every item. */
  #strided(subject: Stmt, loop: Loop, out: Stmt[]): Block | undefined {
    const [tested, bound] = argsOf(loop.condition, 'lt') ?? [];
    const counter = tested && (unwidened(tested) ?? tested);
    if (counter?.kind !== 'variable' || counter.type !== 'i32' || !isInteger(bound.type) || !isInvariant(bound, loop))
      return undefined;
    const stride = incrementOf(loop, counter.variable);
    // A stride that is the range's size shares one array between the items, which the schedules handle already.
    if (!stride || isConstant(stride, 1) || someExpr(stride, ({ kind }) => kind === 'builtin')) return undefined;
    const from = startOf(counter.variable, out);
    if (from.kind === 'const') return undefined;

    const [size, width] = [wide(bound), wide(stride)];
    const facts = [
      op('within', size, constant('i64', 0), constant('i64', rangeOf('i32')[1])),
      op('and', op('ge', from, int(0)), op('lt', from, stride)),
      op('eq', op('rem', size, width), constant('i64', 0)),
    ];
    for (const fact of facts) this.#assume(subject, fact, out);
    this.isExpected = false;
    const trips = named('trips', op('div', fold(convert(bound, 'i32')), stride), out);
    return countUp(loop.label, int(0), trips, () => [...bodyWithoutContinue(loop), ...loop.update]);
  }

  /** A loop that is tested by `!==`, with `<` or `>` in its place. */
  #ordered(subject: Stmt, { counter, step, bound, position, rebuild }: Induction, out: Stmt[]): Block | undefined {
    if (counter.type === 'i64') return undefined;
    const [from, to] = [wide(startOf(counter, out)), wide(bound)];
    const number = (value: number): Expr => constant('i64', value);
    const [least, most] = rangeOf(counter.type);
    const distance = step > 0 ? op('sub', to, from) : op('sub', from, to);
    const facts = [
      op('within', to, number(least), number(most)),
      op('ge', distance, number(Number(position === 'foot'))),
      op('eq', op('rem', distance, number(Math.abs(step))), number(0)),
    ];
    for (const fact of facts) this.#assume(subject, fact, out);
    return rebuild((at) => op(step > 0 ? 'lt' : 'gt', at, fold(convert(bound, counter.type))));
  }
}

function assume(kernel: IrKernel): Assumed | undefined {
  const { body } = proofsOf(kernel);
  if (!hasLoops(body)) return undefined;
  const takesClamps = hasExpr(body, clampsToLength);
  const arrays = arraysOf(body).flatMap(({ input }) => input ?? []);
  const refused = new Set<Expr | Stmt>();
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const assumer = new Assumer(refused, takesClamps, !needsUserGroups(body));
    const rewritten = assumer.block(body);
    if (assumer.subjects.size === 0) break;
    const proofs = new Proofs(simplify({ ...kernel, body: rewritten }));
    const made = [...proofs.obligations].flatMap(([check, { holds }]) => {
      const subject = 'fault' in check && assumer.subjects.get(check.fault);
      return subject ? [{ subject, check, holds }] : [];
    });
    const { steps, indexOf } = toSteps(made.map(({ holds }) => holds));
    const outcomes = evaluateFormulas(steps, typicalInputs(steps, arrays, arrays), TYPICAL_LAUNCH);
    const failed = made.filter(({ holds }) => outcomes[indexOf(holds)] !== 1);
    for (const { subject } of failed) refused.add(subject);
    if (failed.length > 0) continue;
    const isExpected = !takesClamps && assumer.isExpected;
    return {
      proofs,
      checks: new Set(made.map(({ check }) => check)),
      holds: all(...made.map(({ holds }) => holds)),
      isExpected,
    };
  }
  return undefined;
}

const known = new WeakMap<IrKernel, Assumed | undefined>();

/** Gives nothing for a kernel that has no use for assumptions. */
export function assumedOf(kernel: IrKernel): Assumed | undefined {
  return getOrAdd(known, kernel, () => assume(kernel));
}
