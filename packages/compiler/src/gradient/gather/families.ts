/**
 * Solves the indexes of some sums for the axes. A family is the sums into one array whose indexes differ by constants. Its
 * elements form a box: `address = base + Σ unit × coordinate + lane`. Each coordinate is one axis, its pivot, moved by
 * constants and by lesser axes, as `x + dx` is in a convolution.
 */
import { greatestDivisor } from '../../analysis/linear.js';
import type { Expr, IrArray } from '../../ir/nodes.js';
import { axisForm, constantForm, distanceOf, extentOf, rangeOf, scaled, shifted, sumOf } from '../forms.js';
import type { Axis, Form, Term } from '../forms.js';
import type { Indexes } from '../indexes.js';
import { layoutOf } from '../layout.js';
import { isOneToOne } from '../ownership.js';
import { guardsOf, type Site } from '../sites.js';
import { edgesOf } from './edges.js';

/** Of a family's members. Each has a copy of the code for its term. */
const MOST_AT_EDGES = 32;

export interface Coordinate {
  readonly pivot: Axis;
  readonly unit: number;
  /** Without the constant, which is each member's own. */
  readonly form: Form;
  low: number;
  high: number;
}

export interface Member {
  readonly site: Site;
  readonly form: Form;
  /** By coordinate. */
  readonly shifts: readonly number[];
  readonly lane: number;
  /** If the site has several members, this one answers for it where none of these is negative. */
  readonly share: readonly Form[];
  /** Where one of these is negative, the gather misses the sum, and its item must make it. */
  readonly limits: Form[];
}

export interface Family {
  readonly array: IrArray;
  readonly base: Form;
  /** The least unit first. */
  readonly coordinates: readonly Coordinate[];
  readonly members: Member[];
  /** For an index that is no sum of axes, as into a packed triangle. The form then only numbers its values, which may repeat. */
  readonly indexAt?: (coordinates: readonly Expr[]) => Expr;
}

export const coordinateOf = (pivot: Axis): Coordinate => ({
  pivot,
  unit: 1,
  form: axisForm(pivot),
  low: pivot.low,
  high: pivot.high,
});

/** For a sum whose index follows from some axes in any way. The first of those runs fastest. */
export function familyOver(site: Site, axes: readonly Axis[], indexAt: Family['indexAt']): Family {
  const member = { site, form: layoutOf(axes).form, shifts: axes.map(() => 0), lane: 0, share: [], limits: [] };
  return {
    array: site.stmt.array,
    base: constantForm(0),
    coordinates: axes.map(coordinateOf),
    members: [member],
    indexAt,
  };
}

function coordinatesOf(form: Form): Coordinate[] {
  const terms = form.terms.toSorted((a, b) => extentOf(b.axis) - extentOf(a.axis));
  const groups: Term[][] = [];
  for (const term of terms) {
    if (isOneToOne([...groups.map(([pivot]) => pivot), term])) {
      groups.push([term]);
      continue;
    }
    const distance = ([pivot]: Term[]): number => Math.abs(Math.log(Math.abs(pivot.coefficient / term.coefficient)));
    groups.reduce((a, b) => (distance(b) < distance(a) ? b : a)).push(term);
  }
  const coordinates = groups.map((group): Coordinate => {
    const unit = group.map(({ coefficient }) => coefficient).reduce(greatestDivisor, 0);
    const own = group.reduce(
      (sum, { axis, coefficient }) => sumOf(sum, axisForm(axis), coefficient / unit),
      constantForm(0),
    );
    return { pivot: group[0].axis, unit, form: own, low: Infinity, high: -Infinity };
  });
  return coordinates.sort((a, b) => a.unit - b.unit);
}

const laneOf = ({ constant }: Form, [{ unit }]: readonly Coordinate[]): number => ((constant % unit) + unit) % unit;

function memberOf({ base, coordinates, members }: Family, site: Site, form: Form): Member | undefined {
  const [first] = members;
  if (first && (distanceOf(form, first.form) === undefined || site.loops.at(-1) !== first.site.loops.at(-1)))
    return undefined;
  const lane = laneOf(form, coordinates);
  let rest = form.constant - lane - base.constant;
  const shifts = coordinates.toReversed().map(({ unit }) => {
    const shift = Math.round(rest / unit) || 0;
    rest -= shift * unit;
    return shift;
  });
  shifts.reverse();
  const isNear = shifts.every((shift, i) => Math.abs(shift) <= Math.max(1, extentOf(coordinates[i].pivot) / 2));
  return rest === 0 && isNear ? { site, form, shifts, lane, share: [], limits: [...form.given] } : undefined;
}

