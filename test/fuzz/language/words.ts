/** Expressions that take all 32 bits, as hashes do, or more on their way to a cut. */
import { code, type Piece } from '../program.js';
import type { Context } from './context.js';
import { specialInput, wordInput } from './data.js';
import { bool, callOf, effectOn, placesOf } from './expressions.js';
import { divisor, int, real } from './numbers.js';
import { sized, WORD, type Num } from './sorts.js';

export const anyWord = (c: Context, depth: number): Num => word(c, c.dice.pick(['signed', 'unsigned']), depth);

/** Whole and below 2^53, so that a double holds it. */
export function product(c: Context, depth: number): Piece {
  const { dice } = c;
  const [great, small] = [() => anyWord(c, depth), () => int(c, depth)];
  return dice.choose(
    [2, () => code`(${great()} * ${dice.pick([3, 31, 65599, 1000003])})`],
    [1, () => code`(${great()} * ${small()})`],
    [1, () => code`(${small()} * ${dice.pick([1664525, 0x9e3779b1])} + ${great()})`],
    [2, () => code`(${great()} ${dice.pick(['+', '-'])} ${great()})`],
    [0.5, () => code`(${great()} + ${great()} - ${small()} * ${small()})`],
    [0.3, () => code`(-${great()})`],
  );
}

export function word(c: Context, sort: 'signed' | 'unsigned', depth: number): Num {
  const { dice } = c;
  const places = placesOf(c, sort);
  const cut = sort === 'signed' ? '| 0' : '>>> 0';
  const inner = Number(depth > 0);
  const same = () => word(c, sort, depth - 1);
  const bits = () =>
    dice.choose<Piece>(
      [4, () => anyWord(c, depth - 1)],
      [2, () => int(c, depth - 1)],
      [2, () => product(c, depth - 1)],
      [0.4, () => real(c, depth - 1)],
    );
  const count = () => (dice.chance(0.6) ? code`${dice.pick([1, 5, 13, 16, 31, 32, 35])}` : int(c, depth - 1));
  const signed = (piece: Piece): Piece => (sort === 'signed' ? piece : code`(${piece} >>> 0)`);
  const piece = dice.choose<Piece>(
    [places.length && 4, () => c.recent(places).text()],
    [2, () => wordInput(c, sort, depth - 1)],
    [3 * inner, () => signed(code`(${bits()} ${dice.pick(['^', '^', '&', '|'])} ${bits()})`)],
    [2 * inner, () => signed(code`(${bits()} ${dice.pick(['<<', '>>'])} ${count()})`)],
    [sort === 'unsigned' ? 2 * inner : 0, () => code`(${bits()} >>> ${count()})`],
    [1.5 * inner, () => signed(code`Math.imul(${bits()}, ${bits()})`)],
    [2 * inner, () => code`(${product(c, depth - 1)} ${cut})`],
    [0.5 * inner, () => signed(code`(~${bits()})`)],
    [0.7 * inner, () => code`((${anyWord(c, depth - 1)} / ${divisor(c, depth)}) ${cut})`],
    [
      0.7 * inner,
      () => code`Math.${dice.pick(['floor', 'trunc', 'ceil'])}(${same()} / ${dice.pick([2, 3, 1000, 65537])})`,
    ],
    [0.5 * inner, () => code`(${same()} % ${dice.pick([2147483647, 65521, 2 ** 31])})`],
    [0.7 * inner, () => code`Math.${dice.pick(['min', 'max'])}(${same()}, ${same()})`],
    [0.7 * inner, () => code`(${bool(c, depth - 1)} ? ${same()} : ${same()})`],
    [0.7 * inner, () => (dice.chance(0.5) ? effectOn : callOf)(c, sort, depth - 1) ?? code`7`],
    [c.scope.hasThis ? 0.3 * inner : 0, () => code`(${specialInput(c, depth - 1)} ${cut})`],
  );
  return sized(piece, WORD.bound);
}

/** An integer that outgrows 32 bits where the language does not promise to keep it. */
export function outgrowing(c: Context, depth: number): Piece {
  c.mayFault.add('overflow');
  return c.dice.choose(
    [2, () => product(c, depth)],
    [1, () => code`Math.abs(${product(c, depth)})`],
    [1, () => code`Math.max(${anyWord(c, depth)}, ${product(c, depth)})`],
    [1, () => code`(${bool(c, depth)} ? ${anyWord(c, depth)} : ${anyWord(c, depth)})`],
    [1, () => code`Math.floor(${product(c, depth)} / ${divisor(c, depth)})`],
  );
}
