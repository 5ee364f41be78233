/** Strings, to read. One is a view of UTF-16 units. */
import type { Place } from '../../../../format/src/tree/nodes.js';
import { isLiteral, type Cell } from '../flat.js';
import { checkedIndex, lengthOfArray, loadElement } from './arrays/array-access.js';
import { countUp, partOf } from './arrays/array-methods.js';
import type { Expansion } from './expansion.js';
import { tableValue } from './inputs.js';
import { getMember, setMember } from './objects/members.js';
import type { Reference } from './patterns.js';
import { compute, toNumber, unwrap } from './scalars.js';
import { either, eitherScalar, meet, meetScalar } from './slots.js';
import { scalar, UNDEFINED, type ArrayValue, type Key, type TextValue, type Value } from './values.js';

export function textOf(x: Expansion, known: string): TextValue {
  // No table may be empty.
  const values = known ? known.split('').map((unit) => unit.charCodeAt(0)) : [0];
  const table = tableValue(x, { kind: 'table', name: 'text', values, element: 'u16' }) as ArrayValue;
  return { kind: 'text', units: { ...table, view: { offset: x.literal(0), length: x.literal(known.length) } }, known };
}

export const lengthOfText = (x: Expansion, { units }: TextValue): Cell => lengthOfArray(x, units);

function unitAt(x: Expansion, { units, known }: TextValue, index: Cell): Cell {
  const unit = known !== undefined && isLiteral(index) ? known.charCodeAt(index.value) : NaN;
  return unit >= 0 && Number.isInteger(index.value) ? x.literal(unit) : loadElement(x, units, index);
}

function partOfText(x: Expansion, { units }: TextValue, from: Cell, length: Cell): TextValue {
  const offset = units.view ? compute(x, 'offset', units.view.offset, from) : from;
  return { kind: 'text', units: { ...units, view: { offset, length } } };
}

export function characterAt(x: Expansion, text: TextValue, index: Cell): TextValue {
  const name = text.units.options[0].name;
  return partOfText(x, text, checkedIndex(x, index, lengthOfText(x, text), name), x.literal(1));
}

/** The first difference among `count` units, of `a` from `start` and of `b`, or else 0. */
function difference(x: Expansion, a: TextValue, start: Cell, b: TextValue, count: Cell): Cell {
  const at = (index: Cell): Cell => compute(x, '-', unitAt(x, a, compute(x, '+', start, index)), unitAt(x, b, index));
  if (isLiteral(count) && count.value <= 1) return count.value === 1 ? at(x.literal(0)) : count;
  return meetScalar(x, false, (give) => {
    give(x.literal(0));
    countUp(x, x.literal(0), count, (index, label) => {
      const found = at(index);
      x.branch(compute(x, 'truthy', found), () => {
        give(found);
        x.emit({ kind: 'break', label });
      });
    });
  });
}

/** Whether `b` lies in `a` at `start`. It is only looked at if it `fits`. */
function matches(x: Expansion, a: TextValue, start: Cell, b: TextValue, fits: Cell, count = lengthOfText(x, b)): Cell {
  const same = (): Cell => compute(x, '===', difference(x, a, start, b, count), x.literal(0));
  if (isLiteral(fits)) return fits.value ? same() : fits;
  return eitherScalar(x, true, fits, same, () => x.literal(false));
}

export function areEqualTexts(x: Expansion, a: TextValue, b: TextValue): Cell {
  if (a.known !== undefined && b.known !== undefined) return x.literal(a.known === b.known);
  const [first, second] = [lengthOfText(x, a), lengthOfText(x, b)];
  return matches(x, a, x.literal(0), b, compute(x, '===', first, second), isLiteral(first) ? first : second);
}

/** `object[name]`, where the name is known, or its type lists what it may be. */
export function memberNamed(x: Expansion, object: Value, name: TextValue, place: Place & { kind: 'index' }): Reference {
  const keys = name.known === undefined ? place.keys : [name.known];
  if (!keys) x.refuse('not-an-array', 'an object, whose key may be any string');
  const select = ([key, ...others]: readonly string[], use: (key: string, node: object) => void): void => {
    if (key === undefined) return;
    const isMeant = areEqualTexts(x.at(place.at), name, textOf(x, key));
    const take = (): void => use(key, x.facts.node(x.facts.key(x.key(place), key)));
    if (others.length > 0) return x.branch(isMeant, take, () => select(others, use));
    const what = 'a key is none of those that its type lists. Test it first.';
    if (!isLiteral(isMeant)) x.require(isMeant, what);
    take();
  };
  return {
    get() {
      if (name.known !== undefined) return getMember(x.at(place.at), object, name.known, place);
      return meet(x, x.key(place), (give) => select(keys ?? [], (key, node) => give(getMember(x, object, key, node))));
    },
    set: (value) => select(keys ?? [], (key, node) => setMember(x, object, key, value, node)),
  };
}

