/**
 * A derivative rests on the numbers that it asked for, such as strides and the lengths of loops, and serves every call that
 * has the same. Where those keep changing, small calls get a general one, which rests on none.
 */
import { getOrAdd } from '../../../format/src/maps.js';
import { derive, type Derivative, type Question } from './derivative.js';
import type { Primal } from './primal.js';
import type { NumberOf, Source } from './sources.js';

const MOST_VARIANTS = { small: 12, large: 128 };

interface Variant {
  readonly numbers: ReadonlyMap<Source, number>;
  readonly derivative: Derivative;
}

interface Variants {
  readonly special: Variant[];
  general?: Derivative;
}

const known = new WeakMap<Primal, Map<string, Variants>>();

export interface Derived {
  readonly derivative: Derivative;
  /** The same with `isCareful`. It needs the same values, and reads the same scratch from the call. */
  careful(): Derivative;
}

function variantsOf(primal: Primal, question: Question): Variants {
  const byQuestion = getOrAdd(known, primal, () => new Map());
  const key = JSON.stringify(question);
  return getOrAdd(byQuestion, key, () => ({ special: [] }));
}

function special(primal: Primal, question: Question, numberOf: NumberOf, most: number): Derivative | undefined {
  const variants = variantsOf(primal, question).special;
  const found = variants.find(({ numbers }) =>
    [...numbers].every(([source, value]) => Object.is(numberOf(source), value)),
  );
  if (found || variants.length >= most) return found?.derivative;
  const numbers = new Map<Source, number>();
  const derivative = derive(primal, question, (source) => {
    // One derivative serves all of a call's passes.
    if (!['scalar', 'length', 'offset', 'size', 'values'].includes(source.is)) return undefined;
    numbers.set(source, numberOf(source));
    return numbers.get(source);
  });
  variants.push({ numbers, derivative });
  return derivative;
}

function general(primal: Primal, question: Question): Derivative {
  return (variantsOf(primal, question).general ??= derive(primal, question, () => undefined));
}

/** `isLarge` says that the call would repay a compilation. Throws `Undifferentiable`. */
export function derivativeOf(
  primal: Primal,
  asked: Omit<Question, 'isCareful'>,
  numberOf: NumberOf,
  isLarge: boolean,
): Derived {
  const [quick, careful] = [false, true].map((isCareful): Question => ({ ...asked, isCareful }));
  const derivative = special(primal, quick, numberOf, MOST_VARIANTS[isLarge ? 'large' : 'small']);
  if (derivative) return { derivative, careful: () => special(primal, careful, numberOf, Infinity)! };
  return { derivative: general(primal, quick), careful: () => general(primal, careful) };
}
