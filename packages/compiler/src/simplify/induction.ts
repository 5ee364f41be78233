/** Finds the variable that decides when a loop ends, however the source steps and tests it. */
import { assign, constant, convert, declare, isConstant, isRead, op, read, variable } from '../ir/build.js';
import { cloneBlock } from '../ir/clone.js';
import { MIRRORED } from '../ir/comparisons.js';
import { changedIn, dependsOn } from '../ir/effects.js';
import { bodyWithoutContinue, definedIn, jumpsOut } from '../ir/loops.js';
import type { Block, Expr, Loop, Stmt, StmtOf, Variable } from '../ir/nodes.js';
import { fitsType, isInteger } from '../ir/types.js';
import { assignedIn, jumpsTo, mapOperands, rewriteExprs, someExpr, visitExpr, visitStmts } from '../ir/walk.js';
import { negated } from './branches.js';
import { fold } from './fold.js';
import { offsetOf } from './rules/rule.js';
import { countReads } from './shared.js';
import { unwidened } from './widening.js';

const RELATIONS = ['lt', 'le', 'gt', 'ge', 'ne'] as const;
export type Relation = (typeof RELATIONS)[number];

/** A loop that goes round while `counter relation bound`, where the counter moves by a constant towards the bound. */
export interface Induction {
  readonly counter: Variable;
  readonly step: number;
  readonly relation: Relation;
  /** The loop does not change it. The counter is converted to its type for the test. */
  readonly bound: Expr;
  /** Where the source makes the test. At the `foot`, the first iteration runs without one. */
  readonly position: 'condition' | 'head' | 'foot';
  /** The source's test has an offset on the counter, as `k + 1 < n` has. It has moved to `bound`. */
  readonly isShifted: boolean;
  /** A step that overflows faults. */
  readonly isChecked: boolean;
  /** The same iterations, with the step alone in the update, for as long as this test holds at the start of each. */
  rebuild(test: (counter: Expr) => Expr): Block;
}

/** Expanding a longer chain of definitions could take exponential time. */
const MOST_DEFINITIONS = 24;

const OVERFLOW_TESTS: readonly string[] = ['addFits', 'subFits', 'within'];

export function isExit(stmt: Stmt, { label }: Loop): stmt is StmtOf<'if'> {
  if (stmt.kind !== 'if' || stmt.else.length > 0 || stmt.then.length !== 1) return false;
  return stmt.then[0].kind === 'break' && stmt.then[0].label === label;
}

/** `bound + by`, if that cannot wrap round or `isSafe`. */
export function shifted(bound: Expr, by: number, isSafe: boolean): Expr | undefined {
  if (bound.kind !== 'const')
    return isSafe ? fold(op(by > 0 ? 'add' : 'sub', bound, constant(bound.type, 1))) : undefined;
  return fitsType(bound.value + by, bound.type) ? constant(bound.type, bound.value + by) : undefined;
}

const isStraight = ({ kind }: Stmt): boolean => ['let', 'assign', 'check', 'comment'].includes(kind);

/** One iteration of a loop, as a list of statements. */
class Iteration {
  readonly stmts: Block;
  readonly #definitions = new Map<Variable, number>();

  constructor(readonly loop: Loop) {
    this.stmts = [...bodyWithoutContinue(loop), ...loop.update];
    this.stmts.forEach((stmt, position) => {
      if (stmt.kind === 'let' && !stmt.variable.mutable) this.#definitions.set(stmt.variable, position);
    });
  }

  /** Where the variable gets its one new value, if every iteration passes there. */
  stepOf(counter: Variable): number {
    const position = this.stmts.findIndex((stmt) => stmt.kind === 'assign' && stmt.variable === counter);
    let definitions = 0;
    visitStmts(this.stmts, (stmt) => (definitions += Number('variable' in stmt && stmt.variable === counter)));
    return definitions === 1 ? position : -1;
  }

