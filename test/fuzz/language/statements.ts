/** Declarations and control flow. Every loop ends after a few trips. */
import { code, optional, type Piece } from '../program.js';
import type { Context, Jump, Place, Scope } from './context.js';
import { assignment, bool, someSort, value } from './expressions.js';
import { closure } from './helpers.js';
import { int, real } from './numbers.js';
import { objectStatement } from './objects.js';
import { effect } from './effects.js';
import { GROWTH } from './sorts.js';

const MOST_TRIPS = 6;

function declaration(c: Context): Piece {
  const { dice, scope } = c;
  const [sort, name] = [someSort(c), c.name('v')];
  const keyword = dice.pick(['const', 'let', 'let', 'let', 'let', 'var']);
  const initial = sort !== 'bool' && dice.chance(0.25) ? code`0` : value(c, sort, 2);
  const annotations = {
    int: ': i32',
    real: dice.pick([': f32', ': f64']),
    signed: ': i32',
    unsigned: ': u32',
    bool: ': boolean',
  };
  const growth = sort === 'int' || sort === 'real' ? { left: GROWTH[sort], repeats: scope.repeats } : undefined;
  scope.places.push({ sort, name, text: () => code`${name}`, writable: keyword !== 'const', growth });
  return code`${keyword} ${name}${dice.chance(0.1) ? annotations[sort] : ''} = ${initial};`;
}

/** Its variable hides an outer one of the same sort. */
function shadowing(c: Context, hidden: Place, depth: number): Piece {
  const first = c.name('v');
  const initial = value(c, hidden.sort, 1);
  const places = c.scope.places.map((place) =>
    place === hidden ? { sort: hidden.sort, text: hidden.text, writable: true } : place,
  );
  return code`{\nconst ${first} = ${initial};\n{\nlet ${hidden.name!} = ${first};\n${c.within({ places }, () => statements(c, depth - 1))}}\n}`;
}

function block(c: Context, depth: number, changes: Partial<Scope>, first?: Place): Piece {
  return c.within(changes, () => {
    if (first) c.scope.places.push(first);
    return code`{\n${statements(c, depth - 1)}}`;
  });
}

const counter = (name: string, sort: Place['sort'] = 'int'): Place => ({
  sort,
  text: () => code`${name}`,
  bound: sort === 'int' ? 64 : 4,
});
const jump = (text: string, together: boolean): Jump => ({ text: () => code`${text};`, together });

/** A condition or a count that all items of a group agree on. The compiler cannot know it of a load. */
function agreed(c: Context): Piece {
  const table = c.declare('members', 'byGroup', () => code`byGroup = Int32Array.of(2, 0, 3, 1);`);
  return code`${c.dice.pick(['2', 'this.getGroupId() % 3', `this.${table}[this.getGroupId() & 3]`, 'this.getPassId() + 1'])}`;
}

function loop(c: Context, depth: number): Piece {
  const { dice, scope } = c;
  const [k, label] = [c.name('k'), c.name('loop')];
  const together = scope.together && c.traits.groupItems !== undefined && dice.chance(0.7);
  const isLabelled = dice.chance(0.4);
  const own = ['break', 'continue'].map((word) => ({
    ...jump(isLabelled ? `${word} ${label}` : word, together),
    bare: isLabelled ? undefined : word,
  }));
  const changes = {
    jumps: [...scope.jumps.filter(({ bare }) => !bare), ...own],
    repeats: scope.repeats * MOST_TRIPS,
    together,
  };
  const repeated = <T>(write: () => T): T => c.within({ repeats: scope.repeats * (MOST_TRIPS + 1) }, write);
  const limit = () =>
    together ? agreed(c) : dice.chance(0.4) ? code`${1 + dice.below(4)}` : code`(${repeated(() => int(c, 1))} & 3)`;
  const also = () => (together || dice.chance(0.6) ? '' : code` && ${repeated(() => bool(c, 1))}`);
  const body = (first: Place = counter(k)) => block(c, depth, changes, first);
  const named = isLabelled ? `${label}: ` : '';
  const row = dice.pick(scope.rows);
  return dice.choose(
    [
      4,
      () =>
        code`${named}for (let ${k} = 0; ${k} ${dice.pick(['<', '<', '<='])} ${limit()}${also()}; ${dice.pick([`${k}++`, `++${k}`, `${k} += 2`])}) ${body()}`,
    ],
    [1.5, () => code`${named}for (let ${k} = ${limit()}; ${k} ${dice.pick(['>', '>='])} 0; ${k}--) ${body()}`],
    [
      0.4,
      () =>
        code`${named}for (let ${k} = ${dice.pick([`1; ${k} < 20; ${k} *= 2`, `16; ${k} > 0; ${k} >>= 1`])}) ${body()}`,
    ],
    [0.3, () => code`${named}for (let ${k} = 8; ${k} >= 1; ${k} /= 2) ${body(counter(k, 'real'))}`],
    [0.5, () => code`${named}for (let ${k} = 0; ${k} < ${limit()}; ${k} += 0.75) ${body(counter(k, 'real'))}`],
    [1, () => code`{\nlet ${k} = 0;\n${named}while (${k}++ < ${limit()}${also()}) ${body()}\n}`],
    [1, () => code`{\nlet ${k} = 0;\n${named}do ${body()} while (++${k} < ${limit()}${also()});\n}`],
    [0.5, () => code`{\nlet ${k} = 0;\n${named}for (;;) {\nif (++${k} > ${limit()}) break;\n${body()}\n}\n}`],
    [
      scope.rows.length && 1.5,
      () => code`${named}for (const ${k} of ${row.name}) ${body({ sort: row.sort, text: () => code`${k}` })}`,
    ],
  );
}

