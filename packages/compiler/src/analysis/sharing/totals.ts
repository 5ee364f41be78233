/** Finds the stores that only accumulate into an element, and writes them as atomics. */
import { pushTo } from '../../../../format/src/maps.js';
import { type Combining } from '../../ir/atomics.js';
import { allOf, conjunctsOf, guarded, op, read, variable, when } from '../../ir/build.js';
import type { Atomic, Block, Expr, Load, Stmt, StmtOf } from '../../ir/nodes.js';
import { mapBlocks, someStmt, visitExprs } from '../../ir/walk.js';
import { removeDeadCode } from '../../simplify/dead-code.js';
import { isWrite, type Code, type Write } from './code.js';
import { isUniform, loadsAmong } from './sources.js';
import { UpdateReader, type Update } from './updates.js';

export interface Total {
  readonly write: Write;
  readonly op: Combining;
  readonly operand: Expr;
  /** The loads of the old value, which nothing else uses. */
  readonly olds: ReadonlySet<Load>;
  /** It is checked as it runs, for operands with which the order of the items would matter. */
  readonly isChecked: boolean;
  /** The write's atomic form, and the statement that it replaces: the write, or the `if` around it. */
  readonly atomic: Atomic;
  readonly replaced: Stmt;
  readonly replacement: Block;
  readonly additions: ReadonlyMap<Stmt, Stmt>;
  /** Overflow checks of the old value. */
  readonly dropped: readonly Stmt[];
}

type If = StmtOf<'if'>;

/** Whether it is a flag that tells of a change to the write's element, or to any. */
function isFlagOf(code: Code, stmt: Stmt, write: Write): boolean {
  if (stmt.kind !== 'store' || !isWrite(stmt) || !code.closed(stmt.value)) return false;
  return isUniform(code.sources.of(stmt.index)) || code.same(stmt.index, write.index);
}

class TotalFinder {
  readonly #reader: UpdateReader;

  constructor(
    private readonly code: Code,
    private readonly write: Write,
    private readonly isChecked: boolean,
  ) {
    this.#reader = new UpdateReader(code, write);
  }

  /** `a[k] = a[k] + x`. */
  plain(): Total | undefined {
    const { write } = this;
    const update = write.kind === 'store' && this.#reader.holdsOld(write.value) && this.#reader.read(write.value);
    return update ? this.#total(update, write, (atomic) => [atomic]) : undefined;
  }

  /** `any[k] ||= test`, and `all[k] &&= test`. */
  logical(): Total | undefined {
    const { write } = this;
    const [branch] = this.code.around(write);
    if (write.kind !== 'store' || branch?.kind !== 'if' || branch.else.length > 0) return undefined;
    const before = branch.then.slice(0, -1);
    if (branch.then.at(-1) !== write || !before.every(({ kind }) => kind === 'let' || kind === 'check'))
      return undefined;
    const update = this.#reader.shortCircuit(branch.condition, write.value);
    return update && this.#total(update, branch, (atomic) => [atomic], { others: [update.guard], head: before });
  }

  /** `if (x > a[k]) a[k] = x`, perhaps with other tests, and with flags that are raised beside it. */
  conditional(): Total | undefined {
    const { code, write } = this;
    const outer = code.around(write);
    const depth = outer.findIndex((stmt) => stmt.kind !== 'if' || this.#reader.holdsOld(stmt.condition));
    const branch = outer[depth];
    if (branch?.kind !== 'if') return undefined;
    const outcome = branch.else.length === 0;
    const branches = outer.slice(0, depth + 1) as If[];
    const takenOf = (each: If): Block => (each.else.length === 0 ? each.then : each.else);
    const rest = takenOf(branches[0]).filter((stmt) => stmt !== write);
    const isOwn = (stmt: Stmt): boolean =>
      stmt.kind === 'assign' && code.around(code.stepsOf(stmt.variable)[0]).includes(branch);
    const isInert = (stmt: Stmt): boolean =>
      !someStmt([stmt], (each) => !['let', 'check', 'if'].includes(each.kind) && !isOwn(each));
    const isPlain = (each: If, i: number): boolean =>
      (each.then.length === 0 || each.else.length === 0) &&
      (i === 0 || takenOf(each).every((stmt) => isInert(stmt) || stmt === branches[i - 1]));
    if (!branches.every(isPlain) || !rest.every((stmt) => isInert(stmt) || isFlagOf(code, stmt, write)))
      return undefined;
    // The tests inside the contest stay around the atomic.
    const nested = (inner: Block): Block =>
      branches.slice(0, -1).reduce((block, each, i) => {
        const test = each.else.length === 0 ? when(each.condition, block) : when(each.condition, [], block);
        return takenOf(branches[i + 1]).map((stmt) => (stmt === each ? test : stmt));
      }, inner);

    const tests = outcome ? conjunctsOf(branch.condition, (expr) => code.resolve(expr)) : [branch.condition];
    const others = tests.filter((test) => !this.#reader.holdsOld(test));
    const contest =
      tests.length === others.length + 1 &&
      this.#reader.contest(
        tests.find((test) => !others.includes(test))!,
        outcome,
      );
    if (!contest || (write.kind === 'atomic' && (write.op !== contest.op || write.result))) return undefined;
    const update = this.#reader.winning(contest, write.kind === 'store' ? write.value : write.operands[0]);
    if (!update || !others.every((test) => code.keepsValue(test, branch))) return undefined;
    const old = variable('old', update.operand!.type);
    return this.#total(
      update,
      branch,
      (atomic) => nested([atomic, when(op(contest.comparison, update.operand!, read(old)), rest)]),
      { others, old },
    );
  }

