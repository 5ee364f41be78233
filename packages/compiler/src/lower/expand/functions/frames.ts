/**
 * Memory in recursive calls. An array or a pooled object that must last through a deeper call has a part for each depth.
 * One that a call returns moves into its caller's part, since the next call at its own depth would overwrite it.
 */
import { isLiteral, type Cell, type FlatArray } from '../../flat.js';
import { LIMITS } from '../../limits.js';
import { elementsOf, forEachOption, loadColumn, loadElement, storeElement } from '../arrays/array-access.js';
import { countUp, privateArray } from '../arrays/array-methods.js';
import type { Expansion } from '../expansion.js';
import { createPooled } from '../objects/pools.js';
import { compute } from '../scalars.js';
import { meet } from '../slots.js';
import { mapValues, scalar, UNDEFINED, type ArrayValue, type Key, type RecordValue, type Value } from '../values.js';

export const frameCount = (x: Expansion): number => x.source.recursionDepth + 1;

/** The variable that counts the recursive calls under way. All recursive functions share it. */
export function depthVariable(x: Expansion): Cell {
  if (!x.depthOfCalls) {
    x.mayOutgrow ||= !x.source.options.recursionDepth;
    const cell = (x.depthOfCalls = x.cell('merge', [x.literal(0)], { name: 'depth', annotation: 'i32' }));
    x.prologue.push({ kind: 'define', cell, at: x.site });
  }
  return x.depthOfCalls;
}

export const depthOf = (x: Expansion): Cell => x.define('copy', [depthVariable(x)]);

export function lengthOfFrames(x: Expansion, length: Cell): Cell {
  if (!isLiteral(length)) x.refuse('recursion', 'keep an array whose length is not a constant');
  const total = (length.value ?? 0) * frameCount(x);
  if (total > LIMITS.privateArrayLength)
    x.refuse('too-large', `This array is too long for a recursionDepth of ${x.source.recursionDepth}.`);
  return x.literal(total);
}

function framedPoolOf(x: Expansion, { columns }: RecordValue): Key | undefined {
  const [column] = columns.values();
  return [...x.poolSizes].find(
    ([pool, usage]) => x.facts.framed.has(pool) && usage.columns.has(column?.options[0]),
  )?.[0];
}

export function holdsFramed(x: Expansion, value: Value): boolean {
  if (value.kind === 'optional') return holdsFramed(x, value.value);
  if (value.kind === 'object') return [...value.fields.values()].some((slot) => holdsFramed(x, slot.value));
  if (value.kind === 'rows') return holdsFramed(x, value.data);
  if (value.kind === 'bigints') return holdsFramed(x, value.words);
  if (value.kind === 'record') return framedPoolOf(x, value) !== undefined;
  return value.kind === 'array' && value.options.some((option) => x.facts.framed.has(option));
}

function moveArray(x: Expansion, key: Key, { view }: ArrayValue, array: FlatArray): Value {
  const size = x.literal(array.length!.value! / frameCount(x));
  const [element] = elementsOf(array);
  const own = privateArray(x, x.facts.key(key, `${size.value} ${element}`), size, element);
  if (own.kind !== 'array') return own;
  const source: ArrayValue = { kind: 'array', options: [array], view };
  countUp(x, x.literal(0), view!.length, (index) => storeElement(x, own, index, loadElement(x, source, index)));
  return { ...own, view: { offset: own.view?.offset ?? x.literal(0), length: view!.length } };
}

/** A call's result, with all that lies in the call's own frame moved to the present one. */
export function movedToCaller(x: Expansion, key: Key, value: Value): Value {
  if (!holdsFramed(x, value)) return value;
  if (value.kind === 'object') {
    const fields = mapValues(value.fields, (slot, name) => ({
      ...slot,
      value: movedToCaller(x, x.facts.key(key, name), slot.value),
    }));
    return { ...value, fields };
  }
  const place = x.facts.key(key, 'moved');
  return meet(x, place, (give) => {
    if (value.kind === 'optional') {
      x.branch(
        value.present,
        () => give(movedToCaller(x, place, value.value)),
        () => give(UNDEFINED),
      );
    } else if (value.kind === 'record') {
      const isDeeper = compute(x, '>', compute(x, '%', value.index, x.literal(frameCount(x))), depthOf(x));
      const fields = (): Map<string, Value> =>
        mapValues(value.columns, (_, name) => scalar(loadColumn(x, value, name)));
      x.branch(
        isDeeper,
        () => give(createPooled(x, framedPoolOf(x, value)!, fields(), value.tuple)),
        () => give(value),
      );
    } else if (value.kind === 'bigints') {
      x.refuse('recursion', 'return an array of BigInts');
    } else if (value.kind === 'array') {
      forEachOption(x, value, (array) => {
        const same: ArrayValue = { kind: 'array', options: [array], view: value.view };
        // Its length is set where it is made, which an attempt may not have reached yet.
        if (!x.facts.framed.has(array) || !value.view || !array.length) return give(same);
        if (array.filled) x.refuse('recursion', 'return an array that may have holes');
        const next = compute(
          x,
          '*',
          compute(x, '+', depthOf(x), x.literal(1)),
          x.literal(array.length.value! / frameCount(x)),
        );
        x.branch(
          compute(x, '>=', value.view.offset, next),
          () => give(moveArray(x, place, value, array)),
          () => give(same),
        );
      });
    }
  });
}
