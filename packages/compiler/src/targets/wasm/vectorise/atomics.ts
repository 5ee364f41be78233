/** Atomics. Items that reach one cell combine first, and memory that one thread has to itself takes no locks. */
import type { AtomicOperation, Type } from '../../../ir/nodes.js';
import { valueType } from '../../../ir/types.js';
import type { Code } from '../encode/binary.js';
import { access, i32, ins, onLane, pickWords } from '../encode/instructions.js';
import { identityOf, isCombining, mergeOf, type CombiningOperation } from '../layout/reductions.js';
import { isUniform, UNIFORM } from '../layout/shapes.js';
import { bitcast } from './conversions.js';
import { loadScalar, storeScalar } from './elements.js';
import { constantValue, only, scalar, scalarType, type Gang, type Value } from './gang.js';
import type { Memory, Reach } from './memory.js';
import type { Arithmetic } from './operations.js';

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

  /** Gives the old values, if they are needed. */
  perform(atomic: Atomic): Value | undefined {
    const { op, reach, needsResult, exclusive } = atomic;
    const gang = this.#gang;
    const type = valueType(reach.element);
    if (gang.lanes > 1 && isUniform(reach.address.shape) && isCombining(op)) {
      if (!needsResult) return this.#reduce(atomic, op);
      if (op === 'add' && type !== 'f32') return this.#reserve(atomic);
    }
    const addresses = this.memory.safeAddresses(reach);
    const result = needsResult ? gang.copy(constantValue(type, 0), gang.own) : undefined;
    this.#eitherWay(exclusive, (locked) => {
      // Without a lock, it is cheaper for an item that is left out to update the sink than to branch.
      const mask = locked ? reach.mask : undefined;
      for (const [row, lane] of gang.items()) {
        const update = (): void => {
          const operands = atomic.operands.map((operand) => scalar(type, gang.lane(operand, row, lane)));
          const old = this.#update(op, type, gang.lane(addresses, row, lane), operands, locked);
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
    this.#eitherWay(exclusive, (locked) => gang.write(old, this.#update(op, old.type, address, [operand], locked)));
    return old;
  }

  /** Each item's operand, or one that changes nothing for an item that is left out. */
  #contributions({ reach, operands: [operand] }: Atomic, op: CombiningOperation): Value {
    const neutral = identityOf(op, operand.type);
    const lanes = reach.mask ? this.#math.op('select', reach.mask, operand, neutral) : operand;
    return this.#gang.widen(lanes, this.#gang.own);
  }

  #reduce(atomic: Atomic, op: CombiningOperation): undefined {
    const { type, cells } = this.#contributions(atomic, op);
    const combine = this.#onPacks(mergeOf(op), type);
    const total = (packs: readonly Code[]): Code => {
      const half = packs.length >> 1;
      return half === 0 ? packs[0] : combine(total(packs.slice(0, half)), total(packs.slice(half)));
    };
    const four = total(cells);
    const two = combine(four, pickWords(four, four, [2, 3, 2, 3]));
    const one = combine(two, pickWords(two, two, [1, 1, 1, 1]));
    this.#updateOnce(atomic, scalar(type, onLane(ins(`${scalarType(type)}x4.extract_lane`, one), 0)));
  }

  #onPacks(op: CombiningOperation, type: Type): (a: Code, b: Code) => Code {
    const ordered = type !== 'f32' && (op === 'min' || op === 'max');
    const bitwise = op === 'and' || op === 'or' || op === 'xor';
    const name = bitwise ? `v128.${op}` : `${scalarType(type)}x4.${op}${ordered ? (type === 'u32' ? '_u' : '_s') : ''}`;
    return (a, b) => this.#gang.fn.hold('v128', ins(name, a, b)).get;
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

  #newValue(op: AtomicOperation, old: Value, [operand, replacement]: readonly Value[]): Value {
    if (op === 'compareExchange') return this.#math.op('select', this.#math.op('eq', old, operand), replacement, old);
    return isCombining(op) ? this.#math.op(op, old, operand) : operand;
  }

  /** Updates one element, and gives its old value. */
  #update(op: AtomicOperation, type: Type, at: Code, operands: readonly Value[], locked: boolean): Value {
    const { fn } = this.#gang;
    const address = fn.hold('i32', at).get;
    const hold = (code: Code): Value => scalar(type, fn.hold(scalarType(type), code).get);
    if (!locked) {
      const element = type === 'f32' ? 'f32' : 'i32';
      const old = hold(loadScalar(element, address));
      if (op !== 'load') fn.emit(storeScalar(element, address, only(this.#newValue(op, old, operands))));
      return old;
    }
    if (type === 'f32' || op === 'min' || op === 'max') return this.#retry(op, type, address, operands);
    if (op === 'load') return hold(access('i32.atomic.load', address, 0));
    return hold(access(`i32.atomic.rmw.${LOCKED[op] ?? 'xchg'}`, address, 0, operands.map(only)));
  }

  /** Compare and exchange until no other thread came between. An update that changes nothing only reads. */
  #retry(op: AtomicOperation, type: Type, address: Code, operands: readonly Value[]): Value {
    const gang = this.#gang;
    const { fn } = gang;
    const view = (value: Value, as: Type): Value => (type === 'f32' ? bitcast(gang, value, as) : value);
    const seen = fn.hold('i32', access('i32.atomic.load', address, 0));
    const old = gang.place(type, UNIFORM);
    fn.block((end) => {
      fn.loop((start) => {
        const expected = fn.hold('i32', seen.get).get;
        gang.write(old, view(scalar(type === 'f32' ? 'u32' : type, expected), type));
        const next = op === 'load' ? expected : only(view(this.#newValue(op, old, operands), 'u32'));
        fn.branch(end, ins('i32.eq', next, expected));
        fn.set(seen, access('i32.atomic.rmw.cmpxchg', address, 0, expected, next));
        fn.branch(start, ins('i32.ne', seen.get, expected));
      });
    });
    return old;
  }
}
