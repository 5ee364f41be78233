/**
 * An index that is clamped, wrapped or mirrored is a sum of the axes only away from their ends. At each of the few other
 * values it is that sum moved by a constant, so a gather can take those terms too.
 */
import { int } from '../../ir/build.js';
import {
  axisForm,
  constantForm,
  distanceOf,
  keeping,
  shifted,
  strideOf,
  sumOf,
  type Axis,
  type Form,
} from '../forms.js';
import type { Indexes } from '../indexes.js';
import { guardsOf, type Site } from '../sites.js';

/** Of the values of one axis at which an index leaves its form. */
const MOST_OUTSIDE = 4;

type Range = Pick<Axis, 'low' | 'high'>;
type Pins = ReadonlyMap<Axis, number>;

/** A part of the range at the end of some axes, and how far each of those moves the index there. */
export interface Edge {
  readonly given: readonly Form[];
  readonly moves: ReadonlyMap<Axis, number>;
}

const isOfOneAxis = ({ terms, offsets }: Form): boolean => terms.length === 1 && offsets.length === 0;

/** The part of a range in which no form of that axis alone is negative. */
function under(axis: Axis, { low, high }: Range, forms: readonly Form[]): Range {
  for (const form of forms.filter(isOfOneAxis)) {
    const stride = strideOf(form, axis);
    if (stride > 0) low = Math.max(low, Math.ceil(-form.constant / stride));
    if (stride < 0) high = Math.min(high, Math.floor(-form.constant / stride));
  }
  return { low, high };
}

const boundsOf = (axis: Axis, { low, high }: Range): Form[] => [
  ...(low > axis.low ? [shifted(axisForm(axis), -low)] : []),
  ...(high < axis.high ? [shifted(axisForm(axis, -1), high)] : []),
];

const valuesFrom = (low: number, end: number): number[] => Array.from({ length: end - low }, (_, i) => low + i);

/** All the parts of the range in which the site runs and its form is not given, if they are few. */
export function edgesOf(site: Site, form: Form, indexes: Indexes): Edge[] | undefined {
  if (!form.given.every(isOfOneAxis)) return undefined;
  const guards = guardsOf(site, indexes);
  const insides = new Map<Axis, Range>();
  let corners: Pins[] = [new Map()];
  for (const axis of new Set(form.given.map(({ terms }) => terms[0].axis))) {
    const whole = under(axis, axis, guards);
    const inside = under(axis, whole, form.given);
    if (!(inside.low <= inside.high && inside.low - whole.low + whole.high - inside.high <= MOST_OUTSIDE))
      return undefined;
    const outside = [...valuesFrom(whole.low, inside.low), ...valuesFrom(inside.high + 1, whole.high + 1)];
    corners = corners.flatMap((pins) => [pins, ...outside.map((value) => new Map(pins).set(axis, value))]);
    insides.set(axis, inside);
  }

  /** How far the index lies from its form, with the other axes inside. It is NaN unless that is a constant. */
  function moveAt(pins: Pins): number {
    const valueOf = (axis: Axis) => (pins.has(axis) ? int(pins.get(axis)!) : axis.value);
    const index = indexes.overAxes(site.stmt.index, valueOf, () => false);
    const own = index && indexes.formOf(index);
    const holds = (limit: Form): boolean => {
      const inside = isOfOneAxis(limit) && insides.get(limit.terms[0].axis);
      return !!inside && [inside.low, inside.high].every((end) => limit.terms[0].coefficient * end >= -limit.constant);
    };
    if (!own?.given.every(holds)) return NaN;
    const pinned = [...pins].reduce((sum, [axis, value]) => sum + strideOf(form, axis) * value, 0);
    const rest = keeping(form, ({ axis }) => !pins.has(axis));
    const difference = indexes.numeric(sumOf(own, rest, -1));
    return (difference && distanceOf(difference, constantForm(pinned))) ?? NaN;
  }

  const edges = corners.slice(1).map((pins) => {
    const moves = new Map([...pins].map(([axis, value]) => [axis, moveAt(new Map([[axis, value]]))]));
    const given = [...insides].flatMap(([axis, inside]) =>
      boundsOf(axis, pins.has(axis) ? { low: pins.get(axis)!, high: pins.get(axis)! } : inside),
    );
    return [...moves.values()].reduce((a, b) => a + b) === moveAt(pins) ? { given, moves } : undefined;
  });
  return edges.every((edge) => !!edge) ? edges : undefined;
}