  /** An expression at a position, with the iteration's constants written out. `leaf` maps the other variables. */
  expand(root: Expr, start: number, leaf: (expr: Expr, position: number) => Expr = (expr) => expr): Expr {
    let opened = 0;
    const visit = (expr: Expr, position: number): Expr => {
      if (expr.kind !== 'variable') return fold(mapOperands(expr, (operand) => visit(operand, position)));
      const at = this.#definitions.get(expr.variable);
      if (at === undefined || ++opened > MOST_DEFINITIONS) return leaf(expr, position);
      return visit((this.stmts[at] as StmtOf<'let'>).value, at);
    };
    return visit(root, start);
  }
}

/** Reads `k`, `k + 2` and their conversions to a wider type. `wraps` tells a sum in the counter's own type. */
function counterIn(expr: Expr, counter: Variable): { offset: number; wraps: boolean } | undefined {
  const [base, offset] = offsetOf(unwidened(expr) ?? expr) ?? [unwidened(expr) ?? expr, 0];
  if (!isRead(unwidened(base) ?? base, counter)) return undefined;
  return { offset, wraps: offset !== 0 && base.type === counter.type };
}

function rebuild(iteration: Iteration, counter: Variable, step: number, exit: number, test: (at: Expr) => Expr): Block {
  const { loop, stmts } = iteration;
  const stepAt = iteration.stepOf(counter);
  const update = (own: Variable): Block => [
    assign(own, op(step > 0 ? 'add' : 'sub', read(own), constant(own.type, Math.abs(step)))),
  ];
  const [before, after] = [stmts.slice(0, stepAt), stmts.slice(stepAt + 1)].map((part) =>
    part.filter((stmt) => stmt !== stmts[exit]),
  );
  const isAtHead = exit >= 0 && exit < stmts.length - 1;
  if (!isAtHead && !jumpsOut(after) && !countReads(after).has(counter)) {
    const body = loop.update.length === 1 && loop.update[0] === stmts[stepAt] ? loop.body : [...before, ...after];
    return [{ ...loop, condition: test(read(counter)), body, update: update(counter) }];
  }

  // A new variable counts. The old one follows it for the sake of the code after the loop, and goes if none reads it.
  const [own, next] = [variable(counter.name, counter.type, true), variable(counter.name, counter.type)];
  const reading = (value: Variable, block: Block): Block =>
    rewriteExprs(block, (expr) => (isRead(expr, counter) ? read(value) : expr));
  const body = [
    ...reading(own, [...before, declare(next, (stmts[stepAt] as StmtOf<'assign'>).value)]),
    assign(counter, read(next)),
    ...reading(next, after),
  ];
  const label = { ...loop.label };
  const counted: Loop = { ...loop, label, condition: test(read(own)), body, update: update(own) };
  // What stands before a test at the head also runs when that test fails.
  const all = [declare(own, read(counter)), counted, ...(isAtHead ? cloneBlock(stmts.slice(0, exit)) : [])];
  return jumpsTo(body, loop.label) ? [{ kind: 'block', label: loop.label, body: all }] : all;
}

