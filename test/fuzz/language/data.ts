/** The inputs and outputs of a program, in every shape that the language takes. */
import { code, optional, type Piece } from '../program.js';
import { STRAY } from '../reference.js';
import type { Context } from './context.js';
import { index, int } from './numbers.js';
import { literal, sized, type Num, type Sort } from './sorts.js';

const LENGTH = 6;
const WORDS = [0, 1, -1, 7, 2 ** 31 - 1, -(2 ** 31), 2 ** 24 + 1, 0x5bd1e995, -0x3361d2af, 65536, 46341];
const SPECIALS = 'NaN, Infinity, -Infinity, 0, 2 ** 31, -(2 ** 33), 2 ** 70, 0.5';

const someInt = ({ dice }: Context, least = -20): number => least + dice.below(41);
const someReal = ({ dice }: Context): number => (dice.below(161) - 80) / 8;
const several = (draw: () => number | string, length = LENGTH): string => Array.from({ length }, draw).join(', ');

function field(c: Context, name: string, initial: () => string, type = ''): string {
  return `this.${c.declare('members', name, () => code`${name}${type && `: ${type}`} = ${initial()};`)}`;
}

/** A second run sees another value, and perhaps another kind of value. */
function varying(c: Context, name: string, draw: () => string, type = ''): string {
  c.declare('vary', `vary ${name}`, () => code`this.${name} = ${draw()};`);
  return field(c, name, draw, type);
}

function outer(c: Context, name: string, initial: () => string, keyword = 'const'): string {
  return c.declare('outer', name, () => code`${keyword} ${name} = ${initial()};`);
}

const element = (c: Context, array: string, depth: number, length = LENGTH): Piece =>
  code`${array}[${index(c, length, depth)}]`;

function records(c: Context, depth: number): Piece {
  return element(
    c,
    field(c, 'records', () => `[${several(() => `{ n: ${someInt(c)}, x: ${someReal(c)} }`, 3)}]`),
    depth,
    3,
  );
}

const settings = (c: Context): string =>
  field(c, 'settings', () => `{ count: ${someInt(c)}, inner: { gain: ${someReal(c)}, on: true } }`);

export function intInput(c: Context, depth: number): Num {
  const { dice } = c;
  const withThis = Number(c.scope.hasThis);
  const typed = (): Piece => {
    const type = dice.pick(['Int8', 'Uint8', 'Uint8Clamped', 'Int16', 'Uint16', 'Int32', 'Uint32']);
    const contents = () => `${type}Array.of(0, ${several(() => someInt(c, type[0] === 'U' ? 0 : -20))}).subarray(1)`;
    return element(c, field(c, `${type.toLowerCase()}s`, contents), depth);
  };
  const stray = (): Piece => {
    const position = dice.chance(0.5) ? code`Math.abs(${int(c, depth)})` : int(c, depth);
    return code`${field(c, 'stray', () => `new Int16Array(${dice.pick([8, 60, 5000])}).fill(3)`)}[${position} ${STRAY}]`;
  };
  const piece = dice.choose<Piece>(
    [
      1,
      () =>
        element(
          c,
          outer(c, 'TABLE', () => `[${several(() => someInt(c))}]`),
          depth,
        ),
    ],
    [
      0.5,
      () =>
        element(
          c,
          outer(c, 'captured', () => `new Int16Array([${several(() => someInt(c))}])`),
          depth,
        ),
    ],
    [0.5, () => code`${outer(c, 'offset', () => `${someInt(c)}`, dice.pick(['const', 'let']))}`],
    [
      0.3,
      () =>
        code`${c.declare('outer', 'Mode', () => code`enum Mode { Off, Slow = 5, Fast }`)}.${dice.pick(['Off', 'Fast'])}`,
    ],
    [4 * withThis, typed],
    [2 * withThis, () => code`${varying(c, dice.pick(['count', 'step']), () => `${someInt(c)}`)}`],
    [
      0.7 * withThis,
      () =>
        element(
          c,
          field(c, 'list', () => `[${several(() => someInt(c))}]`),
          depth,
        ),
    ],
    [0.5 * withThis, () => code`${records(c, depth)}.n`],
    [0.5 * withThis, () => code`${settings(c)}.count`],
    [0.3 * withThis, () => code`${floats(c)}.length`],
    [Number(c.traits.reckless) * withThis, stray],
  );
  return sized(piece, 40);
}

const floats = (c: Context): string => field(c, 'floats', () => `Float32Array.of(${several(() => someReal(c))})`);

