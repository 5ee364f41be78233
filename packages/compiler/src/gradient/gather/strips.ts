/**
 * Strip mining. A gather that uses each staged value only a few times is bound by memory. So where items abound, one takes
 * the work of several, sums their terms in arrays of its own, and stages only the sums.
 */
import { greatestDivisor } from '../../analysis/linear.js';
import { builtin, countUp, int, load, op, plus, store, times, when } from '../../ir/build.js';
import { DIMENSIONS, replaceBuiltins } from '../../ir/ids.js';
import type { Block, Dimension, Expr, IrArray, Stmt } from '../../ir/nodes.js';
import { ELEMENT_BYTES } from '../../ir/types.js';
import { axesOf, distanceOf, exprOf, extentOf, keeping, rangeOf, shifted, strideOf, volumeOf } from '../forms.js';
import type { Axis, Form } from '../forms.js';
import type { Indexes } from '../indexes.js';
import type { Items } from '../items.js';
import { layoutOf, MOST_KEPT_ELEMENTS } from '../layout.js';
import { accumulate, plainSum } from '../places.js';
import type { Site } from '../sites.js';
import type { Sources } from '../sources.js';

/** The items that must remain, for a GPU to be full. */
const LEAST_STRIPS = 2 ** 17;
const LENGTH = { least: 2, most: 1024 };
/** The sums must lie in registers. */
const MOST_BYTES = 512;
/** Neighbouring items then store to whole lines of the cache. */
const ALIGNMENT = 32;

/** An element for each of the addresses `first`, `first + unit` and so on. */
interface Sums {
  readonly target: IrArray;
  readonly first: Form;
  readonly unit: number;
  readonly length: number;
  readonly own: IrArray;
}

export class Strips {
  #sums: readonly Sums[] = [];
  readonly #dimension: Dimension;

  /** `order` has the dimensions, the one to cut into strips first. */
  constructor(
    private readonly indexes: Indexes,
    private readonly order: readonly Dimension[],
    private readonly sources: Sources,
  ) {
    [this.#dimension] = order;
  }

  get isUsed(): boolean {
    return this.#sums.length > 0;
  }

  get #ids(): Axis[] {
    return this.order.map((d) => this.indexes.ids.get(d)!);
  }

  /** The items of one strip, and how many strips lie side by side. */
  get #shape(): { length: number; count: number } {
    const extent = extentOf(this.#ids[0]);
    const most = Math.min(LENGTH.most, Math.floor(volumeOf(this.#ids) / LEAST_STRIPS));
    const count = ALIGNMENT * Math.ceil(extent / Math.max(1, most) / ALIGNMENT);
    return { length: Math.ceil(extent / count), count };
  }

  /** Takes all of some sums, if they then stage less than their gather would, and gives the statements that stand for them. */
  take(given: readonly (readonly [Site, Form])[], staged: number): Map<Stmt, Block> | undefined {
    const { itemAxes, digits } = this.indexes;
    const isAlong = (form: Form): boolean => axesOf(digits.get(this.#dimension)!).some((id) => strideOf(form, id));
    if (this.order.length === 0 || !(this.#shape.length >= LENGTH.least)) return undefined;
    if (given.some(([, form]) => form.given.length > 0 || isAlong(form))) return undefined;
    const all = [...this.#sums];
    const replaced = given.map(([{ stmt }, form]): [Stmt, Block] => {
      const inner = { ...keeping(form, ({ axis }) => !itemAxes.includes(axis)), offsets: [] };
      const [low, high] = rangeOf(inner);
      const unit = inner.terms.map(({ coefficient }) => coefficient).reduce(greatestDivisor, 0) || 1;
      const first = { ...keeping(form, ({ axis }) => itemAxes.includes(axis)), constant: low };
      const [target, length] = [stmt.array, (high - low) / unit + 1];
      const isSame = (each: Sums): boolean =>
        each.target === target && each.unit === unit && each.length === length && distanceOf(each.first, first) === 0;
      const own: IrArray = {
        name: `${target.name}_sums`,
        element: target.element,
        space: 'private',
        length: int(length),
      };
      if (!all.some(isSame)) all.push({ target, first, unit, length, own });
      const moved = shifted(inner, -low);
      const terms = moved.terms.map((term) => ({ ...term, coefficient: term.coefficient / unit }));
      const index = exprOf({ ...moved, terms, constant: moved.constant / unit });
      return [stmt, [plainSum({ ...stmt, array: all.find(isSame)!.own, index, inBounds: true })]];
    });
    const bytes = all.reduce((sum, { own, length }) => sum + length * ELEMENT_BYTES[own.element], 0);
    const strips = volumeOf(this.#ids) / this.#shape.length;
    if (bytes > MOST_BYTES || all.some(({ length }) => length * strips > MOST_KEPT_ELEMENTS)) return undefined;
    if (all.slice(this.#sums.length).some(({ length }) => length * strips >= staged)) return undefined;
    this.#sums = all;
    return new Map(replaced);
  }

  /** If it has taken any sums: the kernel that runs the items in strips, and the code that adds up what those stage. */
  kernelsFor({ body, sizes }: Items): [strips: Items, adding: Items] | undefined {
    if (!this.isUsed) return undefined;
    const [{ length, count }, [id, ...others]] = [this.#shape, this.#ids];
    const layout = layoutOf([{ value: id.value, low: 0, high: count - 1 }, ...others]);
    const place = (element: Expr): Expr => plus(times(element, layout.count), layout.index);
    const staged = new Map(
      this.#sums.map((sums) => {
        const scratch = { id: `strips ${this.sources.list.length}`, length: layout.count * sums.length };
        return [sums, this.sources.scratch(sums.own.name, sums.own.element, scratch)];
      }),
    );
    // Sums that share a loop can share a gather.
    const forEachElement = (write: (sums: Sums, element: Expr) => Stmt): Block =>
      [...new Set(this.#sums.map((sums) => sums.length))].flatMap((elements) =>
        countUp('element', int(0), int(elements), (element) =>
          this.#sums.filter((sums) => sums.length === elements).map((sums) => write(sums, element)),
        ),
      );
    const items = countUp('strip', int(0), int(length), (number) => {
      const own = plus(times(number, count), id.value);
      const globalId = DIMENSIONS.map((d) => (d === this.#dimension ? own : builtin('globalId', d)));
      return [when(op('le', own, int(id.high)), replaceBuiltins(body, { globalId }))];
    });
    const fewer = new Map(sizes).set(this.#dimension, int(count));
    const strips: Block = [
      ...this.#sums.map(({ own }): Stmt => ({ kind: 'allocate', array: own })),
      ...items,
      ...forEachElement((sums, at) => store(staged.get(sums)!, place(at), load(sums.own, at, true), true)),
    ];
    const adding = forEachElement((sums, at) => {
      const index = plus(exprOf(sums.first), times(at, sums.unit));
      return accumulate({ array: sums.target, index }, load(staged.get(sums)!, place(at), true));
    });
    return [
      { body: strips, sizes: fewer },
      { body: adding, sizes: fewer },
    ];
  }
}
