/** Chains of integer minima and maxima over signed terms, which drivers like to combine, and have got wrong. */
import type { Dice } from '../support/dice.js';
import { code, optional, type Piece, type Program } from './program.js';

const ITEMS = 64;
const CHAINS = 12;
/** The elements that one item may read. */
const ROW = 96;

function term(dice: Dice, counter: string): string {
  const load = () => `this.${dice.pick(['a', 'a', 'b'])}[at + ${counter} + ${dice.below(ROW - 8)}]`;
  const [x, y] = [load(), load()];
  return dice.pick([
    x,
    `-${x}`,
    `0 - ${x}`,
    `${x} * -1`,
    `${x} * -4`,
    `-${x} * 4`,
    `(-${x} << 2)`,
    `((${x} / -4) | 0)`,
    `((-${x} / 4) | 0)`,
    `((${x} / (${counter} - 8)) | 0)`,
    `(${x} >> 31)`,
    `(${x} < ${y} ? -1 : 0)`,
    `~${x} + 1`,
    `${x} - ${y}`,
    `${x} + ${y}`,
    `${x} - (${x} + ${y})`,
    `${counter} - ${x}`,
    `(2 * (${counter} & 1) - 1) * ${x}`,
    `Math.abs(${x})`,
    `Math.abs(${x} - ${y})`,
    `-Math.abs(${x})`,
    `Math.abs(Math.max(${x}, ${y}))`,
    `Math.max(${x}, -${x})`,
    `(${x} < 0 ? -${x} : ${x})`,
    `this.negated(${x})`,
  ]);
}

function chain(dice: Dice, output: number): Piece {
  const [name, sign] = dice.pick([
    ['max', '>'],
    ['min', '<'],
  ]);
  const take = (value: string) =>
    dice.pick([
      `best = Math.${name}(best, ${value});`,
      `best = Math.${name}(${value}, best);`,
      `{ const v = ${value}; if (v ${sign} best) best = v; }`,
      `{ const v = ${value}; best = best ${sign} v ? best : v; }`,
      `held[0] = ${value}; best = Math.${name}(best, held[0]);`,
    ]);
  const length = dice.pick([2, 3, 4, 8]);
  const steps = dice.chance(0.4)
    ? code`for (let k = 0; k < ${length}; k++) { ${take(term(dice, 'k'))} }`
    : Array.from({ length }, () => optional(code`${take(term(dice, '0'))}`));
  const first = dice.pick(['0', '-1', term(dice, '0')]);
  return optional(code`{ let best = ${first};\n${steps} this.out[${CHAINS} * i + ${output}] = best; }`);
}

export function extremesProgram(dice: Dice): Program {
  const input = (step: number) =>
    `${dice.pick(['Int8Array', 'Int16Array', 'Uint8Array', 'Int32Array'])}.from({ length: ${ITEMS * ROW} }, (_, i) => ((i * i * ${step}) % 251) - 125)`;
  const body = code`class Extremes extends Kernel {
  a = ${input(7)};
  b = ${input(11)};
  out = new Int32Array(${CHAINS * ITEMS});
  negated(value: number): number {
    return -value;
  }
  run() {
    const i = this.getGlobalId();
    const at = ${ROW} * i;
    const held = new Int32Array(1);
    ${Array.from({ length: CHAINS }, (_, output) => chain(dice, output))}
  }
}
return new Extremes();`;
  return { body, size: [ITEMS] };
}
