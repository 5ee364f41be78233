/** Booleans, assignments and calls, for values of any sort. */
import { code, type Piece } from '../program.js';
import type { Context, Place } from './context.js';
import { flagInput, specialInput } from './data.js';
import { newHelper } from './helpers.js';
import { rowTest } from './methods.js';
import { divisor, int, real, reduce } from './numbers.js';
import { ASSIGNED, type Sort } from './sorts.js';
import { anyWord, product, word } from './words.js';

const COMPARISONS = ['<', '<=', '>', '>=', '===', '!=='];

export const placesOf = (c: Context, sort: Sort): Place[] => c.scope.places.filter((place) => place.sort === sort);

export const someSort = ({ dice }: Context): Sort =>
  dice.pick(['int', 'int', 'int', 'real', 'real', 'real', 'signed', 'unsigned', 'bool']);

/** A value that a variable of this sort may be given. */
export function value(c: Context, sort: Sort, depth: number): Piece {
  if (sort === 'bool') return bool(c, depth);
  if (sort === 'signed' || sort === 'unsigned') return word(c, sort, depth);
  return reduce(c, (sort === 'int' || c.dice.chance(0.2) ? int : real)(c, depth), ASSIGNED[sort]);
}

export function bool(c: Context, depth: number): Piece {
  const { dice } = c;
  const places = placesOf(c, 'bool');
  const [inner, withThis] = [Number(depth > 0), Number(c.scope.hasThis && depth >= 0)];
  const number = () => dice.pick([int, int, real])(c, depth - 1);
  const sub = () => bool(c, depth - 1);
  const special = () =>
    dice.pick([
      specialInput(c, depth - 1),
      code`Math.${dice.pick(['min', 'max'])}(${specialInput(c, -1)}, ${real(c, 0)})`,
    ]);
  const piece = dice.choose<Piece>(
    [6, () => code`(${number()} ${dice.pick(COMPARISONS)} ${number()})`],
    [places.length && 3, () => c.recent(places).text()],
    [withThis, () => flagInput(c)],
    [c.scope.rows.length && inner, () => rowTest(c, depth - 1)],
    [
      inner,
      () =>
        code`(${dice.chance(0.3) ? product(c, depth - 1) : anyWord(c, depth - 1)} ${dice.pick(COMPARISONS)} ${anyWord(c, depth - 1)})`,
    ],
    [2.5 * inner, () => code`(${sub()} ${dice.pick(['&&', '&&', '||', '||', '===', '!=='])} ${sub()})`],
    [inner, () => code`(${dice.pick(['!', '!!'])}${dice.pick([sub, number])()})`],
    [0.3 * inner, () => code`(${sub()} ? ${sub()} : ${sub()})`],
    [0.3 * inner, () => code`Number.isInteger(${number()})`],
    [0.4 * withThis, () => code`(${special()} ${dice.pick(COMPARISONS)} ${number()})`],
    [
      0.4 * withThis,
      () => code`${dice.pick(['Number.isNaN', 'Number.isFinite', 'Number.isInteger', 'Boolean'])}(${special()})`,
    ],
    [inner, () => (dice.chance(0.5) ? effectOn : callOf)(c, 'bool', depth - 1) ?? code`true`],
  );
  return { parts: [piece], simpler: [code`true`, code`false`] };
}

/** Whether a place can take this much more each time that the current code runs. */
function mayGrow(c: Context, { growth }: Place, amount: number): boolean {
  const total = (amount * c.scope.repeats) / (growth?.repeats ?? 1);
  if (!growth || !(total <= growth.left)) return false;
  growth.left -= total;
  return true;
}

export function assignment(c: Context, place: Place, depth: number): Piece {
  const { dice } = c;
  const { sort } = place;
  const target = place.text();
  const plain = () => code`${target} ${dice.chance(0.1) ? dice.pick(['||=', '&&=']) : '='} ${value(c, sort, depth)}`;
  if (sort === 'bool' || dice.chance(0.35)) return plain();
  if (sort === 'signed')
    return code`${target} ${dice.pick(['^=', '^=', '|=', '&=', '<<=', '>>='])} ${dice.pick([anyWord, int])(c, depth)}`;
  if (sort === 'unsigned') return dice.chance(0.3) ? code`${target} >>>= ${int(c, depth)}` : plain();

  const small = () => reduce(c, (sort === 'int' ? int : real)(c, depth), { bound: 7, bits: ASSIGNED[sort].bits });
  return dice.choose(
    [4, () => (mayGrow(c, place, 7) ? code`${target} ${dice.pick(['+=', '+=', '-='])} ${small()}` : plain())],
    [
      2,
      () =>
        mayGrow(c, place, 1)
          ? dice.pick([code`${target}++`, code`${target}--`, code`++${target}`, code`--${target}`])
          : plain(),
    ],
    [0.5, () => code`${target} %= ${divisor(c, depth)}`],
    [0.3, () => code`${target} *= Math.sign(${small()})`],
    [sort === 'int' ? 0.7 : 0, () => code`${target} ${dice.pick(['>>=', '&='])} (${int(c, depth)} & 255)`],
  );
}

/** An assignment as a value, if there is anything to assign. */
export function effectOn(c: Context, sort: Sort, depth: number): Piece | undefined {
  const places = placesOf(c, sort).filter(({ writable }) => writable);
  return places.length > 0 ? code`(${assignment(c, c.recent(places), depth)})` : undefined;
}

/** A call of a helper, which may be a new one. */
export function callOf(c: Context, sort: Sort, depth: number): Piece | undefined {
  const known = c.scope.callables.filter(({ result }) => result === sort);
  if (known.length > 0 && c.dice.chance(0.7)) return c.recent(known).call(depth);
  return c.fuel > 0 ? newHelper(c, sort).call(depth) : undefined;
}
