/**
 * Gives a loop with several tests one condition, on its counter. Bounds merge, so `k < n && k < m` is `k < min(n, m)`,
 * and so is `k < n` with a leading `if (k >= m) break`. Any other test becomes a `break` at the head of the body.
 */
import { allOf, conjunctsOf, convert, isConstant, op, read, when } from '../ir/build.js';
import type { Block, Expr, Loop } from '../ir/nodes.js';
import { isWord } from '../ir/types.js';
import { hasLoads } from '../ir/walk.js';
import { negated } from './branches.js';
import { fold } from './fold.js';
import { inductionOf, isExit, shifted, type Induction } from './induction.js';

/** A constant bound up to this merges only with constants, so that the loop can still be unrolled. */
const MOST_UNROLLED = 64;

const isShort = ({ step, bound }: Induction): boolean =>
  step > 0 && bound.kind === 'const' && bound.value <= MOST_UNROLLED;
const isStrict = ({ relation }: Induction): boolean => relation === 'lt' || relation === 'gt';

/** One test that fails as soon as any of these does. They are orderings of one counter. */
function merged(tests: readonly Induction[], isCounted: boolean): Expr | undefined {
  const [{ counter, step, relation }] = tests;
  const nearest = (bounds: readonly Expr[]): Expr => bounds.reduce((a, b) => fold(op(step > 0 ? 'min' : 'max', a, b)));
  const isNarrow = tests.every(({ bound }) => bound.type === counter.type);
  if (isNarrow && tests.every((test) => test.relation === relation))
    return op(relation, read(counter), nearest(tests.map(({ bound }) => bound)));

  // A bound of 64 bits would cost the loop its count.
  if (!isWord(counter.type) || (isCounted && !isNarrow)) return undefined;
  const bounds = tests.map((test) => {
    const wide = fold(convert(test.bound, 'i64'));
    return isStrict(test) ? wide : shifted(wide, Math.sign(step), true);
  });
  if (!bounds.every((bound) => bound !== undefined)) return undefined;
  // Some of the narrow bounds are strict, so the nearest is narrow too.
  const type = isNarrow ? counter.type : 'i64';
  return fold(op(step > 0 ? 'lt' : 'gt', convert(read(counter), type), fold(convert(nearest(bounds), type))));
}

/** Gives nothing for a loop that is in this form already, or has no test on a counter. */
export function withOneTest(loop: Loop): Loop | undefined {
  const [first] = loop.body;
  const own = conjunctsOf(loop.condition);
  const leading = first && isExit(first, loop) ? conjunctsOf(negated(first.condition)) : [];
  if (own.length + leading.length < 2 || isConstant(loop.condition, 1)) return undefined;

  // A load in the body may rely on the loop's condition.
  const movable = leading.filter((test) => !hasLoads(test));
  const candidates = [...own, ...movable].flatMap((test) => {
    const induction = inductionOf({ ...loop, condition: test });
    return induction ? [{ ...induction, test }] : [];
  });
  const owned = candidates.filter(({ test }) => own.includes(test));
  const main = owned.find(isShort) ?? owned[0];
  if (!main) return undefined;

  const bounds = candidates.filter(({ counter, relation }) => counter === main.counter && relation !== 'ne');
  const losesLength = isShort(main) && bounds.some(({ bound }) => bound.kind !== 'const');
  const canMerge = bounds.length > 1 && bounds.includes(main) && !losesLength;
  const condition = canMerge ? merged(bounds, loop.count !== undefined) : undefined;
  if (!condition && own.length === 1) return undefined;

  const taken = (condition ? bounds : [main]).map(({ test }) => test);
  const exitUnless = (tests: readonly Expr[]): Block => {
    const left = tests.filter((test) => !taken.includes(test));
    return left.length === 0 ? [] : [when(negated(allOf(left)), [{ kind: 'break', label: loop.label }])];
  };
  const body = [...exitUnless(own), ...exitUnless(leading), ...loop.body.slice(Math.min(leading.length, 1))];
  return { ...loop, condition: condition ?? main.test, body, count: undefined };
}
