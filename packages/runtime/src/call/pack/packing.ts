import type { InputKind, InputUse } from '../../../../format/src/descriptor.js';
import type { Input, Step, Tabled } from '../../../../format/src/tree/nodes.js';
import type { KernelError } from '../../errors.js';
import type { ResidentArray } from '../../memory/registry.js';
import type { NumberArray, ProfileInfo } from '../../types.js';
import type { Request } from '../call.js';
import { badField, captureRows, haveSameItems, isColumn, type Nested } from '../capture.js';
import { isAsExpected, whyUnexpected } from '../expectations.js';
import { Refusal } from '../refusal.js';
import { Spares } from './spares.js';
import { Records, Table } from './tables.js';

/** The inputs of one call while they are packed. */
export class Packing {
  readonly values: (number | NumberArray)[];
  readonly kinds: InputKind[];
  readonly residents: (ResidentArray | undefined)[];
  /** By `rows` input: the start and the length of each row. */
  readonly bounds = new Map<number, Int32Array>();
  readonly profile: ProfileInfo[] = [];
  readonly spares: Spares;
  readonly #tables = new Map<unknown, Table>();
  /** The capture's `nested`, with each table of rows replaced by those rows. */
  readonly #nested: Nested[] = [];
  readonly #undo: { label: string; bytes: number; copyBack: () => void }[] = [];

  constructor(readonly request: Request) {
    this.spares = new Spares(request.owner);
    this.values = [...request.capture.values];
    this.kinds = [...request.capture.kinds];
    this.residents = [...request.capture.residents];
    for (const nested of request.capture.nested) {
      const input = this.input(nested.input);
      if (isColumn(input)) this.#checkExpectations(nested);
      if (input.shape === 'rows' && input.within) this.#gatherRows(nested);
      else this.#nested.push(nested);
    }
  }

  #checkExpectations(nested: Nested): void {
    const { descriptor, capture } = this.request;
    for (const expectation of descriptor.summary.expects ?? []) {
      if (expectation[0] !== nested.input || expectation[2] === 'apart') continue;
      const { items, name } = this.table(nested);
      const at = items.findIndex((item) => !isAsExpected(item, expectation, capture.roots));
      if (at >= 0) throw new Refusal(descriptor.name, whyUnexpected(name(at), expectation), name(at));
    }
  }

  /** The queue knows nothing of these rows, so it could not keep a resident one in order. */
  #gatherRows(nested: Nested): void {
    const { items, name } = this.table(nested);
    captureRows(this.request.descriptor.name, this.input(nested.input), nested.input, [...items], name, {
      kinds: this.kinds,
      nested: this.#nested,
    });
    const resident = this.#nested.at(-1)!.residents?.findIndex(Boolean) ?? -1;
    if (resident >= 0)
      throw this.refusal(name(resident), 'is resident, and lies inside an array of objects or arrays.');
  }

  /** The table of a column, or the one that other steps lead to from the same array. */
  table({ input, items }: Nested, steps?: readonly Step[]): Table {
    const { name, within = [], single } = this.input(input) as Input & Tabled;
    const source = this.request.capture.sources[input];
    // An object that is alone in its table is not the array of its elements.
    const key = single ? `${this.input(input).root} ${this.input(input).path?.join()}` : source;
    if (!this.#tables.has(key)) {
      const start = single
        ? (this.request.descriptor.inputs.find((each) => 'single' in each && isSameSource(each, this.input(input)))
            ?.name ?? name)
        : name.split('[]')[0];
      // Which records are the same object takes a map to find, so the answer is kept while the records are.
      const records = this.spares.take<Records>(
        `records ${input}`,
        (spare) => haveSameItems(spare.items, items),
        () => new Records([...items]),
      );
      this.#tables.set(
        key,
        new Table(records, (i) => (single ? start : `${start}[${i}]`), { source: single ? undefined : source }),
      );
    }
    return this.#tables.get(key)!.after(steps ?? within);
  }

  tables(): Table[] {
    return [...this.#tables.values()].flatMap((table) => table.family());
  }

  input(index: number): Input {
    return this.request.descriptor.inputs[index];
  }

  use(index: number): InputUse {
    return this.request.descriptor.summary.uses[index];
  }

  nested(isMeant: (input: Input, nested: Nested) => boolean): Nested[] {
    return this.#nested.filter((nested) => isMeant(this.input(nested.input), nested));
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
    this.spares.giveBack();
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

export function isSameSource(a: Input, b: Input): boolean {
  return a.root === b.root && a.path?.join() === b.path?.join();
}
