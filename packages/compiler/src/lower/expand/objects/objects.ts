/** Object literals and their spreads. */
import { IDENTITY } from '../../../../../format/src/tree/columns.js';
import type { Expression } from '../../../../../format/src/tree/nodes.js';
import type { Cell } from '../../flat.js';
import { loadAt } from '../arrays/array-access.js';
import type { Expansion } from '../expansion.js';
import { evaluate } from '../expressions.js';
import { inputArray } from '../inputs.js';
import { createObject, getData, type Property } from './members.js';
import { orElse } from '../patterns.js';
import { joinAbsence } from '../shapes.js';
import { either } from '../slots.js';
import { inputsOf, isPublic, keysOf, NOTHING, scalar, UNDEFINED } from '../values.js';
import type { Key, ObjectValue, RecordValue, Value } from '../values.js';

/** What a spread gives a key. A property that its source lacks leaves the earlier one. */
function overlay(x: Expansion, key: Key, name: string, earlier: Property | undefined, later: Property): Property {
  if (!earlier || !later.absence) return later;
  if (later.absence === 'either')
    return { value: x.refuse('mixed-values', `a missing \`${name}\` and an undefined one`) };
  return { value: orElse(x, key, later.value, () => earlier.value), absence: earlier.absence };
}

/** `present` says whether there is a source at all: spreading `undefined` adds nothing. */
function spread(
  x: Expansion,
  key: Key,
  properties: Map<string, Property>,
  source: ObjectValue | RecordValue,
  present: Cell,
): void {
  const [keys, inputs] = [keysOf(source).filter(isPublic), inputsOf(source)];
  for (const name of properties.keys()) if (!keys.includes(name)) x.expect(inputs, name, 'absent');
  for (const name of keys) {
    const [earlier, place] = [properties.get(name), x.facts.key(key, name)];
    const absence = source.kind === 'object' ? source.fields.get(name)!.absence : undefined;
    x.expect(inputs, name, 'own');
    if (earlier && absence) x.expect(inputs, name, 'defined');
    let property: Property = { value: NOTHING };
    const take = (): Value =>
      (property = overlay(x, place, name, earlier, { value: getData(x, source, name, place), absence })).value;
    if (present.op === 'literal') {
      take();
      properties.set(name, property);
      continue;
    }
    const value = either(
      x,
      x.facts.key(place, 'present'),
      present,
      () => take(),
      () => earlier?.value ?? UNDEFINED,
    );
    properties.set(name, { value, absence: joinAbsence(earlier, property) });
  }
}

export function objectLiteral(x: Expansion, node: Extract<Expression, { kind: 'object' }>): Value {
  const properties = new Map<string, Property>();
  const inputs = node.input === undefined ? [] : [node.input];
  for (const field of node.fields) {
    const value = evaluate(x, field.value);
    if (field.kind === 'field') {
      properties.set(field.key, { value, annotation: field.annotation, absence: field.optional && 'missing' });
      continue;
    }
    const [source, present] = value.kind === 'optional' ? [value.value, value.present] : [value, x.literal(true)];
    if (source.kind === 'nothing') return NOTHING;
    if (source.kind === 'undefined') continue;
    if (source.kind !== 'object' && source.kind !== 'record')
      return x.refuse('bad-argument', 'Only an object can be spread here.');
    spread(x, x.key(field), properties, source, present);
    inputs.push(...(inputsOf(source) ?? []));
  }
  if (node.identity !== undefined && x.facts.needsIdentities) {
    const [identities] = inputArray(x, node.identity).options;
    properties.set(IDENTITY, { value: scalar(loadAt(x, identities, x.literal(0))) });
  }
  return createObject(x.at(node.at), x.key(node), properties, { tuple: false, host: node.host, inputs });
}
