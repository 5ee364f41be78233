/** Whether sums of strides tell their axes apart. */
import { greatestDivisor } from '../analysis/linear.js';
import { byStride, distanceOf, extentOf, keeping, rangeOf, strideOf, sumOf } from './forms.js';
import type { Axis, Form, Term } from './forms.js';
import type { Indexes } from './indexes.js';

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

/** Whether two indexes from among these can be equal only where all the `keys` are. */
export function areOwned(forms: readonly Form[], keys: readonly Axis[]): boolean {
  const [first] = forms;
  const terms = keys.map((axis): Term => ({ axis, coefficient: strideOf(first, axis) }));
  const isShared = ({ axis, coefficient }: Term): boolean =>
    coefficient !== 0 && forms.every((form) => strideOf(form, axis) === coefficient);
  if (!terms.every(isShared)) return false;
  const rests = forms.map((form) => keeping(form, ({ axis }) => !keys.includes(axis)));
  if (isOneToOne(terms, widthOf(rests))) return true;
  if (forms.every((form) => distanceOf(form, first) === 0) && isOneToOne(first.terms)) return true;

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
