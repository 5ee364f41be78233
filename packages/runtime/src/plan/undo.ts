/** Undoes what a call on lists as they are has written, so that a wrong element leaves its outputs untouched. */
import type { Tabled } from '../../../format/src/tree/nodes.js';
import { writesInput, type RuntimeCall } from '../call/call.js';
import { bytesOf } from '../memory/arrays.js';
import type { NumberArray } from '../types.js';

type Holder = Record<string | number, unknown>;
type Undo = () => void;

/** What has not changed may be frozen. */
function putBack(holder: Holder, key: string | number, value: unknown): void {
  if (Object.is(holder[key], value)) return;
  if (value === undefined) delete holder[key];
  else holder[key] = value;
}

function keepArray(array: NumberArray): Undo {
  const saved = bytesOf(array).slice();
  return () => array.byteLength >= saved.length && bytesOf(array).set(saved);
}

function keepLists(lists: readonly unknown[][]): Undo {
  const saved = lists.map((list) => list.slice());
  return () => {
    lists.forEach((list, r) => {
      for (let i = 0; i < saved[r].length; i++) putBack(list as unknown as Holder, i, saved[r][i]);
    });
  };
}

function keepColumn(records: readonly unknown[], path: readonly string[]): Undo {
  const column = (holders: readonly unknown[], key: string): unknown[] =>
    holders.map((holder) => (holder as Holder | undefined)?.[key]);
  const [holders, key] = [path.slice(0, -1).reduce(column, records), path.at(-1)!];
  const saved = column(holders, key);
  return () => holders.forEach((holder, i) => putBack(Object(holder) as Holder, key, saved[i]));
}

export function keepOutputs(call: RuntimeCall): Undo {
  const undos = call.values.flatMap((value, i) =>
    typeof value !== 'number' && writesInput(call, i) ? keepArray(value) : [],
  );
  for (const { input, items } of call.capture.nested) {
    if (!writesInput(call, input)) continue;
    const { shape, within = [], key } = call.descriptor.inputs[input] as Tabled & { shape: string; key?: string };
    const path = (key === undefined ? within : [...within, key]) as string[];
    undos.push(
      path.length > 0 ? keepColumn(items, path) : keepLists(shape === 'rows' ? (items as unknown[][]) : [items]),
    );
  }
  return () => undos.forEach((undo) => undo());
}
