/** Indexes that stay in bounds by construction, spelled in the ways that people spell them. */
import type { Dice } from '../../support/dice.js';

/** An integer from 0 up to `limit`, which the source calls `size`. */
export interface Coordinate {
  readonly text: string;
  readonly limit: number;
  readonly size: string;
}

/** No limit passes this, so an array of `LENGTH` holds any row and column. */
export const MAX_LIMIT = 72;
export const LENGTH = (MAX_LIMIT + 4) ** 2;

/** The coordinate, moved by `offset` and brought back inside. */
export function neighbour(dice: Dice, { text, limit, size }: Coordinate, offset: string): Coordinate {
  const moved = `${text} + ${offset}`;
  const spellings = [
    `Math.min(Math.max(${moved}, 0), ${size} - 1)`,
    `Math.max(0, Math.min(${size} - 1, ${moved}))`,
    `(${moved} < 0 ? 0 : ${moved} >= ${size} ? ${size} - 1 : ${moved})`,
    `this.clamp(${moved}, ${size})`,
    `Math.min(Math.abs(${moved}), ${size} - 1)`,
    ...(limit >= 4 ? [`((${moved} + ${size}) % ${size})`] : []),
    ...((limit & (limit - 1)) === 0 ? [`((${moved}) & ${limit - 1})`] : []),
  ];
  return { text: dice.pick(spellings), limit, size };
}

export function indexOf(dice: Dice, first: Coordinate, second?: Coordinate): string {
  const offset = dice.pick(['', '', '', ' + 1', ' + 4']);
  if (!second)
    return dice.pick([first.text, `${dice.pick([2, 3, 4])} * ${first.text}`, `${first.size} - ${first.text}`]) + offset;
  const pitch = dice.pick([second.size, second.size, `${4 * Math.ceil(second.limit / 4)}`]);
  return `${first.text} * ${pitch} + ${second.text}${offset}`;
}

/** Opens a loop in which `text` takes each of its values, or every other one. `end` goes last in the body. */
export function loopOver(dice: Dice, { text, size }: Coordinate): { start: string; end: string; mayContinue: boolean } {
  const plain = (start: string) => () => ({ start, end: '', mayContinue: true });
  return dice.choose(
    [6, plain(`for (let ${text} = 0; ${text} < ${size}; ${text}++) {`)],
    [1, plain(`for (let ${text} = 1; ${text} <= ${size} - 1; ${text} += ${dice.pick([1, 2])}) {`)],
    [1, plain(`for (let ${text} = ${size} - 1; ${text} >= 0; ${text}--) {`)],
    [
      1,
      plain(
        `for (let at${text} = x + 3; at${text} < x + 3 + ${size}; at${text}++) { const ${text} = at${text} - x - 3;`,
      ),
    ],
    [1, () => ({ start: `let ${text} = 0; while (${text} < ${size}) {`, end: `${text}++;`, mayContinue: false })],
  );
}
