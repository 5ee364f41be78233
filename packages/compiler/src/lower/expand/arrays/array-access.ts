/** Loads, stores and lengths of arrays that exist at run time. */
import { getOrAdd } from '../../../../../format/src/maps.js';
import type { Annotation, ElementType } from '../../../../../format/src/tree/nodes.js';
import { halfBits, halfFromBits, loadCast, storeCast } from '../../features.js';
import type { Cell, FlatArray } from '../../flat.js';
import { sameHostSize } from '../../host-size.js';
import type { Expansion } from '../expansion.js';
import { compute, toNumber } from '../scalars.js';
import { scalar, type ArrayValue, type Key, type RecordValue, type Value, type View } from '../values.js';

type ArrayDetails = Pick<FlatArray, 'name' | 'space' | 'input' | 'isHalf'> & { elements?: readonly ElementType[] };

/** The type of a typed array's elements as the source sees them. */
export type Element = ElementType | 'f16';

export const elementsOf = ({ elements, isHalf }: FlatArray): readonly Element[] => (isHalf ? ['f16'] : elements);

export function privateDetails(element: Element | undefined): ArrayDetails {
  const stored = element === 'f16' ? 'u16' : element;
  return { name: '', space: 'private', elements: stored && [stored], isHalf: element === 'f16' };
}

/** The array for a key: the same object in every attempt, so that learnt shapes can name it. */
export function arrayAt(x: Expansion, key: Key, details: ArrayDetails): FlatArray {
  const { arrays } = x.facts;
  return getOrAdd(arrays, key, () => ({ tag: arrays.size, ...details, elements: details.elements ?? [] }));
}

function declaredContent(x: Expansion, { input, content }: FlatArray): { boolean?: boolean; annotation?: Annotation } {
  const declared = input === undefined ? undefined : x.source.inputs[input];
  return declared?.shape === 'list' || declared?.shape === 'rows' ? declared : (content ?? {});
}

/** Makes this attempt's cell for an array of plain numbers, unless it has one. */
export function contentOf(
  x: Expansion,
  array: FlatArray,
  details?: { boolean?: boolean; annotation?: Annotation },
): Cell {
  if (array.content && x.cells[array.content.id] === array.content) return array.content;
  const { boolean = false, annotation } = details ?? declaredContent(x, array);
  const initial =
    array.input === undefined ? [] : [x.cell('input', [], { input: array.input, array, boolean, annotation })];
  const values = array.values ?? (array.input === undefined ? [0] : []);
  // Three values tell as much as a whole table: the extremes, and any that is not whole.
  const samples = [
    values.reduce((a, b) => Math.min(a, b), values[0]),
    values.reduce((a, b) => Math.max(a, b), values[0]),
    values.find((value) => Number.isFinite(value) && !Number.isInteger(value)),
  ];
  for (const value of samples) if (value !== undefined && !boolean) initial.push(x.literal(value));
  return (array.content = x.cell('merge', initial, { boolean, annotation, array }));
}

export function allocateOnce(x: Expansion, array: FlatArray): void {
  if (array.space !== 'private' || x.allocated.has(array)) return;
  x.allocated.set(array, x.loop);
  if (array.words) return allocateOnce(x, array.owner ?? array.words);
  if (x.facts.framed.has(array)) x.prologue.push({ kind: 'allocate', array, at: x.site });
  else x.emit({ kind: 'allocate', array });
  if (array.filled) allocateOnce(x, array.filled);
}

/** Runs `use` on whichever array the value holds. */
export function forEachOption(x: Expansion, { options, tag }: ArrayValue, use: (array: FlatArray) => void): void {
  const [first, ...rest] = options;
  if (!tag || rest.length === 0) return use(first);
  x.branch(
    compute(x, '===', tag, x.literal(first.tag)),
    () => use(first),
    () => forEachOption(x, { kind: 'array', options: rest, tag }, use),
  );
}

export function fromEachOption(
  x: Expansion,
  value: ArrayValue,
  use: (array: FlatArray) => Cell,
  boolean = declaredContent(x, value.options[0]).boolean ?? false,
): Cell {
  if (value.options.length === 1) return use(value.options[0]);
  const result = x.define('merge', [], { boolean });
  forEachOption(x, value, (array) => x.assign(result, use(array)));
  return x.define('copy', [result], { boolean });
}

function fullLength(x: Expansion, array: FlatArray): Cell {
  return array.length?.op === 'literal' ? x.literal(array.length.value!) : x.cell('length', [], { array });
}

export function lengthOfArray(x: Expansion, value: ArrayValue): Cell {
  if (value.view) return value.view.length;
  const [first, ...others] = value.options;
  if (others.every(({ length }) => length && first.length && sameHostSize(length, first.length)))
    return fullLength(x, first);
  const result = x.define('merge');
  forEachOption(x, value, (array) => x.assign(result, fullLength(x, array)));
  return x.define('copy', [result]);
}

export function checkedIndex(x: Expansion, index: Cell, length: Cell, arrayName: string): Cell {
  return x.define('index', [index, length], { arrayName });
}

/** Checks an index against one option of the value, and gives its place in that array. */
export function locate(x: Expansion, value: ArrayValue, array: FlatArray, index: Cell): Cell {
  const checked = checkedIndex(x, index, value.view?.length ?? fullLength(x, array), array.name || 'a private array');
  return value.view ? x.define('offset', [value.view.offset, checked]) : checked;
}

