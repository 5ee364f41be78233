/**
 * Items that take numbers from counters, scatter floats, and fill tables of their own. No order of the items changes
 * the answer: a slot gets a mark and not the item's data, so a number that is given twice shows as a hole.
 */
import type { Dice } from '../support/dice.js';
import { code, optional, type Piece, type Program } from './program.js';

const SLOTS = 6000;

function taking(dice: Dice, counter: number, value: string): Piece {
  const cell = dice.pick(['0', '0', '1', 'this.mode', `${value} & 3`, 'x % 3']);
  const amount = dice.pick(['1', '1', '2', `${value} & 3`]);
  const marks = `this.marks${counter}[cell * ${SLOTS} + slot + k]`;
  const take = dice.chance(0.8) ? 'Atomics.add(COUNTER, cell, amount)' : 'Atomics.sub(COUNTER, cell, -amount)';
  const uses = [
    `for (let k = 0; k < amount; k++) if (slot + k < ${SLOTS}) ${marks} = 1;`,
    dice.pick([
      '',
      '',
      `if (slot >= 0) Atomics.add(this.sums, x & 7, ${value});`,
      'if (slot >= 0) sum += 3;',
      'if (slot < 0) return;',
    ]),
  ];
  return code`{ const cell = ${cell}; const amount = ${amount};
const slot = ${take.replace('COUNTER', `this.counter${counter}`)};\n${uses.map((use) => optional(code`${use}`))} }`;
}

/** A row of a dynamic program, whose entries may grow past 32 bits. */
function table(dice: Dice): Piece {
  const length = dice.pick([3, 9, 66]);
  const Type = dice.pick(['Int32Array', 'Int32Array', 'Int32Array', 'Uint8Array', 'Int16Array', 'Uint32Array']);
  const step = dice.pick(['1', '1', '-3', '2 ** 21', '2 ** 27']);
  const end = dice.pick([`j < ${length}`, `j <= ${length - 1}`, `j <= (x * 5) % ${length}`, 'j < row.length']);
  const next = dice.pick([
    `Math.min(above + ${step}, row[j - 1] + 1, corner + (this.a[x + j] > i ? 1 : 0))`,
    `Math.max(0, above - 2, row[j - 1] + ${step}, corner + this.a[i + j])`,
    `this.a[j] > 0 ? corner + ${step} : Math.max(above, row[j - 1])`,
    `Math.max(above + corner, ${step})`,
  ]);
  const last = dice.pick([`${length - 1}`, `x % ${length}`]);
  return code`{ const row = new ${Type}(${length}); for (let j = 0; j < ${length}; j++) row[j] = j;
${optional(code`row[y % ${length}] = this.a[x];`)}
for (let i = 0; i < ${dice.pick([2, 70])}; i++) { let corner = row[0];
for (let j = 1; ${end}; j++) { const above = row[j]; row[j] = ${next}; corner = above; } }
sum += row[${last}] % 1000; }`;
}

/** Rows that take turns. */
function turns(dice: Dice): Piece {
  const length = dice.pick([3, 9, 200]);
  const swap = dice.pick([
    '[above, row] = [row, above];',
    'const spare = above; above = row; row = spare;',
    '[older, above, row] = [above, row, older];',
    'if (this.a[x + i] > 0) [above, row] = [row, above];',
    'if (i > 1) [older, above] = [above, older]; [above, row] = [row, above];',
  ]);
  const rows = ['older', 'above', 'row'].map((name) => `let ${name} = new Int16Array(${length});`);
  return code`{ ${rows.join(' ')}
for (let i = ${dice.pick([0, 1])}; i < ${dice.pick(['2', '71', '72', 'x % 7'])}; i++) { ${optional(code`row[0] = i;`)}
for (let j = 1; j < ${length}; j++) row[j] = Math.min(above[j] + 2, row[j - 1] + 3) + this.a[x + j] - (older[j] >> 2);
${swap} }
sum += above[${length - 1}] + 3 * row[x % ${length}] - older[1]; }`;
}

function statement(dice: Dice, counter: number): Piece {
  const value = dice.pick(['this.a[x + y]', 'x', 'sum']);
  const work = dice.choose<Piece>(
    [5, () => taking(dice, dice.chance(0.7) ? counter : 0, value)],
    [
      2,
      () =>
        code`for (let n = 0; n < ${dice.pick(['3', 'x % 5', '(x === 3 ? 40 : 1)'])}; n++) ${taking(dice, counter, value)}`,
    ],
    [
      2,
      () => code`this.atomicAdd(this.floats, (x * 37 + y) % 700, (${value} % 64) * ${dice.pick(['1', '0.25', '8'])});`,
    ],
    [3, () => table(dice)],
  );
  const condition = dice.pick(['this.a[x] > 0', 'x > 2 && y < 3', '(x + y) % 3 === 0']);
  return dice.chance(0.5) ? optional(work) : optional(code`if (${condition}) {\n${work}\n}`, code`${work}\n`);
}

export function ownStateProgram(dice: Dice): Program {
  const [width, height] = dice.pick([
    [300, 1],
    [4200, 1],
    [70, 9],
    [256, 2],
  ]);
  const statements = Array.from({ length: dice.pick([1, 1, 2]) }, (_, i) => statement(dice, i));
  const counters = [0, 1].map(
    (i) =>
      `counter${i} = new ${dice.pick(['Int32Array', 'Uint32Array'])}(4); marks${i} = new Int32Array(${4 * SLOTS});`,
  );
  const body = code`class OwnState extends Kernel {
  a = Int8Array.from({ length: 4400 }, (_, i) => ((i * 7 + (i >> 5)) % 9) - 4);
  ${counters.join('\n')}
  sums = new Int32Array(8);
  floats = new ${dice.pick(['Float32Array', 'Float32Array', 'Float64Array'])}(700);
  out = new Int32Array(${width * height});
  mode = ${dice.below(2)};
  run() {
    const x = this.getGlobalId(0); const y = this.getGlobalId(1);
    let sum = 0;
    ${statements}${dice.chance(0.25) ? optional(turns(dice)) : ''}${optional(code`this.out[y * ${width} + x] = sum;`)}
  }
}
return new OwnState();`;
  return { body, size: [width, height], mayFault: ['overflow'] };
}
