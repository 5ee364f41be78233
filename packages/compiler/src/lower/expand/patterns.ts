/** The targets of declarations and assignments. */
import type { Binding, Pattern, Place } from '../../../../format/src/tree/nodes.js';
import { createArrayLiteral, memberNamed } from '../features.js';
import { isLiteral } from '../flat.js';
import type { Expansion } from './expansion.js';
import { evaluate } from './expressions.js';
import { getElement, getMember, lengthOf, setElement, setMember, spreadElements } from './objects/members.js';
import { compute, toNumber, unwrap } from './scalars.js';
import { createSlot, either, readSlot, writeSlot } from './slots.js';
import { ifPresent, NOTHING, UNDEFINED, type Key, type Scope, type Slot, type Value } from './values.js';

/** A place whose object and index have been evaluated. */
export interface Reference {
  get(): Value;
  set(value: Value): void;
}

function findSlot(x: Expansion, id: number): Slot | undefined {
  for (let scope: Scope | undefined = x.frame.scope; scope; scope = scope.parent) {
    const slot = scope.slots.get(id);
    if (slot) return slot;
  }
  x.refuse('not-a-number', `\`${x.source.tree.variables[id].name}\` before its declaration`);
  return undefined;
}

export function declareVariable(x: Expansion, id: number, value: Value): void {
  const { name, annotation } = x.source.tree.variables[id];
  const details = { key: x.key(`variable.${id}`), name, annotation, reassigned: x.source.reassigned.has(id) };
  const slot = createSlot(x, details, value);
  x.frame.scope.slots.set(id, slot);
  const held = ifPresent(slot.value);
  if (held.kind === 'scalar') x.bindings.push([id, held.cell]);
}

export function resolvePlace(x: Expansion, place: Place): Reference {
  const here = (): Expansion => x.at(place.at);
  if (place.kind === 'input') {
    return { get: () => NOTHING, set: () => void here().refuse('writes-host', x.source.inputs[place.id].name) };
  }
  if (place.kind === 'variable') {
    const slot = findSlot(here(), place.id);
    return {
      get: () => (slot ? readSlot(here(), slot) : NOTHING),
      set: (value) => slot && writeSlot(here(), slot, value),
    };
  }
  const object = evaluate(x, place.object);
  if (place.kind === 'member') {
    return {
      get: () => getMember(here(), object, place.key, place),
      set: (value) => setMember(here(), object, place.key, value, place),
    };
  }
  const key = unwrap(x, evaluate(x, place.index));
  if (key.kind === 'text') return memberNamed(here(), object, key, place);
  const index = toNumber(x, key);
  return {
    get: () => getElement(here(), object, index, x.key(place)),
    set: (value) => setElement(here(), object, index, value),
  };
}

/** `value ?? fallback()`. */
export function orElse(x: Expansion, key: Key, value: Value, fallback: () => Value): Value {
  if (value.kind === 'undefined') return fallback();
  if (value.kind !== 'optional') return value;
  return either(x, key, value.present, () => value.value, fallback);
}

export function bindWithDefault(x: Expansion, binding: Binding, value: Value, declares: boolean): void {
  const fallback = binding.default;
  const settled = fallback ? orElse(x, x.key(binding), value, () => evaluate(x, fallback)) : value;
  bindPattern(x, binding.target, settled, declares);
}

/** Past the end, an element with a default is undefined; any other is a fault. */
function destructuredElement(x: Expansion, array: Value, position: number, item: Binding): Value {
  if (item.rest) return createArrayLiteral(x, x.key(item), spreadElements(x, array, x.key(item)).slice(position));
  const index = x.literal(position);
  const get = (): Value => getElement(x, array, index, x.facts.key(x.key(item), 'element'));
  const length = item.default && lengthOf(x, array);
  if (!length) return get();
  const exists = compute(x, '<', index, length);
  if (isLiteral(exists)) return exists.value ? get() : UNDEFINED;
  return either(x, x.facts.key(x.key(item), 'exists'), exists, get, () => UNDEFINED);
}

export function bindPattern(x: Expansion, pattern: Pattern, value: Value, declares: boolean): void {
  if (pattern.kind === 'arrayPattern') {
    const array = unwrap(x, value);
    if (array.kind === 'text') x.refuse('string', 'take one apart');
    pattern.items.forEach((item, i) => {
      if (item) bindWithDefault(x, item, destructuredElement(x.at(pattern.at), array, i, item), declares);
    });
  } else if (pattern.kind === 'objectPattern') {
    for (const field of pattern.fields)
      bindWithDefault(x, field, getMember(x.at(pattern.at), value, field.key, field), declares);
  } else if (declares && pattern.kind === 'variable') {
    declareVariable(x.at(pattern.at), pattern.id, value);
  } else {
    resolvePlace(x, pattern).set(value);
  }
}
