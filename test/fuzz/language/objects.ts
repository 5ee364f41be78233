/** Private arrays, tuples and objects. */
import { code, commas, textOf, type Piece } from '../program.js';
import type { Context, Place, Row } from './context.js';
import { bool, someSort, value } from './expressions.js';
import { index, int } from './numbers.js';
import { GROWTH } from './sorts.js';

const POINT = { x: 'real', y: 'real', n: 'int' } as const;

export function addPoint(c: Context, name: string): void {
  c.scope.points.push(name);
  for (const [key, sort] of Object.entries(POINT))
    c.scope.places.push({ sort, text: () => code`${name}.${key}`, writable: true });
}

/** A new object, or another name for one. */
export function pointValue(c: Context, depth: number): Piece {
  const { points } = c.scope;
  const old = () => c.dice.pick(points);
  return c.dice.choose(
    [2, () => code`{ ${commas(Object.entries(POINT).map(([key, sort]) => code`${key}: ${value(c, sort, depth)}`))} }`],
    [points.length && 2, () => code`${old()}`],
    [points.length && 1, () => code`(${bool(c, depth)} ? ${old()} : ${old()})`],
    [points.length && 1, () => code`{ ...${old()}, y: ${value(c, 'real', depth)} }`],
  );
}

export function addRow(c: Context, row: Row, growth?: Place['growth']): void {
  c.scope.places.push({
    sort: row.sort,
    text: () => code`${row.name}[${index(c, row.length, 0)}]`,
    writable: true,
    growth,
  });
}

const values = (c: Context, { sort, length }: Omit<Row, 'name'>, depth: number): Piece =>
  commas(Array.from({ length }, () => value(c, sort, depth)));

/** An array at least as long as `like`. */
export function rowValue(c: Context, like: Row, depth: number): Piece {
  const rows = c.scope.rows.filter(({ sort, length }) => sort === like.sort && length >= like.length);
  return rows.length > 0 && c.dice.chance(0.8) ? code`${c.dice.pick(rows).name}` : code`[${values(c, like, depth)}]`;
}

function declareRow(c: Context): Piece {
  const { dice } = c;
  const row: Row = { name: c.name('row'), sort: dice.pick(['int', 'real']), length: 2 + dice.below(4) };
  // An element of a `Float32Array` is a fraction even where it is whole, so it would round a great number beside it.
  const type = dice.pick(
    row.sort === 'int'
      ? ['Int32', 'Int16', 'Uint8', 'Int8', 'Uint8Clamped', 'Float64']
      : ['Float32', 'Float32', 'Float64'],
  );
  const byField = () =>
    `this.${c.declare('members', `size${row.length}`, () => code`size${row.length} = ${row.length};`)}`;
  const initial = dice.choose(
    [2, () => code`[${values(c, row, 0)}]`],
    [2, () => code`new ${type}Array(${row.length})`],
    [c.scope.hasThis ? 1 : 0, () => code`new ${type}Array(${byField()})`],
    [1, () => code`new ${type}Array([${values(c, row, 0)}])`],
    [0.5, () => code`new Array<number>(${row.length}).fill(${value(c, row.sort, 1)})`],
  );
  c.scope.rows.push({ ...row, isTyped: textOf(initial).startsWith(`new ${type}`) });
  addRow(c, row, { left: GROWTH[row.sort], repeats: c.scope.repeats });
  return code`const ${row.name} = ${initial};`;
}

function declarePoint(c: Context): Piece {
  const [name, initial] = [c.name('point'), pointValue(c, 1)];
  addPoint(c, name);
  return code`let ${name} = ${initial};`;
}

function destructure(c: Context): Piece {
  const [first, second] = [c.name('v'), c.name('v')];
  const fromPoint = c.dice.chance(0.5);
  const sorts = fromPoint ? (['real', 'int'] as const) : [someSort(c), someSort(c)];
  const piece = fromPoint
    ? code`let { x: ${first}, n: ${second} } = ${pointValue(c, 1)};`
    : code`let [${first}, ${second}] = [${value(c, sorts[0], 1)}, ${value(c, sorts[1], 1)}];`;
  [first, second].forEach((name, i) =>
    c.scope.places.push({ sort: sorts[i], name, text: () => code`${name}`, writable: true }),
  );
  return piece;
}

export function objectStatement(c: Context): Piece {
  const { dice, scope } = c;
  const row = dice.pick(scope.rows);
  const point = () => dice.pick(scope.points);
  return dice.choose(
    [2, () => declareRow(c)],
    [1.5, () => declarePoint(c)],
    [1, () => destructure(c)],
    [
      scope.rows.length && 1,
      () => code`${row.name}.fill(${value(c, row.sort, 1)}${dice.chance(0.5) ? code`, ${int(c, 0)}` : ''});`,
    ],
    [scope.rows.length && 1, () => code`[${row.name}[0], ${row.name}[1]] = [${row.name}[1], ${row.name}[0]];`],
    [row?.isTyped ? 1 : 0, () => code`${row.name}.set([${value(c, row.sort, 1)}], ${index(c, row.length, 0)});`],
    [scope.points.length && 1, () => code`${point()} = ${pointValue(c, 1)};`],
    [scope.points.length && 1, () => code`({ x: ${point()}.y, y: ${point()}.x } = ${point()});`],
  );
}
