/**
 * The polyphase form of a gather. In a convolution with a stride, only every so many taps reach a given element. So each
 * remainder of the element's coordinate gets a gather of its own, which is a convolution without a stride over fewer taps.
 */
import { declare, int, plus, read, times, variable } from '../../ir/build.js';
import type { Expr } from '../../ir/nodes.js';
import { axisForm, extentOf, rangeOf, strideOf, sumOf, volumeOf, type Axis } from '../forms.js';
import type { Recipe } from './kernel.js';

/** Each is a kernel to compile and to launch, which fewer terms do not repay. */
const MOST_PHASES = 16;
const LEAST_TERMS = 2 ** 16;

function phasesAlong(recipe: Recipe, i: number): Recipe[] {
  const { coordinates, axes, instances, totals } = recipe;
  const { form, pivot, unit, low, high } = coordinates[i];
  const stride = strideOf(form, pivot);
  const [term, other] = form.terms.filter(({ axis }) => axis !== pivot);
  const tap = term?.axis.value;
  const shift = instances[0].shifts[i];
  if (stride < 2 || other || tap?.kind !== 'variable' || Math.abs(term.coefficient) !== 1) return [recipe];
  if (instances.some(({ shifts }) => (shifts[i] - shift) % stride !== 0)) return [recipe];
  const [least, most] = rangeOf({ ...form, terms: [term] });

  return Array.from({ length: stride }, (_, phase) => low + phase).flatMap((first): Recipe[] => {
    // The first tap that reaches these elements, times its sign.
    const start = least + ((((first - shift - least) % stride) + stride) % stride);
    const value = read(variable(tap.variable.name, 'i32'));
    const round: Axis = { value, low: 0, high: Math.floor((most - start) / stride) };
    const own = { pivot, unit: unit * stride, form: sumOf(axisForm(pivot), axisForm(round)) };
    const coordinate = { ...own, low: 0, high: Math.floor((high - first) / stride) };
    if (extentOf(round) * extentOf(coordinate) === 0) return [];
    const head = declare(tap.variable, times(plus(times(value, stride), int(start)), term.coefficient));
    const elementAt = (at: readonly Expr[]): Expr[] => at.with(i, plus(times(at[i], stride), int(first)));
    return [
      {
        coordinates: coordinates.with(i, coordinate),
        axes: axes.map((axis) => (axis === term.axis ? round : axis)),
        instances: instances.map(({ shifts, body }) => ({
          shifts: shifts.with(i, (start + shifts[i] - first) / stride),
          body: [head, ...body],
        })),
        totals: totals.map((total) => ({ ...total, indexAt: (at) => total.indexAt(elementAt(at)) })),
      },
    ];
  });
}

/** Recipes that together do what the given one does. */
export function phasesOf(recipe: Recipe): Recipe[] {
  if (volumeOf(recipe.axes) < LEAST_TERMS) return [recipe];
  return recipe.coordinates.reduce(
    (recipes, _, i) => {
      const finer = recipes.flatMap((each) => phasesAlong(each, i));
      return finer.length <= MOST_PHASES ? finer : recipes;
    },
    [recipe],
  );
}