/** `exit` is the position of the `if` that leaves the loop unless `goesOn`, or −1 for the loop's own condition. */
function inductionBy(iteration: Iteration, counter: Variable, goesOn: Expr, exit: number): Induction | undefined {
  const { loop, stmts } = iteration;
  const stepAt = iteration.stepOf(counter);
  const stepping = stmts[stepAt];
  if (stepping?.kind !== 'assign') return undefined;
  const next = iteration.expand(stepping.value, stepAt);
  const [base, step] = offsetOf(next) ?? [next, 0];
  if (step === 0 || !isRead(base, counter)) return undefined;

  const fromStart = (root: Expr, position: number): Expr =>
    iteration.expand(root, position, (expr, at) => (at > stepAt && isRead(expr, counter) ? next : expr));
  const test = fromStart(goesOn, exit);
  if (test.kind !== 'op' || test.args.length !== 2 || !isInteger(test.args[0].type)) return undefined;
  const side = test.args.findIndex((arg) => counterIn(arg, counter));
  const relation = RELATIONS.find((each) => each === (side === 1 ? (MIRRORED[test.op] ?? test.op) : test.op));
  if (side < 0 || !relation || (relation !== 'ne' && relation.startsWith('l') !== step > 0)) return undefined;

  const limit = test.args[1 - side];
  if (!isInvariant(limit, loop, exit < 0)) return undefined;

  const checkAt = stmts.findIndex((stmt, at) => {
    if (stmt.kind !== 'check' || stmt.fault.code !== 'overflow') return false;
    const fits = fromStart(stmt.condition, at);
    if (fits.kind !== 'op' || !OVERFLOW_TESTS.includes(fits.op)) return false;
    const [value, by] = fits.args;
    if (fits.op === 'within') return counterIn(value, counter)?.offset === step;
    return isRead(value, counter) && isConstant(by, fits.op === 'addFits' ? step : -step);
  });
  const position = exit < 0 ? 'condition' : exit < stmts.length - 1 ? 'head' : 'foot';
  const { offset, wraps } = counterIn(test.args[side], counter)!;
  // A test at the foot is one on the next iteration's counter.
  const shift = (position === 'foot' ? step : 0) - offset;
  // Arithmetic may move between the counter and the bound only where neither wraps round.
  const isChecked = checkAt >= 0;
  const cannotWrap = wraps ? offset === step && isChecked && checkAt < exit : position !== 'foot' || isChecked;
  const canShift = counter.type === 'i32' && limit.type !== 'u32' && cannotWrap;
  if (shift === 0 ? position === 'foot' && !wraps && !isChecked : !canShift) return undefined;
  return {
    counter,
    step,
    relation,
    bound: shift === 0 ? limit : fold(op('add', fold(convert(limit, 'i64')), constant('i64', shift))),
    position,
    isShifted: shift !== 0,
    isChecked,
    rebuild: (condition) => rebuild(iteration, counter, step, exit, condition),
  };
}

/** What every iteration adds to a variable, if the loop does not change that amount. */
export function incrementOf(loop: Loop, variable: Variable): Expr | undefined {
  const iteration = new Iteration(loop);
  const position = iteration.stepOf(variable);
  const stepping = iteration.stmts[position];
  const next = stepping?.kind === 'assign' && iteration.expand(stepping.value, position);
  if (!next || next.kind !== 'op' || (next.op !== 'add' && next.op !== 'sub')) return undefined;
  const side = next.args.findIndex((arg) => isRead(arg, variable));
  if (side < 0 || (next.op === 'sub' && side > 0)) return undefined;
  const amount = next.args[1 - side];
  return isInvariant(amount, loop) ? fold(next.op === 'add' ? amount : op('neg', amount)) : undefined;
}

/** Whether an expression can be evaluated once, before the loop. A load in the loop may rely on a check there. */
export function isInvariant(root: Expr, loop: Loop, mayLoad = false): boolean {
  const defined = definedIn([loop]);
  const varies = (expr: Expr): boolean =>
    expr.kind === 'variable' ? defined.has(expr.variable) : expr.kind === 'load' && !mayLoad;
  return !someExpr(root, varies) && !dependsOn(root, changedIn([loop]));
}

export function inductionOf(loop: Loop): Induction | undefined {
  const iteration = new Iteration(loop);
  const { stmts } = iteration;
  const [head, foot] = [stmts.findIndex((stmt) => !isStraight(stmt)), stmts.length - 1];
  const exits = isConstant(loop.condition, 1) ? [head, foot].filter((at) => at >= 0 && isExit(stmts[at], loop)) : [-1];
  const assigned = assignedIn(stmts);
  for (const exit of exits) {
    const goesOn = exit < 0 ? loop.condition : negated((stmts[exit] as StmtOf<'if'>).condition);
    let found: Induction | undefined;
    visitExpr(iteration.expand(goesOn, exit), (expr) => {
      if (expr.kind === 'variable' && isInteger(expr.type) && assigned.has(expr.variable))
        found ??= inductionBy(iteration, expr.variable, goesOn, exit);
    });
    if (found) return found;
  }
  return undefined;
}
