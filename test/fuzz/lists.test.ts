// Random kernels on lists, rows and records that hold each other's parts, and whose items depend on each other.
import { expect, test, vi } from 'vitest';
import { Dice } from '../support/dice.js';
import { expectClose } from '../support/index.js';
import { load } from './load.js';
import { code, textOf } from './program.js';
import { runPlainly } from './reference.js';

const FIELDS = `
  a: number[][] = [0, 1, 2, 3].map((r) => [0, 1, 2, 3, 4, 5].slice(0, 4 + (r % 3)).map((c) => r * 1.5 - c));
  b: number[][] = [this.a[1], [4, 3, 2, 1], this.a[1], this.a[3]];
  list: number[] = this.a[2];
  order: number[] = [2, 0, 3, 1];
  cells = [0, 1, 2, 3].map((k) => ({ x: k + 0.25, on: k > 1, at: { y: -k } }));
  others = [this.cells[2], this.cells[2], this.cells[0], { x: 9, on: false, at: this.cells[1].at }];
  typed = Float64Array.of(1, 2, 3, 4);`;

function listProgram(dice: Dice) {
  const [indexes, rows, records] = [['i', '3 - i', 'this.order[i]', '(i + 1) & 3', '0', '3'], [], []] as string[][];
  let names = 0;
  const index = () => dice.pick(indexes);
  const row = () => dice.pick([...rows, `this.a[${index()}]`, `this.b[${index()}]`, 'this.list']);
  const record = () => dice.pick([...records, `this.cells[${index()}]`, `this.others[${index()}]`]);
  const place = () =>
    dice.choose(
      [5, () => `${row()}[${index()}]`],
      [2, () => `${record()}.${dice.pick(['x', 'at.y'])}`],
      [1, () => `this.typed[${index()}]`],
    );
  const value = (depth = 2): string =>
    dice.choose(
      [3, place],
      [1, () => dice.pick([`${row()}.length`, 'this.a.length', 'this.cells.length', '0.5'])],
      [depth * 2, () => `(${value(depth - 1)} ${dice.pick(['+', '-'])} ${value(depth - 1)})`],
      [depth, () => `(${record()}.on ? ${value(depth - 1)} : ${value(depth - 1)})`],
    );
  const within = (names: string[], name: string, head: string, depth: number) => {
    names.push(name);
    const body = block(depth - 1);
    names.pop();
    return `${head}\n${body}\n}`;
  };
  const statement = (depth: number, name = `v${names++}`): string =>
    dice.choose(
      [4, () => `${place()} ${dice.pick(['=', '+=', '-='])} ${value()};`],
      [1, () => `${record()}.on = ${value(1)} > 1;`],
      [1, () => `for (const ${name} of ${row()}) ${place()} += ${name} / 4;`],
      [depth, () => within(rows, name, `{ const ${name} = ${row()};`, depth)],
      [depth, () => within(records, name, `{ const ${name} = ${record()};`, depth)],
      [depth, () => within(indexes, name, `for (let ${name} = 0; ${name} < 4; ${name}++) {`, depth)],
      [depth, () => `if (${value(1)} < 2) {\n${block(depth - 1)}\n}`],
    );
  const block = (depth: number) => Array.from({ length: 1 + dice.below(3) }, () => statement(depth)).join('\n');
  const body = code`return new (class extends Kernel {${FIELDS}
    run() {\nconst i = this.getGlobalId();\n${block(2)}\n}
  })();`;
  return { body, size: [4] as const, passes: 1 + dice.below(2) };
}

test("auto gives JavaScript's answer on lists as they are", async () => {
  // With the clock stopped, no work looks heavy because the machine is busy.
  vi.spyOn(performance, 'now').mockReturnValue(0);
  const programs = Array.from({ length: 20 }, (_, seed) => listProgram(new Dice(1 + seed)));
  let inPlace = 0;
  for (const { program, compiled, plain } of load(programs)) {
    const [got, want] = [compiled(), plain()];
    const { reason } = await got.execute(4, { passes: program.passes });
    runPlainly(want, program);
    for (const [field, value] of Object.entries(want))
      expectClose(got[field], value, 1e-12, `${textOf(program.body)}\n${field}`);
    inPlace += Number(/as they are/.test(reason));
  }
  expect(inPlace).toBeGreaterThan(0.7 * programs.length);
});