/** The members that between them make all of one's sums, if its index leaves its form only at a few ends of the pivots. */
function withEdges(member: Member, coordinates: readonly Coordinate[], indexes: Indexes): Member[] {
  const { site, form, shifts } = member;
  const edges = edgesOf(site, form, indexes);
  const isShift = ([axis, move]: [Axis, number]): boolean =>
    coordinates.some(({ pivot, unit }) => pivot === axis && move % unit === 0);
  if (!edges?.every(({ moves }) => [...moves].every(isShift))) return [member];
  return [{ given: form.given, moves: new Map<Axis, number>() }, ...edges].map(({ given, moves }) => ({
    ...member,
    form: { ...[...moves.values()].reduce(shifted, form), given },
    shifts: coordinates.map(({ pivot, unit }, i) => shifts[i] + (moves.get(pivot) ?? 0) / unit),
    share: given,
    limits: [],
  }));
}

/** The values that a coordinate takes where no guard is negative. */
function rangeUnder(coordinate: Form, guards: readonly Form[]): [low: number, high: number] {
  let [low, high] = rangeOf(coordinate);
  for (const guard of guards) {
    low = Math.max(low, distanceOf(coordinate, guard) ?? -Infinity);
    high = Math.min(high, distanceOf(coordinate, scaled(guard, -1)) ?? Infinity);
  }
  return [low, high];
}

/** Sizes the box. Where it would hold an element twice, as at a row's ends, it loses its edges. */
function settleBox({ coordinates, members }: Family, indexes: Indexes): boolean {
  const lanes = members.map(({ lane }) => lane);
  const guards = members.map(({ site, form }) => [...guardsOf(site, indexes), ...form.given]);
  let reach = Math.max(...lanes) - Math.min(...lanes);
  return coordinates.every((coordinate, i) => {
    const { form, unit, pivot } = coordinate;
    const ranges = members.map(({ shifts }, m) => rangeUnder(shifted(form, shifts[i]), guards[m]));
    const [low, high] = [Math.min(...ranges.map(([end]) => end)), Math.max(...ranges.map(([, end]) => end))];
    const room = Math.floor(((coordinates[i + 1]?.unit ?? 2 ** 31) - 1 - reach) / unit) + 1;
    const excess = Math.max(0, high - low + 1 - room);
    [coordinate.low, coordinate.high] = [low + Math.floor(excess / 2), high - Math.ceil(excess / 2)];
    members.forEach(({ shifts, limits }, m) => {
      const own = shifted(form, shifts[i]);
      if (ranges[m][0] < coordinate.low) limits.push(shifted(own, -coordinate.low));
      if (ranges[m][1] > coordinate.high) limits.push(shifted(scaled(own, -1), coordinate.high));
    });
    const fits = reach < unit && low <= high && 2 * room >= extentOf(pivot);
    reach += unit * (coordinate.high - coordinate.low);
    return fits;
  });
}

/** The forms belong to one array, and have the same offsets. */
export function familiesOf(sums: readonly (readonly [Site, Form])[], indexes: Indexes): Family[] {
  const families: Family[] = [];
  for (const [site, form] of sums) {
    const joins = (family: Family): boolean => {
      const member = memberOf(family, site, form);
      return !!member && family.members.push(member) > 0;
    };
    if (form.terms.length === 0 || families.some(joins)) continue;
    const coordinates = coordinatesOf(form);
    const base = { ...constantForm(form.constant - laneOf(form, coordinates)), offsets: form.offsets };
    families.push({ array: site.stmt.array, base, coordinates, members: [] });
    joins(families.at(-1)!);
  }
  return families
    .map((family) => {
      const members = family.members.flatMap((member) => withEdges(member, family.coordinates, indexes));
      return members.length - family.members.length <= MOST_AT_EDGES ? { ...family, members } : family;
    })
    .filter((family) => settleBox(family, indexes));
}

function addressesOf({ base, coordinates, members }: Family): [low: number, high: number] {
  const lanes = members.map(({ lane }) => lane);
  const at = (end: 'low' | 'high'): number =>
    coordinates.reduce((sum, each) => sum + each.unit * each[end], base.constant);
  return [at('low') + Math.min(...lanes), at('high') + Math.max(...lanes)];
}

/** Whether one item can serve both, and so compute once what they share. */
export function canShareItems(a: Family, b: Family): boolean {
  const isAlike = (own: Coordinate, i: number): boolean => {
    const { pivot, form, low, high } = b.coordinates[i];
    return own.pivot === pivot && own.low === low && own.high === high && distanceOf(own.form, form) === 0;
  };
  const [first, second] = [addressesOf(a), addressesOf(b)];
  return (
    a.members[0].site.loops.at(-1) === b.members[0].site.loops.at(-1) &&
    a.coordinates.length === b.coordinates.length &&
    a.coordinates.every(isAlike) &&
    (a.array !== b.array || first[1] < second[0] || second[1] < first[0])
  );
}
