/** The small kernels that move values and adjoints about. Each has an item for each element. */
import { getOrAdd } from '../../../format/src/maps.js';
import { builtin, constant, convert, load, op, store } from '../ir/build.js';
import type { Block, ElementType, IrArray, Site, Stmt } from '../ir/nodes.js';
import { valueType } from '../ir/types.js';
import { programOf, type Program } from './programs.js';

const id = builtin('globalId');
const element = (array: IrArray) => load(array, id, true);
const clear = (array: IrArray) => store(array, id, constant(valueType(array.element), 0), true);

const copy = (to: IrArray, from: IrArray) => store(to, id, convert(element(from), valueType(to.element)), true);

/** The place of the fault that a NaN causes. A fault comes back with its batch, where a flag would take a round trip. */
export const NAN_SITE: Site = { file: 'runwide/gradient', line: 0, column: 0, function: 'gradient' };

const checkNumber = (array: IrArray): Stmt => ({
  kind: 'check',
  condition: op('not', op('isNaN', element(array))),
  fault: { code: 'overflow', what: 'a result is NaN' },
  at: NAN_SITE,
});

const CHORES = {
  clear: (to: IrArray): Block => [clear(to)],
  one: (to: IrArray): Block => [store(to, id, constant(valueType(to.element), 1), true)],
  copy: (to: IrArray, from: IrArray): Block => [copy(to, from)],
  /** Adds one adjoint to another, and clears it. */
  move: (to: IrArray, from: IrArray): Block => [
    store(to, id, op('add', element(to), element(from)), true),
    clear(from),
  ],
  checkNumbers: (from: IrArray): Block => [checkNumber(from)],
  checkedCopy: (to: IrArray, from: IrArray): Block => [checkNumber(from), copy(to, from)],
};

export type Chore = keyof typeof CHORES;

const programs = new Map<string, Program>();

export function choreOf(chore: Chore, elements: readonly ElementType[]): Program {
  const key = `${chore} ${elements}`;
  return getOrAdd(programs, key, () => {
    const [to, from] = elements.map((each, input): IrArray => ({
      name: input ? 'from' : 'to',
      element: each,
      space: 'global',
      input,
    }));
    const kernel = { name: `gradient ${chore}`, options: {}, body: CHORES[chore](to, from) };
    return programOf(kernel, () => 'i32');
  });
}
