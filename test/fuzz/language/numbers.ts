/** Expressions of small numbers, which are exact in any kind. */
import { code, type Piece } from '../program.js';
import type { Context } from './context.js';
import { intInput, realInput } from './data.js';
import { bool, callOf, effectOn, placesOf } from './expressions.js';
import { methodValue } from './methods.js';
import { ASSIGNED, fitsIn, HELD, isExact, literal, sized, widest, type Num, type Size } from './sorts.js';
import { anyWord, product } from './words.js';

const ROUNDINGS = ['floor', 'ceil', 'trunc', 'round'];
const OPERAND: Size = { bound: 127, bits: 3 };

/** Brings a number within a size, in one of the ways that people do. */
export function reduce(c: Context, value: Num, limit: Size): Num {
  const { dice } = c;
  if (fitsIn(value, limit)) return value;
  const { bound, bits } = limit;
  if (value.bits > bits) {
    const scale = 2 ** bits;
    const rounding = `Math.${dice.pick(ROUNDINGS)}`;
    const whole = dice.pick([code`${rounding}(${value})`, code`(${value} | 0)`, code`(~~${value})`]);
    const rounded =
      bits === 0 || !isExact({ bound: value.bound + 1, bits })
        ? sized(whole, value.bound + 1)
        : sized(code`(${rounding}(${value} * ${scale}) / ${scale})`, value.bound + 1, bits);
    return reduce(c, rounded, limit);
  }
  const mask = 2 ** Math.floor(Math.log2(bound + 1)) - 1;
  return dice.choose(
    [
      2,
      () =>
        sized(
          code`(${value} % ${dice.pick([bound, mask + 1, Math.min(bound, 7)].filter((each) => each <= bound))})`,
          bound,
          value.bits,
        ),
    ],
    [1, () => sized(code`Math.max(${literal(-bound)}, Math.min(${value}, ${bound}))`, bound, value.bits)],
    [value.bits === 0 ? 2 : 0, () => sized(code`(${value} & ${mask})`, mask)],
  );
}

/** From 0 up to a length. */
export function index(c: Context, length: number, depth: number): Piece {
  const { dice } = c;
  const mask = 2 ** Math.floor(Math.log2(length)) - 1;
  const inner = () => int(c, depth - 1);
  const piece = dice.choose<Piece>(
    [depth < 0 ? 100 : 2, () => code`${dice.below(length)}`],
    [2, () => code`${inner()} & ${mask}`],
    [2, () => code`Math.abs(${inner()}) % ${length}`],
    [1, () => code`((${inner()} % ${length}) + ${length}) % ${length}`],
    [1, () => code`Math.min(Math.max(${inner()}, 0), ${length - 1})`],
    [0.5, () => code`(${anyWord(c, depth - 1)} >>> 0) % ${length}`],
    [0.5, () => code`Math.floor(Math.abs(${real(c, depth - 1)})) % ${length}`],
    [c.scope.places.some(({ name }) => name === 'id') ? 3 : 0, () => code`id % ${length}`],
  );
  return { parts: [piece], simpler: [code`0`] };
}

/** Whole, and not zero. */
export function divisor(c: Context, depth: number): Piece {
  const { dice } = c;
  return dice.choose<Piece>(
    [3, () => literal(dice.pick([2, 3, 4, 7, 10, 41, -3, -8, 1, -1]))],
    [1, () => code`((${int(c, depth - 1)} & 7) + 1)`],
    [1, () => code`(${int(c, depth - 1)} || 5)`],
  );
}

function arithmetic(c: Context, a: Num, b: Num): Num {
  const operator = c.dice.pick(['+', '+', '-', '*']);
  const size =
    operator === '*'
      ? { bound: a.bound * b.bound, bits: a.bits + b.bits }
      : { bound: a.bound + b.bound, bits: Math.max(a.bits, b.bits) };
  // A sum must be exact too after it has met a fraction.
  if (!isExact({ bound: size.bound, bits: Math.max(size.bits, 3) }))
    return arithmetic(c, reduce(c, a, OPERAND), reduce(c, b, OPERAND));
  return sized(code`(${a} ${operator} ${b})`, size.bound, size.bits, [a, b]);
}

type Option = readonly [number, () => Num];

/** What whole numbers and fractions have in common. */
function common(c: Context, sort: 'int' | 'real', depth: number): Option[] {
  const { dice } = c;
  const sub = () => (sort === 'int' || dice.chance(0.25) ? int : real)(c, depth - 1);
  const exactly = (value: Num): Num => reduce(c, value, { bound: 2 ** 14, bits: 6 });
  const either = (write: (a: Num, b: Num) => Piece): Num => {
    const [a, b] = [exactly(sub()), exactly(sub())];
    return sized(write(a, b), ...widest(a, b), [a, b]);
  };
  const one = (write: (a: Num) => Piece): Num => {
    const a = sub();
    return sized(write(a), a.bound, a.bits, [a]);
  };
  const { bound, bits } = HELD[sort];
  const assertions = ['number', ...(sort === 'int' ? ['i32'] : ['f32', 'f64'])];
  return [
    [6, () => arithmetic(c, sub(), sub())],
    [c.scope.rows.length > 0 ? 3 : 0.7, () => methodValue(c, sort, depth - 1)],
    [1, () => either((a, b) => code`Math.${dice.pick(['min', 'max'])}(${a}, ${b})`)],
    [1.5, () => either((a, b) => code`(${bool(c, depth - 1)} ? ${a} : ${b})`)],
    [0.5, () => either((a, b) => code`(${a} ${dice.pick(['||', '&&', ','])} ${b})`)],
    [1, () => one((a) => dice.pick([code`(-${a})`, code`(+${a})`, code`Math.abs(${a})`, code`Math.sign(${a})`]))],
    [
      0.4,
      () =>
        one((a) =>
          dice.pick([code`(${a} as ${dice.pick(assertions)})`, code`(${a} satisfies number)`, code`Number(${a})`]),
        ),
    ],
    [1, () => one((a) => code`(${a} % ${divisor(c, depth)})`)],
    [1, () => sized(effectOn(c, sort, depth - 1) ?? code`2`, bound, bits)],
    [1.5, () => sized(callOf(c, sort, depth - 1) ?? code`3`, ASSIGNED[sort].bound, bits)],
  ];
}

