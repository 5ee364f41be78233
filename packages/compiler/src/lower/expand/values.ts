/** What an expression stands for while a tree is expanded. Only the cells in it exist at run time. */
import type { Annotation, EncodedArray, Piece } from '../../../../format/src/tree/nodes.js';
import { HIDDEN, IDENTITY, INTO_OBJECT, INTO_TUPLE, MAKER } from '../../../../format/src/tree/columns.js';
import type { Cell, FlatArray } from '../flat.js';

/** Names one place of the inlined program, the same in every attempt. */
export type Key = number;

/** A variable or a property. */
export interface Slot {
  readonly key: Key;
  readonly name: string;
  readonly annotation?: Annotation;
  /** For a property that is not the source's. */
  readonly isHidden?: boolean;
  /** Once reassigned, a slot holds mutable cells, which a read copies. */
  mutable: boolean;
  /** The recursive function in whose calls it lives, or `between` if it carries a value from one call to another. */
  readonly frame?: object | 'between';
  /** For a property. Where it is undefined, the object lacks it, or with `either` may also hold `undefined`. */
  readonly absence?: 'missing' | 'either';
  value: Value;
}

export interface Scope {
  readonly slots: Map<number, Slot>;
  readonly parent?: Scope;
  /** The ids of the closures that its function was given, or can reach through them. */
  readonly given?: readonly number[];
}

export interface ScalarValue {
  readonly kind: 'scalar';
  readonly cell: Cell;
}

/** An object, or with `tuple` a short array literal, whose properties are separate variables. */
export interface ObjectValue {
  readonly kind: 'object';
  readonly key: Key;
  readonly fields: ReadonlyMap<string, Slot>;
  readonly tuple: boolean;
  readonly host?: boolean;
  /** The host's objects that it stands for or was spread from, which may hold more than their types say. */
  readonly inputs?: readonly number[];
}

/** One of `options`, chosen by `tag` if there are several, or the part of it that `view` gives. */
export interface ArrayValue {
  readonly kind: 'array';
  readonly options: readonly FlatArray[];
  readonly tag?: Cell;
  readonly view?: View;
}

export interface View {
  readonly offset: Cell;
  readonly length: Cell;
  /** Each `subarray` is an object of its own, which this stands for. */
  readonly part?: object | 'unknown';
}

/** A string's UTF-16 units. `known` is its text, where the build knows it. */
export interface TextValue {
  readonly kind: 'text';
  readonly units: ArrayValue;
  readonly known?: string;
}

/** An array of the host's whose elements are a table's, or those of the part that `view` gives. */
export interface RecordsValue {
  readonly kind: 'records';
  readonly name: string;
  readonly columns: ReadonlyMap<string, ArrayValue>;
  readonly view?: View;
}

/** An array of arrays that lie in one. `bounds` has the start and the length of each. */
export interface RowsValue {
  readonly kind: 'rows';
  readonly name: string;
  readonly data: ArrayValue;
  readonly bounds: ArrayValue;
}

export interface BigIntsValue {
  readonly kind: 'bigints';
  readonly type: EncodedArray;
  readonly words: ArrayValue;
}

/** A private array that grows. No variable may be assigned one, so its state need not be in cells. See `lists.ts`. */
export interface ListValue {
  readonly kind: 'list';
  readonly length: () => Cell;
  get(index: Cell): Value;
  set(index: Cell, element: Value): void;
  push(element: Value): void;
  shorten(length: Cell): void;
}

/** Joined text on its way to a `throw`. */
export interface MessageValue {
  readonly kind: 'message';
  readonly pieces: readonly Piece<Value>[];
}

export interface FunctionValue {
  readonly kind: 'function';
  readonly id: number;
  readonly scope: Scope;
  /** The block that makes it, and the functions that the same block has given it as properties. */
  readonly own?: { readonly steps: object; readonly functions: Map<string, Value> };
}

/** An object whose properties lie at one index of several arrays: a host record, or a pooled object. */
export interface RecordValue {
  readonly kind: 'record';
  readonly columns: ReadonlyMap<string, ArrayValue>;
  readonly index: Cell;
  readonly tuple: boolean;
  /** Where the kernel replaces the host's object: its identity when it was read. */
  readonly version?: Cell;
  /** In place of columns, for a pooled object that holds more than numbers: its pool, and its properties. */
  readonly deep?: { readonly pool: Key; readonly keys: readonly string[] };
}

