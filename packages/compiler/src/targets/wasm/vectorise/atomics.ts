/** Atomics. Items that reach one cell combine first, and memory that one thread has to itself takes no locks. */
import { copyElement, INPUT, inputSlot } from '../../../../../format/src/contracts/frame.js';
import { mergeOf } from '../../../analysis/atomic-reductions.js';
import { identityOf, isBitwise, isCombining, type Combining } from '../../../ir/atomics.js';
import type { AtomicOperation, ElementType, IrArray } from '../../../ir/nodes.js';
import { ELEMENT_BYTES, isFloat, isWord, valueType } from '../../../ir/types.js';
import type { Code } from '../encode/binary.js';
import { access, i32, ins } from '../encode/instructions.js';
import { isUniform, UNIFORM } from '../layout/shapes.js';
import { addWithCarry, reserveCarries } from './carries.js';
import { loadScalar, storeScalar } from './elements.js';
import { constantValue, only, scalar, scalarType, type Gang, type Value } from './gang.js';
import type { Memory, Reach } from './memory.js';
import type { Arithmetic } from './operations.js';
import { combineLanes } from './shuffles.js';

export interface Atomic {
  readonly op: AtomicOperation;
  readonly reach: Reach;
  readonly operands: readonly Value[];
  readonly needsResult: boolean;
  /** Whether no other thread touches the memory, or `true` if that is certain. */
  readonly exclusive: Code | true;
}

const LOCKED: Partial<Record<AtomicOperation, string>> = {
  add: 'add',
  sub: 'sub',
  and: 'and',
  or: 'or',
  xor: 'xor',
  exchange: 'xchg',
  compareExchange: 'cmpxchg',
};

export class AtomicWriter {
  readonly #gang: Gang;
  readonly #math: Arithmetic;

  constructor(readonly memory: Memory) {
    this.#math = memory.math;
    this.#gang = memory.math.gang;
  }

  /**
   * For an atomic whose old values are not needed. It goes to the thread's own copy of the array if the call made one, and
   * that copy's elements may be wider. Given `carriedIndex`, a float32 total that has no copy carries its rounding errors.
   */
  performBlind(
    array: IrArray,
    atomic: Omit<Atomic, 'reach' | 'needsResult'>,
    reach: (element: ElementType) => Reach,
    carriedIndex?: () => Value,
  ): void {
    const { element, space, input } = array;
    const { op } = atomic;
    const on = (type: ElementType): Atomic => ({ ...atomic, reach: reach(type), needsResult: false });
    const plain = on(element);
    const copy = space === 'global' && isCombining(op) ? copyElement(element, mergeOf(op)) : element;
    if (copy === element) return void this.perform(plain);
    // Lanes that add to one element are summed in their own type, before they are widened.
    const isShared = element === 'f32' && op === 'add' && isUniform(plain.reach.address.shape);
    const total = isShared ? this.#combined(plain, op) : undefined;
    const update = (own: Atomic): void => {
      const operand = this.#math.convert(total ?? own.operands[0], valueType(own.reach.element));
      if (total) this.#updateOnce(own, operand);
      else this.perform({ ...own, operands: [operand] });
    };
    this.#gang.fn.when(
      this.#gang.slot(inputSlot(input!, INPUT.separate)),
      () => update({ ...on(copy), exclusive: true }),
      () => (carriedIndex ? this.#addCarrying(plain, carriedIndex(), total) : update(plain)),
    );
  }

