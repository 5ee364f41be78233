/** Vectors that collect the operands of atomics on one element, so that a thread updates it once for a whole box. */
import { valueType } from '../../../ir/types.js';
import { identityOf, mergeOf, type AtomicStmt, type CombiningOperation } from '../layout/reductions.js';
import { constantValue, type Gang, type Place, type Value } from './gang.js';
import type { Arithmetic } from './operations.js';

const operationOf = (stmt: AtomicStmt): CombiningOperation => stmt.op as CombiningOperation;

export function openAccumulator(gang: Gang, stmt: AtomicStmt): Place {
  const type = valueType(stmt.array.element);
  return gang.copy(constantValue(type, identityOf(operationOf(stmt), type)), gang.own);
}

export function accumulate(math: Arithmetic, stmt: AtomicStmt, total: Place, operand: Value, active?: Value): void {
  const op = operationOf(stmt);
  const lanes = active ? math.op('select', active, operand, identityOf(op, total.type)) : operand;
  math.gang.write(total, math.op(mergeOf(op), total, lanes));
}