export function elementCell(x: Expansion, array: FlatArray): Cell {
  if (array.elements.length > 0) return x.cell('element', [], { array });
  const content = contentOf(x, array);
  return x.cell('copy', [content], { boolean: content.boolean });
}

export function loadAt(x: Expansion, array: FlatArray, index: Cell): Cell {
  const stored = loadStored(x, array, index);
  return array.isHalf ? halfFromBits(x, stored) : stored;
}

function loadStored(x: Expansion, array: FlatArray, index: Cell): Cell {
  if (array.words) return loadCast(x, array, index);
  x.madeOnce.access(x, array, index, false);
  const cell = elementCell(x, array);
  x.emit({ kind: 'load', cell, array, index });
  return cell;
}

export function storeAt(x: Expansion, array: FlatArray, index: Cell, given: Cell): void {
  if (array.space === 'constant') return void x.refuse('writes-host', array.name);
  const value = array.isHalf ? halfBits(x, toNumber(x, scalar(given))) : given;
  if (array.words) return storeCast(x, array, index, value.boolean ? compute(x, 'fromBoolean', value) : value);
  const content = array.elements.length > 0 ? undefined : contentOf(x, array);
  if (content?.boolean && !value.boolean) return void x.refuse('mixed-values', 'a boolean and a number');
  const stored = value.boolean && !content?.boolean ? compute(x, 'fromBoolean', value) : value;
  content?.args.push(stored);
  x.madeOnce.access(x, array, index, true);
  x.stored.set(array, ++x.storeCount);
  x.emit({ kind: 'store', array, index, value: stored });
  if (array.filled) storeAt(x, array.filled, index, x.literal(1));
}

export function loadColumn(x: Expansion, { columns, index }: RecordValue, key: string): Cell {
  return fromEachOption(x, columns.get(key)!, (array) => loadAt(x, array, index));
}

export function loadElement(x: Expansion, value: ArrayValue, index: Cell): Cell {
  return fromEachOption(x, value, (array) => loadAt(x, array, locate(x, value, array, index)));
}

/** The row whose start and length are the pair `row` of `bounds`. */
export function loadView(x: Expansion, bounds: ArrayValue, row: Cell): View {
  const first = x.define('offset', [row, row]);
  const bound = (at: Cell): Cell => fromEachOption(x, bounds, (array) => loadAt(x, array, at));
  return { offset: bound(first), length: bound(x.define('offset', [first, x.literal(1)])) };
}

export function storeColumn(x: Expansion, { columns, index }: RecordValue, key: string, value: Cell): void {
  forEachOption(x, columns.get(key)!, (array) => storeAt(x, array, index, value));
}

export function hasHoles(value: Value): boolean {
  return value.kind === 'array' && value.options.some(({ filled }) => filled);
}

/** An element of `new Array(n)` is undefined until it is given a value. */
export function elementOrHole(x: Expansion, value: ArrayValue, index: Cell): Value {
  const element = scalar(loadElement(x, value, index));
  if (!hasHoles(value)) return element;
  const filled = fromEachOption(
    x,
    value,
    (array) => (array.filled ? loadAt(x, array.filled, locate(x, value, array, index)) : x.literal(1)),
    false,
  );
  return { kind: 'optional', present: compute(x, '!==', filled, x.literal(0)), value: element };
}

export function storeElement(x: Expansion, value: ArrayValue, index: Cell, element: Cell): void {
  forEachOption(x, value, (array) => storeAt(x, array, locate(x, value, array, index), element));
}

/** `a === b`. Gives nothing where views that `subarray` made have been through a variable. */
export function areSameArray(x: Expansion, a: ArrayValue, b: ArrayValue): Cell | undefined {
  if (a === b) return x.literal(true);
  const parts = [a.view?.part, b.view?.part];
  if (parts.includes('unknown')) return undefined;
  if (parts[0] || parts[1]) return x.literal(parts[0] === parts[1]);
  if (!overlap(x, a, b)) return x.literal(false);
  const [first, second] = [a, b].map(({ tag, options }) => tag ?? x.literal(options[0].tag));
  const same = compute(x, '===', first, second);
  if (!a.view || !b.view) return same;
  // Rows lie end to end, so only an empty one can start where another does.
  const what = 'an empty row is compared with another row. Compare their indexes.';
  const starts = compute(x, 'and', same, compute(x, '===', a.view.offset, b.view.offset));
  const isFilled = compute(x, 'truthy', compute(x, 'max', a.view.length, b.view.length));
  x.require(compute(x, 'or', compute(x, '!', starts), isFilled), what);
  return compute(x, 'and', starts, compute(x, '===', a.view.length, b.view.length));
}

/** Whether two arrays may share memory. For two fields, the call checks that they do not. */
export function overlap(x: Expansion, a: ArrayValue, b: ArrayValue): boolean {
  for (const { input } of a.options) {
    const others = b.options.flatMap((other) =>
      other.input === undefined || other.input === input ? [] : other.input,
    );
    if (input !== undefined) x.expect(others, String(input), 'apart');
  }
  return a.options.some((option) => b.options.includes(option));
}
