/** Moves values between the lanes of a gang of one row. */
import { PACK } from '../../../../../format/src/contracts/wasm.js';
import { pickWords } from '../encode/instructions.js';
import { VARYING } from '../layout/shapes.js';
import { sequence, type Gang, type Value } from './gang.js';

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