  /** `total` is the sum of the operands, if all items add to one element. */
  #addCarrying({ operands, reach, exclusive }: Atomic, index: Value, total: Value | undefined): void {
    const gang = this.#gang;
    const table = reserveCarries(gang);
    const [address, mask] = total ? [this.memory.rowAddresses(reach)] : [reach.address, reach.mask];
    this.#eitherWay(exclusive, (locked) => {
      for (const [row, lane] of total ? [[0, 0]] : gang.items()) {
        const own = (value: Value): Code => gang.lane(value, row, lane);
        const add = (amount: Code): Code =>
          only(this.#update('add', 'f32', own(address), [scalar('f32', amount)], locked));
        const update = (): void => addWithCarry(gang, table, own(index), own(total ?? operands[0]), add);
        gang.fn.scoped(() => (mask ? gang.fn.when(own(mask), update) : update()));
      }
    });
  }

  /** Gives the old values, if they are needed. */
  perform(atomic: Atomic): Value | undefined {
    const { op, reach, needsResult, exclusive } = atomic;
    const gang = this.#gang;
    const type = valueType(reach.element);
    if (gang.lanes > 1 && isUniform(reach.address.shape) && isCombining(op) && !(isFloat(type) && isBitwise(op))) {
      if (!needsResult) return void this.#updateOnce(atomic, this.#combined(atomic, op));
      if (op === 'add' && (reach.element === 'i32' || reach.element === 'u32')) return this.#reserve(atomic);
    }
    const isRow = reach.address.shape.stride === ELEMENT_BYTES[reach.element] && gang.gangShape.rows === 1;
    const isWhole = isRow && op === 'add' && isFloat(type) && !needsResult;
    const addresses = this.memory.safeAddresses(reach);
    const result = needsResult ? gang.copy(constantValue(type, 0), gang.own) : undefined;
    this.#eitherWay(exclusive, (locked) => {
      if (isWhole && !locked)
        return this.memory.store(reach, this.#math.op(op, this.memory.load(reach), atomic.operands[0]));
      // Without a lock, it is cheaper for an item that is left out to update the sink than to branch.
      const mask = locked ? reach.mask : undefined;
      for (const [row, lane] of gang.items()) {
        const update = (): void => {
          const operands = atomic.operands.map((operand) => scalar(type, gang.lane(operand, row, lane)));
          const old = this.#update(op, reach.element, gang.lane(addresses, row, lane), operands, locked);
          if (result) gang.setLane(result, row, lane, only(old));
        };
        gang.fn.scoped(() => (mask ? gang.fn.when(gang.lane(mask, row, lane), update) : update()));
      }
    });
    return result;
  }

  #eitherWay(exclusive: Code | true, write: (locked: boolean) => void): void {
    if (exclusive === true) return write(false);
    this.#gang.fn.when(
      exclusive,
      () => write(false),
      () => write(true),
    );
  }

  /** One update for the whole gang. */
  #updateOnce({ op, reach, exclusive }: Atomic, operand: Value): Value {
    const gang = this.#gang;
    const old = gang.place(operand.type, UNIFORM);
    const address = only(this.memory.rowAddresses(reach));
    this.#eitherWay(exclusive, (locked) =>
      gang.write(old, this.#update(op, reach.element, address, [operand], locked)),
    );
    return old;
  }

  /** Each item's operand, or one that changes nothing for an item that is left out. */
  #contributions({ reach, operands: [operand] }: Atomic, op: Combining): Value {
    const neutral = identityOf(op, operand.type);
    const lanes = reach.mask ? this.#math.op('select', reach.mask, operand, neutral) : operand;
    return this.#gang.widen(lanes, this.#gang.own);
  }

  #combined(atomic: Atomic, op: Combining): Value {
    return combineLanes(this.#gang, mergeOf(op), this.#contributions(atomic, op));
  }

  /** Items that take slots from one counter get theirs from a single addition. */
  #reserve(atomic: Atomic): Value {
    const gang = this.#gang;
    const amounts = this.#contributions(atomic, 'add');
    const before = [i32(0)];
    for (const [i, [row, lane]] of gang.items().entries()) {
      before.push(gang.fn.hold('i32', ins('i32.add', before[i], gang.lane(amounts, row, lane))).get);
    }
    const first = this.#updateOnce(atomic, scalar(amounts.type, before[before.length - 1]));
    const offsets = gang.fromLanes(amounts.type, gang.own, (row, lane) => before[row * gang.lanes + lane]);
    return this.#math.op('add', offsets, first);
  }

  #newValue(op: AtomicOperation, element: ElementType, old: Value, [operand, replacement]: readonly Value[]): Value {
    const math = this.#math;
    if (op === 'compareExchange') return math.op('select', math.op('eq', old, operand), replacement, old);
    if (!isCombining(op)) return operand;
    if (isFloat(element) && isBitwise(op)) {
      const [a, b] = [old, operand].map((value) => math.convert(math.convert(value, 'i64'), 'i32'));
      return math.convert(math.op(op, a, b), old.type);
    }
    const value = math.op(op, old, operand);
    return element === 'u8c' ? math.op('min', math.op('max', value, 0), 255) : value;
  }

  /** Updates one element, and gives its old value. */
  #update(op: AtomicOperation, element: ElementType, at: Code, operands: readonly Value[], locked: boolean): Value {
    const { fn } = this.#gang;
    const type = valueType(element);
    const address = fn.hold('i32', at).get;
    const hold = (code: Code): Value => scalar(type, fn.hold(scalarType(type), code).get);
    if (!locked) {
      const old = hold(loadScalar(element, address));
      if (op !== 'load') fn.emit(storeScalar(element, address, only(this.#newValue(op, element, old, operands))));
      return old;
    }
    const { load, change, toValue } = lockedForms(element);
    if (op === 'load') return hold(toValue(access(load, address, 0)));
    if (!isWord(type) || element === 'u8c' || op === 'min' || op === 'max')
      return this.#retry(op, element, address, operands);
    return hold(toValue(access(change(LOCKED[op] ?? 'xchg'), address, 0, operands.map(only))));
  }

  /** Compare and exchange until no other thread came between. An update that changes nothing only reads. */
  #retry(op: AtomicOperation, element: ElementType, address: Code, operands: readonly Value[]): Value {
    const gang = this.#gang;
    const { fn } = gang;
    const { word, load, change, toValue, toBits } = lockedForms(element);
    const seen = fn.hold(word, access(load, address, 0));
    const old = gang.place(valueType(element), UNIFORM);
    fn.block((end) => {
      fn.loop((start) => {
        const expected = fn.hold(word, seen.get).get;
        gang.write(old, scalar(old.type, toValue(expected)));
        const next = fn.hold(word, toBits(only(this.#newValue(op, element, old, operands)))).get;
        fn.branch(end, ins(`${word}.eq`, next, expected));
        fn.set(seen, access(change('cmpxchg'), address, 0, expected, next));
        fn.branch(start, ins(`${word}.ne`, seen.get, expected));
      });
    });
    return old;
  }
}

/** The atomic instructions for an element's width, which work on its bits, without a sign. */
function lockedForms(element: ElementType) {
  const bits = 8 * ELEMENT_BYTES[element];
  const word = bits === 64 ? 'i64' : 'i32';
  const [width, sign] = bits < 32 ? [bits, '_u'] : ['', ''];
  const extended = (code: Code): Code => ins('i32.shr_s', ins('i32.shl', code, i32(32 - bits)), i32(32 - bits));
  return {
    word,
    load: `${word}.atomic.load${width}${sign}`,
    change: (name: string): string => `${word}.atomic.rmw${width}.${name}${sign}`,
    toValue: (code: Code): Code =>
      isFloat(element)
        ? ins(`${element}.reinterpret_${word}`, code)
        : element === 'i8' || element === 'i16'
          ? extended(code)
          : code,
    toBits: (code: Code): Code => (isFloat(element) ? ins(`${word}.reinterpret_${element}`, code) : code),
  } as const;
}
