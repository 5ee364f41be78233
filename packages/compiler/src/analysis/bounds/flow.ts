/**
 * Follows a kernel's statements with what is known at each. A `check` teaches nothing, because an item
 * on a GPU runs on after one has failed.
 */
import type { Block, Label, Loop, Stmt, Variable } from '../../ir/nodes.js';
import { isInteger } from '../../ir/types.js';
import { assignedIn, declaredBy, exprsOf, someStmt } from '../../ir/walk.js';
import { Evaluator, type Observer } from './expressions.js';
import { min, select, type Formula } from './host.js';
import { Invariants } from './invariants.js';
import type { Knowledge } from './knowledge.js';
import { isLoose, just } from './linear.js';
import { assuming, join, withStore, withVariable, type Abstract, type State } from './state.js';
import { not, type Truth } from './truths.js';
import { fitted, type Value } from './values.js';

export interface Trips {
  readonly least: Formula;
  /** Unset where no variable counts them. */
  readonly most: Formula | undefined;
  /** Data decides when the loop ends. */
  readonly loose: boolean;
}

export interface FlowObserver extends Observer {
  check(stmt: Stmt, condition: Truth, knowledge: Knowledge): void;
  assignment(variable: Variable, value: Value, knowledge: Knowledge): void;
  loop(stmt: Loop, trips: Trips): void;
}

/** Probing nested loops takes time exponential in their depth, so it stops after this many statements. */
const PROBING_BUDGET = 10_000;

export class Flow {
  readonly evaluator = new Evaluator();
  #observer: FlowObserver | undefined;
  readonly #jumps = { break: new Map<Label, State[]>(), continue: new Map<Label, State[]>() };
  #probed = 0;

  /** Gives the state at the end of the kernel, if it has one. */
  run(body: Block, observer: FlowObserver): State | undefined {
    this.#observe(observer);
    return this.#block(body, { knowledge: this.evaluator.root, variables: new Map(), stores: new Map() });
  }

