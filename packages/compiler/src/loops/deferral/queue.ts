/** One thread's queue of deferred additions, as an array for each field of a record. */
import { getOrAdd } from '../../../../format/src/maps.js';
import { assign, convert, countUp, declare, int, load, op, read, store, variable, when } from '../../ir/build.js';
import type { Block, ElementType, Expr, IrArray, Type, Variable } from '../../ir/nodes.js';
import { CARRIERS, valueType } from '../../ir/types.js';
import { type Cell, type Deferral, type Deferred, resume, type Site } from './index.js';

/** A record as it is read back. `index` is that of an element that the item chose. */
export interface Entry {
  readonly site: Site;
  readonly index: Expr;
  readonly amount: Expr;
}

/** How the records on elements that items chose get their old values. Each step runs for all records before the next. */
export interface Scattering {
  readonly steps: readonly ((entry: Entry) => Block)[];
  take(entry: Entry, old: Variable): Block;
}

/** Adds to an element of a counter, and declares the old value. */
export function addTo({ array, index }: Cell, amount: Expr, old: Variable): Block {
  const result = variable('', valueType(array.element));
  // A bad index has faulted already, if any item came to it.
  const operands = [convert(amount, result.type)];
  return [{ kind: 'atomic', op: 'add', array, index, operands, result }, declare(old, convert(read(result), old.type))];
}

export class Queue {
  readonly #columns = new Map<string, IrArray>();
  /** For each site, the columns of its index, its amount and its parameters, where it needs them. */
  readonly #fields = new Map<Site, (IrArray | undefined)[]>();
  readonly #tags: IrArray | undefined;

  constructor(
    private readonly deferral: Deferral,
    space: 'private' | 'group',
    capacity: number,
  ) {
    const { sites } = deferral;
    const column = (key: string, element: ElementType): IrArray => {
      const array: IrArray = { name: 'queued', element, space, length: int(capacity), scratch: space === 'group' };
      return getOrAdd(this.#columns, key, () => array);
    };
    this.#tags = sites.length > 1 ? column('tag', 'i32') : undefined;
    for (const site of sites) {
      const used: ElementType[] = [];
      const next = (type: Type): IrArray => {
        const element = CARRIERS[type];
        used.push(element);
        return column(element + used.filter((each) => each === element).length, element);
      };
      this.#fields.set(site, [
        site.cell ? undefined : next('i32'),
        site.amount !== undefined ? undefined : next('i32'),
        ...site.parameters.map(({ type }) => next(type)),
      ]);
    }
  }

  get arrays(): IrArray[] {
    return [...this.#columns.values()];
  }

  /** Writes a record at a place, which must lie in the queue. */
  put({ site, index, operands }: Deferred, place: Expr): Block {
    const values = [int(this.deferral.sites.indexOf(site)), index, ...operands];
    return [this.#tags, ...this.#fields.get(site)!].flatMap((column, i) =>
      column ? store(column, place, convert(values[i], valueType(column.element)), true) : [],
    );
  }

  /** Resumes the first `count` records. `reserve` declares the old value of each cell, given its total. */
  drain(
    count: Expr,
    reserve: (totals: readonly Expr[], olds: readonly Variable[]) => Block,
    scattering?: Scattering,
  ): Block {
    const { cells } = this.deferral;
    const totals = cells.map(() => variable('total', 'i32', true));
    const cursors = cells.map(() => variable('next', 'i32', true));
    const advance = (variables: readonly Variable[], { site, amount }: Entry): Block => {
      const own = variables[cells.indexOf(site.cell!)];
      return [assign(own, op('add', read(own), amount))];
    };
    const finish = (entry: Entry, values: readonly Expr[]): Block => {
      const { site } = entry;
      const old = variable('old', 'i32');
      const taken = site.cell
        ? [declare(old, read(cursors[cells.indexOf(site.cell)])), ...advance(cursors, entry)]
        : scattering!.take(entry, old);
      return [...taken, ...resume(site, convert(read(old), site.old.type), values)];
    };
    const summing = this.#each(count, (entry) => (entry.site.cell ? advance(totals, entry) : []));
    return [
      ...totals.map((total) => declare(total, int(0))),
      ...(cells.length > 0 ? [...summing, ...reserve(totals.map(read), cursors)] : []),
      ...(scattering?.steps ?? []).flatMap((step) =>
        this.#each(count, (entry) => (entry.site.cell ? [] : step(entry))),
      ),
      ...this.#each(count, finish),
    ];
  }

  /** `drain`, with one atomic for each cell. */
  drainAlone(count: Expr, scattering?: Scattering): Block {
    const reserve = (totals: readonly Expr[], olds: readonly Variable[]): Block =>
      this.deferral.cells.flatMap((cell, i) => addTo(cell, totals[i], olds[i]));
    return this.drain(count, reserve, scattering);
  }

  #each(count: Expr, visit: (entry: Entry, values: readonly Expr[]) => Block): Block {
    return countUp('record', int(0), count, (place) => {
      const cases = this.deferral.sites.map((site) => {
        const [index, amount, ...held] = this.#fields.get(site)!.map((column) => column && load(column, place, true));
        const values = site.parameters.map(({ type }, i) =>
          type === 'bool' ? op('ne', held[i]!, int(0)) : convert(held[i]!, type),
        );
        const own = amount ?? int(site.amount!);
        return visit({ site, index: index ?? site.cell!.index, amount: own }, values);
      });
      return cases.reduceRight((later, own, tag) => [
        when(op('eq', load(this.#tags!, place, true), int(tag)), own, later),
      ]);
    });
  }
}
