/**
 * A driver inlines every call, and so compiles the routines of doubles once for each use. Here long code has them once.
 *
 * It becomes a state machine. Its doubles lie in an array of registers, and its arithmetic on them in a table of
 * instructions. Each state runs its other statements, and then one loop interprets its part of the table.
 */
import type { WgslRequest } from '../../../../../format/src/contracts/wgsl.js';
import { getOrAdd } from '../../../../../format/src/maps.js';
import {
  assign,
  constant,
  countUp,
  declare,
  int,
  load,
  named,
  op,
  read,
  store,
  variable,
  when,
} from '../../../ir/build.js';
import { jumpsOut } from '../../../ir/loops.js';
import type { Block, Expr, IrArray, IrFunction, Jump, Label, Loop, Stmt, Variable } from '../../../ir/nodes.js';
import { valueType } from '../../../ir/types.js';
import {
  accessesIn,
  assignedIn,
  blocksOf,
  declaredBy,
  declaredIn,
  hasExpr,
  jumpsTo,
  mapBlocks,
  mapExprs,
  mapOperands,
  rewriteAccesses,
  rewriteExprs,
  rewriteStmts,
  variablesUsedIn,
  writes,
} from '../../../ir/walk.js';
import type { Scheduled } from '../../../schedule/scheduled.js';
import { alwaysJumps } from '../../../simplify/shared.js';
import { excessOf, isRoutine, mostExcessFor } from './routines.js';
import { fixedStatements } from './uniform-control.js';

/** An instruction has three registers, and above them the routine's number. */
const REGISTER_BITS = 8;
const REGISTERS = 2 ** REGISTER_BITS;
/** In operations. A machine has about as many of its own. */
const LEAST_SAVING = 600;
const END = -1;

interface Instruction {
  /** None makes a copy. */
  readonly routine: IrFunction | undefined;
  readonly target: number;
  readonly operands: readonly number[];
}

/** A lock must be released in the iteration that took it. */
const holdsLock = (stmt: Stmt): boolean => stmt.kind === 'loop' && stmt.body.some(({ kind }) => kind === 'atomic');

const hasRoutine = (stmt: Stmt): boolean => hasExpr([stmt], isRoutine);

/** The body of `cases[i]` where the key is `i`. */
function dispatch(key: Expr, cases: readonly Block[], first = 0): Block {
  if (cases.length === 1) return cases[0];
  const half = cases.length >> 1;
  const [low, high] = [dispatch(key, cases.slice(0, half), first), dispatch(key, cases.slice(half), first + half)];
  return [when(op('lt', key, int(first + half)), low, high)];
}

class Machine {
  readonly #label: Label = { name: 'states' };
  readonly #state = variable('state', 'i32', true);
  /** The instructions that follow a state's statements. */
  readonly #span = [variable('first', 'i32', true), variable('last', 'i32', true)];
  readonly #states: Stmt[][] = [[]];
  #current = this.#states[0];
  readonly #instructions: Instruction[] = [];
  /** The current state's. */
  #pending: Instruction[] = [];
  readonly #targets = new Map<Label, Partial<Record<Jump['kind'], number>>>();
  readonly #allocations = new Map<IrArray, Stmt>();
  #loopDepth = 0;

  /** The register of each double that is in scope, and the holder of each other variable. */
  readonly #homes = new Map<Variable, number | Variable>();
  registerCount = 0;
  readonly #free: number[] = [];
  /** They are free from the next state on, so that this one's statements need not wait for its instructions. */
  readonly #released: number[] = [];
  /** To a driver each is live all through the machine, so variables take turns in them. */
  readonly #holders: Variable[] = [];
  readonly #freeHolders = new Set<Variable>();

  constructor(private readonly registers: IrArray) {}

