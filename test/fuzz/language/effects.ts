/** Statements that reach memory outside the item, and never race. */
import { code, type Piece } from '../program.js';
import type { Context, Place } from './context.js';
import { doubleInput, shared, slot, slotFor, specialInput } from './data.js';
import { bool, someSort, value } from './expressions.js';
import { exactOrOverflow, keptExact } from './great.js';
import { index, int, real, reduce } from './numbers.js';
import { ASSIGNED, type Sort } from './sorts.js';
import { product, word } from './words.js';

export const TOLERANCES = { rough: 1e-5, close: 1e-13 };

export function output(c: Context, sort: Sort, result: Piece): Piece {
  return code`${slotFor(c, sort)} = ${sort === 'bool' ? code`${result} ? 1 : 0` : result};`;
}

export const outputOf = (c: Context, { sort, text }: Place): Piece => output(c, sort, text());

/** One well-conditioned step on exact operands, so a few float32 steps of error stay a few. */
function inexact(c: Context, operand: () => Piece): Piece {
  const { dice } = c;
  const positive = () => code`Math.abs(${operand()}) + 1`;
  return dice.choose(
    [3, () => code`Math.${dice.pick(['sin', 'cos', 'atan', 'tanh', 'cbrt', 'asinh'])}(${operand()})`],
    [2, () => code`Math.${dice.pick(['sqrt', 'log', 'log2', 'log10', 'log1p', 'acosh'])}(${positive()})`],
    [1, () => code`Math.${dice.pick(['exp', 'expm1', 'sinh', 'cosh'])}(${operand()} % 8)`],
    [1, () => code`Math.${dice.pick(['hypot', 'atan2'])}(${operand()}, ${positive()})`],
    [1, () => code`(${positive()}) ** (${operand()} % 3)`],
    [2, () => code`${operand()} / (${positive()})`],
    [1, () => code`${operand()} * ${dice.pick(['0.1', 'Math.PI'])}`],
  );
}

function atomic(c: Context): Piece {
  const { dice } = c;
  const [type, operation] = [
    dice.pick(['Int32', 'Uint32']),
    dice.pick(['add', 'sub', 'and', 'or', 'xor', 'Min', 'Max']),
  ];
  const at = index(c, 4, 1);
  if (dice.chance(0.25)) {
    const method = `atomic${dice.pick(['Add', 'Min', 'Max'])}`;
    return code`this.${method}(${shared(c, `${method}Floats`, 'Float32')}, ${at}, ${reduce(c, real(c, 1), { bound: 3, bits: 1 })});`;
  }
  const callee = operation[0] === 'M' ? `this.atomic${operation}` : `Atomics.${operation}`;
  return code`${callee}(${shared(c, `${operation}${type}`, type)}, ${at}, ${word(c, type === 'Int32' ? 'signed' : 'unsigned', 1)});`;
}

/** No other item touches the element, so the old value is certain. */
function ownAtomic(c: Context): Piece {
  const operation = c.dice.pick(['add', 'xor', 'exchange', 'compareExchange']);
  const array = c.declare('members', 'cells', () => code`cells = new Int32Array(${c.traits.items}).fill(2);`);
  const expected = operation === 'compareExchange' ? code`${int(c, 0)}, ` : '';
  return output(c, 'signed', code`Atomics.${operation}(this.${array}, id, ${expected}${word(c, 'signed', 1)})`);
}

/** Writes through one view, and reads through another of the same memory. */
function aliased(c: Context): Piece {
  const { items } = c.traits;
  const views = `whole = new Int32Array(${items + 1}); same = this.whole.subarray(1); bytes = new Uint8Array(this.whole.buffer, 5);`;
  c.declare('members', 'whole', () => code`${views}`);
  const view = () =>
    c.dice.pick(['this.whole[id + 1]', 'this.same[id]', 'this.bytes[4 * id]', 'this.bytes[4 * id + 2]']);
  return code`${view()} ${c.dice.pick(['=', '^='])} ${word(c, 'signed', 1)};\n${output(c, 'signed', code`${view()}`)}`;
}

/** Each item of a group gives a value, and takes another's. */
function exchange(c: Context, groupItems: number): Piece {
  const { dice } = c;
  const sort = dice.pick(['int', 'real']);
  const type = sort === 'int' ? dice.pick(['Int32', 'Int16']) : dice.pick(['Float32', 'Float32', 'Float64']);
  const isLocal = dice.chance(0.75);
  const name = `${isLocal ? 'tile' : 'spread'}${type}`;
  c.declare(
    'members',
    name,
    () =>
      code`${name} = ${isLocal ? `localArray(${type}Array, ${groupItems})` : `new ${type}Array(${c.traits.items})`};`,
  );
  const [base, barrier] = isLocal ? ['', 'this.localBarrier();'] : ['first + ', 'this.globalBarrier();'];
  const [given, from, taken] = [value(c, sort, 1), index(c, groupItems, 1), c.name('v')];
  c.scope.places.push({ sort, text: () => code`${taken}`, writable: true });
  return code`this.${name}[${base}lane] = ${given};\n${barrier}\nlet ${taken} = this.${name}[${base}(${from})];\n${barrier}`;
}

export function effect(c: Context): Piece {
  const { dice, traits } = c;
  const sort = someSort(c);
  const operand = () => reduce(c, dice.pick([int, real])(c, 1), ASSIGNED.real);
  return dice.choose(
    [4, () => output(c, sort, sort === 'int' || sort === 'real' ? { int, real }[sort](c, 3) : value(c, sort, 3))],
    [
      1,
      () =>
        code`${slot(c, dice.pick(['Uint8', 'Int16', 'Uint8Clamped', 'Int32']))} ${dice.pick(['+=', '-=', '^='])} ${int(c, 2)};`,
    ],
    [1, () => code`${slot(c, dice.pick(['Float32', 'Float64', 'Int32', 'Uint8']))} = ${product(c, 1)};`],
    [1, () => code`${slot(c, 'Float32', 'rough')} = ${inexact(c, operand)};`],
    [0.4, () => code`${slot(c, 'Float64', 'close')} = ${inexact(c, () => doubleInput(c, 0))};`],
    [
      0.4,
      () =>
        code`${slot(c, dice.pick(['Float32', 'Int32', 'Uint8Clamped']))} = ${bool(c, 0)} ? ${specialInput(c, 1)} : ${operand()};`,
    ],
    [1, () => atomic(c)],
    [2, () => keptExact(c)],
    [traits.reckless ? 5 : 0, () => exactOrOverflow(c)],
    [0.7, () => ownAtomic(c)],
    [0.5, () => aliased(c)],
    [traits.groupItems && c.scope.together ? 14 : 0, () => exchange(c, traits.groupItems!)],
  );
}
