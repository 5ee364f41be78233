/**
 * Methods of the host's arrays. A subclass may override any of them, so the call checks those that the kernel uses.
 * Node's `Buffer` is the one such class that is compiled: its `slice` is a view, and its searches cut their argument.
 */
import { isLiteral, type Cell, type FlatArray } from '../../flat.js';
import type { Expansion } from '../expansion.js';
import { compute } from '../scalars.js';
import { isTuple, scalar, UNDEFINED, type Value } from '../values.js';

const SEARCHES = ['indexOf', 'lastIndexOf', 'includes'];
/** `Buffer` has its own, with the standard ones' results. */
const ALIKE = ['fill', 'subarray'];

function arraysIn(value: Value | undefined): readonly FlatArray[] {
  if (value?.kind === 'optional') return arraysIn(value.value);
  return value?.kind === 'array' ? value.options : [];
}

function isBuffer(x: Expansion, { input }: FlatArray): boolean {
  return input !== undefined && 'buffer' in x.source.inputs[input];
}

export function mayBeList(x: Expansion, { input }: FlatArray): boolean {
  return input !== undefined && 'orList' in x.source.inputs[input];
}

/** `Array.isArray`. */
export function isPlainArray(x: Expansion, value: Value = UNDEFINED): Value {
  if (value.kind === 'nothing') return value;
  if (value.kind === 'optional') {
    const inner = isPlainArray(x, value.value);
    return inner.kind === 'scalar' ? scalar(compute(x, 'and', value.present, inner.cell)) : inner;
  }
  if (value.kind !== 'array')
    return scalar(x.literal(isTuple(value) || ['rows', 'records', 'list'].includes(value.kind)));
  const isPlain = value.options[0].elements.length === 0;
  // A table of `f64` may have been either.
  const isInDoubt = (array: FlatArray): boolean =>
    mayBeList(x, array) || isPlain !== (array.elements.length === 0) || (!!array.values && array.elements[0] === 'f64');
  if (!value.options.some(isInDoubt)) return scalar(x.literal(isPlain));
  return x.refuse('bad-argument', '`Array.isArray` takes a value whose type says whether it is a typed array.');
}

function isByte(cell: Cell): boolean {
  if (isLiteral(cell)) return (cell.value & 255) === cell.value;
  return cell.op === 'element' && cell.array!.elements.every((element) => element === 'u8');
}

export function callOnHostArray(
  x: Expansion,
  name: string,
  args: readonly Value[],
  call: (name: string, args: readonly Value[]) => Value,
): Value {
  const [receiver, first, ...rest] = args;
  const all = arraysIn(receiver);
  const hosts = all.filter(({ input }) => input !== undefined);
  const inputs = hosts.map(({ input }) => input!);
  const areBuffers = all.length > 0 && all.every((array) => isBuffer(x, array));
  const sought = SEARCHES.includes(name) && first?.kind === 'scalar' && !first.cell.boolean ? first.cell : undefined;
  if (areBuffers && (name === 'slice' || sought)) {
    x.expect(inputs, name, 'buffer');
    if (!sought) return call('subarray', args);
    return call(name, [receiver, scalar(compute(x, '&', sought, x.literal(255))), ...rest]);
  }
  if (name !== 'from')
    x.expect(
      inputs,
      name,
      ALIKE.includes(name) || name === 'slice' || (sought && isByte(sought)) ? 'bytes' : 'standard',
    );
  const result = call(name, args);
  if (name !== 'slice') return result;
  const stores = x.storeCount;
  const isChanged = (): boolean => arraysIn(result).some((array) => (x.stored.get(array) ?? 0) > stores);
  for (const source of hosts) x.slices.push({ source, isChanged });
  return result;
}
