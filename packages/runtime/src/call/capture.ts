/** Reads and checks a kernel's inputs at the call. */
import type { ConvertedDescriptor, InputKind } from '../../../format/src/descriptor.js';
import type { ArrayTraits, ElementType, Input } from '../../../format/src/tree/nodes.js';
import type { Rough } from '../choice/small.js';
import { describe, withArticle } from '../describe.js';
import { KernelError } from '../errors.js';
import { ARRAY_TYPES, elementOf, isDetached, storedView } from '../memory/arrays.js';
import { isLocalArray } from '../memory/local.js';
import type { ResidentArray } from '../memory/registry.js';
import { residentSupport } from '../residents/support.js';
import type { NumberArray } from '../types.js';
import type { Compiled } from './descriptors.js';
import { checkGetters } from './getters.js';
import { fitsAnnotation, kindOfNumber } from './kinds.js';
import { Refusal } from './refusal.js';

/** By input. Until they are packed, lists and rows have 0 in `values`. */
export interface Inputs {
  readonly values: (number | NumberArray)[];
  readonly kinds: InputKind[];
  readonly residents: (ResidentArray | undefined)[];
  hasResidents: boolean;
  /** What the choice has worked out about these inputs. */
  rough?: Rough;
}

/** An array of numbers, records or rows. Its contents are read at the call's turn, after earlier calls. */
export interface Nested {
  readonly input: number;
  /** For rows, a copy of the outer array. */
  readonly items: unknown[];
  /** For typed rows. */
  readonly residents?: readonly (ResidentArray | undefined)[];
  readonly lengths?: readonly number[];
}

export interface Capture extends Inputs {
  readonly roots: readonly unknown[];
  /** What each input held, and its length if it is an array. */
  readonly sources: unknown[];
  readonly lengths: number[];
  readonly nested: Nested[];
  readonly residencyVersion: number | undefined;
}

export function badField(kernel: string, name: string, problem: string): KernelError {
  return new KernelError('bad-field', `${kernel}: \`${name}\` ${problem}`, { array: name });
}

function wrongType(kernel: string, name: string, expected: string, value: unknown): KernelError {
  return badField(kernel, name, `must be ${expected}, not ${describe(value)}.`);
}

function detached(kernel: string, name: string): KernelError {
  return badField(kernel, name, 'is detached: its buffer was transferred or shrunk.');
}

export function sourceOf({ root, path }: Input, roots: readonly unknown[]): unknown {
  let value = roots[root];
  if (path) for (let i = 0; i < path.length; i++) value = (value as Record<string, unknown> | undefined)?.[path[i]];
  return value;
}

/** Whether an input is a column of an array of records. */
export function isColumn(input: Input): boolean {
  return 'key' in input || 'within' in input;
}

export function hasRows(input: Input): boolean {
  return input.shape === 'rows' || (input.shape === 'local' && !!input.rows);
}

function checkArray(kernel: string, name: string, value: unknown, elements: readonly ElementType[]): ElementType {
  const element = elementOf(value);
  if (!element || !elements.includes(element)) {
    throw wrongType(kernel, name, withArticle(elements.map((each) => ARRAY_TYPES[each].name).join(' or ')), value);
  }
  if (isDetached(value as NumberArray)) throw detached(kernel, name);
  const problem = residentSupport?.whyNotOwned(value as NumberArray);
  if (problem) throw badField(kernel, name, `${problem}.`);
  // Every back end indexes with 32 bits.
  if ((value as NumberArray).length >= 2 ** 31) throw badField(kernel, name, 'has more than 2^31 − 1 elements.');
  return element;
}

function stored(kernel: string, name: string, value: unknown, { encoded }: ArrayTraits): NumberArray {
  if (!encoded) return value as NumberArray;
  if ((value as Record<symbol, unknown>)?.[Symbol.toStringTag] === encoded) return storedView(value);
  throw wrongType(kernel, name, `a ${encoded}`, value);
}

