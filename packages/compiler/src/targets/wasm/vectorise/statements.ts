/** Writes statements for a gang. */
import { SLOT, SLOT_BYTES } from '../../../../../format/src/contracts/frame.js';
import { PACK } from '../../../../../format/src/contracts/wasm.js';
import { MIRRORED } from '../../../ir/comparisons.js';
import { reportedValues } from '../../../ir/reports.js';
import { builtin, isRead } from '../../../ir/build.js';
import { sameExpr } from '../../../ir/same.js';
import type { Block, ElementType, Expr, Label, Loop, Op, Stmt, StmtOf, Variable } from '../../../ir/nodes.js';
import { isFloat, isWord } from '../../../ir/types.js';
import { definedIn, hasLoops, mostTrips } from '../../../ir/loops.js';
import { declaredBy, isJump, someStmt, variablesUsedIn } from '../../../ir/walk.js';
import { argsOf } from '../../../simplify/rules/rule.js';
import type { Code } from '../encode/binary.js';
import { access, i64, ins } from '../encode/instructions.js';
import type { Report } from '../encode/module-writer.js';
import { Divergence } from '../layout/divergence.js';
import type { Layout } from '../layout/layout.js';
import { lanesOfBlock, roleOf } from '../layout/loop-roles.js';
import { isCheaperThanBranch } from '../layout/payoff.js';
import { isEvenlySpaced, isUniform, isVector } from '../layout/shapes.js';
import { accumulate } from './accumulators.js';
import { AtomicWriter } from './atomics.js';
import { Expressions, type Surroundings } from './expressions.js';
import { Gang, scalar, type Place, type Value } from './gang.js';
import { Masks, type Arm, type Region } from './masks.js';
import type { Reach } from './memory.js';
import { writeFault, writeLog } from './reports.js';
import { combineLanes, shuffleXor } from './shuffles.js';

/** Measured. With fewer rounds for each of its items, a gang sets records too often for a branch round them to pay. */
const ROUNDS_FOR_RARE_RECORDS = 32;

export interface BodySurroundings extends Surroundings {
  readonly layout?: Pick<Layout, 'separable'>;
  readonly accumulators: ReadonlyMap<Stmt, Place>;
  /** The loops that may run long enough to hold up an abort, and the fuel that a round of each uses. */
  readonly unbounded: ReadonlyMap<Label, number>;
  eachItem(gang: Gang, body: Block): void;
  /** Empties the version's queue. */
  readonly drain?: () => void;
}

export class BodyWriter {
  readonly expressions: Expressions;
  readonly #masks: Masks;
  readonly #regions = { break: new Map<Label, Region>(), continue: new Map<Label, Region>() };
  /** The variables that hold the result of some operation, and that no loop has pinned since. */
  readonly #computed = new Set<Variable>();
  /** The end of the tentative loop that is being written. */
  #retreat?: Region;
  /** The most times that the loops round it run the code being written. */
  #rounds = 1;

