/** Methods, getters and setters. An object's class is among its keys, so each call goes by the value and not its type. */
import { classKey } from '../../../../../format/src/tree/columns.js';
import type { ClassMark, MemberRole, TreeClass } from '../../../../../format/src/tree/nodes.js';
import type { Cell } from '../../flat.js';
import { loadColumn } from '../arrays/array-access.js';
import { callFunction } from '../functions/calls.js';
import type { Expansion } from '../expansion.js';
import { compute, toCondition } from '../scalars.js';
import { meet, readSlot } from '../slots.js';
import { freeFunction, inputsOf, keysOf, UNDEFINED, type Value } from '../values.js';

export interface Candidate {
  readonly id: number;
  readonly type: TreeClass;
  /** The value may also be an object of no class. */
  readonly isDoubtful: boolean;
  test(): Cell;
}

export const markOf = ({ mark, prototype }: TreeClass): ClassMark => prototype ?? mark;

/** The classes that a value may be of, each before its ancestors. */
export function classesOf(x: Expansion, value: Value): Candidate[] {
  if (value.kind !== 'object' && value.kind !== 'record') return [];
  const keys = keysOf(value).filter((key) => key.startsWith(classKey('')));
  const candidates = keys.map((key): Candidate => {
    const id = Number(key.slice(classKey('').length));
    const slot = value.kind === 'object' ? value.fields.get(key) : undefined;
    const test = (): Cell => {
      if (value.kind === 'object') return toCondition(x, readSlot(x, slot!));
      const cell = value.deep ? x.literal(true) : loadColumn(x, value, key);
      return cell.boolean ? cell : compute(x, 'truthy', cell);
    };
    return { id, type: x.source.tree.classes![id], isDoubtful: slot?.value.kind === 'optional', test };
  });
  return candidates.sort((a, b) => b.type.ancestors.length - a.type.ancestors.length);
}

export function isInstance(x: Expansion, value: Value, id: number): Cell {
  if (value.kind === 'optional') return compute(x, 'and', value.present, isInstance(x, value.value, id));
  const candidates = classesOf(x, value).filter((each) => each.id === id || each.type.ancestors.includes(id));
  return candidates.reduce((any, { test }) => compute(x, 'or', any, test()), x.literal(false));
}

function membersAt({ members }: TreeClass, key: string): TreeClass['members'][string] | undefined {
  return Object.hasOwn(members, key) ? members[key] : undefined;
}

/** Whether a class's code, and not the object's own property, may answer for a key. */
export function hasCode(x: Expansion, value: Value, key: string): boolean {
  const own = value.kind === 'object' ? value.fields.get(key) : undefined;
  return (!own || !!own.absence) && classesOf(x, value).some(({ type }) => membersAt(type, key));
}

export interface Use {
  readonly role: MemberRole;
  /** The node of the tree, which tells this call from others. */
  readonly node: object;
  readonly args: readonly Value[];
  /** For a class in which the key is data. */
  otherwise(): Value;
}

export function callMember(x: Expansion, self: Value, key: string, { role, node, args, otherwise }: Use): Value {
  const candidates = classesOf(x, self);
  const classes = candidates.map(({ type }): [ClassMark, string?] => {
    const stamp = membersAt(type, key)?.[role]?.stamp;
    return stamp ? [markOf(type), stamp] : [markOf(type)];
  });
  if (!key.startsWith('#') && (self.kind === 'object' || self.kind === 'record'))
    x.expect(inputsOf(self), key, { role, classes });
  const { site } = x;
  const call = ({ type }: Candidate): Value => {
    x.site = site;
    const members = membersAt(type, key);
    const code = members?.[role];
    if (code) return callFunction(x, node, freeFunction(code.id), [self, ...args]);
    if (!members) return otherwise();
    return members.method && role === 'get'
      ? x.refuse('escaping-this', `The method \`${key}\``)
      : x.refuse('unknown-property', key);
  };
  const choose = ([first, ...others]: readonly Candidate[], give: (value: Value) => void): void => {
    if (others.length > 0)
      return x.branch(
        first.test(),
        () => give(call(first)),
        () => choose(others, give),
      );
    const what = `an object has no member \`${key}\`. Make it with \`new\`.`;
    if (first.isDoubtful) x.emit({ kind: 'require', condition: first.test(), what }, site);
    give(call(first));
  };
  let result = UNDEFINED;
  if (candidates.length === 1 || role === 'set') choose(candidates, (value) => (result = value));
  else result = meet(x, x.facts.key(x.key(node), 'classes'), (give) => choose(candidates, give));
  return result;
}
