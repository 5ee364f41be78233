/** Whole numbers past a float32's digits, on their way through variables, helpers and fractions. */
import { code, type Piece } from '../program.js';
import type { Context } from './context.js';
import { greatInput, slot } from './data.js';
import { bool } from './expressions.js';
import { divisor, int, real, reduce } from './numbers.js';
import { ASSIGNED } from './sorts.js';
import { anyWord, outgrowing, product } from './words.js';

/** A use that needs every digit. */
function exactUse(c: Context, value: Piece): Piece {
  const { dice } = c;
  return dice.choose(
    [2, () => code`${slot(c, 'Int32')} = ${value} % ${dice.pick([1000, 7, 65537])};`],
    [2, () => code`${slot(c, 'Int32')} = ${value} ${dice.pick(['^ 5', '& 255', '>>> 3', '| 0'])};`],
    [1, () => code`${slot(c, dice.pick(['Float64', 'Int32', 'Uint16']))} = ${value};`],
    [
      1,
      () =>
        code`${slot(c, 'Float64')} = Math.${dice.pick(['floor', 'trunc', 'ceil', 'round'])}(${value} / ${divisor(c, 0)});`,
    ],
  );
}

/** Statements that may not fault. */
export function keptExact(c: Context): Piece {
  const { dice } = c;
  const [t, k] = [c.name('t'), c.name('k')];
  const modest = () => code`(${anyWord(c, 1)} >>> 5)`;
  const scaled = () => c.declare('outer', 'scaled', () => code`const scaled = (a: number, b: number) => a * 31 + b;`);
  return dice.choose(
    [2, () => code`const ${t} = ${product(c, 1)};\n${exactUse(c, code`${t}`)}`],
    [1, () => exactUse(c, code`${scaled()}(${anyWord(c, 1)}, ${anyWord(c, 0)})`)],
    [1, () => exactUse(c, code`(${greatInput(c)} ${dice.pick(['+', '-'])} ${int(c, 1)})`)],
    [1, () => exactUse(c, code`(Math.floor(${reduce(c, real(c, 1), ASSIGNED.real)}) * 1000003 + ${anyWord(c, 0)})`)],
    [
      1,
      () =>
        code`let ${t} = 0;\nfor (let ${k} = 0; ${k} < 3; ${k}++) ${t} = ${t} * 31 + ${anyWord(c, -1)};\n${slot(c, 'Int32')} = ${t} | 0;`,
    ],
    [
      1,
      () =>
        code`let ${t} = ${modest()};\nfor (let ${k} = 0; ${k} < 4; ${k}++) ${t} = ${t} % 2 === 0 ? ${t} / 2 : 3 * ${t} + 1;\n${exactUse(c, code`${t}`)}`,
    ],
    [
      1,
      () =>
        code`let ${t} = ${modest()};\nwhile (${t} > 999) ${t} = Math.floor(${t} / 10) + (${t} % 10);\n${exactUse(c, code`${t}`)}`,
    ],
  );
}

/** Statements that give the right value or `overflow`. */
export function exactOrOverflow(c: Context): Piece {
  const { dice } = c;
  const [t, k] = [c.name('t'), c.name('k')];
  c.mayFault.add('overflow');
  const start = code`let ${t} = ${dice.pick([anyWord, int])(c, 0)};`;
  const change = dice.choose(
    [2, () => code`if (${bool(c, 1)}) ${t} = ${outgrowing(c, 1)};`],
    [2, () => code`for (let ${k} = 0; ${k} < 3; ${k}++) ${t} ${dice.pick(['+=', '-='])} ${anyWord(c, -1)};`],
    [1, () => code`for (let ${k} = 0; ${k} < 2; ${k}++) ${t} *= ${dice.pick([3, -7, 255])};`],
    [1, () => code`if (${bool(c, 1)}) ${t} = ${reduce(c, real(c, 1), ASSIGNED.real)} * 8;`],
    [1, () => code`${t} = ${dice.pick([code`-${t}`, code`Math.abs(${t})`, code`${t} % ${int(c, 0)}`])};`],
  );
  return code`${start}\n${change}\n${slot(c, 'Int32')} = ${t} % 1000;`;
}
