/**
 * Replaces checks and votes by a sticky record of a thread's first fault, which it reports as it ends.
 *
 * A check does not branch: the thread runs on with wrong values, and leaves each loop that those could
 * keep going. Loops that a whole group runs in step are left by the whole group, so barriers stay uniform.
 */
import { faultRecords, HEADER } from '../../../../../format/src/contracts/status.js';
import { analyseUniformity } from '../../../analysis/uniformity.js';
import {
  assign,
  atomic,
  builtin,
  convert,
  declare,
  FALSE,
  int,
  isConstant,
  op,
  read,
  variable,
  when,
} from '../../../ir/build.js';
import { runsToEnd } from '../../../ir/loops.js';
import type { Block, Check, Expr, IrArray, IrKernel, Loop, Stmt, StmtOf, Variable } from '../../../ir/nodes.js';
import { reportedValues } from '../../../ir/reports.js';
import { declaredBy, mapBlocks, rewriteStmts, someExpr, stmtsIn } from '../../../ir/walk.js';
import { type Context, groupOr } from './context.js';
import { canFault, leave } from './control.js';
import { toWords, uint } from '../../../ir/bits.js';
import { cooperates } from '../../../ir/ids.js';

type Vote = StmtOf<'vote'>;

/** In place of a check's number: the fault is another thread's, and any that this one finds may follow from it. */
const STOPPED = uint(0xffffffff);
const [YES, NO, FAULTED] = [1, 2, 4].map(uint);

const REPORT_COMMENT: Stmt = { kind: 'comment', text: 'record the fault, unless a lower item has' };

/** Follows each vote with a check of its result. This precedes scheduling, which tells a check its item. */
export function checkVotes(kernel: IrKernel): IrKernel {
  if (kernel.options.unchecked) return kernel;
  const body = rewriteStmts(kernel.body, (stmt) => {
    if (stmt.kind !== 'vote') return stmt;
    const value = variable('reaches', 'bool');
    const condition = op('eq', read(stmt.result), read(value));
    return [
      declare(value, stmt.value),
      { ...stmt, value: read(value) },
      { kind: 'check', condition, fault: { code: 'divergent-barrier' }, at: stmt.at },
    ];
  });
  return { ...kernel, body };
}

export function stickyFaults(body: Block, context: Context): Block {
  return new Faults(body, context).run();
}

class Faults {
  private readonly fault = variable('fault', 'u32', true);
  private readonly clean = op('eq', read(this.fault), uint(0));
  private readonly faulted = op('ne', read(this.fault), uint(0));
  private readonly groupStopped = variable('groupStopped', 'bool', true);
  private readonly groupFault: IrArray = { name: 'groupFault', element: 'u32', space: 'group', length: int(1) };
  /** The rest of the fault record. A word that is the same for every check needs no variable. */
  private readonly details: (Variable | Expr)[];
  private readonly uniformity: ReturnType<typeof analyseUniformity> | undefined;
  /** Variables whose values cannot depend on a fault. */
  private readonly sound = new Set<Variable>();
  private mayHaveFaulted: boolean;
  private leavesLoops = false;

  constructor(
    private readonly body: Block,
    private readonly context: Context,
  ) {
    this.uniformity = cooperates(body) ? analyseUniformity(body) : undefined;
    this.mayHaveFaulted = context.request.repeats;
    this.details = chooseDetails(body);
  }

  run(): Block {
    const body = this.block(this.body);
    const reports = this.context.checks.length > 0;
    return [
      declare(this.fault, uint(0)),
      ...this.details.flatMap((detail) => ('kind' in detail ? [] : [declare(detail, uint(0))])),
      ...(this.uniformity ? [declare(this.groupStopped, FALSE)] : []),
      ...(reports && this.leavesLoops && this.context.request.repeats ? this.stopAfterEarlierPass() : []),
      ...body,
      ...(reports ? [REPORT_COMMENT, this.report()] : []),
    ];
  }