  /** `active` is the items that take part, if not all. */
  constructor(
    readonly gang: Gang,
    readonly divergence: Divergence,
    readonly around: BodySurroundings,
    active?: Value,
  ) {
    this.#masks = new Masks(gang, active);
    this.expressions = new Expressions(gang, this.#masks, around);
  }

  block(block: Block): void {
    this.gang.fn.scoped(() => this.statements(block));
  }

  /** Leaves the variables of the statements in scope. */
  statements(block: Block): void {
    for (const stmt of block) {
      if (stmt.kind === 'let' && this.#namesSplat(stmt)) {
        this.around.variables.set(stmt.variable, this.expressions.value(stmt.value));
        continue;
      }
      for (const declared of declaredBy(stmt)) {
        this.around.variables.set(declared, this.gang.place(declared.type, this.divergence.shapeOfVariable(declared)));
      }
      this.gang.fn.scoped(() => this.#statement(stmt));
    }
  }

  /** A float that all lanes share is loaded into a vector. A place of its own would keep only the scalar, and need a shuffle. */
  #namesSplat({ variable, value }: StmtOf<'let'>): boolean {
    const isShared = this.gang.lanes > 1 && this.divergence.shapeOfVariable(variable).stride === 0;
    return isShared && !variable.mutable && value.kind === 'load' && isFloat(value.type);
  }

  #statement(stmt: Stmt): void {
    const { gang, expressions, around } = this;
    switch (stmt.kind) {
      case 'let':
      case 'assign':
        return this.#assign(stmt);
      case 'allocate':
        return around.storage.allocate(gang, stmt.array, this.divergence.isOwn(stmt.array));
      case 'store':
        return expressions.memory.store(expressions.reach(stmt), expressions.value(stmt.value));
      case 'atomic':
        return this.#atomic(stmt);
      case 'if':
        return this.#if(stmt);
      case 'loop':
        return this.#loop(stmt);
      case 'block':
        return this.#labelled(stmt);
      case 'subgroup':
        return this.#subgroup(stmt);
      case 'break':
      case 'continue':
        return this.#masks.jump(this.#regions[stmt.kind].get(stmt.label)!);
      case 'check':
        return this.#check(stmt);
      case 'log':
        return writeLog(gang, stmt, this.#fields(stmt));
      case 'eachItem':
        return around.eachItem(gang, stmt.body);
      case 'barrier':
        return around.drain?.();
      case 'comment':
      case 'debugger':
        return;
      default:
        throw new Error(`A ${stmt.kind} statement has no meaning in WebAssembly`);
    }
  }

  #assign(stmt: StmtOf<'let' | 'assign'>): void {
    const { math } = this.expressions;
    const place = this.around.variables.get(stmt.variable) as Place;
    if (stmt.value.kind === 'op' || stmt.value.kind === 'call') this.#computed.add(stmt.variable);
    const mask = this.divergence.blends(stmt) ? this.#masks.active : undefined;
    const step = mask && stepOf(stmt);
    if (step) {
      // Only subtracting 0 leaves every float as it is, −0 included.
      const isSubtracted = step.op === 'sub' || isFloat(place.type);
      const amount =
        isSubtracted && step.op === 'add' ? this.#negated(step.args[1]) : this.expressions.value(step.args[1]);
      // A lane of a mask is −1.
      if (!isSubtracted && amount.constant === 1 && isWord(place.type) && isVector(mask.shape))
        return this.gang.write(place, math.op('sub', place, { ...mask, type: place.type }));
      return this.gang.write(place, math.op(isSubtracted ? 'sub' : 'add', place, math.op('select', mask, amount, 0)));
    }
    const value = this.expressions.value(stmt.value);
    this.gang.write(place, mask ? math.op('select', mask, value, place) : value);
  }

