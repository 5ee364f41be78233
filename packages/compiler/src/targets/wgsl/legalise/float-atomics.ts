/**
 * Builds float atomics from integer ones. Here an `atomic` on an `f32` array may have `u32` operands
 * and results, which are the element's bits.
 *
 * A compare-exchange loop lets one thread through for each round trip to memory while all others try
 * again, so millions of threads on one cell would hang the device. No global cell is left to such a loop alone.
 */
import { assign, declare, FALSE, int, op, read, TRUE, variable, when } from '../../../ir/build.js';
import type { Access, Block, Expr, IrArray, Stmt, Variable } from '../../../ir/nodes.js';
import { rewriteStmts, someStmt, visitAccesses } from '../../../ir/walk.js';
import { atomic, type Context } from './context.js';
import { leave } from './control.js';
import { predicate } from './predicate.js';
import { isFloatAtomic, retry, type Atomic } from './retry.js';
import { reinterpret, uint } from './words.js';

const SIGN = uint(0x80000000);
const INFINITY = uint(0x7f800000);
/** The bits that each operation leaves a cell unchanged by: −0, Infinity and −Infinity. */
const IDENTITY: Partial<Record<Atomic['op'], Expr>> = { add: SIGN, min: INFINITY, max: uint(0xff800000) };

const SLOT_BITS = 7;
const GOLDEN_RATIO = uint(0x9e3779b1);

export function floatAtomics(body: Block, context: Context): Block {
  const memoryOf = ({ input }: IrArray): unknown => context.request.placements[input!]?.binding;
  const observed = new Set<unknown>();
  visitAccesses(body, (access) => {
    const isBlindAdd = access.kind === 'atomic' && isFloatAtomic(access) && access.op === 'add' && !access.result;
    if (access.kind === 'atomic' && !isBlindAdd) observed.add(memoryOf(access.array));
  });

  const rest = rewriteStmts(body, (stmt) => {
    if (!isFloatAtomic(stmt)) return stmt;
    if (stmt.array.space !== 'global') return withinGroup(stmt);
    return observed.has(memoryOf(stmt.array)) ? stmt : addByExchange(stmt);
  });

  const slots = createSlots();
  const opening = {
    opens: (stmt: Stmt) => someStmt([stmt], isFloatAtomic),
    replace: (stmt: Stmt, live: Expr) => (isFloatAtomic(stmt) ? combined(stmt, live, slots) : undefined),
  };
  return rest.flatMap((stmt) => (opening.opens(stmt) ? predicate(stmt, opening) : stmt));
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
function operandsOf(stmt: Atomic): { head: Stmt[]; cell: Access; amount: Variable } {
  const [index, amount] = [variable('cell', 'i32'), variable('amount', 'u32', true)];
  const head = [declare(index, stmt.index), declare(amount, reinterpret(stmt.operands[0], 'u32'))];
  return { head, cell: { ...stmt, index: read(index) }, amount };
}

const declareResult = ({ result }: Atomic, bits: Expr): Stmt[] =>
  result ? [declare(result, reinterpret(bits, 'f32'))] : [];

/** Only one group contends for a cell of a group array. */
function withinGroup(stmt: Atomic): Block {
  const { head, cell, amount } = operandsOf(stmt);
  const old = variable('old', 'u32', true);
  return [
    ...head,
    ...retry(cell, old, (bits) => apply(stmt.op, bits, read(amount))),
    ...declareResult(stmt, read(old)),
  ];
}

/**
 * Takes the cell's value, leaving −0, and puts back the sum. Whatever that displaces is carried into the
 * next round, so contenders merge their amounts and no work is wasted. The cell means nothing in between.
 */
function addByExchange(stmt: Atomic): Block {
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
function createSlots(): Slots {
  const table = (name: string): IrArray => ({ name, element: 'u32', space: 'group', length: int(2 ** SLOT_BITS) });
  return { keys: table('slotCells'), totals: table('slotTotals'), olds: table('slotOlds') };
}

/**
 * The threads of a group that want one cell join a slot and total their amounts there. The first to come
 * applies the total, and each works out its own old value. A thread whose slot is another cell's goes alone.
 */
function combined(stmt: Atomic, live: Expr, slots: Slots): Block {
  const [index, amount, before] = [variable('cell', 'i32'), variable('amount', 'u32'), variable('before', 'u32')];
  const [owns, joined] = [variable('ownsSlot', 'bool'), variable('joined', 'bool')];
  const [slot, held, total, old] = ['slot', 'held', 'total', 'old'].map((name) => variable(name, 'u32'));
  const [shared, found, slotOld] = ['shared', 'found', 'slotOld'].map((name) => variable(name, 'u32'));
  const at = (array: IrArray): Access => ({ array, index: read(slot), inBounds: true });
  const key = op('add', reinterpret(read(index), 'u32'), uint(1));
  // Totals are stored so that zero stands for the identity.
  const coded = (bits: Expr): Expr => op('xor', bits, IDENTITY[stmt.op]!);
  const barrier: Stmt = { kind: 'barrier', scope: 'local' };

  return [
    { kind: 'comment', text: `atomic ${stmt.op} on ${stmt.array.name}, combined within the group` },
    declare(index, int(-1)),
    ...[amount, before, old].map((target) => declare(target, IDENTITY[stmt.op]!)),
    ...[owns, joined].map((target) => declare(target, FALSE)),
    when(live, [assign(index, stmt.index), assign(amount, reinterpret(stmt.operands[0], 'u32'))]),
    declare(slot, op('shr', op('mul', key, GOLDEN_RATIO), uint(32 - SLOT_BITS))),
    when(op('ge', read(index), int(0)), [
      atomic('compareExchange', at(slots.keys), [uint(0), key], held),
      assign(owns, op('eq', read(held), uint(0))),
      when(op('or', read(owns), op('eq', read(held), key)), [
        assign(joined, TRUE),
        ...retry(at(slots.totals), shared, (bits) => coded(apply(stmt.op, coded(bits), read(amount)))),
        assign(before, coded(read(shared))),
      ]),
    ]),
    barrier,
    when(read(owns), [
      atomic('store', at(slots.keys), [uint(0)]),
      atomic('exchange', at(slots.totals), [uint(0)], total),
      assign(amount, coded(read(total))),
    ]),
    when(op('and', live, op('eq', read(owns), read(joined))), [
      ...retry({ ...stmt, index: read(index) }, found, (bits) => apply(stmt.op, bits, read(amount))),
      // The first to claim a slot need not be the first to add to it.
      assign(old, apply(stmt.op, read(found), read(before))),
      when(read(owns), [atomic('store', at(slots.olds), [read(found)])]),
    ]),
    barrier,
    when(op('and', read(joined), op('not', read(owns))), [
      atomic('load', at(slots.olds), [], slotOld),
      assign(old, apply(stmt.op, read(slotOld), read(before))),
    ]),
    ...declareResult(stmt, read(old)),
  ];
}
