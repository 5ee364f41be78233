/**
 * Takes the branches and jumps from around an item's shared loops, so that all threads of a group reach the exchanges that
 * follow each. What remains is a list of steps, each of which says when it applies.
 */
import { allOf, assign, declare, FALSE, op, read, TRUE, variable, when } from '../../ir/build.js';
import { bodyWithoutContinue, counterAt, runsToEnd, tripCount } from '../../ir/loops.js';
import type { Block, Expr, Label, Loop, Stmt, Variable } from '../../ir/nodes.js';
import { jumpsTo, rewriteExprs, rewriteStmts, someExpr, someStmt } from '../../ir/walk.js';
import type { ItemAnalysis } from '../../loops/item-analysis.js';
import { asCounted, type Counted } from '../../loops/iterations.js';
import type { Carried } from '../../loops/parallel/carrying.js';
import type { Faults } from './faults.js';

export type Step =
  /** What it declares may be used by later steps. It has no check, and no jump out of it. */
  | { readonly kind: 'plain'; readonly guard: Expr; readonly stmt: Stmt }
  | { readonly kind: 'shared'; readonly guard: Expr; readonly counted: Counted; readonly carried: Carried }
  /** A loop of one length for all items. `number` counts its iterations. */
  | { readonly kind: 'repeat'; readonly trips: Expr; readonly number: Variable; readonly steps: readonly Step[] }
  /** Any other loop, which goes round until no item of the group is `going` after its `test`. */
  | { readonly kind: 'poll'; readonly test: Step; readonly going: Expr; readonly steps: readonly Step[] };

export class Flattener {
  /** False once the item has faulted. */
  readonly isSound = variable('isSound', 'bool', true);
  /** For each label around a shared loop: false once the item has jumped there. */
  readonly #flags = new Map<Label, Variable>();

  constructor(
    private readonly loops: ReadonlyMap<Label, Carried>,
    private readonly analysis: ItemAnalysis,
    private readonly faults: Faults,
    /** Whether this thread reports the faults that all of the item's find. */
    private readonly reports: Expr,
  ) {}

  flatten(exists: Expr): Step[] {
    if (!this.faults.isPossible) return this.#block(this.analysis.body, [exists]);
    return [this.#declaring(this.isSound, TRUE), ...this.#block(this.analysis.body, [exists, read(this.isSound)])];
  }

  readonly #holdsShared = (stmt: Stmt): boolean =>
    someStmt([stmt], (inner) => inner.kind === 'loop' && this.loops.has(inner.label));

  #declaring(target: Variable, value: Expr): Step {
    return { kind: 'plain', guard: TRUE, stmt: declare(target, value) };
  }

  #block(block: Block, guards: readonly Expr[]): Step[] {
    const end = block.findLastIndex(this.#holdsShared) + 1;
    const rest: Block = end < block.length ? [{ kind: 'block', label: { name: 'rest' }, body: block.slice(end) }] : [];
    return [...block.slice(0, end), ...rest].flatMap((stmt) =>
      this.#holdsShared(stmt) ? this.#open(stmt, guards) : this.#plain(stmt, guards),
    );
  }

  #plain(source: Stmt, guards: readonly Expr[]): Step {
    const label: Label = { name: 'step' };
    const leave = (flag: Variable): Block => [assign(flag, FALSE), { kind: 'break', label }];
    const body = rewriteStmts([source], (stmt) => {
      if (stmt.kind === 'check')
        return when(op('not', stmt.condition), [...this.faults.record(stmt, this.reports), ...leave(this.isSound)]);
      const flag = stmt.kind === 'break' && this.#flags.get(stmt.label);
      return flag ? leave(flag) : stmt;
    });
    return { kind: 'plain', guard: allOf(guards), stmt: body[0] === source ? source : { kind: 'block', label, body } };
  }

  #open(stmt: Stmt, guards: readonly Expr[]): Step[] {
    const guard = allOf(guards);
    if (stmt.kind === 'if') {
      const [taken, other] = [variable('taken', 'bool'), variable('otherwise', 'bool')];
      return [
        { kind: 'plain', guard, stmt: declare(taken, stmt.condition) },
        this.#declaring(other, op('not', read(taken))),
        ...this.#block(stmt.then, [...guards, read(taken)]),
        ...this.#block(stmt.else, [...guards, read(other)]),
      ];
    }
    if (stmt.kind === 'block') {
      if (!jumpsTo(stmt.body, stmt.label)) return this.#block(stmt.body, guards);
      const flag = this.#flagFor(stmt.label);
      return [this.#declaring(flag, TRUE), ...this.#block(stmt.body, [...guards, read(flag)])];
    }
    const loop = stmt as Loop;
    const carried = this.loops.get(loop.label);
    if (carried) return [{ kind: 'shared', guard, counted: asCounted(loop)!, carried }];
    return this.#repeated(loop, guards) ?? this.#polled(loop, guards);
  }

  #flagFor(label: Label): Variable {
    return this.#flags.set(label, variable('going', 'bool', true)).get(label)!;
  }

  /** WGSL must see that the bound is the same for all threads. */
  #forAll(bound: Expr): Expr | undefined {
    const closed = this.analysis.closed(bound);
    const varies = (expr: Expr): boolean =>
      expr.kind === 'load' || (expr.kind === 'builtin' && expr.name === 'globalId');
    return closed && !someExpr(closed, varies) ? closed : undefined;
  }

  #repeated(loop: Loop, guards: readonly Expr[]): Step[] | undefined {
    const counted = runsToEnd(loop) && asCounted(loop);
    const [from, to] = counted ? [counted.from, counted.to].map((bound) => this.#forAll(bound)) : [];
    if (!counted || !from || !to) return undefined;
    const count = { ...counted, from, to };
    const [number, own] = [variable('iteration', 'i32'), variable(counted.counter.name, 'i32')];
    const body = rewriteExprs(bodyWithoutContinue(loop), (expr) =>
      expr.kind === 'variable' && expr.variable === counted.counter ? read(own) : expr,
    );
    const steps = [this.#declaring(own, counterAt(count, read(number))), ...this.#block(body, guards)];
    const trips = tripCount(count);
    return [
      { kind: 'repeat', trips, number, steps },
      this.#plain(assign(counted.counter, counterAt(count, trips)), guards),
    ];
  }

  #polled(loop: Loop, outer: readonly Expr[]): Step[] {
    const flag = this.#flagFor(loop.label);
    const guards = [...outer, read(flag)];
    const test = this.#plain(assign(flag, loop.condition), guards);
    const steps = [...this.#block(bodyWithoutContinue(loop), guards), ...this.#block(loop.update, guards)];
    return [this.#declaring(flag, TRUE), { kind: 'poll', test, going: allOf(guards), steps }];
  }
}
