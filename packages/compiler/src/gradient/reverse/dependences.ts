/** Whether a loop's iterations find an array as it was before the loop. Their reverse then needs no checkpoints of it. */
import type { Access, IrArray, Loop } from '../../ir/nodes.js';
import { accessesIn, visitStmts, writes } from '../../ir/walk.js';
import { axesOf, distanceOf, keeping, strideOf, type Axis, type Form } from '../forms.js';
import type { Indexes } from '../indexes.js';
import { areOwned, comparable } from '../ownership.js';

interface Pattern {
  readonly axis: Axis;
  /** The loop's own, and those of the loops in it. */
  readonly inside: ReadonlySet<Axis>;
  readonly accesses: readonly Access[];
  /** By access. */
  readonly forms: readonly Form[];
}

function patternOf(loop: Loop, array: IrArray, indexes: Indexes): Pattern | undefined {
  const axis = indexes.axisOf(loop);
  const accesses = accessesIn(loop.body).filter((access) => access.array === array);
  const forms =
    axis &&
    comparable(
      accesses.map(({ index }) => indexes.exactForm(index)),
      indexes,
    );
  if (!forms) return undefined;
  const inside = new Set([axis]);
  visitStmts(loop.body, (stmt) => stmt.kind === 'loop' && inside.add(indexes.axisOf(stmt) ?? axis));
  return { axis, inside, accesses, forms };
}

/** Each iteration touches elements of its own. */
export function isPartitioned(loop: Loop, array: IrArray, indexes: Indexes): boolean {
  const pattern = patternOf(loop, array, indexes);
  if (!pattern) return false;
  const { axis, inside, forms } = pattern;
  const part = (form: Form, isInside: boolean): Form => ({
    ...keeping(form, (term) => inside.has(term.axis) === isInside),
    constant: isInside ? form.constant : 0,
  });
  const haveOneBase = forms.every((form) => distanceOf(part(form, false), part(forms[0], false)) === 0);
  return (
    haveOneBase &&
    areOwned(
      forms.map((form) => part(form, true)),
      [axis],
    )
  );
}

/** No iteration loads what an earlier one has stored, though a later one may store there, as in `v[j] += v[j + 1]`. */
export function readsAhead(loop: Loop, array: IrArray, indexes: Indexes): boolean {
  const pattern = patternOf(loop, array, indexes);
  if (!pattern) return false;
  const { axis, inside, accesses, forms } = pattern;
  const [first] = forms;
  const step = strideOf(first, axis) * loop.count!.step;
  if (step === 0 || axesOf(first).some((each) => each !== axis && inside.has(each))) return false;
  const leads = forms.map((form) => Math.sign(step) * (distanceOf(form, first) ?? NaN));
  const [loads, stores] = [false, true].map((isStore) => leads.filter((_, i) => writes(accesses[i]) === isStore));
  return Math.min(...loads) > Math.max(...stores) - Math.abs(step);
}
