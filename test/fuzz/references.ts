/** Programs that pass objects, arrays and nested objects around in loops, and change them through every alias. */
import type { Dice } from '../support/dice.js';
import { code, optional, type Piece, type Program } from './program.js';

const ITEMS = 16;
const NAMES = { point: ['p', 'q'], row: ['r', 's'], body: ['a', 'b'] };
type Sort = keyof typeof NAMES;
const SORTS = Object.keys(NAMES) as Sort[];

export function referenceProgram(dice: Dice): Program {
  let serial = 0;
  const small = () => `${dice.below(9)}`;
  const test = () => `(this.data[(id + turn++) & 15] & ${dice.pick([1, 2, 4])})`;

  function place(sort: Sort): string {
    return sort !== 'body' && dice.chance(0.35) ? `${dice.pick(NAMES.body)}.${sort}` : dice.pick(NAMES[sort]);
  }

  function fresh(sort: Sort, inner = (of: Sort): string => (dice.chance(0.5) ? place(of) : fresh(of))): string {
    if (sort === 'point') return `{ x: ${small()}, y: id }`;
    return sort === 'row' ? 'new Int32Array(3)' : `{ point: ${inner('point')}, row: ${inner('row')}, n: ${small()} }`;
  }

  function value(sort: Sort): string {
    return dice.choose(
      [3, () => place(sort)],
      [2, () => fresh(sort)],
      [1, () => `${test()} ? ${place(sort)} : ${place(sort)}`],
      [1, () => (sort === 'row' ? `${place(sort)}.map((v) => v + 1)` : `{ ...${place(sort)} }`)],
    );
  }

  const part = (sort: Sort, of: string) =>
    ({ point: `${of}.${dice.pick(['x', 'y'])}`, row: `${of}[${dice.below(3)}]`, body: `${of}.n` })[sort];

  function statement(depth: number): Piece {
    const sort = dice.pick(SORTS);
    const around = (head: string, tail = '') => {
      const inner = block(depth - 1);
      return optional(code`${head} {\n${inner}${tail}}`, inner);
    };
    return dice.choose(
      [3, () => optional(code`${place(sort)} = ${value(sort)};`)],
      [3, () => optional(code`${part(sort, place(sort))} += ${small()};`)],
      [1, () => optional(code`note(${part(sort, place(sort))});`)],
      [sort === 'row' ? 0 : 0.5, () => optional(code`note(+(${place(sort)} === ${place(sort)}));`)],
      [depth > 0 ? 1 : 0, () => around(`if (${test()})`)],
      [depth > 0 ? 1.5 : 0, () => around(`for (let k = 0; k < 1 + id % 4; k++)`)],
      [
        depth > 0 ? 1 : 0,
        () => {
          const name = `held${serial++}`;
          return around(`for (const ${name} of [${value(sort)}])`, `note(${part(sort, name)}++);\n`);
        },
      ],
    );
  }

  function block(depth: number): Piece {
    return code`${Array.from({ length: 2 + dice.below(3) }, () => statement(depth))}`;
  }

  const first = (sort: Sort): string => fresh(sort, first);
  const declarations = SORTS.flatMap((sort) => NAMES[sort].map((name) => `let ${name} = ${first(sort)};\n`));
  const body = code`return new (class extends Kernel {
    data = Int32Array.of(${Array.from({ length: 16 }, () => dice.below(8)).join()});
    out = new Int32Array(${ITEMS});
    run() {
      const id = this.getGlobalId();
      let turn = 0, hash = 0;
      const note = (v: number) => { hash = (hash * 31 + v) | 0; };
      ${declarations.join('')}${block(2)}
      for (const each of [p, q, a.point, b.point]) note(each.x * 64 + each.y);
      for (const each of [r, s, a.row, b.row]) each.forEach(note);
      this.out[id] = hash + a.n * 64 + b.n;
    }
  })();`;
  return { body, size: [ITEMS] };
}
