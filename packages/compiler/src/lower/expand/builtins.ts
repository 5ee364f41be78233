/** `Math`, `Number`, `Atomics`, the methods of `Kernel`, and the private intrinsics. */
import { DIMENSIONS } from '../../ir/ids.js';
import type { IntrinsicName } from '../../ir/intrinsics.js';
import type { AtomicOperation, BuiltinName, Dimension } from '../../ir/nodes.js';
import { isFloat } from '../../ir/types.js';
import { callBigIntBuiltin, callOnArray, callOnBigInts, halfBits, halfFromBits, newBuffer } from '../features.js';
import { isLiteral, type Cell, type FlatArray, type FlatOp } from '../flat.js';
import { elementCell, fromEachOption, locate, storeAt } from './arrays/array-access.js';
import type { Expansion } from './expansion.js';
import { compute, toNumber, unwrap } from './scalars.js';
import { meetScalar } from './slots.js';
import { isBigInt, scalar, UNDEFINED, type Key, type Value } from './values.js';

const IDS: Readonly<Record<string, BuiltinName>> = {
  getGlobalId: 'globalId',
  getGlobalSize: 'globalSize',
  getLocalId: 'localId',
  getLocalSize: 'localSize',
  getGroupId: 'groupId',
  getNumGroups: 'numGroups',
  getPassId: 'passId',
};

const KERNEL_ATOMICS: Readonly<Record<string, AtomicOperation>> = {
  atomicAdd: 'add',
  atomicMin: 'min',
  atomicMax: 'max',
};
const EMPTY_RESULTS: Readonly<Record<string, number>> = { min: Infinity, max: -Infinity, hypot: 0 };

function numbers(x: Expansion, args: readonly Value[], count: number): Cell[] {
  return Array.from({ length: count }, (_, i) => toNumber(x, args[i] ?? UNDEFINED));
}

function id(x: Expansion, name: BuiltinName, given: Value = UNDEFINED): Value {
  const along = (dimension: Dimension): Cell => x.define('builtin', [], { builtin: [name, dimension] });
  const dimension = given.kind === 'undefined' ? x.literal(0) : toNumber(x, given);
  if (isLiteral(dimension)) {
    const known = DIMENSIONS.find((each) => each === dimension.value);
    return known === undefined ? x.refuse('bad-argument', 'A dimension is 0, 1 or 2.') : scalar(along(known));
  }
  const checked = x.define('index', [dimension, x.literal(3)], { arrayName: 'the dimensions' });
  return scalar(
    meetScalar(x, false, (give) => {
      for (const each of DIMENSIONS) x.branch(compute(x, '===', checked, x.literal(each)), () => give(along(each)));
    }),
  );
}

function math(x: Expansion, name: string, args: readonly Value[]): Cell {
  if (name === 'random') return x.define('random', [], { annotation: x.source.drawsFloats ? 'f32' : undefined });
  if (name === 'f16round') return halfFromBits(x, halfBits(x, numbers(x, args, 1)[0]));
  if (name in EMPTY_RESULTS) {
    const cells = numbers(x, args, args.length);
    if (cells.length === 0) return x.literal(EMPTY_RESULTS[name]);
    if (cells.length === 1 && name === 'hypot') return compute(x, 'abs', cells[0]);
    return cells.reduce((result, next) => compute(x, name as FlatOp, result, next));
  }
  const count = name === 'pow' || name === 'atan2' || name === 'imul' ? 2 : 1;
  return compute(x, name === 'pow' ? '**' : (name as FlatOp), ...numbers(x, args, count));
}

function numberTest(x: Expansion, name: string, args: readonly Value[]): Cell {
  const [value] = numbers(x, args, 1);
  if (name !== 'isSafeInteger') return compute(x, name as FlatOp, value);
  const small = compute(x, '<', compute(x, 'abs', value), x.literal(2 ** 53));
  return compute(x, 'and', compute(x, 'isInteger', value), small);
}

/** A list's kind follows from what is stored in it, so a store that never runs says what an atomic leaves there. */
function noteStored(x: Expansion, array: FlatArray, index: Cell, value: Cell): void {
  const never = x.define('<', [x.literal(1), x.literal(0)], { boolean: true });
  x.branch(never, () => storeAt(x, array, index, value));
}

function atomic(
  x: Expansion,
  op: AtomicOperation,
  floats: boolean,
  [target = UNDEFINED, ...rest]: readonly Value[],
): Value {
  const value = unwrap(x, target);
  if (value.kind === 'nothing') return value;
  const suits = ({ space, elements }: FlatArray): boolean =>
    (space === 'global' || space === 'group') &&
    (floats || (elements.length > 0 && !elements.some((each) => isFloat(each) || each === 'u8c')));
  if (value.kind === 'array' && value.options.some(({ isHalf }) => isHalf))
    return x.refuse('bad-argument', 'A Float16Array has no atomics. Pass a Float32Array.');
  if (value.kind !== 'array' || !value.options.every(suits)) {
    return x.refuse(
      'bad-argument',
      `This atomic needs an array of ${floats ? 'numbers' : 'integers'} that the items share.`,
    );
  }
  const [index, ...operands] = numbers(x, rest, op === 'load' ? 1 : op === 'compareExchange' ? 3 : 2);
  const old = fromEachOption(x, value, (array) => {
    const place = locate(x, value, array, index);
    const cell = elementCell(x, array);
    x.stored.set(array, ++x.storeCount);
    x.emit({ kind: 'atomic', op, cell, array, index: place, operands });
    if (array.elements.length === 0)
      noteStored(x, array, place, compute(x, op === 'add' ? '+' : (op as FlatOp), cell, operands[0]));
    return cell;
  });
  return scalar(op === 'store' ? operands[0] : old);
}

export function callBuiltin(x: Expansion, key: Key, fullName: string, args: readonly Value[]): Value {
  const [owner, name] = fullName.split('.');
  switch (owner) {
    case 'Math':
      return scalar(math(x, name, args));
    case 'BigInt':
      return callBigIntBuiltin(x, name, args);
    case 'ArrayBuffer':
      return newBuffer(x, key, args[0]);
    case 'Number':
      if (name === 'of')
        return isBigInt(args[0]) ? callOnBigInts(x, 'toNumber', args[0]) : scalar(toNumber(x, args[0]));
      return scalar(numberTest(x, name, args));
    case 'Array':
      return callOnArray(x, key, name, args);
    case 'Atomics':
      return atomic(x, name as AtomicOperation, false, args);
    case 'intrinsic':
      return scalar(x.define('intrinsic', numbers(x, args, args.length), { intrinsic: name as IntrinsicName }));
    case 'localBarrier':
    case 'globalBarrier':
      x.emit({ kind: 'barrier', scope: owner === 'localBarrier' ? 'local' : 'global' });
      return UNDEFINED;
    default:
      return owner in IDS ? id(x, IDS[owner], args[0]) : atomic(x, KERNEL_ATOMICS[owner], true, args);
  }
}
