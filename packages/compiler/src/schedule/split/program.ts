/**
 * The code that each of an item's threads runs. All of them repeat what only computes from unchanging memory. The leader alone
 * runs what has effects or may see another item's, and hands on its results when a shared loop needs them.
 *
 * Where several groups share the item, an exchange between them ends a dispatch. The code is then built once for each such
 * phase, which computes again what earlier ones did without effects, and takes their exchanges from scratch memory.
 */
import { isShared } from '../../analysis/sharing/sources.js';
import { uint } from '../../ir/bits.js';
import {
  allOf,
  assign,
  constant,
  convert,
  countUp,
  declare,
  guarded,
  int,
  isConstant,
  load,
  op,
  plus,
  read,
  store,
  TRUE,
  when,
} from '../../ir/build.js';
import { counterAt, definedIn, tripCount } from '../../ir/loops.js';
import type { Block, Expr, IrArray, Label, Stmt, Variable } from '../../ir/nodes.js';
import { type AccessNode, assignedIn, declaredBy, mapExprs, rewriteExprs, writes } from '../../ir/walk.js';
import type { Memory } from '../../loops/context.js';
import { withSafeLoads } from '../../loops/item-analysis.js';
import type { Counted } from '../../loops/iterations.js';
import { outerAccesses } from '../../loops/parallel/independence.js';
import { type Counting, countingOf } from '../../loops/parallel/running.js';
import { countReads } from '../../simplify/shared.js';
import type { Share } from './deal.js';
import type { Faults } from './faults.js';
import { SharedRun } from './shared-loop.js';
import type { Step } from './steps.js';
import { assignAll, NONE, type Team, unionInGroup, valuesOf, wordsOf } from './team.js';

/** Scratch memory for the exchanges between the groups of each item, which all phases find by their order. */
export class Mailboxes {
  readonly #arrays: IrArray[] = [];

  /** Each team of each group has a slot. */
  constructor(private readonly slots: number) {}

  /** Where a word of an exchange lies, for a slot. */
  at(exchange: number, words: number): (word: number, slot: Expr) => [IrArray, Expr] {
    const array = (this.#arrays[exchange] ??= {
      name: 'exchanged',
      element: 'u32',
      space: 'global',
      length: int(words * this.slots),
      scratch: true,
    });
    return (word, slot) => [array, plus(int(word * this.slots), slot)];
  }
}

/** This group's place among those that share an item. */
export interface Spread {
  readonly phase: number;
  readonly part: Expr;
  readonly parts: Expr;
  /** The slot of the item's first group. The others follow it. */
  readonly first: Expr;
  readonly mailboxes: Mailboxes;
}

export interface Setting {
  readonly team: Team;
  readonly spread?: Spread;
  /** Whether the team has an item at all. */
  readonly exists: Expr;
  readonly isLeader: Expr;
  readonly isSound: Variable;
  readonly faults: Faults;
  readonly memory: Memory;
  /** The slots that stand for each row. */
  readonly rows: ReadonlyMap<IrArray, IrArray>;
  dealingOf(counted: Counted): Share;
}

interface Touch {
  readonly access: AccessNode;
  readonly byLeader: boolean;
}

function touchesOf(steps: readonly Step[]): Touch[] {
  return steps.flatMap((step) => {
    if (step.kind === 'repeat') return touchesOf(step.steps);
    if (step.kind === 'poll') return touchesOf([step.test, ...step.steps]);
    const accesses = outerAccesses([step.kind === 'plain' ? step.stmt : step.counted.loop]);
    return accesses.flatMap((access) => (isShared(access.array) ? { access, byLeader: step.kind === 'plain' } : []));
  });
}

export class ProgramBuilder {
  /** Whether this phase runs a shared loop, and whether another follows it. */
  hasLoop = false;
  hasSuccessor = false;
  #out: Stmt[] = [];
  /** The variables that are right only in the leader. */
  #private = new Set<Variable>();
  readonly #declared = new Set<Variable>();
  /** For the constants that the leader alone computes. */
  readonly #standIns = new Map<Variable, Variable>();
  /** The accesses since threads last saw each other's. */
  #touched: Touch[] = [];
  #phase = 0;
  #exchanges = 0;

  constructor(private readonly setting: Setting) {}

  build(steps: readonly Step[]): Block {
    this.#steps(steps);
    return rewriteExprs(this.#out, (expr) =>
      expr.kind === 'variable' && this.#standIns.has(expr.variable) ? read(this.#held(expr.variable)) : expr,
    );
  }

