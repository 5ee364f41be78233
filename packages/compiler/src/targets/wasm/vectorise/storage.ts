/** Where each array lies in memory. */
import { alignUp, INPUT, inputSlot, SLOT } from '../../../../../format/src/contracts/frame.js';
import { wordsOf } from '../../../ir/words.js';
import { isComputedArray } from '../../../ir/computed.js';
import type { IrArray } from '../../../ir/nodes.js';
import { ELEMENT_BYTES } from '../../../ir/types.js';
import type { Code } from '../encode/binary.js';
import { access, i32, ins, NO_BITS } from '../encode/instructions.js';
import { sequence, type Gang } from './gang.js';

export interface Location {
  /** The address of element 0. */
  readonly base: Code;
  /** The first element that is in memory, and how many are. */
  readonly first: Code;
  readonly count: Code;
  /** Above 1, each item has a copy, and the copies of an element lie side by side. */
  readonly copies: number;
}

/** `memory.fill` leaves the compiled code, which costs more than a small array's stores. */
const BYTES_PER_ROUND = 256;

export class Storage {
  readonly #scratch = new Map<IrArray, { offset: number; copies: number }>();

  /** `isOddPass` says which of an input's two addresses holds. */
  constructor(
    readonly lengthOf: (array: IrArray) => number,
    readonly isOddPass?: Code,
  ) {}

  /** Gives a private or group array its place in the scratch space. With `isOwn`, each item has a copy. */
  allocate(gang: Gang, array: IrArray, isOwn = false): void {
    const copies = isOwn ? gang.lanes * gang.gangShape.rows : 1;
    const bytes = alignUp(this.lengthOf(array) * copies * ELEMENT_BYTES[array.element], 16);
    const offset = gang.module.reserve(bytes);
    this.#scratch.set(array, { offset, copies });
    if (!array.scratch) clear(gang, offset, bytes);
  }

  lengthCode(gang: Gang, array: IrArray): Code {
    return array.space === 'global' ? gang.slot(inputSlot(array.input!, INPUT.value)) : i32(this.lengthOf(array));
  }

  /** Whether no other thread touches an array, or `true` if that is certain. */
  isExclusive(gang: Gang, { space, input }: IrArray): Code | true {
    return space !== 'global' || ins('i32.or', gang.slot(SLOT.alone), gang.slot(inputSlot(input!, INPUT.separate)));
  }

  locate(gang: Gang, array: IrArray): Location {
    const [first, count] =
      array.space === 'global'
        ? [INPUT.firstPresent, INPUT.present].map((field) => gang.slot(inputSlot(array.input!, field)))
        : [i32(0), i32(this.lengthOf(array))];
    return { base: this.#base(gang, array), first, count, copies: this.#scratch.get(array)?.copies ?? 1 };
  }

  #base(gang: Gang, array: IrArray): Code {
    if (array.space === 'global') {
      const [even, odd] = [INPUT.address, INPUT.oddAddress].map((field) => gang.slot(inputSlot(array.input!, field)));
      const origin = ins('select', gang.frame, i32(0), gang.slot(inputSlot(array.input!, INPUT.separate)));
      return gang.fn.hoist(
        `base ${array.input}`,
        'i32',
        ins('i32.add', origin, ins('select', odd, even, this.isOddPass!)),
      );
    }
    if (array.space !== 'constant') return ins('i32.add', gang.scratch, i32(this.#scratch.get(array)!.offset));
    const offset = isComputedArray(array)
      ? gang.module.computedConstant(array.computation)
      : gang.module.constant(array, () => wordsOf(array.values!, array.element));
    return ins('i32.add', gang.frame, i32(offset));
  }
}

function clear({ fn, scratch }: Gang, offset: number, bytes: number): void {
  const zeros = (address: Code, count: number): Code =>
    sequence(count / 16).map((i) => access('v128.store', address, offset + i * 16, NO_BITS));
  const rest = bytes % BYTES_PER_ROUND;
  fn.emit(zeros(scratch, rest));
  if (rest === bytes) return;
  const done = fn.hold('i32', i32(rest));
  fn.loop((start) => {
    fn.emit(zeros(ins('i32.add', scratch, done.get), BYTES_PER_ROUND));
    fn.set(done, ins('i32.add', done.get, i32(BYTES_PER_ROUND)));
    fn.branch(start, ins('i32.lt_u', done.get, i32(bytes)));
  });
}
