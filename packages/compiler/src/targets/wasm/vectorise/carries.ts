/**
 * A float32 total that is too large for each thread to copy. Each thread keeps what rounding has dropped from its
 * additions in a small table, by index, and adds that to its next. On a collision, the larger error stays.
 */
import type { Code } from '../encode/binary.js';
import { access, i32, ins } from '../encode/instructions.js';
import type { Gang } from './gang.js';

const ENTRIES = 1024;
/** An index and a float32. */
const ENTRY_BYTES = 8;

/** The table lies in the scratch space, which the host clears for each call. */
export function reserveCarries(gang: Gang): number {
  return gang.module.reserve(ENTRIES * ENTRY_BYTES);
}

/** `add` adds a float32 to the element, and gives its old value. */
export function addWithCarry(
  { fn, scratch }: Gang,
  table: number,
  index: Code,
  operand: Code,
  add: (amount: Code) => Code,
): void {
  const wide = (code: Code): Code => ins('f64.promote_f32', code);
  const key = fn.hold('i32', index).get;
  const entry = fn.hold(
    'i32',
    ins('i32.add', scratch, ins('i32.mul', ins('i32.and', key, i32(ENTRIES - 1)), i32(ENTRY_BYTES))),
  ).get;
  const isOwn = fn.hold('i32', ins('i32.eq', access('i32.load', entry, table), key)).get;
  const held = fn.hold('f32', access('f32.load', entry, table + 4)).get;
  const exact = fn.hold('f64', ins('select', ins('f64.add', wide(operand), wide(held)), wide(operand), isOwn)).get;
  const amount = fn.hold('f32', ins('f32.demote_f64', exact)).get;
  const old = add(amount);
  const lost = fn.hold(
    'f32',
    ins('f32.demote_f64', ins('f64.sub', exact, ins('f64.sub', wide(ins('f32.add', old, amount)), wide(old)))),
  ).get;
  // An infinite total loses nothing.
  const isFinite = ins('f32.eq', ins('f32.sub', lost, lost), ins('f32.sub', held, held));
  const wins = ins('i32.or', isOwn, ins('f32.gt', ins('f32.abs', lost), ins('f32.abs', held)));
  fn.when(ins('i32.and', isFinite, wins), () => {
    fn.emit(access('i32.store', entry, table, key));
    fn.emit(access('f32.store', entry, table + 4, lost));
  });
}