  #take(): number {
    return this.#free.pop() ?? this.registerCount++;
  }

  #declare(own: Variable): void {
    if (own.type === 'f64') return void this.#homes.set(own, this.#take());
    let holder = [...this.#freeHolders].find(({ type }) => type === own.type);
    if (!holder) this.#holders.push((holder = variable('held', own.type, true)));
    this.#freeHolders.delete(holder);
    this.#homes.set(own, holder);
  }

  #release(own: Variable): void {
    const home = this.#homes.get(own)!;
    this.#homes.delete(own);
    if (typeof home === 'number') this.#released.push(home);
    else this.#freeHolders.add(home);
  }

  #load(register: number): Expr {
    return load(this.registers, int(register), true);
  }

  #read(own: Variable): Expr {
    const home = this.#homes.get(own) ?? own;
    return typeof home === 'number' ? this.#load(home) : read(home);
  }

  #assign(own: Variable, value: Expr): Stmt {
    const home = this.#homes.get(own) ?? own;
    return typeof home === 'number' ? store(this.registers, int(home), value, true) : assign(home, value);
  }

  #newState(): number {
    return this.#states.push([]) - 1;
  }

  #waitsForInstructions(block: Block): boolean {
    return accessesIn(block).some((access) => {
      const register = access.array === this.registers && access.index.kind === 'const' ? access.index.value : END;
      return this.#pending.some(
        ({ target, operands }) => target === register || (writes(access) && operands.includes(register)),
      );
    });
  }

  /** Adds statements to the current state, unless they must follow that one's instructions. */
  #add(...block: Block): void {
    if (this.#pending.length > 0 && (jumpsOut(block) || this.#waitsForInstructions(block))) {
      const next = this.#newState();
      this.#goTo(int(next), next);
    }
    this.#current.push(...block);
    // Dawn would warn of the code that follows.
    if (alwaysJumps(block)) this.#current = [];
  }

  /** Ends the current state, which leads to `next`, and starts to write another. */
  #goTo(next: Expr, written: number): void {
    this.#add(assign(this.#state, next));
    const bounds = [this.#instructions.length, this.#instructions.push(...this.#pending)];
    if (this.#pending.length > 0) this.#current.push(...this.#span.map((bound, i) => assign(bound, int(bounds[i]))));
    this.#pending = [];
    this.#free.push(...this.#released.splice(0));
    this.#current = this.#states[written] ?? [];
  }

  /** Gives what is left of each expression once its routines are instructions. `used` gains the registers of their results. */
  #lowering(used: number[]): { lower(expr: Expr): Expr; into(target: number, expr: Expr): void } {
    const done = new Map<Expr, Expr>();
    const held = (expr: Expr): number | undefined =>
      expr.kind === 'load' && expr.array === this.registers && expr.index.kind === 'const'
        ? expr.index.value
        : undefined;
    const inRegister = (expr: Expr): number => {
      const known = expr.kind === 'variable' || done.has(expr) ? held(lower(expr)) : undefined;
      if (known !== undefined) return known;
      const register = this.#take();
      used.push(register);
      into(register, expr);
      done.set(expr, this.#load(register));
      return register;
    };
    const lower = (expr: Expr): Expr =>
      getOrAdd(done, expr, () => {
        if (expr.kind === 'variable') return this.#read(expr.variable);
        return isRoutine(expr) ? this.#load(inRegister(expr)) : mapOperands(expr, lower);
      });
    const into = (target: number, expr: Expr): void => {
      const [routine, args] = isRoutine(expr) ? [expr.callee, expr.args] : [undefined, [expr]];
      if (!routine && held(lower(expr)) === undefined)
        return this.#add(store(this.registers, int(target), lower(expr), true));
      const operands = args.map(inRegister);
      this.#pending.push({ routine, target, operands });
    };
    return { lower, into };
  }

  #branch(condition: Expr, [then, otherwise]: readonly number[], written: number): void {
    const used: number[] = [];
    const test = this.#lowering(used).lower(condition);
    this.#goTo(op('select', test, int(then), int(otherwise)), written);
    this.#released.push(...used);
  }

  /** For a statement that stays whole. */
  #whole(source: Stmt): Block {
    const loading = rewriteExprs([source], (expr) => (expr.kind === 'variable' ? this.#read(expr.variable) : expr));
    return rewriteStmts(loading, (stmt) => {
      if (stmt.kind === 'assign') return this.#assign(stmt.variable, stmt.value);
      const isJump = stmt.kind === 'break' || stmt.kind === 'continue';
      const target = isJump ? this.#targets.get(stmt.label)?.[stmt.kind] : undefined;
      return target === undefined ? stmt : [assign(this.#state, int(target)), { kind: 'continue', label: this.#label }];
    });
  }

  #loop({ label, condition, body, update }: Loop): void {
    const sides = [this.#newState(), this.#newState()];
    const next = jumpsTo(body, label, 'continue') ? this.#newState() : undefined;
    this.#targets.set(label, { break: sides[1], continue: next });
    this.#branch(condition, sides, sides[0]);
    this.#loopDepth++;
    this.#block(body);
    if (next !== undefined) this.#goTo(int(next), next);
    this.#block(update);
    this.#loopDepth--;
    this.#branch(condition, sides, sides[1]);
  }

  #open(stmt: Extract<Stmt, { kind: 'if' | 'block' }>): void {
    const after = this.#newState();
    if (stmt.kind === 'block') {
      this.#targets.set(stmt.label, { break: after });
      this.#block(stmt.body);
    } else {
      const [then, otherwise] = [this.#newState(), stmt.else.length > 0 ? this.#newState() : after];
      this.#branch(stmt.condition, [then, otherwise], then);
      this.#block(stmt.then);
      if (otherwise !== after) this.#goTo(int(after), otherwise);
      this.#block(stmt.else);
    }
    this.#goTo(int(after), after);
  }

  #stmt(stmt: Stmt): void {
    if (stmt.kind === 'allocate') {
      const { array } = stmt;
      const clear = (index: Expr): Block => [store(array, index, constant(valueType(array.element), 0), true)];
      const isFresh = this.#loopDepth === 0 && !this.#allocations.has(array);
      this.#allocations.set(array, stmt);
      if (isFresh) return;
      return this.#add(...countUp('clear', int(0), array.length!, clear));
    }
    if ('label' in stmt || stmt.kind === 'if') {
      if (!hasRoutine(stmt) || holdsLock(stmt)) return this.#add(...this.#whole(stmt));
      return stmt.kind === 'loop' ? this.#loop(stmt) : this.#open(stmt as Extract<Stmt, { kind: 'if' | 'block' }>);
    }
    const used: number[] = [];
    const { lower, into } = this.#lowering(used);
    for (const own of declaredBy(stmt)) this.#declare(own);
    if (stmt.kind === 'let' || stmt.kind === 'assign') {
      const home = this.#homes.get(stmt.variable);
      if (typeof home === 'number') into(home, stmt.value);
      else this.#add(this.#assign(stmt.variable, lower(stmt.value)));
    } else {
      // Its results are in scope only in its own state.
      this.#add(mapExprs(stmt, lower), ...declaredBy(stmt).map((own) => this.#assign(own, read(own))));
    }
    this.#released.push(...used);
  }

  /** A variable gives up its home after its last use, unless it is to `outlast` the block. */
  #block(block: Block, outlast: ReadonlySet<Variable> = new Set()): void {
    const own = new Set(block.flatMap(declaredBy));
    const lastUses = new Map<Variable, number>();
    for (const [position, stmt] of block.entries())
      for (const used of [...declaredBy(stmt), ...variablesUsedIn([stmt])])
        if (own.has(used) && !outlast.has(used)) lastUses.set(used, position);
    for (const [position, stmt] of block.entries()) {
      this.#stmt(stmt);
      for (const [used, last] of lastUses) if (last === position) this.#release(used);
    }
  }

  /** The loop over a state's instructions. */
  #interpreter(): Block {
    const routines = [...new Set(this.#instructions.map(({ routine }) => routine))];
    const values = this.#instructions.map(({ routine, target, operands: [a, b = a] }) =>
      [routines.indexOf(routine), target, a, b].reduce((word, field) => word * REGISTERS + field),
    );
    const table: IrArray = { name: 'program', element: 'i32', space: 'constant', length: int(values.length), values };
    return countUp('instruction', read(this.#span[0]), read(this.#span[1]), (position) => {
      const out: Stmt[] = [];
      const word = named('word', load(table, position, true), out);
      const field = (place: number): Expr => op('and', op('shr', word, int(place * REGISTER_BITS)), int(REGISTERS - 1));
      const args = [1, 0].map((place) => named('operand', load(this.registers, field(place), true), out));
      const result = variable('result', 'f64', true);
      const cases = routines.map((callee): Block => {
        const call = callee && { kind: 'call', type: 'f64', callee, args: args.slice(0, callee.parameters.length) };
        return call ? [assign(result, call as Expr)] : [];
      });
      const key = named('routine', field(3), out);
      const keep = store(this.registers, field(2), read(result), true);
      return [...out, declare(result, args[0]), ...dispatch(key, cases), keep];
    });
  }

  /** `later` are the variables that the code after the run uses. */
  write(run: Block, later: ReadonlySet<Variable>): Block {
    const declared = declaredIn(run);
    const given = [...variablesUsedIn(run)].filter((each) => each.type === 'f64' && !declared.has(each));
    for (const own of given) this.#declare(own);
    const copiesIn = given.map((own) => this.#assign(own, read(own)));
    const results = new Set(run.flatMap(declaredBy).filter((each) => later.has(each)));
    this.#block(run, results);
    this.#goTo(int(END), END);

    const state = read(this.#state);
    const body = [
      ...this.#span.map((bound) => declare(bound, int(0))),
      ...dispatch(state, this.#states),
      ...this.#interpreter(),
    ];
    const assigned = assignedIn(run);
    return [
      ...this.#allocations.values(),
      ...[...this.#holders, this.#state].map((each) => declare(each, constant(each.type, 0))),
      ...copiesIn,
      { kind: 'loop', label: this.#label, condition: op('ne', state, int(END)), body, update: [] },
      ...given.flatMap((each) => (assigned.has(each) ? assign(each, this.#read(each)) : [])),
      ...[...results].map((each) => declare(each, this.#read(each))),
    ];
  }
}

/** Each run of statements between those that a group must reach together becomes a machine, if that saves enough. */
export function interpretDoubles(body: Block, stage: Scheduled, request: WgslRequest): Block {
  if (excessOf(body) <= mostExcessFor(stage, request)) return body;
  const fixed = fixedStatements(body);
  const registers: IrArray = { name: 'doubles', element: 'f64', space: 'private' };
  let length = 0;

  function machineFor(run: Block, rest: Block): Block {
    if (excessOf(run, (stmt) => !holdsLock(stmt)) < LEAST_SAVING) return run;
    // Other code runs faster outside.
    const [start, end] = [run.findIndex(hasRoutine), run.findLastIndex(hasRoutine) + 1];
    if (end - start < run.length) {
      const after = run.slice(end);
      return [...run.slice(0, start), ...machineFor(run.slice(start, end), [...after, ...rest]), ...after];
    }
    const [inner, other] = blocksOf(run[0]).filter((block) => block.some(hasRoutine));
    const isShell = run.length === 1 && inner && !other && !jumpsOut(inner) && !hasRoutine(mapBlocks(run[0], () => []));
    if (isShell) return [mapBlocks(run[0], rewrite)];
    const machine = new Machine(registers);
    const written = machine.write(run, variablesUsedIn(rest));
    if (machine.registerCount > REGISTERS) return inHalves(run, rest);
    length = Math.max(length, machine.registerCount);
    return written;
  }

  function inHalves(run: Block, rest: Block): Block {
    if (run.length === 1) return [mapBlocks(run[0], rewrite)];
    const [first, second] = [run.slice(0, run.length >> 1), run.slice(run.length >> 1)];
    return [...machineFor(first, [...second, ...rest]), ...machineFor(second, rest)];
  }

  function rewrite(block: Block): Block {
    const out: Stmt[] = [];
    let start = 0;
    block.forEach((stmt, position) => {
      if (!fixed.has(stmt) && !jumpsOut([stmt])) return;
      out.push(...machineFor(block.slice(start, position), block.slice(position)), mapBlocks(stmt, rewrite));
      start = position + 1;
    });
    return [...out, ...machineFor(block.slice(start), [])];
  }

  const rewritten = rewrite(body);
  if (length === 0) return body;
  const sized = { ...registers, length: int(length) };
  return [
    { kind: 'comment', text: 'doubles are interpreted, since a driver would take long to compile so many operations' },
    { kind: 'allocate', array: sized },
    ...rewriteAccesses(rewritten, ({ array }) => (array === registers ? { array: sized } : {})),
  ];
}
