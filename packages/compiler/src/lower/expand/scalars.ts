/** Operations on numbers and booleans. Those on literals are done here, in doubles. */
import { NUMBER_OPERATORS } from '../../../../format/src/tree/operators.js';
import { IDENTITY } from '../../../../format/src/tree/columns.js';
import { evaluate, type Operation } from '../../ir/operations.js';
import {
  areEqualTexts,
  askForIdentities,
  callOnBigInts,
  compareBigInts,
  identityOf,
  lengthOfText,
} from '../features.js';
import { isComparison, isLiteral, isPowerOfTwo, type Cell, type FlatArray, type FlatOp } from '../flat.js';
import { areSameArray } from './arrays/array-access.js';
import type { Expansion } from './expansion.js';
import { eitherScalar, meetScalar } from './slots.js';
import {
  describe,
  ifPresent,
  inputsOf,
  isBigInt,
  type Key,
  type ObjectValue,
  type RecordValue,
  type Value,
} from './values.js';

const FOLDS: Partial<Record<FlatOp, (a: number, b: number) => number | boolean>> = {
  ...NUMBER_OPERATORS,
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
  '===': (a, b) => a === b,
  '!==': (a, b) => a !== b,
  '~': (a) => ~a,
  '!': (a) => !a,
  and: (a, b) => Boolean(a && b),
  or: (a, b) => Boolean(a || b),
  truthy: Boolean,
  fromBoolean: Number,
  offset: (a, b) => a + b,
  imul: Math.imul,
  clz32: Math.clz32,
  fround: Math.fround,
  isNaN: Number.isNaN,
  isFinite: Number.isFinite,
  isInteger: Number.isInteger,
};

const PREDICATES: ReadonlySet<FlatOp> = new Set<FlatOp>(['isNaN', 'isFinite', 'isInteger', 'truthy', '!', 'and', 'or']);

const isHalving = (cell: Cell): boolean =>
  isLiteral(cell) && cell.value < 1 && cell.value >= 2 ** -16 && isPowerOfTwo(cell.value);

export function compute(x: Expansion, op: FlatOp, ...args: Cell[]): Cell {
  if (args.every(isLiteral)) {
    const values = args.map((arg) => arg.value);
    // The remaining operations are `Math` functions, which have the same name in the IR.
    return x.literal(FOLDS[op]?.(values[0], values[1]) ?? evaluate(op as Operation, values, 'f64', 'f64') ?? NaN);
  }
  if (op === '**' && isLiteral(args[1]) && args[1].value === 2) return compute(x, '*', args[0], args[0]);
  // Half of a whole number is a quotient, however it is written.
  const half = op === '*' ? args.findIndex(isHalving) : -1;
  if (half >= 0) return x.define('/', [args[1 - half], x.literal(1 / args[half].value!)]);
  return x.define(op, args, { boolean: PREDICATES.has(op) || isComparison({ op } as Cell) });
}

/** What an optional value holds. Using one that is absent is a fault. */
export function unwrap(x: Expansion, value: Value): Value {
  if (value.kind !== 'optional') return value;
  const what = 'a value is undefined. Test it first, or give it a default with `??`.';
  x.require(value.present, what);
  return value.value;
}

/** For an attempt that will be thrown away, or code after a call that throws. A literal would hide the code behind a branch. */
const standIn = (x: Expansion): Cell => x.define('builtin', [], { builtin: ['passId', 0] });

/** A number or a boolean. */
export function toScalar(x: Expansion, value: Value): Cell {
  const present = unwrap(x, value);
  if (present.kind === 'scalar') return present.cell;
  if (present.kind === 'text') x.refuse('string', 'join strings, or use one as a number');
  else if (present.kind !== 'nothing') x.refuse('not-a-number', describe(present));
  return standIn(x);
}

export function toNumber(x: Expansion, value: Value): Cell {
  const cell = toScalar(x, value);
  return cell.boolean ? compute(x, 'fromBoolean', cell) : cell;
}

export function isPresent(x: Expansion, value: Value): Cell {
  return value.kind === 'optional' ? value.present : x.literal(value.kind !== 'undefined');
}

