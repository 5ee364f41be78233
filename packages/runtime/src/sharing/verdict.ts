/** Asks the compiler what follows from the memory that a call's items share. */
import { verdictOn } from '../../../compiler/src/analysis/sharing/entry.js';
import type { Conflict, Situation, Touch, Verdict } from '../../../format/src/contracts/sharing.js';
import type { Launch } from '../../../format/src/formula.js';
import type { RuntimeCall } from '../call/call.js';
import { idsInRange } from '../call/launch.js';
import { describeItem, describeSite } from '../engines/faults.js';
import { overlapsOf } from '../memory/overlaps.js';
import type { NumberArray } from '../types.js';
import { rowsAscend } from './independent.js';

type Values = RuntimeCall['values'];

const latest = new WeakMap<RuntimeCall['inputs'], { launch: Launch; verdict: Verdict | undefined }>();

function memoriesOf(values: Values): Situation['memories'] {
  const arrays = values.flatMap((array, input) =>
    typeof array === 'number' || array.length === 0 ? [] : { array, input },
  );
  return overlapsOf(arrays, ({ array }) => array)
    .filter(({ members }) => members.length > 1)
    .map(({ members, start }) => new Map(members.map(({ array, input }) => [input, array.byteOffset - start])));
}

function rowsOverlap(bounds: NumberArray): boolean {
  if (rowsAscend(bounds)) return false;
  const rows = Array.from({ length: bounds.length / 2 }, (_, row) => [bounds[2 * row], bounds[2 * row + 1]]);
  return !rowsAscend(Int32Array.from(rows.sort(([a], [b]) => a - b).flat()));
}

function verdictFor(
  { descriptor, kinds, launch }: RuntimeCall,
  values: Values,
  memories: Situation['memories'],
): Verdict {
  const tangled = descriptor.inputs.flatMap((input, i) => {
    const bounds = values[i];
    return input.shape === 'rowBounds' && typeof bounds !== 'number' && rowsOverlap(bounds) ? input.rows : [];
  });
  return verdictOn(descriptor, kinds, { values, launch, memories, tangled });
}

/** `undefined` if even and odd passes would need different code, which only a third view of a swapped array can cause. */
export function verdictOf(call: RuntimeCall): Verdict | undefined {
  const { inputs, launch, swap } = call;
  if (swap) return judge(call);
  if (latest.get(inputs)?.launch !== launch) latest.set(inputs, { launch, verdict: judge(call) });
  return latest.get(inputs)!.verdict;
}

function judge(call: RuntimeCall): Verdict | undefined {
  const { values, swap, launch } = call;
  const memories = memoriesOf(values);
  const even = verdictFor(call, values, memories);
  if (!swap || launch.passes === 1 || memories.length === 0 || even.conflict) return even;
  const swapped = values.map((value) => (value === swap[0] ? swap[1] : value === swap[1] ? swap[0] : value));
  const odd = verdictFor(call, swapped, memoriesOf(swapped));
  if (odd.conflict) return odd;
  const isAlike =
    odd.treatment === even.treatment &&
    (!even.treatment?.isChecked ||
      String(memories.map((each) => [...each])) === String(memoriesOf(swapped).map((each) => [...each])));
  return isAlike ? { ...even, mayConflict: even.mayConflict || odd.mayConflict } : undefined;
}

/** As a clause. */
export function describeConflict({ write, other }: Conflict, { size }: Launch): string {
  const who = ({ item }: Touch): string => describeItem(idsInRange(item, size));
  const element = ({ array, index }: Touch): string => `${array}[${index}]`;
  const object = other.array === write.array ? 'it' : `it, as ${element(other)},`;
  return (
    `${who(write)} writes ${element(write)} at ${describeSite(write.site)}, and ` +
    `${who(other)} ${other.writes ? 'writes' : 'reads'} ${object} at ${describeSite(other.site)}`
  );
}