  private block(block: Block): Block {
    return block.flatMap((stmt) => {
      if (stmt.kind === 'check') return this.check(stmt);
      if (stmt.kind === 'vote') return this.vote(stmt);
      if (stmt.kind === 'barrier') return this.barrier(stmt);
      if (stmt.kind === 'loop') return this.loop(stmt);
      if (stmt.kind === 'let' && !stmt.variable.mutable && this.isSound(stmt.value)) this.sound.add(stmt.variable);
      return mapBlocks(stmt, (inner) => this.block(inner));
    });
  }

  private isSound(root: Expr): boolean {
    return !someExpr(root, (e) => e.kind === 'load' || (e.kind === 'variable' && !this.sound.has(e.variable)));
  }

  private check(check: Check): Block {
    const { condition, fault, at } = check;
    const limit = condition.kind === 'op' && condition.op === 'below' ? condition.args[1] : undefined;
    const length = limit?.kind === 'const' ? limit.value : undefined;
    const number = this.context.checks.push({
      fault,
      site: at,
      valueTypes: recordedValues(check).map(({ type }) => type),
      length,
    });
    this.mayHaveFaulted = true;

    const first = variable('failed', 'bool');
    const keep = (target: Variable, value: Expr): Stmt =>
      assign(target, op('select', read(first), value, read(target)));
    const stopsGroup = this.uniformity?.isUniformControl(check) && this.uniformity.isUniform(condition);
    return [
      { kind: 'comment', text: `${fault.code} check${'array' in fault ? ` of ${fault.array}` : ''}, line ${at.line}` },
      declare(first, op('and', op('not', condition), this.clean)),
      keep(this.fault, uint(number)),
      ...detailsOf(check).flatMap((word, i) => ('kind' in this.details[i] ? [] : [keep(this.details[i], word)])),
      ...(stopsGroup ? [this.stopGroupIf(op('not', condition))] : []),
    ];
  }

  private vote(vote: Vote): Block {
    const { value, result } = vote;
    // Wrong bits could keep a group's loop going.
    if (value.type === 'u32') return [{ ...vote, value: op('select', this.clean, value, uint(0)) }];
    this.mayHaveFaulted = true;
    const tally = variable('tally', 'u32');
    const split = op('eq', read(tally), op('or', YES, NO));
    const faulted = op('ge', read(tally), FAULTED);
    return [
      declare(tally, groupOr(op('select', this.clean, op('select', value, YES, NO), FAULTED))),
      declare(result, op('eq', read(tally), YES)),
      this.stopGroupIf(op('or', split, faulted)),
      // If the threads disagree, those that voted true fail the check that follows.
      this.stopIf(op('or', faulted, op('and', split, op('not', value)))),
    ];
  }

  /** Past a barrier, a thread may read what a faulted one stored. */
  private barrier(barrier: Stmt): Block {
    if (!this.mayHaveFaulted) return [barrier];
    const access = { array: this.groupFault, index: int(0), inBounds: true };
    const seen = variable('groupFaulted', 'u32');
    return [
      when(this.faulted, [atomic('store', access, [uint(1)])]),
      barrier,
      atomic('load', access, [], seen),
      this.stopIf(op('ne', read(seen), uint(0))),
    ];
  }

  private loop(loop: Loop): Stmt {
    const { count } = loop;
    const inside = [...loop.body, ...loop.update];
    this.mayHaveFaulted ||= canFault(inside);
    const fixedLength = count && this.isSound(count.from) && this.isSound(count.to) && runsToEnd(loop);
    if (fixedLength) this.sound.add(count.counter);
    const needsExit = this.mayHaveFaulted && !fixedLength;
    const [body, update] = [this.block(loop.body), this.block(loop.update)];
    if (!needsExit) return { ...loop, body, update };

    this.leavesLoops = true;
    const inStep = this.uniformity && (cooperates(inside) || inside.every((s) => this.uniformity!.isUniformControl(s)));
    const exit = when(inStep ? read(this.groupStopped) : this.faulted, [leave(loop.label)]);
    return { ...loop, body: [exit, ...body], update };
  }

