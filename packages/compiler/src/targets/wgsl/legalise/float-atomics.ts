/**
 * Builds float atomics from integer ones. Here an `atomic` on an `f32` array may have `u32` operands
 * and results, which are the element's bits.
 *
 * A compare-exchange loop lets one thread through for each round trip to memory while all others try
 * again, so millions of threads on one cell would hang the device. No global cell is left to such a loop alone.
 */
import { combine, identityOf, type Combining } from '../../../ir/atomics.js';
import {
  assign,
  atomic,
  BARRIER,
  constant,
  declare,
  FALSE,
  int,
  isRead,
  load,
  named,
  op,
  read,
  store,
  TRUE,
  typedOp,
  variable,
  when,
} from '../../../ir/build.js';
import type { Access, Atomic, Block, Expr, IrArray, IrKernel, Stmt, Variable } from '../../../ir/nodes.js';
import { evaluate } from '../../../ir/operations.js';
import { exprsOf, reads, rewriteExpr, rewriteStmts, someStmt, stmtsIn, visitAccesses } from '../../../ir/walk.js';
import { linkLibrary } from '../../../library/link.js';
import type { Context } from './context.js';
import { leave } from './control.js';
import { lockLoads, storeWhole, withLock } from './double-atomics.js';
import { predicate } from './predicate.js';
import { isFloatAtomic, retry, type Update } from './retry.js';
import { reinterpret, uint } from '../../../ir/bits.js';

const SIGN = uint(0x80000000);
const INFINITY = uint(0x7f800000);
/** The bits that each operation leaves a cell unchanged by: −0, Infinity and −Infinity. */
const IDENTITY: Partial<Record<Atomic['op'], Expr>> = { add: SIGN, min: INFINITY, max: uint(0xff800000) };

const SLOT_BITS = 7;
/** The most that fit in a software adapter's share of group memory. */
const SOFTWARE_BINS = 512;
const GOLDEN_RATIO = uint(0x9e3779b1);

type FloatAtomic = Atomic & { op: Combining };

/** How an atomic's cells are held and changed: a float32 as its bits, and a double under a lock. */
interface Cells {
  readonly type: 'u32' | 'f64';
  readonly identity: Expr;
  apply(a: Expr, b: Expr): Expr;
  /** Its own inverse, which makes the identity zero. */
  coded(value: Expr): Expr;
  update(cell: Access, old: Variable, update: Update): Block;
}

async function cellsFor({ op: name, array }: FloatAtomic, kernel: IrKernel): Promise<Cells> {
  if (array.element === 'f32') {
    const identity = IDENTITY[name]!;
    return {
      type: 'u32',
      identity,
      apply: (a, b) => apply(name, a, b),
      coded: (bits) => op('xor', bits, identity),
      update: retry,
    };
  }
  const identity = constant('f64', identityOf(name, 'f64'));
  const mask = uint(evaluate('highWord', [identityOf(name, 'f64')], 'u32', 'f64')!);
  const coded = (value: Expr): Expr =>
    typedOp('fromWords', 'f64', op('xor', op('highWord', value), mask), op('lowWord', value));
  // The rest of the kernel is linked already.
  const [first, second, result] = ['a', 'b', ''].map((each) => variable(each, 'f64'));
  const { body } = await linkLibrary(
    { ...kernel, body: [declare(result, combine(name, read(first), read(second)))] },
    'wgsl',
  );
  const applied = (a: Expr, b: Expr): Expr =>
    rewriteExpr(exprsOf(body[0])[0], (expr) => (isRead(expr, first) ? a : isRead(expr, second) ? b : expr));
  return { type: 'f64', identity, apply: applied, coded, update: withLock };
}