  #observe(observer: FlowObserver | undefined): void {
    this.#observer = this.evaluator.observer = observer;
  }

  #join(outer: State, paths: readonly (State | undefined)[]): State | undefined {
    return join(this.evaluator.unknowns, outer, paths);
  }

  #block(block: Block, entry: State | undefined): State | undefined {
    let state = entry;
    for (const stmt of block) state &&= this.#statement(stmt, state);
    return state;
  }

  /** Gives the state at the end of `run`, and then those at its jumps to a label. */
  #catching(kind: 'break' | 'continue', label: Label, run: () => State | undefined): (State | undefined)[] {
    const caught: State[] = [];
    this.#jumps[kind].set(label, caught);
    const end = run();
    this.#jumps[kind].delete(label);
    return [end, ...caught];
  }

  #set(variable: Variable, value: Abstract | undefined, state: State): State {
    if (value && isInteger(variable.type)) this.#observer?.assignment(variable, value as Value, state.knowledge);
    if (variable.mutable) return value ? withVariable(state, variable, value) : state;
    this.evaluator.define(variable, value);
    return state;
  }

  #statement(stmt: Stmt, state: State): State | undefined {
    const { evaluator } = this;
    if (!this.#observer) this.#probed++;
    switch (stmt.kind) {
      case 'let':
      case 'assign':
        return this.#set(stmt.variable, evaluator.evaluate(stmt.value, state), state);
      case 'if': {
        const condition = evaluator.truth(stmt.condition, state);
        const then = this.#block(stmt.then, assuming(state, condition));
        return this.#join(state, [then, this.#block(stmt.else, assuming(state, not(condition)))]);
      }
      case 'block':
        return this.#join(
          state,
          this.#catching('break', stmt.label, () => this.#block(stmt.body, state)),
        );
      case 'break':
      case 'continue':
        this.#jumps[stmt.kind].get(stmt.label)?.push(state);
        return undefined;
      case 'loop':
        return this.#loop(stmt, state);
      case 'check':
        this.#observer?.check(stmt, evaluator.truth(stmt.condition, state), state.knowledge);
        if (stmt.index && this.#observer) evaluator.evaluate(stmt.index, state);
        if (this.#observer) for (const value of stmt.values ?? []) evaluator.evaluate(value, state);
        return state;
      case 'store': {
        if (!this.#observer) return state;
        evaluator.evaluate(stmt.value, state);
        const { form, premise } = fitted(evaluator.access(stmt, state).index, state.knowledge);
        const { input, space } = stmt.array;
        if (input === undefined || space !== 'global' || isLoose(form)) return state;
        return withStore(state, { input, index: form, premise, repeats: new Map() });
      }
      default:
        if (stmt.kind === 'atomic') evaluator.access(stmt, state);
        for (const expr of stmt.kind === 'atomic' ? stmt.operands : exprsOf(stmt)) evaluator.evaluate(expr, state);
        return declaredBy(stmt).reduce((next, result) => this.#set(result, evaluator.anyOf(result.type), next), state);
    }
  }

  #forget(state: State, variables: Iterable<Variable>): State {
    const forgotten = new Map(state.variables);
    for (const each of variables) if (forgotten.has(each)) forgotten.set(each, this.evaluator.anyOf(each.type)!);
    return { ...state, variables: forgotten };
  }

  /** One trip from the head. `body` may stand in for the loop's own. */
  #trip(loop: Loop, head: State, body = (state: State) => this.#block(loop.body, state)) {
    const condition = this.evaluator.truth(loop.condition, head);
    const inside = assuming(head, condition);
    const [back, ...breaks] = this.#catching('break', loop.label, () => {
      const ends = this.#catching('continue', loop.label, () => inside && body(inside));
      return this.#block(loop.update, this.#join(head, ends));
    });
    const exits = [assuming(head, not(condition)), ...breaks].filter((exit) => exit !== undefined);
    return { back, exits, loose: condition.loose };
  }

  #findInvariants(loop: Loop, entry: State): Invariants {
    const inBody = assignedIn(loop.body);
    const assigned = [...new Set([...inBody, ...assignedIn(loop.update)])].filter((each) => entry.variables.has(each));
    const integers = assigned.filter(({ type }) => isInteger(type));
    const invariants = new Invariants(this.evaluator.unknowns, entry, this.#forget(entry, assigned), integers);
    const probe = (variables: readonly Variable[], body?: (state: State) => State): void => {
      if (variables.length === 0) return;
      const { back } = this.#trip(loop, invariants.head, body);
      if (back) invariants.learn(variables, back);
    };

    // A probe must not report, nor add its jumps to those of the statements around.
    const observer = this.#observer;
    const outerJumps = Object.values(this.#jumps).flatMap((byLabel) =>
      [...byLabel.values()].map((list) => [list, list.length] as const),
    );
    this.#observe(undefined);
    const counters = integers.filter((variable) => !inBody.has(variable));
    const isSimple = loop.condition.kind !== 'const' && !someStmt(loop.update, ({ kind }) => kind === 'loop');
    if (isSimple) probe(counters, (state) => this.#forget(state, inBody));
    for (let round = 0, before = Infinity; round < 2 && this.#probed < PROBING_BUDGET; round++) {
      const open = [...invariants.open].filter((variable) => !isSimple || inBody.has(variable));
      if (open.length === before) break;
      before = open.length;
      probe(open);
    }
    for (const total of [...invariants.open].filter(({ type }) => type === 'i64')) {
      if (invariants.trips === undefined || this.#probed >= PROBING_BUDGET) break;
      invariants.learnTotal(total, (head) => this.#trip(loop, head).back);
    }
    this.#observe(observer);
    for (const [list, length] of outerJumps) list.length = length;
    return invariants;
  }

  #loop(loop: Loop, entry: State): State | undefined {
    const { head, iteration, trips } = this.#findInvariants(loop, entry);
    const { back, exits, loose } = this.#trip(loop, head);
    let state = this.#join(entry, exits);
    if (!this.#observer) return state;

    const leastAt = ({ knowledge }: State): Formula =>
      select(knowledge.dead, iteration.range.high, knowledge.lower(just(iteration)));
    const least = exits.map(leastAt).reduce(min, trips ?? 0);
    const isLeftAtAnyTime = exits.length > 1 || (loop.condition.kind === 'const' && least === 0);
    this.#observer.loop(loop, { least, most: trips, loose: loose || isLeftAtAnyTime });
    for (const [key, store] of back?.stores ?? []) {
      if (entry.stores.has(key)) continue;
      state &&= withStore(state, { ...store, repeats: new Map(store.repeats).set(iteration, least) });
    }
    return state;
  }
}