export function realInput(c: Context, depth: number): Num {
  const { dice } = c;
  const withThis = Number(c.scope.hasThis);
  const either = () => (dice.chance(0.5) ? someReal(c) : Math.round(someReal(c)));
  const union = () => `${dice.pick(['Float32', 'Int8', 'Float64'])}Array.of(${several(() => someReal(c))})`;
  const rows = () => `[${several(() => `Float32Array.of(${several(() => someReal(c), 2 + dice.below(2))})`, 3)}]`;
  const piece = dice.choose<Piece>(
    [
      1,
      () =>
        element(
          c,
          outer(c, 'WEIGHTS', () => `[${several(() => someReal(c))}]`),
          depth,
        ),
    ],
    [4 * withThis, () => element(c, floats(c), depth)],
    [2 * withThis, () => code`${varying(c, 'scale', () => `${either()}`)}`],
    [
      0.5 * withThis,
      () =>
        element(
          c,
          field(c, 'doubles', () => `Float64Array.of(${several(() => someReal(c))})`),
          depth,
        ),
    ],
    [0.7 * withThis, () => element(c, varying(c, 'mixed', union, 'Float32Array | Int8Array | Float64Array'), depth)],
    [
      0.7 * withThis,
      () =>
        element(
          c,
          varying(c, 'samples', () => `[${several(either)}]`),
          depth,
        ),
    ],
    [0.5 * withThis, () => code`${element(c, field(c, 'rows', rows), depth, 3)}[${index(c, 2, depth)}]`],
    [0.5 * withThis, () => code`${records(c, depth)}.x`],
    [0.5 * withThis, () => code`${settings(c)}.inner.gain`],
  );
  return sized(piece, 10, 3);
}

export function wordInput(c: Context, sort: 'signed' | 'unsigned', depth: number): Piece {
  const draw = () => (sort === 'signed' ? c.dice.pick(WORDS) : c.dice.pick(WORDS) >>> 0);
  if (!c.scope.hasThis || c.dice.chance(0.25)) return literal(draw());
  if (c.dice.chance(0.3)) return code`${varying(c, `${sort}Key`, () => `${draw()}`)}`;
  return element(
    c,
    field(c, `${sort}Words`, () => `${sort === 'signed' ? 'Int32' : 'Uint32'}Array.of(${several(draw)})`),
    depth,
  );
}

export const flagInput = (c: Context): Piece =>
  code`${c.dice.chance(0.7) ? varying(c, 'flag', () => `${c.dice.chance(0.5)}`) : `${settings(c)}.inner.on`}`;

export function greatInput(c: Context): Piece {
  const draw = () => `${c.dice.pick([5, 2 ** 24 + 1, -(2 ** 31) - 3, 2 ** 32 + 7, 1_700_000_000_123])}`;
  return c.dice.chance(0.5)
    ? code`${varying(c, 'great', draw)}`
    : element(
        c,
        varying(c, 'greats', () => `[${several(draw)}]`),
        0,
      );
}

export function optionalInput(c: Context): Piece {
  const maybe = (text: string) => () => (c.dice.chance(0.5) ? text : 'undefined');
  if (c.dice.chance(0.5)) return code`${varying(c, 'maybe', maybe(`${someInt(c)}`), 'number | undefined')}`;
  return code`${varying(c, 'extra', maybe('Int8Array.of(4, -9)'), 'Int8Array | undefined')}?.[${index(c, 2, 0)}]`;
}

/** NaN, an infinity or a great float. */
export const specialInput = (c: Context, depth: number): Piece =>
  element(
    c,
    field(c, 'specials', () => `Float32Array.of(${SPECIALS})`),
    depth,
    8,
  );

/** A double that uses all its digits. */
export const doubleInput = (c: Context, depth: number): Piece =>
  element(
    c,
    field(c, 'fine', () => `Float64Array.of(${several(() => 0.5 + c.dice.fraction())})`),
    depth,
  );

const OUTPUTS: Record<Sort, string[]> = {
  int: ['Int32', 'Int32', 'Float32', 'Uint8', 'Int8', 'Uint16', 'Int16', 'Uint8Clamped', 'Uint32', 'Float64', 'List'],
  real: ['Float32', 'Float32', 'Float32', 'Float64', 'Int32', 'Uint8Clamped', 'Uint8', 'List'],
  signed: ['Int32', 'Int32', 'Uint32', 'Float32', 'Float64', 'Int16', 'Uint8Clamped'],
  unsigned: ['Uint32', 'Uint32', 'Int32', 'Float32', 'Float64', 'Uint8', 'Uint8Clamped'],
  bool: ['Int32', 'Uint8'],
};

/** An element that belongs to this item. `name` may tell apart arrays of one type. */
export function slot(c: Context, type: string, name = `out${type}`): Piece {
  const { items } = c.traits;
  const count = c.slots.get(`${name} ${type}`) ?? 0;
  c.slots.set(`${name} ${type}`, count + 1);
  return code`this.${name}[${count === 0 ? 'id' : `${count * items} + id`}]`;
}

export const slotFor = (c: Context, sort: Sort): Piece => slot(c, c.dice.pick(OUTPUTS[sort]));

/** Once every slot is known. What is not written must stay as it is. */
export function outputFields({ slots, traits }: Context): Piece[] {
  return [...slots].map(([key, count]) => {
    const [name, type] = key.split(' ');
    return optional(
      code`${name} = new ${type === 'List' ? 'Array<number>' : `${type}Array`}(${count * traits.items}).fill(9);`,
    );
  });
}

/** An array that all items update. */
export const shared = (c: Context, name: string, type: string): string =>
  field(c, name, () => `new ${type}Array(4).fill(5)`);