function switchStatement(c: Context, depth: number): Piece {
  const { dice, scope } = c;
  const subject = dice.chance(0.8) ? code`${int(c, 1)} & 3` : real(c, 1);
  const jumps = [...scope.jumps.filter(({ bare }) => bare !== 'break'), { ...jump('break', false), bare: 'break' }];
  const extra = dice.chance(0.7) ? code`default` : code`case ${int(c, 0)}`;
  const labels = [code`case 1`, code`case 0`, code`case 3`].toSpliced(dice.below(4), dice.below(2), extra);
  const cases = labels.map((label) =>
    optional(
      code`${label}: ${dice.chance(0.8) ? block(c, depth, { jumps, together: false }) : ''}${dice.chance(0.6) ? ' break;' : ''}`,
    ),
  );
  return code`switch (${subject}) {\n${cases}}`;
}

function ifStatement(c: Context, depth: number): Piece {
  const together = c.scope.together && c.traits.groupItems !== undefined && c.dice.chance(0.5);
  const condition = together ? code`${agreed(c)} > 1` : c.dice.pick([bool, bool, bool, int, real])(c, 2);
  const branches = Array.from({ length: c.dice.chance(0.4) ? 2 : 1 }, () => block(c, depth, { together }));
  return optional(code`if (${condition}) ${branches[0]}${branches[1] ? code` else ${branches[1]}` : ''}`, ...branches);
}

function statement(c: Context, depth: number): Piece {
  const { dice, scope, traits } = c;
  c.fuel--;
  const nested = Number(depth > 0 && c.fuel > 0);
  const targets = scope.places.filter(({ writable }) => writable);
  const named = targets.filter(({ name }) => name);
  // An item that leaves its group's path misses the barriers on it.
  const jumps = scope.jumps.filter(({ together }) => !together || traits.reckless);
  const labelled = (label: string) =>
    code`${label}: ${block(c, depth, { jumps: [...scope.jumps, jump(`break ${label}`, false)], together: false })}`;
  return dice.choose(
    [3, () => declaration(c)],
    [targets.length && 4, () => code`${assignment(c, c.recent(targets), 2)};`],
    [1.5, () => objectStatement(c)],
    [
      scope.hasThis && scope.places.some(({ name }) => name === 'id') ? (traits.groupItems ? 5 : 3) : 0,
      () => effect(c),
    ],
    [jumps.length && 1, () => code`if (${bool(c, 1)} && ${bool(c, 0)}) ${c.recent(jumps).text()}`],
    [2 * nested, () => ifStatement(c, depth)],
    [2 * nested, () => loop(c, depth)],
    [0.6 * nested, () => switchStatement(c, depth)],
    [0.3 * nested, () => labelled(c.name('done'))],
    [named.length && 0.3 * nested, () => shadowing(c, dice.pick(named), depth)],
    [0.5 * nested, () => closure(c)],
  );
}

export function statements(c: Context, depth: number, count = 1 + c.dice.below(3)): Piece[] {
  return Array.from({ length: count }, () => optional(statement(c, depth)));
}
