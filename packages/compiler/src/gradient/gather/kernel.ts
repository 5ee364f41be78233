/** Writes a gather: an item for each value of the coordinates, which loops over the other axes. */
import type { Triple } from '../../../../format/src/formula.js';
import { allOf, builtin, countUp, declare, guarded, int, op, plus, read, times, variable } from '../../ir/build.js';
import { cloneBlock } from '../../ir/clone.js';
import type { Block, Dimension, Expr, Label, Variable } from '../../ir/nodes.js';
import { visitAccesses } from '../../ir/walk.js';
import { axisForm, exprOf, extentOf, productOf, shifted, sumOf, type Axis } from '../forms.js';
import { Indexes, withAxes, type Facts } from '../indexes.js';
import type { Coordinate } from './families.js';
import { tidy } from './tidy.js';

/** With fewer items than this and long loops, each loop is dealt out in parts. */
const ENOUGH_ITEMS = 16384;
const LEAST_PART = 1024;
/** Where memory runs along the loop, so many neighbouring items take its iterations in turn. */
const LANES = [32, 16];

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
  readonly head: Block;
  /** Given the item's coordinates, and whether other items have the same. Without it, they never may. */
  readonly foot?: (coordinates: readonly Expr[], isShared: boolean) => Block;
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
    let id = builtin('globalId', Math.min(i, 2) as Dimension);
    if (i > 2) id = op('div', id, int(productOf(extents.slice(2, i))));
    if (i >= 2 && i < keys.length - 1) id = op('rem', id, int(extents[i]));
    return declare(key.variable, plus(id, int(key.low)));
  });
  return { head, range: [extents[0], extents[1] ?? 1, productOf(extents.slice(2))] };
}

/** The length of each part. It divides the extent if a number near by does. */
function partLength(extent: number, parts: number): number {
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
    const factor = form.terms.get(pivot)!;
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
  return guarded(allOf(guards), cloneBlock(body, substitute));
}

/** The loads that neighbouring values of an axis take from far apart. */
function scatteredLoads({ instances }: Recipe, axis: Axis, indexes: Indexes): number {
  let count = 0;
  visitAccesses(
    instances.flatMap(({ body }) => body),
    ({ index }) => {
      count += Number(Math.abs(indexes.formOf(index)?.terms.get(axis) ?? 0) > 1);
    },
  );
  return count;
}

/** Several items share one axis of an element's sum: `low + (part * length + counter) * lanes + lane`. */
interface Split {
  readonly axis: Axis;
  readonly lanes: number;
  readonly parts: number;
  readonly length: number;
}

function splitOf(recipe: Recipe, serial: readonly Axis[], indexes: Indexes): Split | undefined {
  if (!recipe.foot || serial.length === 0) return undefined;
  const { coordinates } = recipe;
  const fewest = Math.min(...coordinates.map(({ pivot }) => scatteredLoads(recipe, pivot, indexes)));
  const along = serial.find((each) => extentOf(each) >= LEAST_PART && scatteredLoads(recipe, each, indexes) < fewest);
  const axis = along ?? serial.reduce((a, b) => (extentOf(b) > extentOf(a) ? b : a));
  const lanes = along ? (LANES.find((each) => extentOf(axis) % each === 0) ?? LANES[0]) : 1;
  const elements = productOf(coordinates.map(({ low, high }) => high - low + 1));
  const wanted = Math.min(ENOUGH_ITEMS / elements, productOf(serial.map(extentOf)) / LEAST_PART) / lanes;
  const rounds = Math.ceil(extentOf(axis) / lanes);
  const length = partLength(rounds, Math.max(1, Math.floor(wanted)));
  const parts = Math.ceil(rounds / length);
  return lanes * parts > 1 ? { axis, lanes, parts, length } : undefined;
}

export function gatherOf(recipe: Recipe, indexes: Indexes, facts: Facts): Gather {
  const { coordinates, axes, instances, foot } = recipe;
  const keys = coordinates.map(({ low, high }) => keyOf('at', low, high));
  const serial = axes.filter((axis) => coordinates.every(({ pivot }) => pivot !== axis));
  const split = splitOf(recipe, serial, indexes);
  const [lane, part] = [keyOf('lane', 0, (split?.lanes ?? 1) - 1), keyOf('part', 0, (split?.parts ?? 1) - 1)];
  const valueOf = (key: Key): Expr => (key.high > 0 ? key.value : int(0));

  const labels = new Set<Label>();
  function loopsFrom(depth: number, values: ReadonlyMap<Axis, Expr>): Block {
    const axis = serial[depth];
    if (!axis) return instances.flatMap((instance) => instanceOf(instance, recipe, keys, values, indexes));
    const label = { name: axis.value.kind === 'variable' ? axis.value.variable.name : 'item' };
    labels.add(label);
    const inside = (value: Expr): Block => loopsFrom(depth + 1, new Map(values).set(axis, value));
    if (axis !== split?.axis) return countUp(label, int(axis.low), int(axis.high + 1), inside);
    return countUp(label, int(0), int(split.length), (counter) => {
      const round = plus(times(valueOf(part), split.length), counter);
      const value = plus(plus(times(round, split.lanes), valueOf(lane)), int(axis.low));
      return guarded(op('le', value, int(axis.high)), inside(value));
    });
  }

  const all = [lane, ...keys, part].filter((key) => keys.includes(key) || key.high > 0);
  const { head, range } = declareKeys(all);
  const body = withAxes(loopsFrom(0, new Map()));
  const own = new Indexes(body, new Map(), facts, new Map(all.map((key) => [key.variable, key])));
  const at = keys.map(({ value }) => value);
  return { body: [...head, ...recipe.head, ...tidy(body, own, labels), ...(foot?.(at, !!split) ?? [])], range };
}
