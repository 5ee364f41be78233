/** Whether a loop's iterations find an array as it was before the loop, or as it is after. Their reverse then needs no checkpoints of it. */
import type { IrArray, Loop } from '../../ir/nodes.js';
import { accessesIn, visitStmts, writes, type AccessNode } from '../../ir/walk.js';
import { axesOf, distanceOf, keeping, strideOf, type Axis, type Form } from '../forms.js';
import type { Indexes } from '../indexes.js';
import { areOwned, comparable } from '../ownership.js';

interface Pattern {
  readonly axis: Axis;
  /** The loop's own, and those of the loops in it. */
  readonly inside: ReadonlySet<Axis>;
  readonly accesses: readonly AccessNode[];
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

/** For a loop that moves along an array: how far ahead its loads and its stores lie, and how far an iteration moves. */
function leadsOf(loop: Loop, array: IrArray, indexes: Indexes) {
  const pattern = patternOf(loop, array, indexes);
  if (!pattern) return undefined;
  const { axis, inside, accesses, forms } = pattern;
  const [first] = forms;
  const step = strideOf(first, axis) * loop.count!.step;
  if (step === 0 || axesOf(first).some((each) => each !== axis && inside.has(each))) return undefined;
  const leads = forms.map((form) => Math.sign(step) * (distanceOf(form, first) ?? NaN));
  const [loads, stores] = [false, true].map((isStore) => leads.filter((_, i) => writes(accesses[i]) === isStore));
  return { loads, stores, step: Math.abs(step) };
}

/** No iteration loads what an earlier one has stored, as in `v[j] += v[j + 1]`. */
export function readsAhead(loop: Loop, array: IrArray, indexes: Indexes): boolean {
  const leads = leadsOf(loop, array, indexes);
  return !!leads && Math.min(...leads.loads) > Math.max(...leads.stores) - leads.step;
}

/** Nothing that an iteration loads is stored to by it or by a later one, as in `v[j] = x * v[j - 1]`. */
export function readsBehind(loop: Loop, array: IrArray, indexes: Indexes): boolean {
  const leads = leadsOf(loop, array, indexes);
  return !!leads && Math.max(...leads.loads) < Math.min(...leads.stores);
}