export type Value =
  | ScalarValue
  | ObjectValue
  | ArrayValue
  | RecordValue
  | RecordsValue
  | TextValue
  | BigIntsValue
  | ListValue
  | MessageValue
  /** The memory of a private array, as words. */
  | { readonly kind: 'buffer'; readonly owner: FlatArray }
  | RowsValue
  | FunctionValue
  /** One of several functions that see no variables. `tag` is its id. */
  | { readonly kind: 'functions'; readonly ids: readonly number[]; readonly tag: Cell }
  | { readonly kind: 'optional'; readonly present: Cell; readonly value: Value }
  | { readonly kind: 'undefined' }
  /** No value: nothing has been stored yet, or a problem was already reported. */
  | { readonly kind: 'nothing' };

/** The key under which an object that the kernel made has the identity that it takes into the host's tables. */
export const SERIAL = `${HIDDEN}serial`;

export const UNDEFINED: Value = { kind: 'undefined' };
/** An argument that the call leaves out. Any other absent value may be a `null`. */
export const OMITTED: Value = { kind: 'undefined' };
export const NOTHING: Value = { kind: 'nothing' };

export function scalar(cell: Cell): ScalarValue {
  return { kind: 'scalar', cell };
}

/** A function that sees no variables. */
export function freeFunction(id: number): FunctionValue {
  return { kind: 'function', id, scope: { slots: new Map() } };
}

/** What a value holds if it is present. Unlike `unwrap`, this emits no check. */
export function ifPresent(value: Value): Value {
  return value.kind === 'optional' ? value.value : value;
}

export function wholeArray(array: FlatArray): ArrayValue {
  return { kind: 'array', options: [array] };
}

export function mapValues<A, B>(map: ReadonlyMap<string, A>, change: (value: A, key: string) => B): Map<string, B> {
  return new Map([...map].map(([key, value]) => [key, change(value, key)]));
}

/** The keys of an object or a record, in order. */
export function keysOf(value: ObjectValue | RecordValue): string[] {
  if (value.kind === 'object') return [...value.fields.keys()];
  const keys = value.deep?.keys ?? [...value.columns.keys()].map((path) => path.split(PATH_MARKS)[0]);
  return [...new Set(keys)].filter((key) => key !== IDENTITY && key !== MAKER);
}

/** Whether a spread sees a key. */
export function isPublic(key: string): boolean {
  return !key.startsWith('#') && !key.startsWith(HIDDEN);
}

/** The inputs whose properties an object's stand for. */
export function inputsOf(value: ObjectValue | RecordValue): readonly number[] | undefined {
  if (value.kind === 'object') return value.inputs;
  return value.columns.get(IDENTITY)?.options.map(({ input }) => input!);
}

const PATH_MARKS = new RegExp(`[${INTO_OBJECT}${INTO_TUPLE}]`);

/** The object or tuple that a host record holds in a property. */
export function innerRecord({ columns, index }: RecordValue, key: string): RecordValue | undefined {
  for (const mark of [INTO_OBJECT, INTO_TUPLE]) {
    const inner = [...columns].flatMap(([path, column]) =>
      path.startsWith(key + mark) ? [[path.slice(key.length + 1), column] as const] : [],
    );
    if (inner.length > 0) return { kind: 'record', columns: new Map(inner), index, tuple: mark === INTO_TUPLE };
  }
  return undefined;
}

export function isTuple(value: Value): value is ObjectValue | RecordValue {
  return (value.kind === 'object' || value.kind === 'record') && value.tuple;
}

/** For a diagnostic. */
export function describe(value: Value): string {
  switch (value.kind) {
    case 'scalar':
      return value.cell.boolean ? 'a boolean' : 'a number';
    case 'buffer':
      return 'a buffer';
    case 'object':
    case 'record':
      if (keysOf(value).includes('$bigint')) return 'a BigInt';
      return value.tuple
        ? `an array of ${keysOf(value).length}`
        : `an object { ${keysOf(value).filter(isPublic).join(', ')} }`;
    case 'text':
    case 'message':
      return 'a string';
    case 'function':
    case 'functions':
      return 'a function';
    case 'optional':
      return describe(value.value);
    case 'undefined':
    case 'nothing':
      return 'undefined';
    default:
      return 'an array';
  }
}

/** A longer literal of numbers is an array in memory, since a computed index into a tuple tests each element. */
export const LONGEST_TUPLE = 16;

export function isBigInt(value: Value | undefined): boolean {
  return value?.kind === 'optional' ? isBigInt(value.value) : value?.kind === 'object' && value.fields.has('$bigint');
}
