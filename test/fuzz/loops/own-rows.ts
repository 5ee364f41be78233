/** Items that each walk through a row of their own, of a fixed length or not. Values are small integers, so sums are exact. */
import type { Dice } from '../../support/dice.js';
import { code, optional, type Piece, type Program } from '../program.js';
import { STRAY } from '../reference.js';

const LONGEST = 150;

export function ownRowsProgram(dice: Dice): Program {
  const [rows, length] = [dice.pick([1, 3, 9, 70]), dice.pick([33, 48, 64, 77, LONGEST])];
  const isRagged = dice.chance(0.35);
  const type = dice.pick(['Float32Array', 'Float32Array', 'Float32Array', 'Int32Array', 'Int8Array', 'Float64Array']);
  const element = (): string =>
    dice.choose(
      [8, () => 'this.a[at + k]'],
      [2, () => 'this.b[k]'],
      [1, () => 'this.b[this.order[at + k]]'],
      [1, () => 'own[k]'],
    );
  const value = (): string => dice.pick([element(), `${element()} * ${element()}`, `Math.abs(${element()} - row) + k`]);

  const step = (): string =>
    dice.choose(
      [5, () => `sum += ${value()};`],
      [2, () => `if (${element()} > 1) count++;`],
      [2, () => `least = Math.min(least, ${value()});`],
      [1, () => `{ const v = ${element()}; if (v > most) most = v; }`],
      [3, () => `{ const v = ${value()}; if (v ${dice.pick(['<', '<='])} best) { best = v; found = k; } }`],
      [1, () => `if (${element()} === 4) found = k;`],
      [1, () => `bits ^= ${element()} << (k & 7);`],
      [3, () => `this.out[at + k] ${dice.pick(['=', '+='])} ${value()};`],
      [1, () => `if (${element()} < 0) this.out[at + k] = count;`],
      [2, () => `own[k] = ${element()} + 1;`],
      [1, () => `{ let part = 0; for (let j = 0; j < 35; j++) part += this.b[j] * this.a[j * 3 + k]; sum += part; }`],
      [0.5, () => `if (${element()} === 0) continue;`],
      [0.5, () => `if (k > 0) this.out[at + k] = this.out[at + k - 1] % 5 + 1;`],
      [0.3, () => `sum += this.stray[at + k]; ${STRAY}`],
    );
  const loop = (): Piece => {
    const head = dice.pick([
      'k = 0; k < n; k++',
      'k = 0; k < n; k++',
      'k = 0; k < n; k++',
      'k = 3; k < n; k += 2',
      'k = n - 1; k >= 0; k--',
    ]);
    const steps = Array.from({ length: dice.pick([1, 1, 2, 3]) }, () => optional(code`${step()}`));
    return optional(code`for (let ${head}) {\n${steps}}`);
  };

  const body = code`class Rows extends Kernel {
  a = ${type}.from({ length: ${rows * length + 2 * LONGEST} }, (_, i) => ((i * 7 + (i >> 4) + (i >> 7)) % 9) - 4);
  b = ${type}.from({ length: ${LONGEST} }, (_, i) => ((i * 5) % 7) - 3);
  order = Int32Array.from({ length: ${rows * length} }, (_, i) => (i * 31) % ${LONGEST});
  lengths = Uint8Array.from({ length: ${rows} }, (_, i) => (i * 23 + ${length}) % ${length + 1});
  stray = new Int8Array(${rows * length - dice.below(3)});
  out = new ${type}(${rows * length}).fill(1);
  results = new Float64Array(${rows * 4});
  run() {
    const row = this.getGlobalId(); const at = row * ${length};
    const n = ${isRagged ? `Math.min(this.lengths[row], ${length})` : length};
    const own = new ${type}(${length});
    let sum = 0; let count = 0; let least = 9; let most = -2; let best = 99; let found = -1; let bits = 0;
    ${Array.from({ length: dice.pick([1, 2, 3]) }, loop)}
    this.results[4 * row] = sum + own[5];
    this.results[4 * row + 1] = count + bits;
    this.results[4 * row + 2] = least + most + best;
    this.results[4 * row + 3] = found;
  }
}
return new Rows();`;
  return { body, size: [rows], mayFault: ['overflow'] };
}
