/** Records of failed checks and of logged lines. */
import { SLOT, SLOT_BYTES } from '../../../../../format/src/contracts/frame.js';
import { isWide } from '../../../library/native.js';
import type { Code } from '../encode/binary.js';
import { access, float, fold, i32, ins } from '../encode/instructions.js';
import type { Report } from '../encode/module-writer.js';
import { isUniform } from '../layout/shapes.js';
import { convertScalar } from './conversions.js';
import { loadScalar } from './elements.js';
import { only, scalar, type Gang, type Value } from './gang.js';

/** Records the first of the items, and stops the thread. `fields` are those of a record, from the pass on. */
export function writeFault(gang: Gang, report: Report, items: Value, fields: readonly Value[]): void {
  const position = gang.lanes === 1 ? i32(0) : gang.fn.hold('i32', ins('i32.ctz', gang.bits(items))).get;
  const record = ins('i32.add', gang.frame, i32(SLOT.fault * SLOT_BYTES));
  gang.fn.emit(recordOf(gang, report, fields, position, record), ins('unreachable'));
}

/** Adds a record if there is room. An item that logs runs alone. */
export function writeLog(gang: Gang, report: Report, fields: readonly Value[]): void {
  const { fn, frame } = gang;
  const count = access('f64.load', frame, SLOT.logCount * SLOT_BYTES);
  const offset = ins('i32.mul', convertScalar(count, 'f64', 'u32'), i32(gang.module.logRecordLength * SLOT_BYTES));
  const record = recordOf(gang, report, fields, i32(0), fold('i32.add', [frame, gang.slot(SLOT.log), offset]));
  fn.when(ins('f64.lt', count, gang.number(SLOT.logCapacity, 'f64')), () => fn.emit(record));
  fn.emit(access('f64.store', frame, SLOT.logCount * SLOT_BYTES, ins('f64.add', count, float('f64', 1))));
}

function recordOf(gang: Gang, report: Report, fields: readonly Value[], position: Code, address: Code): Code {
  const statement = scalar('i32', i32(gang.module.numberOf(report)));
  return [statement, ...fields].map((field, i) => {
    const value = convertScalar(itemValue(gang, field, position, i), field.type, 'f64');
    return access('f64.store', address, i * SLOT_BYTES, value);
  });
}

/** Code for the scalar of the item at a position that only the running code knows. It goes through memory. */
function itemValue(gang: Gang, value: Value, position: Code, field: number): Code {
  if (isUniform(value.shape)) return only(value);
  const { type, shape } = value;
  if (shape.stride !== undefined && gang.gangShape.rows === 1) {
    return ins('i32.add', only(value), ins('i32.mul', position, i32(shape.stride)));
  }
  const vectors = gang.widen(value, gang.own).cells.flat();
  const offset = gang.module.spill(field);
  gang.fn.emit(vectors.map((vector, i) => access('v128.store', gang.scratch, offset + i * 16, vector)));
  const address = ins('i32.add', gang.scratch, ins('i32.shl', position, i32(isWide(type) ? 3 : 2)));
  if (type === 'i64') return access('i64.load', address, offset);
  return type === 'bool'
    ? ins('i32.sub', i32(0), loadScalar('i32', address, offset))
    : loadScalar(type, address, offset);
}
