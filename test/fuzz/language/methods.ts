/** The methods of arrays, optional values and small classes. */
import { code, type Piece } from '../program.js';
import type { Context, Row } from './context.js';
import { optionalInput } from './data.js';
import { bool, value } from './expressions.js';
import { index, int } from './numbers.js';
import { ASSIGNED, HELD, sized, type Num } from './sorts.js';

const PAIR = `class Pair {
constructor(public first: number, public second = 2) {}
get greater() { return Math.max(this.first, this.second); }
swapped() { return new Pair(this.second, this.first); }
clear() { this.second = 0; return this; }
}`;

/** An arrow function of an element. */
function callback(c: Context, { sort }: Row, write: () => Piece): Piece {
  const name = c.name('e');
  return c.within({ repeats: Infinity }, () => {
    c.scope.places.push({ sort, text: () => code`${name}` });
    return code`(${name}) => ${write()}`;
  });
}

export function rowTest(c: Context, depth: number): Piece {
  const row = c.dice.pick(c.scope.rows);
  if (c.dice.chance(0.3)) return code`${row.name}.includes(${value(c, row.sort, depth)})`;
  return code`${row.name}.${c.dice.pick(['some', 'every'])}(${callback(c, row, () => bool(c, depth))})`;
}

export function methodValue(c: Context, sort: 'int' | 'real', depth: number): Num {
  const { dice } = c;
  const rows = c.scope.rows.filter((row) => row.sort === sort);
  const row = dice.pick(rows);
  const sub = () => value(c, sort, depth);
  const test = () => callback(c, row, () => bool(c, depth));
  const pair = () =>
    code`new ${c.declare('outer', 'Pair', () => code`${PAIR}`)}(${sub()}${dice.chance(0.7) ? code`, ${sub()}` : ''})`;
  const withRow = Number(rows.length > 0);
  const piece = dice.choose<Piece>(
    [1, () => code`${pair()}${dice.pick(['', '.swapped()', '.clear().swapped()'])}.${dice.pick(['first', 'greater'])}`],
    [1, () => code`((${bool(c, depth)} ? ${sub()} : ${dice.pick(['undefined', 'null'])}) ?? ${sub()})`],
    [Number(c.scope.hasThis), () => code`(${optionalInput(c)} ?? ${sub()})`],
    [1, () => code`Math.max(...[${sub()}, ${sub()}], ${sub()})`],
    [0.5, () => code`Array.from({ length: 3 }, (_, at) => at - 1)[${index(c, 3, depth)}]`],
    [withRow, () => code`${row.name}.at(${dice.pick([code`-1`, index(c, row.length, depth)])})!`],
    [withRow, () => code`(${row.name}.find(${test()}) ?? ${sub()})`],
    [withRow, () => code`${row.name}.findIndex(${test()})`],
    [withRow, () => code`${row.name}.indexOf(${sub()})`],
    [withRow, () => code`${row.name}.reduce((most: number, each: number) => Math.max(most, each), ${sub()})`],
    [withRow, () => code`${row.name}.map(${callback(c, row, sub)})[${index(c, row.length, depth)}]`],
    [
      withRow,
      () => code`${row.name}.${row.isTyped && dice.chance(0.5) ? 'subarray' : 'slice'}(${dice.pick([1, -1])})[0]`,
    ],
    [withRow, () => code`${row.name}.reverse()[${index(c, row.length, depth)}]`],
    [row?.isTyped ? 1 : 0, () => code`${row.name}.subarray(${int(c, depth)}, ${int(c, 0)}).length`],
  );
  return sized(piece, HELD[sort].bound, ASSIGNED[sort].bits);
}