function residentOf(kernel: string, name: string, array: NumberArray): ResidentArray | undefined {
  const found = residentSupport?.findResident(array);
  if (found !== 'partly') return found;
  throw badField(kernel, name, 'is resident only in part. Call put() on all of it, or release() the part.');
}

const LOCAL_UNSEEN = 'is local, and the build did not see that. Call localArray(…) where the field is given its value.';

/** `nameOf` names a row. */
export function captureRows(
  kernel: string,
  input: Input,
  index: number,
  rows: unknown[],
  nameOf: (row: number) => string,
  into: Pick<Capture, 'kinds' | 'nested'>,
): void {
  const items: unknown[] = 'encoded' in input ? rows.map((row, r) => stored(kernel, nameOf(r), row, input)) : [...rows];
  if (
    input.shape === 'rows' &&
    (!input.elements || 'orList' in input) &&
    items.length > 0 &&
    items.every(Array.isArray)
  ) {
    return void into.nested.push({ input: index, items, residents: undefined, lengths: undefined });
  }
  // Rows that are not all of one type are read as lists.
  const asLists = 'orList' in input && !items.every((row) => elementOf(row) && elementOf(row) === elementOf(items[0]));
  let elements = 'elements' in input && !asLists ? input.elements : undefined;
  const residents = Array.from(items, (row, r) => {
    const name = nameOf(r);
    if (isLocalArray(row) !== (input.shape === 'local')) {
      throw badField(
        kernel,
        name,
        isLocalArray(row) ? LOCAL_UNSEEN : 'must be made by localArray, as the source says.',
      );
    }
    if (elements) {
      // The first row fixes the type of the rest.
      elements = [checkArray(kernel, name, row, elements)];
      return residentOf(kernel, name, row as NumberArray);
    }
    if (!Array.isArray(row) && !(asLists && elementOf(row))) throw wrongType(kernel, name, 'an array of numbers', row);
    return undefined;
  });
  if (elements) into.kinds[index] = elements[0];
  const lengths = elements && items.map((row) => (row as NumberArray).length);
  into.nested.push({ input: index, items, residents: elements && residents, lengths });
}

function captureInput(descriptor: ConvertedDescriptor, index: number, value: unknown, into: Capture): void {
  const input = descriptor.inputs[index];
  const kernel = descriptor.name;
  const { name } = input;
  if ('single' in input) return void into.nested.push({ input: index, items: [value] });
  if (hasRows(input) || isColumn(input) || input.shape === 'list' || ('orList' in input && Array.isArray(value))) {
    if (!Array.isArray(value)) throw wrongType(kernel, name.split('[]')[0], 'an array', value);
    if (hasRows(input) && !isColumn(input)) captureRows(kernel, input, index, value, (row) => `${name}[${row}]`, into);
    else into.nested.push({ input: index, items: value });
    return;
  }
  switch (input.shape) {
    case 'number': {
      const { annotation } = input;
      if (typeof value !== 'number') throw wrongType(kernel, name, 'a number', value);
      if (annotation && !fitsAnnotation(value, annotation))
        throw wrongType(kernel, name, `of type ${annotation}`, value);
      const kind = (into.kinds[index] = annotation ?? kindOfNumber(value, descriptor.summary.uses[index]));
      // Integers have no −0.
      into.values[index] = kind === 'f32' || kind === 'f64' ? value : value || 0;
      break;
    }
    case 'boolean':
      if (typeof value !== 'boolean') throw wrongType(kernel, name, 'a boolean', value);
      into.values[index] = Number(value);
      break;
    case 'local':
      if (!isLocalArray(value)) throw wrongType(kernel, name, 'made by localArray', value);
      into.kinds[index] = checkArray(kernel, name, value, input.elements);
      into.values[index] = into.lengths[index] = (value as NumberArray).length;
      break;
    case 'array': {
      if (isLocalArray(value)) throw badField(kernel, name, LOCAL_UNSEEN);
      const array = stored(kernel, name, value, input);
      into.kinds[index] = checkArray(kernel, name, array, input.elements);
      into.values[index] = array;
      into.lengths[index] = (value as NumberArray).length;
      into.residents[index] = residentOf(kernel, name, array);
      if (into.residents[index]) into.hasResidents = true;
    }
  }
}

