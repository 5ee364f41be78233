import type { InputKind, InputUse } from '../../../../format/src/descriptor.js';
import type { Input } from '../../../../format/src/tree/nodes.js';
import type { KernelError } from '../../errors.js';
import type { ResidentArray } from '../../memory/registry.js';
import type { NumberArray, ProfileInfo } from '../../types.js';
import type { Request } from '../call.js';
import { badField, type Nested } from '../capture.js';
import { Refusal } from '../refusal.js';

/** The inputs of one call while they are packed. */
export class Packing {
  readonly values: (number | NumberArray)[];
  readonly kinds: InputKind[];
  readonly residents: (ResidentArray | undefined)[];
  /** By `rows` input: the start and the length of each row. */
  readonly bounds = new Map<number, Int32Array>();
  readonly profile: ProfileInfo[] = [];
  readonly #undo: { label: string; bytes: number; copyBack: () => void }[] = [];

  constructor(readonly request: Request) {
    this.values = [...request.capture.values];
    this.kinds = [...request.capture.kinds];
    this.residents = [...request.capture.residents];
  }

  input(index: number): Input {
    return this.request.descriptor.inputs[index];
  }

  use(index: number): InputUse {
    return this.request.descriptor.summary.uses[index];
  }

  nested(isMeant: (input: Input) => boolean): Nested[] {
    return this.request.capture.nested.filter(({ input }) => isMeant(this.input(input)));
  }

  error(name: string, problem: string): KernelError {
    return badField(this.request.descriptor.name, name, problem);
  }

  refusal(name: string, problem: string): KernelError {
    return new Refusal(this.request.descriptor.name, `\`${name}\` ${problem}`, name);
  }

  isWritten(inputs: readonly number[]): boolean {
    return inputs.some((input) => this.use(input).written);
  }

  /** Records a copy that began at `start`, and how to reverse it if the kernel writes any of these inputs. */
  copied(inputs: readonly number[], start: number, bytes: number, copyBack: () => void): void {
    const label = `${inputs.map((input) => this.input(input).name).join(', ')} (packed)`;
    this.profile.push({ type: 'upload', label, start, end: performance.now(), bytes });
    if (this.isWritten(inputs)) this.#undo.push({ label, bytes, copyBack });
  }

  unpack(profile: ProfileInfo[]): void {
    for (const { label, bytes, copyBack } of this.#undo) {
      const start = performance.now();
      copyBack();
      profile.push({ type: 'download', label, start, end: performance.now(), bytes });
    }
  }
}

export function addTo<Key, Item>(groups: Map<Key, Item[]>, key: Key, item: Item): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}

/** Joins the sets that have a member in common. */
export function connect<T>(sets: Iterable<Iterable<T>>): T[][] {
  const groupOf = new Map<T, Set<T>>();
  for (const set of sets) {
    let joined: Set<T> | undefined;
    for (const member of set) {
      const group = groupOf.get(member) ?? new Set([member]);
      if (group === joined) continue;
      joined ??= group;
      for (const each of group) groupOf.set(each, joined.add(each));
    }
  }
  return [...new Set(groupOf.values())].map((group) => [...group]);
}
