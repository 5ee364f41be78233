/** Turns lists, records and rows into the flat typed arrays that engines take, and back. */
import { packedElement } from '../../../../format/src/contracts/packing.js';
import type { Tabled } from '../../../../format/src/tree/nodes.js';
import { overlaps } from '../../memory/arrays.js';
import type { NumberArray, ProfileInfo } from '../../types.js';
import type { Request } from '../call.js';
import { type Inputs } from '../capture.js';
import { whyNotApart } from '../expectations.js';
import { Refusal } from '../refusal.js';
import { packLists } from './lists.js';
import { packLocalRows } from './local-rows.js';
import { Packing } from './packing.js';
import { packRecords } from './records.js';
import { packTypedRows } from './typed-rows.js';

export interface Packed {
  readonly inputs: Inputs;
  readonly profile: ProfileInfo[];
  /** Writes what the kernel changed back to where it came from. */
  unpack(profile: ProfileInfo[]): void;
}

/** Throws `bad-field` or a `Refusal`. It must run at the call's turn in the queue. */
export async function pack(request: Request): Promise<Packed> {
  const packing = new Packing(request);
  await packTypedRows(packing);
  packLocalRows(packing);
  packLists(packing);
  packRecords(packing);
  const { values, kinds, residents, profile } = packing;
  for (const [input, key, is] of request.descriptor.summary.expects ?? []) {
    const [a, b] = [values[input], values[Number(key)]];
    if (is === 'apart' && typeof a === 'object' && typeof b === 'object' && (a === b || overlaps(a, b)))
      throw new Refusal(request.descriptor.name, whyNotApart(packing.input(input), packing.input(Number(key))));
  }
  request.descriptor.inputs.forEach((input, i) => {
    if (input.shape === 'rowBounds') values[i] = (packing.bounds.get(input.rows) as NumberArray | undefined) ?? 0;
    // An absent reference reads as the first entry of its table, even of an empty one.
    const { within = [] } = (input.shape === 'rowBounds' ? packing.input(input.rows) : input) as Tabled;
    if (
      input.shape !== 'list' &&
      packing.kinds[i] === 'i32' &&
      (values[i] as NumberArray).length === 0 &&
      within.some((step) => typeof step === 'object')
    )
      values[i] = new Int32Array(3);
    const element = packedElement(packing.use(i), kinds, i);
    if (element !== 'f64')
      values[i] = packing.spares.copyOf<NumberArray>(
        `narrow ${i}`,
        element === 'f32' ? Float32Array : Int32Array,
        values[i] as Float64Array,
      );
  });
  const inputs = { values, kinds, residents, hasResidents: residents.some(Boolean) };
  return { inputs, profile, unpack: (steps) => packing.unpack(steps) };
}