function isUsed({ inputs, summary: { uses, expects } }: ConvertedDescriptor, index: number): boolean {
  if (uses[index].used || expects?.some(([input]) => input === index && isColumn(inputs[index]))) return true;
  // A kernel may look at the lengths of rows and never at their elements.
  const needsRows = (input: Input, i: number): boolean =>
    input.shape === 'rowBounds' && input.rows === index && uses[i].used;
  return hasRows(inputs[index]) && inputs.some(needsRows);
}

export function haveSameItems(a: readonly unknown[], b: unknown): boolean {
  if (a === b) return true;
  if (!Array.isArray(b) || a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

function isUnchanged(last: Capture, { inputs }: ConvertedDescriptor, roots: readonly unknown[]): boolean {
  if (last.residencyVersion !== residentSupport?.residencyVersion()) return false;
  for (let i = 0; i < inputs.length; i++) {
    const source = sourceOf(inputs[i], roots);
    if (!Object.is(source, last.sources[i])) return false;
    const length = last.lengths[i];
    if (length === 0 || (length > 0 && (source as NumberArray).length !== length)) return false;
  }
  // Typed rows may have moved or shrunk.
  return last.nested.every(({ input, items, residents }) => !residents && haveSameItems(items, last.sources[input]));
}

function readRoots({ descriptor, read, changed }: Compiled, kernel: object): unknown[] {
  let name: string | undefined;
  try {
    name = changed?.(kernel);
    if (name === undefined) return read(kernel);
  } catch (cause) {
    const message = `${descriptor.name}: a field or captured variable could not be read: ${String(cause)}`;
    throw new KernelError('bad-field', message, { cause });
  }
  throw new Refusal(descriptor.name, `\`${name}\` was compiled in, and has since been changed.`);
}

/** Throws `bad-field` or a `Refusal`. Gives `last` itself if nothing has changed, which later stages use to skip their own work. */
export function capture(compiled: Compiled, kernel: object, last: Capture | undefined): Capture {
  const { descriptor } = compiled;
  const { inputs } = descriptor;
  const roots = readRoots(compiled, kernel);
  const unmet = descriptor.findUnmet?.(descriptor, roots);
  if (unmet) throw new Refusal(descriptor.name, ...unmet);
  if (last && isUnchanged(last, descriptor, roots)) return last;
  const made: Capture = {
    values: [],
    kinds: [],
    residents: [],
    roots,
    sources: [],
    lengths: [],
    nested: [],
    residencyVersion: residentSupport?.residencyVersion(),
    hasResidents: false,
    rough: undefined,
  };
  for (let i = 0; i < inputs.length; i++) {
    made.values.push(0);
    made.kinds.push('i32');
    made.residents.push(undefined);
    made.lengths.push(-1);
    made.sources.push(sourceOf(inputs[i], roots));
    const used = isUsed(descriptor, i);
    if (used || inputs[i].shape === 'object') checkGetters(descriptor.name, inputs[i], roots);
    if (used) captureInput(descriptor, i, made.sources[i], made);
  }
  return made;
}

/** A buffer can be transferred while its call waits in the queue, or runs. */
export function checkStillAttached({ name, inputs }: ConvertedDescriptor, { sources, lengths, nested }: Capture): void {
  for (let i = 0; i < lengths.length; i++) {
    if (lengths[i] > 0 && (sources[i] as NumberArray).length < lengths[i]) throw detached(name, inputs[i].name);
  }
  for (const { input, items, lengths: rows } of nested) {
    const row = rows?.findIndex((length, r) => (items[r] as NumberArray).length < length) ?? -1;
    if (row >= 0) throw detached(name, `${inputs[input].name}[${row}]`);
  }
}
