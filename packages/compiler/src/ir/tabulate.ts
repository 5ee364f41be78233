/** Runs a computation by the definitions in `operations.ts`. */
import type { Computation, ComputationStep, Dispatch } from '../../../format/src/contracts/computed.js';
import { evaluate, type Operation } from './operations.js';
import { toType } from './types.js';

type Given = number | readonly number[];

/** A repeated call finds the values of its passes again, up to this many in all. */
const KEPT_ENTRIES = 4096;

/** What a step takes from outside the computation. */
function readerOf(step: ComputationStep): (dispatch: Dispatch) => Given {
  switch (step[0]) {
    case 'input':
      return ({ values }) => {
        const value = values[step[1]];
        return typeof value === 'number' ? toType(value, step[2]) : value.length;
      };
    case 'size':
      return ({ launch }) => launch.size[step[1]];
    case 'pass':
      return ({ pass }) => pass;
    case 'entry': {
      if ('steps' in step[1]) return tabulator(step[1]);
      const table = step[1].map(Number);
      return () => table;
    }
    default: {
      const value = step[0] === 'const' ? Number(step[1]) : 0;
      return () => value;
    }
  }
}

function entryOf(steps: readonly ComputationStep[], given: readonly Given[], entry: number): number {
  const done: number[] = [];
  for (const [place, step] of steps.entries()) {
    if (step[0] === 'op') {
      const args = step[4].map((operand) => done[operand]);
      done.push(evaluate(step[1] as Operation, args, step[2], step[3])!);
    } else if (step[0] === 'key') done.push(step[1] + (Math.floor(entry / step[3]) % step[2]));
    else if (step[0] === 'entry') done.push((given[place] as number[])[step[2] === undefined ? 0 : done[step[2]]] ?? 0);
    else done.push(given[place] as number);
  }
  return done.at(-1)!;
}

const readsPass = ({ steps }: Computation): boolean =>
  steps.some((step) => step[0] === 'pass' || (step[0] === 'entry' && 'steps' in step[1] && readsPass(step[1])));

/** The entries are computed again only when something that they read has changed. If they read no dispatch, they need none. */
export function tabulator(computation: Computation): (dispatch?: Dispatch) => readonly number[] {
  const { steps, entries } = computation;
  const readers = steps.map(readerOf);
  const changing = [...steps.keys()].filter((place) => !['op', 'key', 'const'].includes(steps[place][0]));
  const slots = readsPass(computation) ? Math.ceil(KEPT_ENTRIES / entries) : 1;
  const kept: { given: Given[]; table: number[] }[] = [];
  return (dispatch) => {
    const slot = (dispatch?.pass ?? 0) % slots;
    const last = kept[slot];
    if (last && changing.every((place) => Object.is(last.given[place], readers[place](dispatch!)))) return last.table;
    const given = readers.map((reader) => reader(dispatch!));
    const table = Array.from({ length: entries }, (_, entry) => entryOf(steps, given, entry));
    kept[slot] = { given, table };
    return table;
  };
}
