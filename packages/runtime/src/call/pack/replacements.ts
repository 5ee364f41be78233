/** Objects that a kernel moves, or replaces with its own. Their identities say which object belongs in each place. */
import { forEachSetting } from './aliases.js';
import { returnBigInts } from './bigints.js';
import type { Derived } from './derived.js';
import { isSameSource, type Packing } from './packing.js';
import type { Column } from './records.js';
import type { Fields, Table } from './tables.js';

interface Replaced {
  readonly input: number;
  readonly ids: ArrayLike<number>;
  readonly sent: ArrayLike<number>;
}

/** The table that holds this one's objects in a property. */
function holderOf({ origin }: Table): Table | undefined {
  return 'parent' in origin && typeof origin.step === 'string' ? origin.parent : undefined;
}

export class Replacements {
  readonly #replaced = new Map<Table, Replaced>();

  constructor(
    private readonly packing: Packing,
    private readonly derived: readonly Derived[],
    private readonly ids: ReadonlyMap<unknown, number>,
  ) {
    for (const { table, derivation, data, inputs } of derived) {
      if (derivation.gives === 'identity' && packing.isWritten(inputs))
        this.#replaced.set(table, { input: inputs[0], ids: data, sent: data.slice() });
    }
  }

  #expects(table: Table, what: 'made' | 'unchanged', key = ''): boolean {
    const { expects = [] } = this.packing.request.descriptor.summary;
    return expects.some(([input, own, is]) => input === this.#replaced.get(table)?.input && own === key && is === what);
  }

  leavesUnchanged(table: Table): boolean {
    return this.#expects(table, 'unchanged');
  }

  /** For a table whose objects may be replaced: whether, after the call, another object is at an index. */
  replacedIn(table: Table): ((index: number) => boolean) | undefined {
    const { ids, sent } = this.#replaced.get(table) ?? {};
    return ids && ((index) => ids[index] !== sent![index]);
  }

  /** Each place must be one that the kernel reaches in one way. */
  #checkPlaces(table: Table, input: number): void {
    const { packing } = this;
    const refuse = (name: string): never => {
      throw packing.refusal(name, 'is replaced by the kernel, which also reaches that place in another way.');
    };
    const places = new Map<unknown, Set<string | number>>();
    table.holders().forEach(([holder, key], i) => {
      if (Object.isFrozen(holder))
        throw packing.error(table.name(i), 'is in a frozen object, and the kernel replaces it.');
      if (places.get(holder)?.has(key)) refuse(table.name(i));
      places.set(holder, (places.get(holder) ?? new Set()).add(key));
    });
    for (const other of packing.tables()) {
      if (other !== table)
        other.holders().forEach(([holder, key], i) => places.get(holder)?.has(key) && refuse(other.name(i)));
    }
    const family = new Set(table.family());
    for (const nested of packing.nested(
      (each) => 'within' in each && each.shape !== 'rows' && !isSameSource(each, packing.input(input)),
    )) {
      if (family.has(packing.table(nested))) refuse(packing.input(nested.input).name);
    }
    forEachSetting(packing.request, (name, holder, key) => places.get(holder)?.has(key) && refuse(name));
  }

  /** Gives a function that makes an empty object of the class that the kernel has put at an index. */
  #maker(table: Table): (index: number) => Fields {
    if (Array.isArray(table.items[0])) return () => [] as unknown as Fields;
    const { roots } = this.packing.request.capture;
    const classes = this.derived.flatMap(({ table: own, derivation, data }) => {
      if (own !== table || derivation.gives !== 'instance' || !this.#expects(table, 'made', String(derivation.of)))
        return [];
      if (derivation.prototype === undefined)
        throw this.packing.refusal(
          table.name(0),
          "may be replaced by an object of a class that is out of the kernel's reach.",
        );
      return [{ prototype: roots[derivation.prototype] as object, data }];
    });
    const isAbove = (a: object, b: object): boolean => Object.prototype.isPrototypeOf.call(a, b);
    return (index) => {
      const fitting = classes.filter(({ data }) => data[index]).map(({ prototype }) => prototype);
      const nearest = fitting.find((each) => !fitting.some((other) => isAbove(each, other)));
      return Object.create(nearest ?? Object.prototype) as Fields;
    };
  }

  /** Checks the places, and arranges for them to be filled after the call. */
  prepare(columns: readonly Column[]): void {
    for (const { table, derivation, data, inputs } of this.derived) {
      if (derivation.gives !== 'bigint' || !this.packing.isWritten(inputs)) continue;
      this.#checkPlaces(table, inputs[0]);
      returnBigInts(this.packing, inputs[0], table, data);
    }
    if (this.#replaced.size === 0) return;
    const began = performance.now();
    for (const [table, { input }] of this.#replaced) this.#checkPlaces(table, input);
    const objects = [...this.ids.keys()];
    const tables = [...this.#replaced.keys()];
    const makers = new Map(
      tables.map((table) => [table, table.items.length > 0 && this.#expects(table, 'made') && this.#maker(table)]),
    );
    const presenceOf = ({ table, key }: Column): Derived | undefined =>
      this.derived.find(
        (each) => each.table === table && each.derivation.gives === 'presence' && each.derivation.key === key,
      );
    const presences = new Map(columns.map((column) => [column, presenceOf(column)?.data]));
    const makerColumns = new Map(
      this.derived.flatMap(({ table, derivation, data }) => (derivation.gives === 'maker' ? [[table, data]] : [])),
    );
    const madeObjects = new Map<string, Fields>();
    const objectAt = (table: Table, index: number): unknown => {
      const [id, make] = [this.#replaced.get(table)!.ids[index], makers.get(table)];
      if (id >= 0 || !make) return objects[id];
      const name = makerColumns.has(table) && `${makerColumns.get(table)![index]} ${id}`;
      const made = (name && madeObjects.get(name)) || make(index);
      if (name) madeObjects.set(name, made);
      for (const column of columns)
        if (column.table === table && presences.get(column)?.[index] !== 0) column.copyTo!(made, index, true);
      for (const inner of tables) {
        if (holderOf(inner) === table) made[(inner.origin as { step: string }).step] = objectAt(inner, index);
      }
      return made;
    };
    for (const [table, { input, ids }] of this.#replaced) {
      const holders = table.holders();
      const [isReplaced, holder] = [this.replacedIn(table)!, holderOf(table)];
      const isHolderReplaced = holder && this.replacedIn(holder);
      this.packing.copied([input], began, 4 * ids.length, () =>
        holders.forEach(([object, key], i) => {
          if (isReplaced(i) && !isHolderReplaced?.(i)) (object as Fields)[key] = objectAt(table, i);
        }),
      );
    }
  }
}
