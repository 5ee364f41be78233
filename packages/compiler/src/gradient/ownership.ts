/** Whether sums of strides tell their axes apart. */
import { greatestDivisor } from '../analysis/linear.js';
import { byStride, distanceOf, extentOf, keeping, rangeOf, strideOf, sumOf } from './forms.js';
import type { Axis, Form, Term } from './forms.js';
import type { Indexes } from './indexes.js';

/** Each pair is tried. */
const MOST_OFFSETS = 32;

const reachOf = ({ axis, coefficient }: Term): number => Math.abs(coefficient) * (extentOf(axis) - 1);

/** Whether each stride steps over all that the lesser ones reach, and over `width` more. It needs no extent of the last. */
export function isOneToOne(terms: readonly Term[], width = 0): boolean {
  let reach = width;
  return byStride(terms).every(({ coefficient }, i, sorted) => {
    if (i > 0) reach += reachOf(sorted[i - 1]);
    return Math.abs(coefficient) > reach;
  });
}

/** The forms with one set of offsets, which may be none. */
export function comparable(forms: readonly (Form | undefined)[], indexes: Indexes): Form[] | undefined {
  const areAlike = forms.every((form) => form && sumOf(form, forms[0]!, -1).offsets.length === 0);
  const alike = areAlike || forms.includes(undefined) ? forms : forms.map((form) => indexes.numeric(form));
  return alike.includes(undefined) ? undefined : (alike as Form[]);
}

function widthOf(forms: readonly Form[]): number {
  const ranges = forms.map(rangeOf);
  return Math.max(...ranges.map(([, high]) => high)) - Math.min(...ranges.map(([low]) => low));
}

/** Whether an index can move so far by steps along its axes, some of them along the `keys`. The terms must be one-to-one. */
function takesKeys(
  distance: number,
  terms: readonly Term[],
  keys: readonly Axis[],
  place = 0,
  hasMoved = false,
): boolean {
  if (place === terms.length) return hasMoved && distance === 0;
  const { axis, coefficient } = terms[place];
  return [Math.floor, Math.ceil].some((round) => {
    const steps = round(distance / coefficient);
    if (place > 0 && Math.abs(steps) >= extentOf(axis)) return false;
    return takesKeys(
      distance - steps * coefficient,
      terms,
      keys,
      place + 1,
      hasMoved || (steps !== 0 && keys.includes(axis)),
    );
  });
}

/** Whether two indexes from among these can be equal only where all the `keys` are. */
export function areOwned(forms: readonly Form[], keys: readonly Axis[]): boolean {
  const [first] = forms;
  const terms = keys.map((axis): Term => ({ axis, coefficient: strideOf(first, axis) }));
  const isShared = ({ axis, coefficient }: Term): boolean =>
    coefficient !== 0 && forms.every((form) => strideOf(form, axis) === coefficient);
  if (!terms.every(isShared)) return false;
  const rests = forms.map((form) => keeping(form, ({ axis }) => !keys.includes(axis)));
  if (isOneToOne(terms, widthOf(rests))) return true;
  const offsets = [...new Set(forms.map((form) => distanceOf(form, first) ?? NaN))];
  if (offsets.length <= MOST_OFFSETS && !offsets.includes(NaN) && isOneToOne(first.terms)) {
    const greatestFirst = byStride(first.terms).reverse();
    if (offsets.every((a) => offsets.every((b) => a <= b || !takesKeys(a - b, greatestFirst, keys)))) return true;
  }

  // What remains may also move by whole planes, as `k * width + column` does.
  const reach = terms.reduce((sum, term) => sum + reachOf(term), 0);
  const isGreat = (stride: number): boolean => Math.abs(stride) > reach;
  const strides = rests.flatMap((rest) => rest.terms.map(({ coefficient }) => coefficient)).filter(isGreat);
  const steps = strides.length > 0 ? strides : rests.map((rest) => rest.constant - first.constant).filter(isGreat);
  const plane = steps.reduce(greatestDivisor, 0);
  if (plane === 0) return false;
  const width = widthOf(
    rests.map((rest) => ({
      ...keeping(rest, ({ coefficient }) => !isGreat(coefficient)),
      constant: rest.constant - plane * Math.round((rest.constant - first.constant) / plane),
    })),
  );
  return isOneToOne(terms, width) && reach + width < plane;
}
