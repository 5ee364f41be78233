/** Computes the values and tables that a program leaves to the host. It is loaded only for a program that has some. */
import type { Computation, Computer } from '../../../../format/src/contracts/computed.js';
import type { Layout, Parameter } from '../../../../format/src/contracts/wgsl.js';
import { tabulator } from '../../ir/tabulate.js';
import { wordsOf } from '../../ir/words.js';

export function computerOf(computation: Computation): Computer {
  const tabulate = tabulator(computation);
  let last: { table: readonly number[]; words: Uint32Array } | undefined;
  return (dispatch) => {
    const table = tabulate(dispatch);
    if (table !== last?.table) last = { table, words: wordsOf(table, computation.element) };
    return last.words;
  };
}

/** The layout with a `value` for each computed parameter. */
export function withComputers(layout: Layout): Layout {
  const scalars = layout.computations!.map(tabulator);
  const tables = layout.computations!.map(computerOf);
  let words: Uint32Array;
  const parameters = layout.parameters.map((parameter): Parameter => {
    if (parameter.kind !== 'computed') return parameter;
    const { computation, word } = parameter;
    if (word === undefined) return { ...parameter, value: (dispatch) => scalars[computation](dispatch)[0] };
    // Parameters are filled in order, so a table's first word asks for all.
    return { ...parameter, value: (dispatch) => (word === 0 ? (words = tables[computation](dispatch)) : words)[word] };
  });
  return { ...layout, parameters };
}
