/**
 * Recursion. The function is inlined once, and a call of itself only passes the arguments on and leaves a marker.
 * `resumable.ts` then turns the body into a loop with a stack.
 */
import type { Label } from '../../../ir/nodes.js';
import type { FlatArray } from '../../flat.js';
import { closuresGiven, seesVariables } from './closures.js';
import type { Expansion } from '../expansion.js';
import { movedToCaller } from './frames.js';
import { emitResumable } from './resumable.js';
import { createSlot, readSlot, writeSlot } from '../slots.js';
import { NOTHING, UNDEFINED, type FunctionValue, type Key, type Slot, type Value } from '../values.js';

export interface Recursion {
  readonly callee: FunctionValue;
  readonly key: Key;
  readonly outer?: Recursion;
  /** The first call's arguments, and for those that differ in later calls, where the next call's are left. */
  readonly args: readonly Value[];
  readonly passed: readonly (Slot | undefined)[];
  readonly result: Slot;
  /** The labels of the empty blocks that stand for its calls of itself. */
  readonly markers: Label[];
  /** The private arrays that its body makes. */
  readonly made: Set<FlatArray>;
}

export function recursionOf(x: Expansion, callee: FunctionValue, args: readonly Value[]): Recursion | undefined {
  const closuresOf = (given: readonly Value[]): string => closuresGiven(x.source.tree, callee, given).join();
  const isUnderWay = (each: Recursion): boolean =>
    isSame(x, each.callee, callee) && closuresOf(each.args) === closuresOf(args);
  let recursion = x.recursion;
  while (recursion && !isUnderWay(recursion)) recursion = recursion.outer;
  return recursion;
}

function isSame(x: Expansion, a: Value, b: Value): boolean {
  if (a.kind === 'function' && b.kind === 'function')
    return a.id === b.id && (a.scope === b.scope || !seesVariables(x.source.tree, a.id));
  return a === b || (a.kind === 'scalar' && b.kind === 'scalar' && a.cell === b.cell);
}

/** The first call. `inline` expands the body for some arguments. */
export function enterRecursion(
  x: Expansion,
  key: Key,
  callee: FunctionValue,
  given: readonly Value[],
  inline: (args: readonly Value[]) => Value,
): Value {
  const fn = x.source.tree.functions[callee.id];
  if (fn.arguments !== undefined || fn.parameters.some(({ rest }) => rest))
    return x.refuse('recursion', 'take any number of arguments');
  const args = fn.parameters.map((_, i) => given[i] ?? UNDEFINED);
  const passed = args.map((value, i) => {
    const place = x.facts.key(key, `argument.${i}`);
    return x.facts.varying.has(place)
      ? createSlot(x, { key: place, name: 'argument', reassigned: true, frame: 'between' }, value)
      : undefined;
  });
  const result = createSlot(x, { key: x.facts.key(key, 'returned'), name: fn.name, frame: 'between' }, NOTHING);
  const recursion: Recursion = { callee, key, outer: x.recursion, args, passed, result, markers: [], made: new Set() };
  x.recursion = recursion;
  const body = x.nested(() =>
    x.aliasing.inLoop(() =>
      writeSlot(x, result, inline(args.map((value, i) => (passed[i] ? readSlot(x, passed[i]) : value)))),
    ),
  );
  x.recursion = recursion.outer;
  for (const array of recursion.made) x.recursion?.made.add(array);
  if (!x.stale) emitResumable(x, recursion, body);
  return readSlot(x, result);
}

/** A later call. */
export function recurse(x: Expansion, key: Key, recursion: Recursion, given: readonly Value[]): Value {
  recursion.args.forEach((first, i) => {
    const [slot, value] = [recursion.passed[i], given[i] ?? UNDEFINED];
    if (slot) return writeSlot(x, slot, value);
    if (value.kind === 'nothing' || isSame(x, first, value)) return;
    x.facts.varying.add(x.facts.key(recursion.key, `argument.${i}`));
    x.stale = true;
  });
  const label = { name: 'call' };
  recursion.markers.push(label);
  x.emit({ kind: 'block', label, body: [] });
  return movedToCaller(x, key, readSlot(x, recursion.result));
}