/** `torn` are stores of doubles that must take the lock too. */
export async function floatAtomics(kernel: IrKernel, torn: ReadonlySet<Stmt>, context: Context): Promise<Block> {
  const body = rewriteStmts(kernel.body, (stmt) => (stmt.kind === 'store' && torn.has(stmt) ? storeWhole(stmt) : stmt));
  const atomics = stmtsIn(body).filter(isFloatAtomic);
  const keyOf = ({ op: name, array }: FloatAtomic): string => name + array.element;
  const cells = new Map<string, Cells>();
  for (const each of atomics) cells.set(keyOf(each), await cellsFor(each, kernel));
  const cellsOf = (stmt: FloatAtomic): Cells => cells.get(keyOf(stmt))!;

  const memoryOf = (array: IrArray): unknown => (array.space === 'global' ? context.bindingOf(array) : array);
  const [observed, locked] = [new Set<unknown>(), new Set<unknown>()];
  visitAccesses(body, (access) => {
    const { array } = access;
    const isBlindAdd = access.kind === 'atomic' && isFloatAtomic(access) && access.op === 'add' && !access.result;
    if (access.kind === 'atomic' ? !isBlindAdd : array.element === 'f32' && reads(access))
      observed.add(access.kind === 'atomic' ? memoryOf(array) : array);
    if (access.kind === 'atomic' && array.element === 'f64' && array.space === 'global') locked.add(array);
  });

  const rest = rewriteStmts(
    lockLoads(body, (array) => locked.has(array)),
    (stmt) => {
      if (!isFloatAtomic(stmt)) return stmt;
      if (stmt.array.space !== 'global') return withinGroup(stmt, cellsOf(stmt));
      const isSeen = observed.has(memoryOf(stmt.array)) || observed.has(stmt.array);
      return isSeen || stmt.array.element === 'f64' || addsOneByOne(stmt, context) ? stmt : addByExchange(stmt);
    },
  );

  const slots = { u32: createSlots('u32'), f64: createSlots('f64') };
  const opening = {
    opens: (stmt: Stmt) => someStmt([stmt], isFloatAtomic),
    replace: (stmt: Stmt, live: Expr) =>
      isFloatAtomic(stmt) ? combined(stmt, cellsOf(stmt), live, slots[cellsOf(stmt).type]) : undefined,
  };
  return rest.flatMap((stmt) => (opening.opens(stmt) ? predicate(stmt, opening) : stmt));
}

/**
 * Whether `addByExchange` would lose a long total's digits. On a software adapter threads seldom meet, so no amounts
 * merge on their way, and a large array has no bins to gather them.
 */
function addsOneByOne({ array, index }: FloatAtomic, { request: { device, optimise } }: Context): boolean {
  return !!device.software && index.kind !== 'const' && (optimise?.arrays[array.input!]?.capacity ?? 0) > SOFTWARE_BINS;
}

/** The operation on bits. `min` and `max` are `Math`'s: a NaN wins, and −0 is below 0. */
function apply(name: Atomic['op'], a: Expr, b: Expr): Expr {
  if (name === 'add') return reinterpret(op('add', reinterpret(a, 'f32'), reinterpret(b, 'f32')), 'u32');
  const isNaN = (bits: Expr): Expr => op('gt', op('and', bits, op('not', SIGN)), INFINITY);
  const ordered = (bits: Expr): Expr => op('select', op('ge', bits, SIGN), op('not', bits), op('or', bits, SIGN));
  const better = op(name === 'min' ? 'lt' : 'gt', ordered(b), ordered(a));
  return op('select', op('and', op('not', isNaN(a)), op('or', isNaN(b), better)), b, a);
}

/** Evaluates the index and the operand once, before any loop that changes the cell. */
function operandsOf(stmt: FloatAtomic): { head: Stmt[]; cell: Access; amount: Variable } {
  const [index, amount] = [
    variable('cell', 'i32'),
    variable('amount', stmt.array.element === 'f64' ? 'f64' : 'u32', true),
  ];
  const head = [declare(index, stmt.index), declare(amount, reinterpret(stmt.operands[0], amount.type))];
  return { head, cell: { ...stmt, index: read(index) }, amount };
}

const declareResult = ({ result }: Atomic, held: Expr): Stmt[] =>
  result ? [declare(result, reinterpret(held, result.type))] : [];

/** Only one group contends for a cell of a group array. */
function withinGroup(stmt: FloatAtomic, cells: Cells): Block {
  const { head, cell, amount } = operandsOf(stmt);
  const old = variable('old', cells.type, true);
  return [
    ...head,
    ...cells.update(cell, old, (held) => cells.apply(held, read(amount))),
    ...declareResult(stmt, read(old)),
  ];
}