export function toCondition(x: Expansion, value: Value): Cell {
  if (value.kind === 'optional' && isBigInt(value))
    return eitherScalar(
      x,
      true,
      value.present,
      () => toCondition(x, value.value),
      () => x.literal(false),
    );
  if (isBigInt(value)) return toCondition(x, callOnBigInts(x, 'isTrue', value));
  if (value.kind === 'optional') return compute(x, 'and', value.present, toCondition(x, value.value));
  if (value.kind === 'text') return compute(x, '>', lengthOfText(x, value), x.literal(0));
  if (value.kind !== 'scalar' && value.kind !== 'nothing') return isPresent(x, value);
  const cell = toScalar(x, value);
  return cell.boolean ? cell : compute(x, 'truthy', cell);
}

/** A record's pool, or the array of its first column. Absent where that is chosen at run time. */
function homeOf({ deep, columns }: RecordValue): Key | FlatArray | undefined {
  const [first] = columns.values();
  return deep ? deep.pool : first?.tag ? undefined : first?.options[0];
}

function isPrivate(value: ObjectValue | RecordValue): boolean {
  if (value.kind === 'object') return !value.host;
  return [...value.columns.values()].every(({ options }) => options.every(({ space }) => space === 'private'));
}

/** Absent where only the host could tell, as for two fields that may hold one object. */
function areIdentical(
  x: Expansion,
  left: ObjectValue | RecordValue,
  right: ObjectValue | RecordValue,
): Cell | undefined {
  const hosts = [left, right].filter((each) =>
    each.kind === 'object' ? each.host || each.fields.has(IDENTITY) : inputsOf(each),
  );
  if (hosts.some(({ kind }) => kind === 'object')) askForIdentities(x);
  // The host's lists may hold one object at any number of places.
  const identities = hosts.map((each) => identityOf(x, each));
  if (!identities.every((each) => each !== undefined)) return undefined;
  if (hosts.length === 2) return compute(x, '===', ...identities);
  if (left.kind === 'record' && right.kind === 'record') {
    if (homeOf(left) === undefined || homeOf(right) === undefined) return undefined;
    if (homeOf(left) === homeOf(right)) return compute(x, '===', left.index, right.index);
  }
  if (!isPrivate(left) && !isPrivate(right)) return undefined;
  // Copies cannot be told apart, so their objects need a pool, as if they were changed.
  for (const each of [left, right]) if (each.kind === 'object') x.aliasing.change(each.key, x.site);
  if ([left, right].some((each) => each.kind === 'object' && x.aliasing.copied.has(each.key)))
    return compute(x, 'truthy', standIn(x));
  return x.literal(left.kind === 'object' && right.kind === 'object' && left.key === right.key);
}

/** `left === right`. */
export function areEqual(x: Expansion, left: Value, right: Value): Cell {
  if (left.kind === 'undefined') return compute(x, '!', isPresent(x, right));
  if (right.kind === 'undefined') return areEqual(x, right, left);
  if (left.kind === 'optional' || right.kind === 'optional') {
    const [first, second] = [isPresent(x, left), isPresent(x, right)];
    // What an absent value holds means nothing, and comparing a string or a BigInt may fault.
    const same = (): Cell => areEqual(x, ifPresent(left), ifPresent(right));
    const sameIfPresent =
      ifPresent(left).kind === 'scalar'
        ? compute(x, 'or', compute(x, '!', first), same())
        : meetScalar(x, true, (give) =>
            x.branch(
              compute(x, 'and', first, second),
              () => give(same()),
              () => give(x.literal(true)),
            ),
          );
    return compute(x, 'and', compute(x, '===', first, second), sameIfPresent);
  }
  if (isBigInt(left) && isBigInt(right)) return compareBigInts(x, '===', left, right);
  if (left.kind === 'text' && right.kind === 'text') return areEqualTexts(x, left, right);
  if (left.kind === 'array' && right.kind === 'array') {
    const same = areSameArray(x, left, right);
    if (same) return same;
  } else if ([left, right].some(({ kind }) => kind === 'array')) {
    // A short literal of the kernel's own is no array in memory.
    if ([left, right].some((each) => each.kind === 'object' && !each.host)) return x.literal(false);
  }
  const isObject = (value: Value) => value.kind === 'object' || value.kind === 'record';
  const same = isObject(left) && isObject(right) && areIdentical(x, left, right);
  if (same) return same;
  const [first, second] = [toScalar(x, left), toScalar(x, right)];
  return first.boolean === second.boolean ? compute(x, '===', first, second) : x.literal(false);
}
