/** Writes a gather: an item for each value of the coordinates, which loops over the other axes. */
import type { Triple } from '../../../../format/src/formula.js';
import {
  allOf,
  assign,
  builtin,
  constant,
  countUp,
  declare,
  guarded,
  int,
  lengthOf,
  load,
  op,
  plus,
  read,
  store,
  times,
  variable,
  when,
} from '../../ir/build.js';
import { cloneBlock } from '../../ir/clone.js';
import { hasLoops } from '../../ir/loops.js';
import type { Block, Dimension, Expr, IrArray, Label, Variable } from '../../ir/nodes.js';
import { accessesIn, mapExprs, mapOperands, rewriteStmts } from '../../ir/walk.js';
import { axisForm, exprOf, extentOf, shifted, strideOf, sumOf, volumeOf, type Axis } from '../forms.js';
import { Indexes, withAxes, type Facts } from '../indexes.js';
import { layoutOf } from '../layout.js';
import { accumulate, plainSum, zero } from '../places.js';
import type { Sources } from '../sources.js';
import type { Coordinate } from './families.js';
import { tidy } from './tidy.js';

/** A gather with fewer items than this cuts its long sums into parts, each with at least so many terms. */
const PARTS = {
  onCpu: { items: 2 ** 14, terms: 1024 },
  /** A thread of a product takes many items. */
  product: { items: 2 ** 21, terms: 1024 },
  other: { items: 2 ** 17, terms: 256 },
};
/** So many fill a GPU as they are. */
const AMPLE_ITEMS = 2 ** 18;
/** The items that share each of a product's loads. */
const LEAST_SHARERS = 8;

export interface Setting {
  readonly facts: Facts;
  readonly sources: Sources;
  readonly isOnCpu: boolean;
}

/** Code that runs for the values of the pivots at which the coordinates, so shifted, are the item's own. */
export interface Instance {
  readonly shifts: readonly number[];
  readonly body: Block;
}

export interface Gather {
  readonly body: Block;
  readonly range: Triple;
}

export interface Recipe {
  readonly coordinates: readonly Coordinate[];
  /** All that the instances read, outermost first. */
  readonly axes: readonly Axis[];
  readonly instances: readonly Instance[];
  /** Without them, the instances add to the arrays themselves. */
  readonly totals: readonly Total[];
}

/** A variable that the instances add to, and the element that it belongs to. */
export interface Total {
  readonly total: Variable;
  readonly array: IrArray;
  readonly indexAt: (coordinates: readonly Expr[]) => Expr;
  /** Other items may have the same element, and an item without terms may have any index. */
  readonly isShared: boolean;
}

interface Key extends Axis {
  readonly variable: Variable;
}

function keyOf(name: string, low: number, high: number): Key {
  const own = variable(name, 'i32');
  return { variable: own, value: read(own), low, high };
}

/** The first two keys have a dimension each, and the others share the third. */
function declareKeys(keys: readonly Key[]): { head: Block; range: Triple } {
  const extents = keys.map(extentOf);
  const head = keys.map((key, i) => {
    if (extents[i] === 1) return declare(key.variable, int(key.low));
    let id = builtin('globalId', Math.min(i, 2) as Dimension);
    if (i > 2) id = op('div', id, int(volumeOf(keys.slice(2, i))));
    if (i >= 2 && i < keys.length - 1) id = op('rem', id, int(extents[i]));
    return declare(key.variable, plus(id, int(key.low)));
  });
  return { head, range: [extents[0], extents[1] ?? 1, volumeOf(keys.slice(2))] };
}

/** The length of each part. It divides the extent if a number near by does. */
export function partLength(extent: number, parts: number): number {
  const least = Math.ceil(extent / parts);
  for (let length = least; length < 2 * least; length++) if (extent % length === 0) return length;
  return least;
}