/** A number that is below, at or above zero as `a` sorts before, with or after `b`. */
export function compareTexts(x: Expansion, a: TextValue, b: TextValue): Cell {
  const [first, second] = [lengthOfText(x, a), lengthOfText(x, b)];
  const found = difference(x, a, x.literal(0), b, compute(x, 'min', first, second));
  return meetScalar(x, false, (give) =>
    x.branch(
      compute(x, 'truthy', found),
      () => give(found),
      () => give(compute(x, '-', first, second)),
    ),
  );
}

/** For `for…of`, which goes by code points. */
export function checkOneUnit(x: Expansion, character: TextValue): void {
  const high = compute(x, '>>', unitAt(x, character, x.literal(0)), x.literal(11));
  const what = 'a character has two UTF-16 units. Go through the string by index.';
  x.require(compute(x, '!==', high, x.literal(0xd800 >> 11)), what);
}

function indexOf(x: Expansion, text: TextValue, sought: TextValue, from: Cell): Cell {
  const end = compute(x, '+', compute(x, '-', lengthOfText(x, text), lengthOfText(x, sought)), x.literal(1));
  return meetScalar(x, false, (give) => {
    give(x.literal(-1));
    countUp(x, from, end, (index, label) =>
      x.branch(matches(x, text, index, sought, x.literal(true)), () => {
        give(index);
        x.emit({ kind: 'break', label });
      }),
    );
  });
}

const TEXT_METHODS = [
  'charCodeAt',
  'charAt',
  'at',
  'slice',
  'substring',
  'indexOf',
  'includes',
  'startsWith',
  'endsWith',
];

export function callTextMethod(x: Expansion, key: Key, text: TextValue, name: string, args: readonly Value[]): Value {
  const length = lengthOfText(x, text);
  const zero = x.literal(0);
  const whole = (value: Value = UNDEFINED, missing = zero): Cell =>
    value.kind === 'undefined' ? missing : compute(x, 'trunc', toNumber(x, value));
  const clamped = (value: Value | undefined, missing: Cell): Cell =>
    value ? compute(x, 'min', compute(x, 'max', whole(value, missing), zero), length) : missing;
  if (name === 'charCodeAt') return scalar(unitAt(x, text, whole(args[0])));
  if (name === 'charAt' || name === 'at') {
    const given = whole(args[0]);
    const isNegative = toNumber(x, scalar(compute(x, '<', given, zero)));
    const index = name === 'at' ? compute(x, '+', given, compute(x, '*', isNegative, length)) : given;
    const exists = compute(x, 'and', compute(x, '>=', index, zero), compute(x, '<', index, length));
    const missing = name === 'at' ? UNDEFINED : partOfText(x, text, zero, zero);
    return either(
      x,
      key,
      exists,
      () => characterAt(x, text, index),
      () => missing,
    );
  }
  if (name === 'slice') {
    const { from, count } = partOf(x, length, args);
    return partOfText(x, text, from, count);
  }
  if (name === 'substring') {
    const [a, b] = [clamped(args[0], zero), clamped(args[1], length)];
    return partOfText(x, text, compute(x, 'min', a, b), compute(x, 'abs', compute(x, '-', a, b)));
  }
  const sought = unwrap(x, args[0] ?? UNDEFINED);
  if (sought.kind === 'nothing') return sought;
  if (!TEXT_METHODS.includes(name) || sought.kind !== 'text') return x.refuse('string', `call \`${name}\` like this`);
  const size = lengthOfText(x, sought);
  if (name === 'indexOf' || name === 'includes') {
    const found = indexOf(x, text, sought, clamped(args[1], zero));
    return scalar(name === 'indexOf' ? found : compute(x, '>=', found, zero));
  }
  const start = name === 'startsWith' ? clamped(args[1], zero) : compute(x, '-', clamped(args[1], length), size);
  const fits = compute(x, 'and', compute(x, '>=', start, zero), compute(x, '<=', compute(x, '+', start, size), length));
  return scalar(matches(x, text, start, sought, fits));
}