  /** In a product, the factor that takes fewer registers changes its sign. */
  #negated(expr: Expr): Value {
    const { math } = this.expressions;
    if (expr.kind !== 'op' || expr.op !== 'mul') return math.op('neg', this.expressions.value(expr));
    const [a, b] = this.expressions.values(expr.args).sort((x, y) => x.cells.length - y.cells.length);
    return math.op('mul', math.op('neg', a), b);
  }

  #atomic(stmt: StmtOf<'atomic'>): void {
    const { gang, expressions } = this;
    const { array, op, result } = stmt;
    const operands = expressions.values(stmt.operands);
    // A total in registers has the lanes of items, not those of a loop.
    const total = gang.gangShape.id !== 'subgroupLane' && this.around.accumulators.get(stmt);
    if (total) return accumulate(expressions.math, stmt, total, operands[0], this.#masks.active);
    const { storage, layout } = this.around;
    const writer = new AtomicWriter(expressions.memory);
    const atomic = { op, operands, exclusive: storage.isExclusive(gang, array) };
    if (!result) {
      const isFloatSum = array.element === 'f32' && op === 'add' && layout?.separable.has(array.input!);
      const reach = (element: ElementType): Reach => expressions.reach(stmt, element);
      return writer.performBlind(array, atomic, reach, isFloatSum ? () => expressions.value(stmt.index) : undefined);
    }
    const old = writer.perform({ ...atomic, reach: expressions.reach(stmt), needsResult: true });
    if (old) gang.write(this.around.variables.get(result) as Place, old);
  }

  #labelled(stmt: StmtOf<'block'>): void {
    const lanes = lanesOfBlock(stmt);
    if (!lanes) return this.#region('break', stmt.label, () => this.block(stmt.body));
    const gang = new Gang(this.gang.module, this.gang.fn, lanes);
    new BodyWriter(gang, new Divergence(stmt.body, lanes), this.around).block(stmt.body);
  }

  /** A shuffle's lane, or its distance, is a constant. */
  #subgroup({ op, operands, result }: StmtOf<'subgroup'>): void {
    const { gang } = this;
    const place = this.around.variables.get(result) as Place;
    const [value, other] = this.expressions.values(operands);
    if (op === 'add') gang.write(place, combineLanes(gang, op, value));
    else if (op === 'shuffleXor') gang.write(place, shuffleXor(gang, value, other.constant!));
    else gang.write(place, scalar(value.type, gang.lane(value, 0, other.constant!)));
  }

  #if({ condition, then, else: otherwise }: StmtOf<'if'>): void {
    const masks = this.#masks;
    if (isUniform(this.divergence.ofExpr(condition))) {
      const test = this.expressions.value(condition);
      return masks.choose(test, () => this.block(then), otherwise.length > 0 ? () => this.block(otherwise) : undefined);
    }
    const [denied] = argsOf(condition, 'not') ?? [];
    const test = this.expressions.value(denied ?? condition);
    const arms = [then, otherwise]
      .map((body, i) => ({ body, value: (i === 0) === !denied }))
      .filter(({ body }) => body.length > 0);
    const first = arms[0]?.body[0];
    if (arms.length === 1 && isJump(first)) {
      return masks.jumpWhere(this.#regions[first.kind].get(first.label)!, test, arms[0].value);
    }
    masks.split(
      test,
      arms.map(({ body, value }) => ({
        value,
        size: this.#sizeOf(body, condition),
        write: () => this.block(body),
      })),
    );
  }

  /** Only the innermost branch round a loop is `long`, so no code is written more than twice. */
  #sizeOf(arm: Block, condition: Expr): Arm['size'] {
    const { divergence, gang } = this;
    const items = gang.lanes * gang.gangShape.rows;
    if (isCheaperThanBranch(arm))
      return setsRecord(condition, arm) && this.#rounds >= items * ROUNDS_FOR_RARE_RECORDS ? 'usual' : 'tiny';
    const masksLoop = (stmt: Stmt): boolean =>
      stmt.kind === 'loop'
        ? divergence.hasDivergentExit(stmt.label)
        : stmt.kind === 'if' && !isUniform(divergence.ofExpr(stmt.condition)) && hasLoops([stmt]);
    return items > PACK && hasLoops(arm) && !someStmt(arm, masksLoop) ? 'long' : 'usual';
  }

  /** V8 computes a value where it is used, even inside a loop, unless every round runs that code. A store is an earlier use. */
  #pinInvariants(loop: Loop): void {
    if (!someStmt(loop.body, ({ kind }) => kind === 'if' || kind === 'check' || kind === 'loop')) return;
    const defined = definedIn([loop]);
    for (const used of variablesUsedIn([loop]))
      if (!defined.has(used) && this.#computed.delete(used)) this.gang.pin(this.around.variables.get(used) as Place);
  }

  /** The test stands before the loop and at its foot, as V8 hoists only from code that every round runs. */
  #loop(loop: Loop): void {
    const { label, condition, body, update } = loop;
    const { fn } = this.gang;
    const [masks, outerRounds] = [this.#masks, this.#rounds];
    this.#pinInvariants(loop);
    this.#rounds *= mostTrips(loop);
    this.#region('break', label, (exit) => {
      const test = (): void => {
        const value = this.expressions.value(condition);
        if (roleOf(label) === 'agreed') fn.branch(exit.end, ins('i32.eqz', this.gang.all(value)));
        else if (!isUniform(this.divergence.ofExpr(condition))) masks.jumpWhere(exit, value, false);
        else if (value.constant !== 1) fn.branch(exit.end, ins('i32.eqz', value.cells));
      };
      fn.scoped(test);
      if (roleOf(label) === 'tentative') this.#retreat = exit;
      if (this.divergence.hasDivergentExit(label)) masks.expectFewer();
      fn.loop((start) => {
        this.#region('continue', label, () => this.block(body));
        this.block(update);
        test();
        const fuel = this.around.unbounded.get(label);
        if (fuel === undefined) return fn.branch(start);
        fn.branch(start, fuel > 0 ? this.#useFuel(fuel) : ins('i32.eqz', this.gang.isStopped));
        fn.emit(ins('unreachable'));
      });
      if (this.#retreat === exit) this.#retreat = undefined;
    });
    this.#rounds = outerRounds;
  }

  /** Gives whether the thread may go on. The bits of a `stop` of 1 exceed any fuel, so one comparison tests both. */
  #useFuel(amount: number): Code {
    const { fn, frame } = this.gang;
    const left = fn.hoistLocal('fuel left', 'i64', this.gang.number(SLOT.fuel, 'i64'));
    fn.set(left, ins('i64.sub', left.get, i64(amount)));
    return ins('i64.gt_s', left.get, access('i64.load', frame, SLOT.stop * SLOT_BYTES));
  }

  #region(kind: 'break' | 'continue', label: Label, write: (region: Region) => void): void {
    this.#masks.region(this.divergence.waitsAt(kind, label), (region) => {
      this.#regions[kind].set(label, region);
      write(region);
    });
  }

  #check(stmt: StmtOf<'check'>): void {
    const { gang, expressions } = this;
    const { active } = this.#masks;
    const checkEachItem = (): void => {
      const holds = expressions.value(stmt.condition);
      const failing = (): Value => (active ? this.#masks.where(holds, false) : expressions.math.op('not', holds));
      const fails = active && !isUniform(holds.shape) ? gang.any(failing()) : ins('i32.eqz', gang.all(holds));
      gang.fn.when(fails, () =>
        this.#retreat ? this.#masks.abandon(this.#retreat) : writeFault(gang, stmt, failing(), this.#fields(stmt)),
      );
    };
    const allInside = this.#allInside(stmt.condition);
    if (allInside) gang.fn.when(ins('i32.eqz', allInside), checkEachItem);
    else checkEachItem();
  }

  /** A quick test that all items pass a bounds check, where there is one. */
  #allInside(condition: Expr): Code | undefined {
    const shapes = argsOf(condition, 'below')?.map((arg) => this.divergence.ofExpr(arg));
    if (!shapes || !isEvenlySpaced(shapes[0], this.gang.lanes) || !isUniform(shapes[1])) return undefined;
    const [index, length] = this.expressions.values((condition as Op).args);
    return this.expressions.memory.areAllBelow(index, length);
  }

  #fields(report: Report): Value[] {
    return this.expressions.values([builtin('passId'), ...report.item!, ...reportedValues(report)]);
  }
}

/** The value of `x = x + n` or `x = x - n`, where masking `n` is cheaper than blending the result. */
function stepOf({ variable, value }: StmtOf<'let' | 'assign'>): Op | undefined {
  const isStep = value.kind === 'op' && (value.op === 'add' || value.op === 'sub') && isRead(value.args[0], variable);
  return isStep ? value : undefined;
}

/** As in `if (x < best) { best = x; at = k }`, which a long loop seldom enters. */
function setsRecord(condition: Expr, body: Block): boolean {
  if (condition.kind !== 'op' || !MIRRORED[condition.op]) return false;
  const [candidate, held] = condition.args;
  return body.some((stmt) => stmt.kind === 'assign' && isRead(held, stmt.variable) && sameExpr(stmt.value, candidate));
}