function instanceOf(
  { shifts, body }: Instance,
  recipe: Recipe,
  keys: readonly Key[],
  serial: ReadonlyMap<Axis, Expr>,
  indexes: Indexes,
): Block {
  const values = new Map(serial);
  const guards = recipe.coordinates.flatMap(({ pivot, form }, i) => {
    const factor = strideOf(form, pivot);
    const rest = exprOf(shifted(sumOf(form, axisForm(pivot), -factor), shifts[i]), (axis) => serial.get(axis)!);
    const multiple = op('sub', keys[i].value, rest);
    const value = Math.abs(factor) === 1 ? times(multiple, factor) : op('div', multiple, int(factor));
    values.set(pivot, value);
    const isWhole = Math.abs(factor) === 1 ? [] : [op('eq', op('rem', multiple, int(factor)), int(0))];
    return [...isWhole, op('ge', value, int(pivot.low)), op('le', value, int(pivot.high))];
  });
  const ids = new Map([...indexes.digits].map(([d, form]) => [d, exprOf(form, (axis) => values.get(axis)!)]));
  guards.push(...[...ids].map(([d, id]) => op('le', id, int(indexes.ids.get(d)!.high))));
  const counters = new Map(
    [...values].flatMap(([{ value }, own]) => (value.kind === 'variable' ? [[value.variable, own]] : [])),
  );
  const substitute = (expr: Expr): Expr => {
    if (expr.kind === 'builtin' && expr.name === 'globalId') return ids.get(expr.dimension)!;
    return (expr.kind === 'variable' && counters.get(expr.variable)) || expr;
  };
  // An id's digits are at hand, and need not be divided out of it again.
  const solved = (expr: Expr): Expr => {
    const isDivision = expr.kind === 'op' && expr.type === 'i32' && (expr.op === 'div' || expr.op === 'rem');
    const form = isDivision && !indexes.closed(expr) && indexes.exactForm(expr);
    return form ? exprOf(form, (axis) => values.get(axis) ?? axis.value) : mapOperands(expr, solved);
  };
  const direct = rewriteStmts(body, (stmt) => mapExprs(stmt, solved));
  return guarded(allOf(guards), cloneBlock(direct, substitute));
}

/** Whether the loops have only loads that many items share, as rows and as columns. */
function isProduct({ coordinates, instances }: Recipe, serial: readonly Axis[], indexes: Indexes): boolean {
  const forms = accessesIn(instances.flatMap(({ body }) => body)).map(({ index }) => indexes.formOf(index));
  const sharers = forms
    .filter((form) => !form || serial.some((axis) => strideOf(form, axis)))
    .map((form) => coordinates.filter(({ pivot }) => form && !strideOf(form, pivot)));
  return (
    sharers.every((own) => volumeOf(own) >= LEAST_SHARERS) &&
    sharers.filter(({ length }) => length < coordinates.length).length >= 2
  );
}

/** Several items share one axis of an element's sum: `low + part * length + counter`. */
interface Split {
  readonly axis: Axis;
  readonly parts: number;
  readonly length: number;
}

function splitOf(recipe: Recipe, serial: readonly Axis[], indexes: Indexes, isOnCpu: boolean): Split | undefined {
  const { coordinates, instances, totals } = recipe;
  if (totals.length === 0 || serial.length === 0) return undefined;
  const kind = isOnCpu ? 'onCpu' : isProduct(recipe, serial, indexes) ? 'product' : 'other';
  // A GPU's own schedules share a plain sum of float32s among threads.
  const isPlain = totals.every(({ total }) => total.type === 'f32') && !instances.some(({ body }) => hasLoops(body));
  if (kind === 'other' && isPlain) return undefined;
  const elements = volumeOf(coordinates);
  const { items, terms } = PARTS[kind];
  const wanted = Math.floor(Math.min(items / elements, volumeOf(serial) / terms));
  if (wanted < 2 || elements >= AMPLE_ITEMS) return undefined;
  const axis =
    serial.find((each) => extentOf(each) >= wanted) ?? serial.reduce((a, b) => (extentOf(b) > extentOf(a) ? b : a));
  const length = partLength(extentOf(axis), wanted);
  const parts = Math.ceil(extentOf(axis) / length);
  return parts > 1 ? { axis, parts, length } : undefined;
}

