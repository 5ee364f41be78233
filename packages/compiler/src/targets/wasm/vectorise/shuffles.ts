/** Moves values between the lanes of a gang. */
import { PACK, type Merge } from '../../../../../format/src/contracts/wasm.js';
import { isBitwise } from '../../../ir/atomics.js';
import { isFloat } from '../../../ir/types.js';
import { isWide } from '../../../library/native.js';
import { fold, ins, onLane, pickWords } from '../encode/instructions.js';
import { VARYING } from '../layout/shapes.js';
import { scalar, scalarType, sequence, vectorType, type Gang, type Value } from './gang.js';

/** Each lane gets the value of the one whose number differs from its own in the bits of `distance`. */
export function shuffleXor(gang: Gang, value: Value, distance: number): Value {
  const lanes = gang.vector(value);
  return gang.build(value.type, VARYING, (row, pack) => {
    const vectors = gang.cell(lanes, row, pack ^ Math.floor(distance / PACK));
    // A lane of a wide type is two words, and a pack two vectors.
    const words = (distance % PACK) * vectors.length;
    const order = sequence(PACK).map((word) => word ^ (words % PACK));
    const own = vectors.map((_, i) => vectors[i ^ Math.floor(words / PACK)]);
    return words % PACK === 0 ? own : own.map((vector) => pickWords(vector, vector, order));
  });
}

/** Combines the values of all items. */
export function combineLanes(gang: Gang, op: Merge, value: Value): Value {
  const { type, cells } = gang.widen(value, gang.own);
  if (gang.lanes === 1) return value;
  const sign = isFloat(type) || op === 'add' ? '' : type === 'u32' ? '_u' : '_s';
  const name = isBitwise(op) ? `v128.${op}` : `${vectorType(type)}.${op}${sign}`;
  const halves = [[2, 3, 2, 3], ...(isWide(type) ? [] : [[1, 1, 1, 1]])];
  const all = gang.fn.hold('v128', fold(name, cells.flat()));
  for (const words of halves) gang.fn.set(all, ins(name, all.get, pickWords(all.get, all.get, words)));
  return scalar(type, gang.fn.hold(scalarType(type), onLane(ins(`${vectorType(type)}.extract_lane`, all.get), 0)).get);
}
