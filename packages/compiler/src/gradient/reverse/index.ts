/**
 * Reverse-mode differentiation of one item's structured code.
 *
 * The reverse of a block runs it again, giving each value a name of its own, and then takes its statements backwards. The
 * reverse of a branch or an iteration does the same for its own block. That repeats much, and `prune` removes whatever
 * the adjoints turn out not to need.
 */
import { assign, constant, declare, int, load, named, read, store, variable, when } from '../../ir/build.js';
import { cloneBlock } from '../../ir/clone.js';
import { carriedBy } from '../../ir/loops.js';
import type { Block, Expr, IrArray, Label, Loop, Op, Stmt, Variable } from '../../ir/nodes.js';
import { sameExpr } from '../../ir/same.js';
import { mapBlocks, rewriteExpr, rewriteStmts, someStmt } from '../../ir/walk.js';
import type { Indexes } from '../indexes.js';
import { prune, type Undoing } from '../liveness.js';
import { zero, type Place } from '../places.js';
import { isRecalled } from '../saved.js';
import type { Checkpoints } from './checkpoints.js';
import { compactionOf, eachPeriod } from './compaction.js';
import { LoopReversal } from './loops.js';
import { compute, Propagation, type Computed } from './propagate.js';
import { isSteady, keepingFirst } from './steady.js';
import { markAndRewind } from './undo.js';

/** The name or the constant that holds each mutable variable's value at some point. */
export type Values = Map<Variable, Expr>;

export interface Sweeps {
  readonly forward: Block;
  readonly backward: Block;
}

export interface Setting {
  readonly active: ReadonlySet<Place>;
  /** Of the global arrays that are active. */
  readonly adjoints: ReadonlyMap<IrArray, IrArray>;
  /** The arrays among them whose adjoints another kernel clears. */
  readonly outputs: readonly IrArray[];
  readonly indexes: Indexes;
  readonly isOnCpu: boolean;
  /** See `carefulProduct`. */
  readonly isCareful: boolean;
}

export class Reverser {
  readonly undoing: Undoing;
  readonly indexes: Indexes;
  /** For each loop with checkpoints, how many of its iterations may have entries in the log at once. */
  readonly slotCounts = new Map<Label, number>();
  readonly #adjoints: Map<Place, Place>;
  /** The arrays that the transformation has added. */
  readonly #added: Set<IrArray>;
  readonly #slots: IrArray[] = [];