/**
 * Takes the cell's value, leaving −0, and puts back the sum. Whatever that displaces is carried into the
 * next round, so contenders merge their amounts and no work is wasted. The cell means nothing in between.
 */
function addByExchange(stmt: FloatAtomic): Block {
  const { head, cell, amount } = operandsOf(stmt);
  const [taken, displaced] = [variable('taken', 'u32'), variable('displaced', 'u32')];
  const label = { name: 'carry' };
  const body = [
    atomic('exchange', cell, [SIGN], taken),
    atomic('exchange', cell, [apply('add', read(taken), read(amount))], displaced),
    when(op('eq', read(displaced), uint(0)), [leave(label)]),
    assign(amount, read(displaced)),
  ];
  return [...head, { kind: 'loop', label, condition: op('ne', read(amount), SIGN), body, update: [] }];
}

type Slots = Record<'keys' | 'totals' | 'olds', IrArray>;

/** A hash table by cell. `keys` and `totals` are zeros between uses. */
function createSlots(type: Cells['type']): Slots {
  const table = (name: string, element: Cells['type']): IrArray => ({
    name,
    element,
    space: 'group',
    length: int(2 ** SLOT_BITS),
  });
  return { keys: table('slotCells', 'u32'), totals: table('slotTotals', type), olds: table('slotOlds', type) };
}

/**
 * The threads of a group that want one cell join a slot and total their amounts there. The first to come
 * applies the total, and each works out its own old value. A thread whose slot is another cell's goes alone.
 */
function combined(stmt: FloatAtomic, cells: Cells, live: Expr, slots: Slots): Block {
  const { type, identity, apply: applied, coded, update } = cells;
  const [index, slot, held] = [variable('cell', 'i32'), variable('slot', 'u32'), variable('held', 'u32')];
  const [owns, joined] = [variable('ownsSlot', 'bool'), variable('joined', 'bool')];
  const [amount, before, old, shared, found] = ['amount', 'before', 'old', 'shared', 'found'].map((name) =>
    variable(name, type, true),
  );
  const at = (array: IrArray): Access => ({ array, index: read(slot), inBounds: true });
  const key = op('add', reinterpret(read(index), 'u32'), uint(1));
  const ifSeen = (...work: Stmt[]): Stmt[] => (stmt.result ? work : []);

  return [
    { kind: 'comment', text: `atomic ${stmt.op} on ${stmt.array.name}, combined within the group` },
    declare(index, int(-1)),
    ...[amount, ...(stmt.result ? [before, old] : [])].map((target) => declare(target, identity)),
    ...[owns, joined].map((target) => declare(target, FALSE)),
    when(live, [assign(index, stmt.index), assign(amount, reinterpret(stmt.operands[0], type))]),
    declare(slot, op('shr', op('mul', key, GOLDEN_RATIO), uint(32 - SLOT_BITS))),
    when(op('ge', read(index), int(0)), [
      atomic('compareExchange', at(slots.keys), [uint(0), key], held),
      assign(owns, op('eq', read(held), uint(0))),
      when(op('or', read(owns), op('eq', read(held), key)), [
        assign(joined, TRUE),
        // Totals are stored so that zero stands for the identity.
        ...update(at(slots.totals), shared, (total, into) =>
          coded(named('', applied(coded(total), read(amount)), into)),
        ),
        ...ifSeen(assign(before, coded(read(shared)))),
      ]),
    ]),
    BARRIER,
    when(read(owns), [
      atomic('store', at(slots.keys), [uint(0)]),
      assign(amount, coded(load(slots.totals, read(slot), true))),
      store(slots.totals, read(slot), constant(type, 0), true),
    ]),
    when(op('and', live, op('eq', read(owns), read(joined))), [
      ...update({ ...stmt, index: read(index) }, found, (value) => applied(value, read(amount))),
      // The first to claim a slot need not be the first to add to it.
      ...ifSeen(
        assign(old, applied(read(found), read(before))),
        when(read(owns), [store(slots.olds, read(slot), read(found), true)]),
      ),
    ]),
    BARRIER,
    ...ifSeen(
      when(op('and', read(joined), op('not', read(owns))), [
        assign(old, applied(load(slots.olds, read(slot), true), read(before))),
      ]),
      ...declareResult(stmt, read(old)),
    ),
  ];
}
