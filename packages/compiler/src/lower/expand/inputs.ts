/** Values that come from the host: fields, captured variables and constant tables. */
import type { ArrayTraits, Expression } from '../../../../format/src/tree/nodes.js';
import { numberOf } from '../../../../format/src/tree/walk.js';
import { arrayAt } from './arrays/array-access.js';
import type { Expansion } from './expansion.js';
import { scalar, wholeArray, type ArrayValue, type Value } from './values.js';

export function inputArray(x: Expansion, id: number): ArrayValue {
  const input = x.source.inputs[id];
  const array = arrayAt(x, x.facts.key(0, `input.${id}`), {
    name: input.name,
    space: input.shape === 'local' ? 'group' : 'global',
    input: id,
    isHalf: 'encoded' in input && input.encoded === 'Float16Array',
    elements: input.shape === 'rowBounds' ? ['i32'] : 'elements' in input ? input.elements : undefined,
  });
  return wholeArray(array);
}

export function inputValue(x: Expansion, id: number): Value {
  const input = x.source.inputs[id];
  if (input.shape === 'boolean') return scalar(x.cell('input', [], { input: id, boolean: true }));
  if (input.shape === 'number') return scalar(x.cell('input', [], { input: id, annotation: input.annotation }));
  return decoded(x, inputArray(x, id));
}

/** An input's array, or one of its rows, as the source sees it. */
export function decoded(x: Expansion, array: ArrayValue): Value {
  const [type, ...others] = array.options.map(({ input = -1, isHalf }) =>
    isHalf ? undefined : (x.source.inputs[input] as ArrayTraits | undefined)?.encoded,
  );
  if (others.some((other) => other !== type)) return x.refuse('mixed-values', 'rows of different types');
  return type ? { kind: 'bigints', type, words: array } : array;
}

export function tableValue(x: Expansion, { name, values, element }: Extract<Expression, { kind: 'table' }>): Value {
  const key = x.facts.key(0, `table.${name}.${element}.${values.join()}`);
  const array = arrayAt(x, key, { name, space: 'constant', elements: element && [element] });
  array.values ??= values.map(numberOf);
  array.length = x.literal(values.length);
  return wholeArray(array);
}