  /** Whether effects are due, and not those of an earlier phase. */
  get #isNow(): boolean {
    return this.#phase === (this.setting.spread?.phase ?? 0);
  }

  readonly #held = (source: Variable): Variable => this.#standIns.get(source) ?? source;

  #steps(steps: readonly Step[]): void {
    for (const step of steps) {
      if (this.hasSuccessor) return;
      if (step.kind === 'plain') this.#plain(step);
      else if (step.kind === 'shared') this.#shared(step);
      else this.#loop(step);
    }
  }

  #privateIn(code: Block): Variable[] {
    return [...countReads(code).keys()].filter((each) => this.#private.has(each));
  }

  #plain(step: Extract<Step, { kind: 'plain' }>): void {
    const { guard, stmt } = step;
    const { memory, isLeader, faults, rows } = this.setting;
    if (stmt.kind === 'allocate') return void this.#out.push({ ...stmt, array: rows.get(stmt.array) ?? stmt.array });
    const declared = declaredBy(stmt);
    for (const each of declared) this.#declared.add(each);
    const changed = [...assignedIn([stmt])].filter(
      (each) => this.#declared.has(each) && !faults.variables.includes(each),
    );
    // Any thread may work out a constant that goes unused.
    const code =
      stmt.kind === 'let' ? [isConstant(guard, 1) ? stmt : mapExprs(stmt, withSafeLoads)] : guarded(guard, [stmt]);
    const isPure = outerAccesses([stmt]).every((access) => access.kind === 'load' && memory.isFixed(access.array));
    if (isPure && this.#privateIn(code).length === 0 && !changed.some((each) => this.#private.has(each)))
      return void this.#out.push(...code);

    if (this.#clashes(touchesOf([step]))) this.#synchronise();
    if (this.hasSuccessor) return;
    this.#touched.push(...touchesOf([step]));
    let work: Block = [stmt];
    for (const each of declared) {
      const [held, result] = [each.mutable ? each : { ...each, mutable: true }, { ...each }];
      if (held !== each) this.#standIns.set(each, held);
      this.#out.push(declare(held, constant(held.type, 0)));
      work =
        stmt.kind === 'let' ? [assign(held, stmt.value)] : [{ ...stmt, result } as Stmt, assign(held, read(result))];
    }
    for (const each of [...declared, ...changed]) this.#private.add(each);
    if (this.#isNow) this.#out.push(when(allOf([isLeader, guard]), work));
  }

  #clashes(touches: readonly Touch[]): boolean {
    const clash = (a: Touch, b: Touch): boolean =>
      !(a.byLeader && b.byLeader) &&
      (writes(a.access) || writes(b.access)) &&
      this.setting.memory.mayOverlap(a.access.array, b.access.array);
    return touches.some((touch) => this.#touched.some((earlier) => clash(earlier, touch)));
  }

  /** Lets all threads see what any has written. */
  #synchronise(): void {
    this.#touched = [];
    if (this.setting.spread) this.#endPhase(this.setting.spread);
    else this.#out.push({ kind: 'barrier', scope: 'global' });
  }

  /** The leader's variables outlast a phase in scratch memory, from which all threads then take them. */
  #endPhase({ mailboxes, first }: Spread): void {
    const { exists, isLeader } = this.setting;
    const variables = [...this.#private].map(this.#held);
    const words = wordsOf(variables);
    const at = mailboxes.at(this.#exchanges++, words.length);
    if (this.#isNow) {
      this.#out.push(
        when(
          allOf([exists, isLeader]),
          words.map((value, word) => store(...at(word, first), value, true)),
        ),
      );
      this.hasSuccessor = true;
    } else
      this.#out.push(
        ...assignAll(
          variables,
          valuesOf(variables, (word) => load(...at(word, first))),
        ),
      );
    this.#private.clear();
    this.#touched = [];
    this.#phase++;
  }

  #broadcast(variables: readonly Variable[]): void {
    this.#out.push(...this.setting.team.broadcast(variables.map(this.#held)));
    for (const each of variables) this.#private.delete(each);
  }

  #shared(step: Extract<Step, { kind: 'shared' }>): void {
    const { guard, counted, carried } = step;
    const { running } = carried;
    const { team, spread, faults, rows, isSound } = this.setting;
    const run = new SharedRun(counted, carried, faults, rows);
    const own = new Set([...definedIn([counted.loop]), counted.counter]);
    for (const total of running ?? []) own.delete(total.variable);
    const inputs = [
      ...this.#privateIn([when(guard, [counted.loop])]).filter((each) => !own.has(each)),
      ...this.#privateIn(run.opening),
    ];
    if (this.#clashes(touchesOf([step])) || (spread && inputs.length > 0)) this.#synchronise();
    if (this.hasSuccessor) return;
    if (!spread) this.#broadcast([...new Set(inputs)]);
    const dealing = this.setting.dealingOf(counted);
    if (running) this.#catchUp(countingOf(counted, running), guard, { ...dealing, inRuns: true });
    if (this.hasSuccessor) return;

    this.#touched.push(...touchesOf([step]));
    this.#out.push(...run.opening);
    if (this.#isNow) {
      this.#run(run, guard, running ? { ...dealing, inRuns: true, mayRepeat: false } : dealing);
      this.#out.push(...team.combine(run));
    }
    if (spread && run.variables.length > 0) this.#acrossGroups(run, guard, spread);
    if (this.hasSuccessor) return;

    // A thread that had a fault before the loop has not run it.
    if (run.firstFault) this.#out.push(faults.keepIf(op('or', op('not', guard), run.holdsFault)));
    const last = assign(counted.counter, counterAt(counted, tripCount(counted)));
    const sound = run.firstFault ? [assign(isSound, op('eq', read(run.firstFault), NONE))] : [];
    for (const stmt of [...run.partials.closing, last, ...sound]) this.#plain({ kind: 'plain', guard, stmt });
  }

  #run(run: SharedRun, guard: Expr, dealing: Share): void {
    const { team, spread } = this.setting;
    const threads = !spread
      ? int(team.size)
      : spread.parts.kind === 'const'
        ? int(spread.parts.value * team.size)
        : op('mul', spread.parts, int(team.size));
    const thread = spread ? plus(op('mul', spread.part, int(team.size)), team.member) : team.member;
    this.#out.push(...guarded(guard, run.run({ ...dealing, threads, thread })));
    this.hasLoop = true;
  }

  /** Moves each thread's running totals on to where its run of the iterations starts. */
  #catchUp({ opening, counted, carried }: Counting, guard: Expr, dealing: Share): void {
    const { team, spread, faults, rows } = this.setting;
    const [own, earlier] = [0, 1].map(() => new SharedRun(counted, carried, faults, rows));
    this.#out.push(...opening, ...own.opening, ...earlier.opening);
    if (spread) {
      if (this.#isNow) {
        this.#run(earlier, guard, dealing);
        this.#out.push(...team.combine(earlier));
      }
      this.#acrossGroups(earlier, guard, spread, spread.part);
    }
    if (this.hasSuccessor || !this.#isNow) return;
    this.#run(own, guard, dealing);
    this.#out.push(...team.scan(own, earlier), ...earlier.partials.closing);
  }

  /** Each group leaves its result, and in the next phase each merges those of the first `parts`. */
  #acrossGroups(run: SharedRun, guard: Expr, spread: Spread, parts = spread.parts): void {
    const { team, faults, exists } = this.setting;
    const { variables, firstFault } = run;
    const fault = firstFault ? faults.variables : [];
    const [results, details] = [wordsOf(variables), wordsOf(fault)];
    const at = spread.mailboxes.at(this.#exchanges++, results.length + details.length);
    if (this.#isNow) {
      const slot = plus(spread.first, spread.part);
      const stored = (words: readonly Expr[], from: number): Block =>
        words.map((value, word) => store(...at(from + word, slot), value, true));
      this.#out.push(when(allOf([exists, op('eq', team.member, int(0))]), stored(results, 0)));
      if (firstFault)
        this.#out.push(when(run.holdsFault, stored(details, results.length)), faults.keepIf(op('not', guard)));
    }
    this.#endPhase(spread);
    if (this.hasSuccessor) return;
    const gather = (part: Expr): Block => {
      const fetched = (from: number) => (word: number) => load(...at(from + word, plus(spread.first, part)), true);
      return run.mergeWithFault(valuesOf(variables, fetched(0)), valuesOf(fault, fetched(results.length)));
    };
    this.#out.push(
      ...guarded(guard, countUp('part', team.member, parts, gather, int(team.size))),
      ...team.combine(run),
    );
    // All groups have now found the fault, and one is to report it.
    if (firstFault) this.#out.push(faults.keepIf(op('eq', spread.part, int(0))));
  }

  #loop(step: Extract<Step, { kind: 'repeat' | 'poll' }>): void {
    const { team } = this.setting;
    const [out, entry, outer, before] = [this.#out, new Set(this.#private), new Set(this.#declared), this.#touched];
    const label: Label = { name: 'together' };
    this.#out = [];
    this.#touched = [...before, ...touchesOf([step])];
    team.group.isBusy = true;
    if (step.kind === 'poll') {
      this.#steps([step.test]);
      const any = unionInGroup('anyGoing', convert(allOf([this.setting.isLeader, step.going]), 'u32'), this.#out);
      this.#out.push(when(op('eq', any, uint(0)), [{ kind: 'break', label }]));
    }
    const atExit = new Set(this.#private);
    this.#steps(step.steps);
    // Each round must find right in all threads what the first did.
    this.#broadcast([...this.#private].filter((each) => outer.has(each) && !entry.has(each)));
    const body = this.#out;
    this.#out = out;
    this.#private = atExit;
    this.#touched = [...before, ...touchesOf([step])];
    if (step.kind === 'poll') out.push({ kind: 'loop', label, condition: TRUE, body, update: [] });
    else out.push(...countUp(label, int(0), step.trips, (number) => [declare(step.number, number), ...body]));
  }
}
