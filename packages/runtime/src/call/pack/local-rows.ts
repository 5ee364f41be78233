/** Arrays of `localArray`s. The rows lie end to end in one array of the group's. */
import type { NumberArray } from '../../types.js';
import type { Packing } from './packing.js';

export function packLocalRows(packing: Packing): void {
  const { descriptor, capture } = packing.request;
  const owners = new Map<unknown, number>();
  capture.sources.forEach(
    (source, input) =>
      descriptor.inputs[input].shape === 'local' && packing.use(input).used && owners.set(source, input),
  );
  for (const { input, items } of packing.nested(({ shape }) => shape === 'local')) {
    const starts = new Map<unknown, number>();
    let end = 0;
    const bounds = (items as NumberArray[]).flatMap((row, r) => {
      const other = owners.get(row) ?? input;
      if (other !== input) {
        const problem = `is also in \`${packing.input(other).name}\`. Give a local array one name.`;
        throw packing.error(`${packing.input(input).name}[${r}]`, problem);
      }
      owners.set(row, input);
      if (!starts.has(row)) {
        starts.set(row, end);
        end += row.length;
      }
      return [starts.get(row)!, row.length];
    });
    packing.values[input] = end;
    packing.bounds.set(input, Int32Array.from(bounds));
  }
}