/** The gather, and if its sums are in parts, the kernel that adds those up. */
export function gathersOf(recipe: Recipe, indexes: Indexes, { facts, sources, isOnCpu }: Setting): Gather[] {
  const { coordinates, axes, instances, totals } = recipe;
  const keys = coordinates.map(({ low, high }) => keyOf('at', low, high));
  const serial = axes.filter((axis) => coordinates.every(({ pivot }) => pivot !== axis));
  const split = splitOf(recipe, serial, indexes, isOnCpu);
  const part = keyOf('part', 0, (split?.parts ?? 1) - 1);
  const all = [...keys, part];

  const labels = new Set<Label>();
  function loopsFrom(depth: number, values: ReadonlyMap<Axis, Expr>): Block {
    const axis = serial[depth];
    if (!axis) return instances.flatMap((instance) => instanceOf(instance, recipe, keys, values, indexes));
    const label = { name: axis.value.kind === 'variable' ? axis.value.variable.name : 'item' };
    labels.add(label);
    const inside = (value: Expr): Block => loopsFrom(depth + 1, new Map(values).set(axis, value));
    if (axis !== split?.axis) return countUp(label, int(axis.low), int(axis.high + 1), inside);
    return countUp(label, int(0), int(split.length), (counter) => {
      const value = plus(plus(times(part.value, split.length), counter), int(axis.low));
      return guarded(op('le', value, int(axis.high)), inside(value));
    });
  }
  const loops = withAxes(loopsFrom(0, new Map()));
  const own = new Indexes(loops, new Map(), facts, new Map(all.map((key) => [key.variable, key])));
  const summing = tidy(loops, own, labels);

  function kernelOver(over: readonly Key[], work: Block): Gather {
    // A CPU's gangs lie along whole dimensions, so those go to a convolution's channels and not to its taps.
    const isLesser = (key: Key): number => Number(isOnCpu && (key === part || extentOf(key) < LEAST_SHARERS));
    const { head, range } = declareKeys(over.toSorted((a, b) => isLesser(a) - isLesser(b)));
    // A sum drops a first −0. But a padded loop that starts from that must run again wherever it comes to zero.
    const firstOf = ({ type }: Variable): Expr => (hasLoops(work) ? constant(type, 0) : zero(type));
    return { body: [...head, ...totals.map(({ total }) => declare(total, firstOf(total))), ...work], range };
  }
  const foot = totals.map(({ total, array, indexAt, isShared }) => {
    const index = indexAt(keys.map(({ value }) => value));
    if (isShared) return when(op('ne', read(total), zero(total.type)), [accumulate({ array, index }, read(total))]);
    const sum = plainSum(accumulate({ array, index, inBounds: true }, read(total)));
    return when(op('below', index, lengthOf(array)), [sum]);
  });
  // Beside an atomic, a product would not be tiled.
  if (!split && !totals.some(({ isShared }) => isShared)) return [kernelOver(keys, [...summing, ...foot])];

  const { index, count } = layoutOf(keys);
  const place = (number: Expr): Expr => plus(times(number, count), index);
  const parts = totals.map(({ array }) =>
    sources.scratch('parts', array.element, { id: `parts ${sources.list.length}`, length: count * extentOf(part) }),
  );
  const saves = totals.map(({ total }, i) => store(parts[i], place(part.value), read(total), true));
  const adding = countUp('part', int(0), int(extentOf(part)), (number) =>
    totals.map(({ total }, i) => assign(total, op('add', read(total), load(parts[i], place(number), true)))),
  );
  return [kernelOver(all, [...summing, ...saves]), kernelOver(keys, [...adding, ...foot])];
}
