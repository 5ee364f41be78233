/** The small kernels that move values and adjoints about. Each has an item for each element. */
import { builtin, constant, convert, int, load, op, store, when } from '../ir/build.js';
import type { Block, ElementType, IrArray } from '../ir/nodes.js';
import { valueType } from '../ir/types.js';
import { programOf, type Program } from './programs.js';

const id = builtin('globalId');
const element = (array: IrArray) => load(array, id, true);
const clear = (array: IrArray) => store(array, id, constant(valueType(array.element), 0), true);

const CHORES = {
  clear: (to: IrArray): Block => [clear(to)],
  one: (to: IrArray): Block => [store(to, id, constant(valueType(to.element), 1), true)],
  copy: (to: IrArray, from: IrArray): Block => [store(to, id, convert(element(from), valueType(to.element)), true)],
  /** Adds one adjoint to another, and clears it. */
  move: (to: IrArray, from: IrArray): Block => [
    store(to, id, op('add', element(to), element(from)), true),
    clear(from),
  ],
  /** Raises a flag. */
  findNaN: (flag: IrArray, from: IrArray): Block => [
    when(op('isNaN', element(from)), [store(flag, int(0), int(1), true)]),
  ],
};

export type Chore = keyof typeof CHORES;

const programs = new Map<string, Program>();

export function choreOf(chore: Chore, elements: readonly ElementType[]): Program {
  const key = `${chore} ${elements}`;
  if (!programs.has(key)) {
    const [to, from] = elements.map((each, input): IrArray => ({
      name: input ? 'from' : 'to',
      element: each,
      space: 'global',
      input,
    }));
    const kernel = { name: `gradient ${chore}`, options: { unchecked: true }, body: CHORES[chore](to, from) };
    programs.set(
      key,
      programOf(kernel, () => 'i32'),
    );
  }
  return programs.get(key)!;
}
