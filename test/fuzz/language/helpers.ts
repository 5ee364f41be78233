/** Functions and methods, in each of the ways that a kernel may call one. */
import { code, commas, optional, type Piece } from '../program.js';
import type { Callable, Context, Scope } from './context.js';
import { someSort, value } from './expressions.js';
import { addPoint, addRow, pointValue, rowValue } from './objects.js';
import type { Sort } from './sorts.js';
import { statements } from './statements.js';

const typeOf = (sort: Sort): string => (sort === 'bool' ? 'boolean' : 'number');

interface Parameter {
  readonly declaration: Piece;
  readonly argument: (depth: number) => Piece;
}

/** Declares it in the current scope. */
function parameter(c: Context): Parameter {
  const { dice } = c;
  const name = c.name('p');
  const sort = someSort(c);
  return dice.choose<Parameter>(
    [
      6,
      () => {
        const declaration = dice.chance(0.2) ? code`${name} = ${value(c, sort, 0)}` : code`${name}: ${typeOf(sort)}`;
        const hasDefault = declaration.parts.includes(' = ');
        c.scope.places.push({ sort, name, text: () => code`${name}`, writable: true });
        return {
          declaration,
          argument: (depth) => (hasDefault && dice.chance(0.5) ? code`undefined` : value(c, sort, depth)),
        };
      },
    ],
    [
      1,
      () => (
        addPoint(c, name),
        { declaration: code`${name}: { x: number; y: number; n: number }`, argument: (depth) => pointValue(c, depth) }
      ),
    ],
    [
      1,
      () => {
        const row = { name, sort: dice.pick(['int', 'real']), length: 2 };
        addRow(c, row);
        return {
          declaration: code`${name}: { [index: number]: number }`,
          argument: (depth) => rowValue(c, row, depth),
        };
      },
    ],
    [
      0.7,
      () => {
        c.scope.callables.push({ result: sort, call: (depth) => code`${name}(${value(c, 'int', depth)})` });
        const argument = (depth: number): Piece => {
          const own = c.name('p');
          return c.within({ repeats: Infinity }, () => {
            c.scope.places.push({ sort: 'int', text: () => code`${own}` });
            return code`(${own}) => ${value(c, sort, depth)}`;
          });
        };
        return { declaration: code`${name}: (n: number) => ${typeOf(sort)}`, argument };
      },
    ],
  );
}

function functionOf(
  c: Context,
  result: Sort,
  scope: Partial<Scope>,
  count = c.dice.below(4),
  prepare = (): void => undefined,
) {
  c.fuel--;
  const jumps = [{ text: () => code`return ${value(c, result, 1)};`, together: false }];
  return c.within({ ...scope, jumps, together: false }, () => {
    const parameters = Array.from({ length: count }, () => parameter(c));
    prepare();
    const body = code`{\n${statements(c, 1, c.dice.below(3))}return ${value(c, result, 2)};\n}`;
    const head = code`(${commas(parameters.map(({ declaration }) => declaration))}): ${typeOf(result)}`;
    return { head, body, args: (depth: number) => commas(parameters.map(({ argument }) => argument(depth))) };
  });
}

const apart = (hasThis: boolean): Partial<Scope> => ({
  places: [],
  rows: [],
  points: [],
  callables: [],
  repeats: 1,
  hasThis,
});

export function newHelper(c: Context, result: Sort): Callable {
  const { dice, sections } = c;
  const name = c.name('helper');
  const withThis = Number(c.scope.hasThis);
  function define(
    section: Piece[],
    hasThis: boolean,
    callee: string,
    write: (head: Piece, body: Piece) => Piece,
  ): Callable {
    const { head, body, args } = functionOf(c, result, apart(hasThis));
    section.push(optional(write(head, body)));
    return { result, call: (depth) => code`${callee}(${args(depth)})` };
  }
  function getter(): Callable {
    const { head, body } = functionOf(c, result, apart(true), 0);
    sections.members.push(optional(code`get ${name}${head} ${body}`));
    return { result, call: () => code`this.${name}` };
  }
  function overridden(): Callable {
    const base = functionOf(c, result, apart(false), 0);
    const own = functionOf(c, result, apart(true), 0, () =>
      c.scope.places.push({ sort: result, text: () => code`super.${name}()` }),
    );
    sections.base.push(optional(code`${name}${base.head} ${base.body}`));
    sections.members.push(optional(code`${name}${own.head} ${own.body}`));
    return { result, call: () => code`this.${name}()` };
  }
  const helper = dice.choose(
    [2, () => define(sections.outer, false, name, (head, body) => code`function ${name}${head} ${body}`)],
    [1, () => define(sections.outer, false, name, (head, body) => code`const ${name} = ${head} => ${body};`)],
    [0.5, () => define(sections.base, false, `Base.${name}`, (head, body) => code`static ${name}${head} ${body}`)],
    [2 * withThis, () => define(sections.members, true, `this.${name}`, (head, body) => code`${name}${head} ${body}`)],
    [withThis, () => define(sections.members, true, `this.#${name}`, (head, body) => code`#${name}${head} ${body}`)],
    [0.5 * withThis, getter],
    [0.5 * withThis, overridden],
  );
  c.scope.callables.push(helper);
  return helper;
}

/** An arrow function that sees, and may assign, the variables around it. */
export function closure(c: Context): Piece {
  const [name, result] = [c.name('local'), someSort(c)];
  const { head, body, args } = functionOf(c, result, { repeats: Infinity });
  c.scope.callables.push({ result, call: (depth) => code`${name}(${args(depth)})` });
  return code`const ${name} = ${head} => ${body};`;
}
