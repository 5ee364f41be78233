/** Vectors that collect the operands of atomics on one element, so that a thread updates it once for a whole box. */
import type { Atomic } from '../../../ir/nodes.js';
import { mergeOf } from '../../../analysis/atomic-reductions.js';
import { identityOf, type Combining } from '../../../ir/atomics.js';
import { valueType } from '../../../ir/types.js';
import { constantValue, type Gang, type Place, type Value } from './gang.js';
import type { Arithmetic } from './operations.js';

const operationOf = (stmt: Atomic): Combining => stmt.op as Combining;

/** A sum of float32 is kept in doubles, so that its error does not grow with the box. */
export function openAccumulator(gang: Gang, stmt: Atomic): Place {
  const { op, array } = stmt;
  const type = array.element === 'f32' && op === 'add' ? 'f64' : valueType(array.element);
  return gang.copy(constantValue(type, identityOf(operationOf(stmt), type)), gang.own);
}

export function accumulate(math: Arithmetic, stmt: Atomic, total: Place, operand: Value, active?: Value): void {
  const op = operationOf(stmt);
  const lanes = active ? math.op('select', active, operand, identityOf(op, operand.type)) : operand;
  math.gang.write(total, math.op(mergeOf(op), total, math.convert(lanes, total.type)));
}
