/** Random programs over the whole language. */
import type { Dice } from '../../support/dice.js';
import { code, optional, type Program } from '../program.js';
import { Context } from './context.js';
import { outputFields } from './data.js';
import { outputOf, TOLERANCES } from './effects.js';
import { statements } from './statements.js';

type Shape = Pick<Program, 'size' | 'localSize'>;

const RANGES: Shape[] = [
  { size: [5] },
  { size: [33] },
  { size: [64] },
  { size: [301] },
  { size: [9, 4] },
  { size: [20, 17] },
  { size: [3, 4, 5] },
];
const GROUPS: Shape[] = [
  { size: [12], localSize: [4] },
  { size: [21], localSize: [7] },
  { size: [256], localSize: [64] },
  { size: [8, 6], localSize: [4, 3] },
  { size: [4, 2, 4], localSize: [2, 2, 2] },
];

const count = (extents: readonly (number | undefined)[]): number =>
  extents.reduce<number>((all, each) => all * (each ?? 1), 1);

/** An item's position among others, from the ids that `getId` gives and the sizes that `getSize` does. */
function flat(dimensions: number, getId: string, getSize: string, d = 0): string {
  const id = `this.${getId}(${d})`;
  return d + 1 === dimensions ? id : `${id} + this.${getSize}(${d}) * (${flat(dimensions, getId, getSize, d + 1)})`;
}

export function languageProgram(dice: Dice, style: 'small' | 'large' | 'groups'): Program {
  const { size, localSize } = dice.pick(style === 'groups' ? GROUPS : RANGES);
  const [items, groupItems] = [count(size), localSize && count(localSize)];
  const c = new Context(dice, { fuel: style === 'large' ? 16 : 7, items, groupItems, reckless: dice.chance(0.15) });
  const passes = dice.chance(0.15) ? 2 + dice.below(2) : 1;
  const ids = {
    id: flat(size.length, 'getGlobalId', 'getGlobalSize'),
    ...(passes > 1 && { pass: 'this.getPassId()' }),
  };
  if (groupItems) {
    const first = `${groupItems} * (${flat(size.length, 'getGroupId', 'getNumGroups')})`;
    Object.assign(ids, { lane: flat(size.length, 'getLocalId', 'getLocalSize'), first });
    if (c.traits.reckless) c.mayFault.add('divergent-barrier');
  }
  c.scope.places.push(
    ...Object.keys(ids).map((name) => ({ sort: 'int' as const, name, text: () => code`${name}`, bound: items })),
  );

  const jumps = [{ text: () => code`return;`, together: groupItems !== undefined }];
  const body = c.within({ jumps }, () => [
    ...statements(c, 3, style === 'large' ? 7 : 2 + dice.below(3)),
    ...c.scope.places.slice(Object.keys(ids).length).map((place) => optional(outputOf(c, place))),
  ]);
  const { outer, base, members, vary } = c.sections;
  const declarations = Object.entries(ids).map(([name, text]) => optional(code`const ${name} = ${text};`));
  const option = dice.pick([
    '{ precision: "f32" } as const',
    '{ precision: "f32" } as const',
    '{ precision: "f64" } as const',
    '{ unchecked: true }',
  ]);
  if (!c.traits.reckless && dice.chance(0.35)) members.push(optional(code`static options = ${option};`));
  const second = vary.length > 0 && dice.chance(0.25) ? optional(code`vary() {\n${vary}}`) : '';
  return {
    body: code`${outer}abstract class Base extends Kernel {\n${base}}
return new (class extends Base {\n${members}${outputFields(c)}${second}run() {\n${declarations}${body}}\n})();`,
    size,
    localSize,
    passes,
    mayFault: [...c.mayFault],
    tolerances: TOLERANCES,
  };
}
