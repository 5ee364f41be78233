/** How a float is added, exactly, into integer words that each stand for a power of two. */
import { uint } from '../../ir/bits.js';
import { assign, convert, declare, int, named, op, plus, read, typedOp, variable, when } from '../../ir/build.js';
import type { Block, Expr, Stmt } from '../../ir/nodes.js';

/** Adds an `i32` to one of a bin's words, and gives whether that overflowed. */
export type AddToWord = (word: Expr, amount: Expr, into: Stmt[]) => Expr;

export interface Digits {
  /** The most words for a bin. More only widen the range of sizes. */
  readonly mostWords: number;
  /** The power of two that a word counts, of so many. */
  exponentOf(word: number, count: number): number;
  /** Adds what the words can hold, if `isAllowed`, and runs `asFloat` on anything else but zero. */
  add(amount: Expr, count: number, isAllowed: Expr, addToWord: AddToWord, asFloat: (rest: Expr) => Stmt): Block;
}

const SIGN = uint(2 ** 31);
const MAGNITUDE = uint(2 ** 31 - 1);

/** Where a float's last digit falls among words that lie `step` binades apart. `size` counts from the lowest word's. */
function placeOf(size: Expr, step: number, into: Stmt[]): { word: Expr; shift: Expr } {
  const word = named('word', op('div', size, uint(step)), into);
  return { word: convert(word, 'i32'), shift: named('shift', op('sub', size, op('mul', word, uint(step))), into) };
}

function signed(digits: Expr, bits: Expr, into: Stmt[]): Expr {
  const whole = named('', convert(digits, 'i32'), into);
  return op('select', op('ge', bits, SIGN), op('neg', whole), whole);
}

/** An amount then has at most 29 bits, and overflows its word in at most one addition of eight. */
const FLOAT_STEP = 6;

/** One word takes a whole float32. Eight hold sizes from 2^-33 to 2^15, and 24 from 2^-93 to 2^51. */
export const FLOAT_DIGITS: Digits = {
  mostWords: 24,
  // Amounts just below 1 lie low in their word, where they seldom make it overflow.
  exponentOf: (word, count) => FLOAT_STEP * (word - Math.ceil(0.6 * count)) - 26,
  add(amount, count, isAllowed, addToWord, asFloat) {
    const [head, inWord]: Stmt[][] = [[], []];
    const bits = named('bits', typedOp('bitcast', 'u32', amount), head);
    const field = named('field', op('and', op('shr', bits, uint(23)), uint(255)), head);
    const size = named('size', op('sub', field, uint(this.exponentOf(0, count) + 150)), head);
    const { word, shift } = placeOf(size, FLOAT_STEP, inWord);
    const significand = op('or', op('and', bits, uint(2 ** 23 - 1)), uint(2 ** 23));
    const overflows = addToWord(word, signed(op('shl', significand, shift), bits, inWord), inWord);
    // 2^32 of the word's units, with the amount's sign.
    const carry = op(
      'or',
      op('and', bits, SIGN),
      op('shl', op('add', op('sub', field, shift), uint(32 - 23)), uint(23)),
    );
    const rest = variable('rest', 'u32', true);
    inWord.push(assign(rest, op('select', overflows, carry, uint(0))));
    return [
      ...head,
      declare(rest, bits),
      when(op('and', op('lt', size, uint(FLOAT_STEP * count)), isAllowed), inWord),
      when(op('ne', op('and', read(rest), MAGNITUDE), uint(0)), [asFloat(typedOp('bitcast', 'f32', read(rest)))]),
    ];
  },
};

/** Three such digits hold a double's 53 bits wherever they start. */
const DOUBLE_STEP = 27;
/** Above the word of a double's last digit are its other two, and two that take only carries and so never overflow. */
const WORDS_ABOVE = 4;

/** Eight words hold sizes from 2^-62 to 2^46, and twelve from 2^-116 to 2^100. */
export const DOUBLE_DIGITS: Digits = {
  mostWords: 12,
  exponentOf: (word, count) => DOUBLE_STEP * (word - ((count - WORDS_ABOVE) >> 1)) - 60,
  add(amount, count, isAllowed, addToWord, asFloat) {
    const [head, inWords]: Stmt[][] = [[], []];
    const [high, low] = (['highWord', 'lowWord'] as const).map((half) => named(half, op(half, amount), head));
    const field = op('and', op('shr', high, uint(20)), uint(2047));
    const size = named('size', op('sub', field, uint(this.exponentOf(0, count) + 1075)), head);
    const { word, shift } = placeOf(size, DOUBLE_STEP, inWords);
    const top = named('', op('or', op('and', high, uint(2 ** 20 - 1)), uint(2 ** 20)), inWords);
    const used = named('', op('sub', uint(DOUBLE_STEP), shift), inWords);
    const middle = named('', op('or', op('shr', low, used), op('shl', top, op('sub', uint(32), used))), inWords);
    const mask = uint(2 ** DOUBLE_STEP - 1);
    const digits = [
      op('and', op('shl', low, shift), mask),
      op('and', middle, mask),
      op('or', op('shr', middle, uint(DOUBLE_STEP)), op('shl', op('shr', top, used), uint(32 - DOUBLE_STEP))),
    ];

    const [carry, at] = [variable('carry', 'i32', true), variable('word', 'i32', true)];
    const addDigit = (digit: Expr, into: Stmt[]): void => {
      const adding: Stmt[] = [];
      const sum = variable('digit', 'i32');
      into.push(declare(sum, plus(digit, read(carry))));
      const unit = 2 ** (32 - DOUBLE_STEP);
      const carried = op('select', op('lt', read(sum), int(0)), int(-unit), int(unit));
      adding.push(assign(carry, op('select', addToWord(read(at), read(sum), adding), carried, int(0))));
      into.push(when(op('ne', read(sum), int(0)), adding, [assign(carry, int(0))]), assign(at, plus(read(at), int(1))));
    };
    inWords.push(declare(carry, int(0)), declare(at, word));
    for (const digit of digits) addDigit(signed(digit, high, inWords), inWords);
    const carrying: Stmt[] = [];
    addDigit(int(0), carrying);
    const goesOn = op('and', op('ne', read(carry), int(0)), op('lt', read(at), int(count)));
    inWords.push({ kind: 'loop', label: { name: 'carry' }, condition: goesOn, body: carrying, update: [] });

    const fits = op('and', op('lt', size, uint(DOUBLE_STEP * (count - WORDS_ABOVE))), isAllowed);
    const isSomething = op('ne', op('or', op('and', high, MAGNITUDE), low), uint(0));
    return [...head, when(fits, inWords, [when(isSomething, [asFloat(amount)])])];
  },
};