  constructor(readonly setting: Setting) {
    this.indexes = setting.indexes;
    this.#adjoints = new Map(setting.adjoints);
    this.#added = new Set(setting.adjoints.values());
    this.undoing = { top: variable('top', 'i32', true), restores: (array) => !this.#added.has(array) };
  }

  /** The code that updates the adjoints of the global arrays. It may have statements of the undo log. */
  kernel(body: Block): Block {
    const reversed = this.block(body, new Map());
    const head = [
      declare(this.undoing.top, int(0)),
      ...this.#slots.map((array): Stmt => ({ kind: 'allocate', array })),
    ];
    return prune([...head, ...reversed], this.setting.adjoints.values(), this.undoing).body;
  }

  adjointsSoFar(): Place[] {
    return [...this.#adjoints.values()];
  }

  keep({ label }: Loop, { arrays, slotCount }: Checkpoints): void {
    this.slotCounts.set(label, slotCount);
    this.#slots.push(...arrays);
    for (const array of arrays) this.#added.add(array);
  }

  /** It starts from the state before the block, and leaves the arrays in that state. */
  block(block: Block, outer: Values): Block {
    const values = new Map(outer);
    const [mark, rewind] = markAndRewind();
    const forward: Stmt[] = [mark];
    const declarations: Stmt[] = [];
    const steps: ((backward: Propagation) => void)[] = [];
    for (const stmt of block) {
      const step = this.#stmt(stmt, values, forward);
      if (step) steps.push(step);
      declarations.push(...this.#declareAdjoint(stmt));
    }
    const backward = new Propagation(declarations, this.#adjoints, this.setting.isCareful, this.#flushes);
    for (const step of steps.reverse()) step(backward);
    return [...forward, ...backward.out, rewind];
  }

  /** A CPU takes a hundred times as long to multiply a subnormal, and a softmax of distant classes makes many. */
  readonly #flushes = (source: Op): boolean =>
    this.setting.isOnCpu && source.op === 'exp' && this.indexes.variesByItem(source);

  #declareAdjoint(stmt: Stmt): Block {
    if (stmt.kind === 'let' && this.setting.active.has(stmt.variable)) {
      const { name, type } = stmt.variable;
      const adjoint = variable(`d_${name}`, type, true);
      this.#adjoints.set(stmt.variable, adjoint);
      return [declare(adjoint, zero(type))];
    }
    if (stmt.kind !== 'allocate' || !this.setting.active.has(stmt.array)) return [];
    const array = { ...stmt.array, name: `d_${stmt.array.name}` };
    this.#adjoints.set(stmt.array, array);
    this.#added.add(array);
    return [{ kind: 'allocate', array }];
  }

  current(root: Expr, values: Values): Expr {
    return rewriteExpr(root, (expr) => (expr.kind === 'variable' && values.get(expr.variable)) || expr);
  }

  /** A copy of some code, which assigns `copies` in the place of outer variables. */
  copy(block: Block, values: Values, copies: ReadonlyMap<Variable, Variable>): Block {
    return this.#trimmingLog(this.#clone(block, values, copies));
  }

  #clone(block: Block, values: Values, copies: ReadonlyMap<Variable, Variable>): Block {
    return cloneBlock(
      block,
      (expr) => (expr.kind === 'variable' && values.get(expr.variable)) || expr,
      new Map(copies),
    );
  }

  #trimmingLog(block: Block): Block {
    return rewriteStmts(block, (stmt) => (stmt.kind === 'loop' ? this.trimming(stmt) : stmt));
  }

  /** Keeps the log short in a loop that is only ever undone as a whole. */
  trimming(loop: Loop): Block {
    const { top } = this.undoing;
    if (isSteady(loop)) return keepingFirst(loop, top, 1);
    const compact = compactionOf(loop);
    return compact ? eachPeriod(loop, top, (first) => [compact(first)]) : [loop];
  }

  /** Runs a branch or a loop as it is, and notes in `values` what it leaves. */
  run(stmt: Stmt, values: Values, adapt?: (copy: Stmt, copies: ReadonlyMap<Variable, Variable>) => Block): Block {
    const copies = new Map(carriedBy([stmt]).map((target) => [target, { ...target }]));
    const before = [...copies].map(([target, copy]) => declare(copy, values.get(target)!));
    const [copy] = this.#clone([stmt], values, copies);
    const adapted = adapt?.(
      mapBlocks(copy, (inner) => this.#trimmingLog(inner)),
      copies,
    );
    const after = [...copies].map(([target, own]) => {
      const result = variable(target.name, target.type);
      values.set(target, read(result));
      return declare(result, read(own));
    });
    return [...before, ...(adapted ?? this.#trimmingLog([copy])), ...after];
  }

  #setsAdjoints(stmt: Stmt): boolean {
    const { active } = this.setting;
    return someStmt([stmt], (inner) =>
      inner.kind === 'assign' ? active.has(inner.variable) : inner.kind === 'store' && active.has(inner.array),
    );
  }

  /** Adds a statement to the forward sweep, and gives its step in the backward one. */
  #stmt(stmt: Stmt, values: Values, forward: Stmt[]): ((backward: Propagation) => void) | undefined {
    switch (stmt.kind) {
      case 'let':
      case 'assign':
        return this.#definition(stmt, values, forward);
      case 'store':
        return this.#store(stmt, values, forward);
      case 'allocate':
        return void forward.push(stmt);
      case 'if':
      case 'loop': {
        if (!this.#setsAdjoints(stmt)) return void forward.push(...this.run(stmt, values));
        const sweeps = stmt.kind === 'if' ? this.#branch(stmt, values) : new LoopReversal(this, stmt, values).sweeps();
        forward.push(...sweeps.forward);
        return ({ out }) => out.push(...sweeps.backward);
      }
      default:
        throw new Error(`The gradient has no rule for ${stmt.kind}`);
    }
  }

  #branch(stmt: Extract<Stmt, { kind: 'if' }>, values: Values): Sweeps {
    const [mark, rewind] = markAndRewind();
    const head: Stmt[] = [];
    const condition = named('', this.current(stmt.condition, values), head);
    const backward = when(condition, this.block(stmt.then, values), this.block(stmt.else, values));
    return { forward: [...head, mark, ...this.run({ ...stmt, condition }, values)], backward: [rewind, backward] };
  }

  #definition(stmt: Extract<Stmt, { kind: 'let' | 'assign' }>, values: Values, forward: Stmt[]) {
    const { variable: target } = stmt;
    const isActive = this.setting.active.has(target) && !isRecalled(stmt);
    const own = target.mutable ? variable(target.name, target.type) : target;
    const computed = this.#compute(stmt, stmt.value, values, forward, isActive, own);
    if (target.mutable) values.set(target, computed.value);
    if (!isActive) return undefined;
    return (backward: Propagation): void => {
      const adjoint = this.#adjoints.get(target) as Variable;
      const isSelf = (source: Expr): boolean => source.kind === 'variable' && source.variable === target;
      const clear = stmt.kind === 'assign' ? [assign(adjoint, zero(target.type))] : [];
      backward.overwrite(stmt, computed, read(adjoint), isSelf, clear);
    };
  }

  #store(stmt: Extract<Stmt, { kind: 'store' }>, values: Values, forward: Stmt[]) {
    const { array, inBounds } = stmt;
    const adjoint = this.#adjoints.get(array) as IrArray | undefined;
    const index = named('', this.current(stmt.index, values), forward);
    const computed = this.#compute(stmt, stmt.value, values, forward, !!adjoint);
    forward.push({ ...stmt, index, value: computed.value });
    if (!adjoint) return undefined;
    return (backward: Propagation): void => {
      const isSelf = (source: Expr): boolean =>
        source.kind === 'load' && source.array === array && sameExpr(source.index, stmt.index);
      const clear = store(adjoint, index, constant(stmt.value.type, 0), inBounds);
      backward.overwrite(
        stmt,
        computed,
        load(adjoint, index, inBounds),
        isSelf,
        this.setting.outputs.includes(array) ? [] : [clear],
      );
    };
  }

  /** Names the value, as `own` if that is given. */
  #compute(stmt: Stmt, source: Expr, values: Values, out: Stmt[], isWanted: boolean, own?: Variable): Computed {
    const name = own && ((value: Expr): Expr => (out.push({ ...declare(own, value), at: stmt.at }), read(own)));
    return compute(source, isWanted ? this.setting.active : new Set(), out, (expr) => this.current(expr, values), name);
  }
}