function held(c: Context, sort: 'int' | 'real'): Option {
  const places = placesOf(c, sort);
  const read = (): Num => {
    const place = c.recent(places);
    return sized(place.text(), place.bound ?? HELD[sort].bound, HELD[sort].bits);
  };
  return [places.length && 6, read];
}

export function int(c: Context, depth: number): Num {
  const { dice } = c;
  const leaves: Option[] = [
    held(c, 'int'),
    [2, () => literal(dice.pick([0, 1, 1, 2, 3, 5, 8, 100, -1, -7]))],
    [depth < 0 ? 0 : 3, () => intInput(c, depth - 1)],
  ];
  if (depth <= 0) return dice.choose(...leaves);

  const whole = (write: (a: Num) => Piece, from = real): Num => {
    const a = from(c, depth - 1);
    return sized(write(a), Math.ceil(a.bound) + 1, 0, [a]);
  };
  const quotient = (a: Piece): Piece =>
    dice.pick([
      code`Math.${dice.pick(ROUNDINGS)}(${a} / ${divisor(c, depth)})`,
      code`((${a} / ${divisor(c, depth)}) | 0)`,
    ]);
  const bitwise = (): Num => {
    const [a, b] = [int(c, depth - 1), int(c, depth - 1)];
    return reduce(
      c,
      sized(code`(${a} ${dice.pick(['&', '|', '^'])} ${b})`, 2 * Math.max(a.bound, b.bound), 0, [a, b]),
      { bound: 2 ** 19, bits: 0 },
    );
  };
  const word = () => anyWord(c, depth - 1);
  return dice.choose(
    ...leaves.map(([weight, make]): Option => [weight / 2, make]),
    ...common(c, 'int', depth),
    [1.5, () => whole((a) => code`Math.${dice.pick(ROUNDINGS)}(${a})`)],
    [1.5, () => whole(quotient, int)],
    [0.4, () => whole(quotient, (context, inner) => reduce(context, real(context, inner), HELD.real))],
    [1, bitwise],
    [0.7, () => whole((a) => dice.pick([code`(~${a})`, code`(${a} >> ${int(c, depth - 1)})`]), int)],
    [0.3, () => sized(code`(${dice.pick([2, 3, '(-2)'])} ** (${int(c, depth - 1)} & 7))`, 3 ** 7)],
    [
      0.3,
      () => sized(code`(${reduce(c, int(c, depth - 1), { bound: 63, bits: 0 })} ** ${dice.pick([2, 3])})`, 63 ** 3),
    ],
    [0.2, () => sized(code`(Math.sqrt(${reduce(c, int(c, depth - 1), ASSIGNED.int)} ** 2) | 0)`, 255, 0)],
    [0.2, () => sized(code`Math.floor(Math.log2(1 << (${int(c, depth - 1)} & 15)))`, 15)],
    [0.5, () => sized(dice.pick([code`(+${bool(c, depth - 1)})`, code`Number(${bool(c, depth - 1)})`]), 1)],
    [
      1,
      () =>
        sized(
          dice.pick([
            code`(${word()} >>> 22)`,
            code`(${word()} >> 22)`,
            code`(${word()} & 1023)`,
            code`Math.clz32(${word()})`,
          ]),
          1023,
        ),
    ],
    [
      1,
      () =>
        sized(code`(${dice.chance(0.5) ? word() : product(c, depth - 1)} % ${dice.pick([1000, 997, 256, -13])})`, 1000),
    ],
  );
}

export function real(c: Context, depth: number): Num {
  const { dice } = c;
  const leaves: Option[] = [
    held(c, 'real'),
    [2, () => literal(dice.pick([0.5, 1.5, -0.25, 2.125, 10.5, 2, 0]))],
    [depth < 0 ? 0 : 4, () => realInput(c, depth - 1)],
  ];
  if (depth <= 0) return dice.choose(...leaves);

  const divided = (from: typeof int): Num => {
    const [a, bits] = [reduce(c, from(c, depth - 1), HELD.real), 1 + dice.below(2)];
    return sized(code`(${a} / ${2 ** bits})`, a.bound, a.bits + bits, [a]);
  };
  return dice.choose(
    ...leaves.map(([weight, make]): Option => [weight / 2, make]),
    ...common(c, 'real', depth),
    [1.5, () => divided(dice.pick([int, real]))],
    [0.5, () => sized(code`(${reduce(c, real(c, depth - 1), HELD.real)} % ${dice.pick([1.5, 0.75, 2.5])})`, 3, 3)],
    [0.3, () => sized(code`Math.fround(${reduce(c, real(c, depth - 1), HELD.real)})`, HELD.real.bound, 3)],
  );
}