  private stopIf(condition: Expr): Stmt {
    return assign(this.fault, op('select', op('and', condition, this.clean), STOPPED, read(this.fault)));
  }

  private stopGroupIf(condition: Expr): Stmt {
    return assign(this.groupStopped, op('or', read(this.groupStopped), condition));
  }

  private stopAfterEarlierPass(): Block {
    const earliest = variable('earliestPass', 'u32');
    return [
      atomic('load', this.context.status(uint(HEADER.earliestPass)), [], earliest),
      this.stopIf(op('gt', read(earliest), complement(builtin('passId')))),
    ];
  }

  private report(): Stmt {
    const { context } = this;
    const words = this.details.map((detail) => ('kind' in detail ? detail : read(detail)));
    const size = (dimension: 0 | 1): Expr => convert(builtin('globalSize', dimension), 'u32');
    const place = (d: 0 | 1, above: Expr): Expr =>
      isZero(above) ? words[d] : op('add', words[d], op('mul', size(d), above));
    const rank = place(0, place(1, words[2]));
    const ifLowest = (word: number, name: string, value: Expr, then: Block): Block => {
      const lowest = variable(name, 'u32');
      const key = variable('key', 'u32');
      return [
        declare(key, complement(value)),
        atomic('max', context.status(uint(word)), [read(key)], lowest),
        when(op('ge', read(key), read(lowest)), then),
      ];
    };

    const slot = variable('slot', 'u32');
    const records = faultRecords(context.checks);
    const start = op('add', uint(HEADER.words), op('mul', read(slot), uint(records.words)));
    const record = [
      atomic('add', context.status(uint(HEADER.faults)), [uint(1)], slot),
      when(op('lt', read(slot), uint(records.count)), context.record(start, [read(this.fault), ...words])),
    ];
    const inPass = ifLowest(HEADER.lowestItem, 'lowestItem', rank, record);
    const own = op('and', this.faulted, op('ne', read(this.fault), STOPPED));
    return when(
      own,
      context.request.repeats ? ifLowest(HEADER.earliestPass, 'earliestPass', builtin('passId'), inPass) : inPass,
    );
  }
}

const isZero = (expr: Expr): boolean =>
  isConstant(expr.kind === 'op' && expr.op === 'convert' ? expr.args[0] : expr, 0);
const complement = (value: Expr): Expr => op('not', convert(value, 'u32'));

/** The host knows a length that is a constant, or a whole array's. */
function recordedValues(check: Check): readonly Expr[] {
  const values = reportedValues(check);
  const isKnown = check.index && (values[1]?.kind === 'const' || values[1]?.kind === 'length');
  return isKnown ? values.slice(0, 1) : values;
}

/** The item's ids, then the values' words. */
function detailsOf(check: Check): Expr[] {
  return [...check.item!.map((id) => convert(id, 'u32')), ...recordedValues(check).flatMap((value) => toWords(value))];
}

function chooseDetails(body: Block): (Variable | Expr)[] {
  const checks = stmtsIn(body).filter((stmt) => stmt.kind === 'check');
  const lasting = new Set(body.flatMap(declaredBy).filter((declared) => !declared.mutable));
  const identity = (id: Expr): unknown =>
    id.kind === 'const' ? id.value : id.kind === 'variable' && lasting.has(id.variable) ? id.variable : Symbol();
  const ids = ['faultX', 'faultY', 'faultZ'].map((name, d) => {
    const identities = checks.map((check) => identity(check.item![d]));
    const shared = checks.length > 0 && identities.every((each) => each === identity(checks[0].item![d]));
    return shared ? convert(checks[0].item![d], 'u32') : variable(name, 'u32', true);
  });
  const words = checks.reduce((most, check) => Math.max(most, detailsOf(check).length), 0);
  const values = Array.from({ length: words - ids.length }, (_, i) =>
    variable(i ? 'faultValue' : 'faultIndex', 'u32', true),
  );
  return [...ids, ...values].slice(0, words);
}