  #total(
    { op: name, operand }: Update,
    replaced: Stmt,
    around: (atomic: Atomic) => Block,
    branch: { others?: Expr[]; head?: Block; old?: Atomic['result'] } = {},
  ): Total | undefined {
    const { code, write } = this;
    const { olds, conditions, beforeConditions, additions, mayWrap } = this.#reader;
    if (!name || !operand || ![...olds].every((old) => this.#isCurrent(old))) return undefined;
    const dropped = code.statements.filter(
      (stmt) =>
        stmt.kind === 'check' &&
        stmt.fault.code === 'overflow' &&
        loadsAmong(code.sources.of(stmt.condition)).some((load) => olds.has(load)),
    );
    const { array, at } = write;
    if (!at || (mayWrap && dropped.length === 0)) return undefined;
    const index = branch.old ? [...olds][0].index : write.index;
    const atomic: Atomic = { kind: 'atomic', op: name, array, index, operands: [operand], result: branch.old, at };
    const fault = { code: 'race', array: array.name } as const;
    const checks = (this.isChecked ? conditions : []).map((condition): Stmt => ({
      kind: 'check',
      condition,
      fault,
      index,
      at,
    }));
    const head = [...(branch.head ?? []), ...(checks.length > 0 ? beforeConditions : [])];
    const replacement = guarded(allOf(branch.others ?? []), [...head, ...checks, ...around(atomic)]);
    return {
      write,
      op: name,
      operand,
      olds,
      isChecked: checks.length > 0,
      atomic,
      replaced,
      replacement,
      additions,
      dropped,
    };
  }

  /** Whether the element still holds a loaded value when the write comes, as far as this item knows. */
  #isCurrent(old: Load): boolean {
    const { code, write } = this;
    const loops = (stmt: Stmt): Stmt[] => code.around(stmt).filter(({ kind }) => kind === 'loop');
    const disturbs = (stmt: Stmt): boolean =>
      stmt.kind === 'barrier' || (isWrite(stmt) && stmt.array === write.array && !code.distance(stmt.index, old.index));
    return (
      code.positionOf(old) <= code.positionOf(write) &&
      loops(code.statementOf(old))[0] === loops(write)[0] &&
      !code.between(old, write).some(disturbs) &&
      code.keepsValue(old.index, write)
    );
  }
}

/** Replaces statements, outermost first. What no replacement touches stays the same node. */
export function replaceStatements(body: Block, replacementOf: (stmt: Stmt, inner: Stmt) => Block): Block {
  return body.flatMap((stmt) =>
    replacementOf(
      stmt,
      mapBlocks(stmt, (block) => replaceStatements(block, replacementOf)),
    ),
  );
}

/** What stands for a statement once these totals are atomics, if it changes. */
export function asAtomics(totals: readonly Total[]): (stmt: Stmt, inner: Stmt) => Block {
  const replacements = new Map<Stmt, Block>();
  const additions = new Map<Stmt, Stmt[]>();
  for (const total of totals) {
    replacements.set(total.replaced, total.replacement);
    for (const check of total.dropped) replacements.set(check, []);
    for (const [step, added] of total.additions) pushTo(additions, step, added);
  }
  return (stmt, inner) => replacements.get(stmt) ?? [...(additions.get(stmt) ?? []), inner];
}

export function findTotals(code: Code, isChecked: boolean): Total[] {
  let totals = code.statements.filter(isWrite).flatMap((write) => {
    const finder = (): TotalFinder => new TotalFinder(code, write, isChecked);
    return finder().plain() ?? finder().conditional() ?? finder().logical() ?? [];
  });
  // An old value that is used in any other way makes the order of the items show.
  while (totals.length > 0) {
    const remaining = new Set<Expr>();
    const body = removeDeadCode(replaceStatements(code.body, asAtomics(totals)));
    visitExprs(body, (expr) => remaining.add(expr));
    const blind = totals.filter(({ olds }) => ![...olds].some((old) => remaining.has(old)));
    if (blind.length === totals.length) break;
    totals = blind;
  }
  return totals;
}
