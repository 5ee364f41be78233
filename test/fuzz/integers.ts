/** Many short integer expressions in one kernel, to meet the patterns that a driver folds into one instruction. */
import type { Dice } from '../support/dice.js';
import { code, optional, type Program } from './program.js';

const ITEMS = 256;
const OUTPUTS = 40;
const INPUTS = ['p', 'q', 'r', 's'];
const CONSTANTS = [0, 1, -1, 2, 3, 7, -8, 31, 255, 256];

/** No value is −0, and at a depth of 3 none passes 32 bits. */
function expression(dice: Dice, depth: number): string {
  if (depth === 0 || dice.chance(0.1)) return dice.chance(0.15) ? `(${dice.pick(CONSTANTS)})` : dice.pick(INPUTS);
  const x = () => expression(dice, depth - 1);
  const extreme = () => dice.pick(['Math.min', 'Math.max']);
  const factor = () => dice.pick([2, 3, 8, -1, -3, -4]);
  return dice.pick([
    () => `(${x()} ${dice.pick(['+', '-'])} ${x()})`,
    () => `(${x()} ${dice.pick(['&', '|', '^'])} ${x()})`,
    () => `((${x()} ${dice.pick(['*', '/', '%'])} ${factor()}) | 0)`,
    () => `((${x()} * ${x()}) << 16 >> 16)`,
    () => `(-${x()} | 0)`,
    () => `(~${x()})`,
    () => `(${x()} >> ${dice.pick([1, 2, 5, 8, 31])})`,
    () => `(${x()} << ${dice.below(4)})`,
    () => `(${x()} >>> ${20 + dice.below(12)})`,
    () => `(${x()} ${dice.pick(['<', '<=', '>', '>=', '===', '!=='])} ${x()} ? ${x()} : ${x()})`,
    () => `${extreme()}(${x()}, ${x()})`,
    () => `${extreme()}(${x()}, ${x()}, ${x()})`,
    () => `Math.min(Math.max(${x()}, 0), 255)`,
    () => `Math.${dice.pick(['abs', 'sign', 'clz32'])}(${x()})`,
  ])();
}

export function integerProgram(dice: Dice): Program {
  const stores = Array.from({ length: OUTPUTS }, (_, output) =>
    optional(code`this.out[${OUTPUTS} * i + ${output}] = ${expression(dice, 2 + dice.below(2))};`),
  );
  const body = code`class Integers extends Kernel {
  a = ${dice.pick(['Int8Array', 'Int16Array'])}.from({ length: ${INPUTS.length * ITEMS} }, (_, i) => ((i * i * 7) % 251) - 125);
  out = new Int32Array(${OUTPUTS * ITEMS});
  run() {
    const i = this.getGlobalId();
    ${INPUTS.map((name, k) => `const ${name} = this.a[i + ${k * ITEMS}];`).join(' ')}
    ${stores}
  }
}
return new Integers();`;
  return { body, size: [ITEMS] };
}
